import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../core/async.ts';
import { BrowserError } from '../../core/errors.ts';
import type { Target } from '../../core/steps.ts';
import type { Box } from '../../injected/reading.ts';
import type { Capture } from '../contract.ts';
import { onceActive } from './active-page.ts';
import { mapToPage } from './coordinates.ts';
import type { CdpPage } from './page.ts';
import type { Visit } from './visit.ts';
import type { World } from './world.ts';

/** The largest surface that Chromium can paint. */
const MAX_SIDE_PX = 16_384;

async function boxInViewport(visit: Visit, target: Target): Promise<Box> {
  const place = await visit.locate(target);
  const box = await place.world.call('boxOf', target);
  if (box.width < 1 || box.height < 1)
    throw new BrowserError('NOT_ACTIONABLE', 'That element is not shown, so there is nothing to capture.', {
      obstacle: 'hidden',
    });
  const from = await mapToPage(visit, place, box);
  const to = await mapToPage(visit, place, { x: box.x + box.width, y: box.y + box.height });
  return {
    x: Math.min(from.x, to.x),
    y: Math.min(from.y, to.y),
    width: Math.abs(to.x - from.x),
    height: Math.abs(to.y - from.y),
  };
}

async function areaOf(
  visit: Visit,
  { target, fullPage, clip }: Capture,
): Promise<Partial<Protocol.Page.CaptureScreenshotRequest>> {
  if (!target && !fullPage && !clip) return {};
  const seen = target && (await boxInViewport(visit, target));
  const { cssLayoutViewport: view, cssContentSize } = await visit.page.session.send('Page.getLayoutMetrics');
  const box = seen ? { ...seen, x: seen.x + view.pageX, y: seen.y + view.pageY } : (clip ?? cssContentSize);
  if (box.height > MAX_SIDE_PX)
    visit.page.tell(`The picture shows the first ${MAX_SIDE_PX} of ${Math.round(box.height)} pixels. A PDF holds all.`);
  const fits =
    box.y >= view.pageY &&
    box.y + box.height <= view.pageY + view.clientHeight &&
    box.x + box.width <= view.pageX + view.clientWidth;
  const size = { width: Math.min(box.width, MAX_SIDE_PX), height: Math.min(box.height, MAX_SIDE_PX) };
  return { clip: { x: box.x, y: box.y, ...size, scale: 1 }, captureBeyondViewport: !fits };
}

/** The field that a secret was typed into may since have been restyled, replaced, or sent back by the server. */
export async function coverSecrets({ frames, reader, setting }: CdpPage): Promise<void> {
  const { secrets } = setting.rules;
  if (!secrets.knowsAny) return;
  const cover = async (world: World): Promise<void> => {
    if (!(await reader.responds(world))) return;
    const texts = await world.call('plainFieldTexts');
    const places = texts.flatMap((text, place) => (secrets.redact(text) === text ? [] : [place]));
    if (places.length > 0) await world.call('coverFields', places);
  };
  await Promise.all(
    frames.all.map((frame) => {
      const covering = frame.world && cover(frame.world);
      return frame === frames.main ? covering : covering?.catch(ignore);
    }),
  );
}

export function screenshot(visit: Visit, capture: Capture): Promise<Buffer> {
  return visit.page.habitat.embedder?.whileShown(visit.operation, () => take(visit, capture)) ?? take(visit, capture);
}

async function take(visit: Visit, capture: Capture): Promise<Buffer> {
  const { session } = visit.page;
  const { format } = capture;
  const ask = async (): Promise<{ data: string }> => {
    await coverSecrets(visit.page);
    if (format === 'pdf') return session.send('Page.printToPDF', { printBackground: true });
    const quality = format === 'jpeg' ? 80 : undefined;
    return session.send('Page.captureScreenshot', {
      format,
      quality,
      optimizeForSpeed: true,
      ...(await areaOf(visit, capture)),
    });
  };
  const { data } = await visit.read(() => onceActive(ask));
  return Buffer.from(data, 'base64');
}
