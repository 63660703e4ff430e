// Many agents in DSH's own runtime, all busy at once. The server keeps one number a page, so that it adds no heap.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Runtime } from '../../src/actors/runtime.ts';
import { startDsh } from '../support/dsh.ts';
import { collectGarbage } from './processes.ts';

const MAX_HEAP_GROWTH = 0.1;
const MAX_BLOCK_MS = 50;
const PARTS = 10;

const pageNamed = (name) => `<!doctype html><link rel="icon" href="data:,"><title>${name}</title><h1>${name}</h1>
<input aria-label="Order"><button>Buy</button><output></output>
<script>document.querySelector('button').onclick = async () => {
  const order = document.querySelector('input').value;
  await fetch('/${name}/' + order, { method: 'POST' });
  console.log(order);
  document.querySelector('output').value = 'Bought ' + order;
};</script>`;

function heapMb() {
  collectGarbage();
  return Number((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1));
}

/** The plugin keeps its runtime to itself. It shows here when it is first asked for a session. */
function nextRuntime() {
  const { session } = Runtime.prototype;
  return new Promise((resolve) => {
    Runtime.prototype.session = function (...args) {
      Runtime.prototype.session = session;
      resolve(this);
      return session.apply(this, args);
    };
  });
}

/** A page's logs are meant to grow until they are full, so a leak shows in the heap without them. */
function heapWithoutLogsMb(runtime) {
  for (const { driver } of runtime.sessions.flatMap(({ pages }) => pages)) {
    driver.network.exchanges.length = 0;
    driver.console.clear();
  }
  return heapMb();
}

/** The longest wait for a turn of the loop, and the most processor time spent in one, which a busy machine does not raise. */
async function watchLoop(loop, work) {
  const delays = monitorEventLoopDelay({ resolution: 2 });
  let last = process.cpuUsage();
  const timer = setInterval(() => {
    const { user, system } = process.cpuUsage(last);
    last = process.cpuUsage();
    loop.longestCpuMs = Math.max(loop.longestCpuMs, Math.round((user + system) / 1000));
  }, 2);
  delays.enable();
  await work();
  delays.disable();
  clearInterval(timer);
  loop.longestDelayMs = Math.max(loop.longestDelayMs, Math.round(delays.max / 1e6));
  loop.p99DelayMs = Math.max(loop.p99DelayMs, Math.round(delays.percentile(99) / 1e6));
}

export async function runLoad({ calls, sessions = 20, pagesEach = 3, goesOn = (_done) => true }) {
  const problems = { crossTalk: [], failures: [], heap: [], eventLoop: [] };
  const received = new Map();
  const server = createServer((request, response) => {
    const [, name, order] = request.url.split('/');
    if (order === undefined) return response.writeHead(200, { 'content-type': 'text/html' }).end(pageNamed(name));
    received.set(name, (received.get(name) ?? 0) + 1);
    if (order !== `${name}-${received.get(name)}`) problems.crossTalk.push(`${name} sent ${order}`);
    return response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const runtime = nextRuntime();
  const dsh = await startDsh({ target: 'launch', timeoutMs: 60_000 });

  /** Fill, click, snapshot and console in turn. Each result must name its own page, and no other. */
  async function nextCall(agent, page) {
    const order = `${page.name}-${Math.floor(page.calls / 4) + 1}`;
    const [tool, input] = [
      ['fill', { ref: 'input', text: order }],
      ['click', { ref: 'button' }],
      ['snapshot'],
      ['console', { limit: 1 }],
    ][page.calls++ % 4];
    const value = await agent.call(`browser_${tool}`, { pageId: page.pageId, ...input });
    const names = new Set(JSON.stringify(value).match(/\bs\d+p\d+\b/g));
    if (value.pageId !== page.pageId || [...names].some((name) => name !== page.name))
      problems.crossTalk.push(`${tool} on ${page.name}: ${value.text}`);
  }

  try {
    const agents = [];
    for (let session = 0; session < sessions; session++) {
      const agent = { ...(await dsh.newAgent()), pages: [], calls: 0 };
      for (let index = 0; index < pagesEach; index++) {
        const name = `s${session}p${index}`;
        const { pageId } = await agent.call('browser_open', {
          url: `http://127.0.0.1:${server.address().port}/${name}`,
        });
        agent.pages.push({ name, pageId, calls: 0 });
      }
      agents.push(agent);
    }
    const startedAt = performance.now();
    const heapsMb = [];
    const eventLoop = { longestDelayMs: 0, p99DelayMs: 0, longestCpuMs: 0 };
    let made = 0;
    for (let part = 1; part <= PARTS && goesOn(made); part++) {
      const keepBusy = async (agent) => {
        while (made < (calls * part) / PARTS) {
          made++;
          await nextCall(agent, agent.pages[agent.calls++ % pagesEach]).catch(({ message }) =>
            problems.failures.push(message),
          );
        }
      };
      await watchLoop(eventLoop, () => Promise.all(agents.map(keepBusy)));
      heapsMb.push(heapMb());
    }
    const withoutLogsMb = heapWithoutLogsMb(await runtime);
    for (const { name, calls } of agents.flatMap(({ pages }) => pages)) {
      const clicks = Math.floor((calls + 2) / 4);
      if ((received.get(name) ?? 0) !== clicks)
        problems.crossTalk.push(`${name}: ${clicks} clicks, ${received.get(name)} orders`);
    }
    const heapGrowth = Number((Math.max(...heapsMb) / heapsMb[0] - 1).toFixed(3));
    if (heapGrowth > MAX_HEAP_GROWTH) problems.heap.push(`grew by ${heapGrowth}`);
    if (eventLoop.longestDelayMs > MAX_BLOCK_MS) problems.eventLoop.push(`waited ${eventLoop.longestDelayMs} ms`);
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    return { sessions, pagesEach, calls: made, seconds, heapsMb, withoutLogsMb, heapGrowth, eventLoop, problems };
  } finally {
    await dsh.stop();
    server.close();
  }
}
