// The live view's frame rate, and the time from a click in it to the frame that shows the click's effect.
// Both are taken at the canvas of the built client, in a second Chromium. Run `npm run bundle`, then
//   node bench/live-view.mjs [--seconds 5] [--clicks 40]
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const GOALS = { framesPerSecond: 20, clickMs: 150 };
const CENTRE = [640, 360];
const ROWS = '<p>The quick brown fox jumps over the lazy dog. 敏捷的棕色狐狸跳过了懒狗。</p>'.repeat(60);
const PAGES = {
  '/moving': `<div style="columns: 2; animation: slide 4s linear infinite">${ROWS}</div>
    <style>@keyframes slide { to { translate: 0 -400px } }</style>`,
  '/lamp': `<body style="background: #fff" onclick="style.background = (window.lit = !window.lit) ? '#888' : '#fff'">
    <div style="columns: 2; margin-left: 40px">${ROWS}</div>`,
};

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '5' }, clicks: { type: 'string', default: '40' } },
});
const [seconds, clicks] = [Number(values.seconds), Number(values.clicks)];
if (!(seconds > 0 && clicks >= 1)) throw new Error('--seconds and --clicks take positive numbers.');

/** The tests' helpers are TypeScript. Their bundle must lie inside the package, to find its dependencies. */
async function loadHelpers() {
  const url = new URL(`../.live-view-${process.pid}.mjs`, import.meta.url);
  const contents = ['panel/host', 'panel/viewer', 'support/site'].map((name) => `export * from './test/${name}.ts';`);
  await build({
    stdin: { contents: contents.join('\n'), resolveDir: fileURLToPath(new URL('.', url)) },
    outfile: fileURLToPath(url),
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  return import(url).finally(() => rmSync(url));
}

/** Runs in the viewer. It reports each frame that the client draws, with the brightness of its corner. */
function observeFrames() {
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...args) {
    drawImage.apply(this, args);
    dispatchEvent(new CustomEvent('frame', { detail: () => this.getImageData(4, 4, 1, 1).data[0] }));
  };
}

function countFrames(ms) {
  let frames = 0;
  addEventListener('frame', () => frames++);
  return new Promise((resolve) => setTimeout(() => resolve(frames), ms));
}

/** From the button's release to the animation frame that puts the changed picture on the screen. */
function timeNextClick(lit) {
  const done = new AbortController();
  let releasedAt;
  addEventListener('mouseup', ({ timeStamp }) => (releasedAt = timeStamp), { signal: done.signal });
  window.clickMs = new Promise((resolve) => {
    const check = ({ detail: brightness }) => {
      if (brightness() < 200 !== lit) return;
      done.abort();
      requestAnimationFrame(() => resolve(performance.now() - releasedAt));
    };
    addEventListener('frame', check, { signal: done.signal });
  });
}

const { handsOn, launchViewer, startHost, startSite } = await loadHelpers();
const [site, host, browser] = await Promise.all([startSite(PAGES), startHost(), launchViewer()]);

/** Opens a page as the agent, and takes it over in a viewer that shows it at full size. */
async function drive(path, measure) {
  const { pageId } = await host.call('browser_open', { url: site.url(path) });
  const viewer = await browser.newPage({ viewport: { width: 1720, height: 980 } });
  await viewer.addInitScript(observeFrames);
  await viewer.goto(`${host.origin}/?session=${host.sessionId}`);
  for (const name of ['Browser', 'Take over']) await viewer.getByRole('button', { name, exact: true }).click();
  await viewer.locator('dialog [data-driving][data-live]').waitFor();
  const result = await measure(viewer, handsOn(viewer.locator('dialog')));
  await viewer.close();
  await host.post('control', { pageId, action: 'handBack' });
  await host.call('browser_close', { pageId });
  return result;
}

try {
  const rate = (await drive('/moving', (viewer) => viewer.evaluate(countFrames, seconds * 1000))) / seconds;
  const times = await drive('/lamp', async (viewer, hands) => {
    const taken = [];
    for (let click = 0; click < clicks; click++) {
      await viewer.evaluate(timeNextClick, click % 2 === 0);
      await hands.click(CENTRE, { delay: 60 });
      taken.push(await viewer.evaluate(() => window.clickMs));
      await viewer.waitForTimeout(150);
    }
    return taken.sort((a, b) => a - b);
  });
  const [median, p95] = [0.5, 0.95].map((share) => Math.round(times[Math.ceil(share * times.length) - 1]));
  console.log(`frames a second: ${rate.toFixed(1)} over ${seconds} s (goal: ${GOALS.framesPerSecond} or more)`);
  console.log(`click to frame: median ${median} ms, p95 ${p95} ms of ${clicks} (goal: under ${GOALS.clickMs} ms)`);
  if (rate < GOALS.framesPerSecond || median >= GOALS.clickMs) process.exitCode = 1;
} finally {
  await Promise.all([browser.close(), host.stop()]);
  site.close();
}
