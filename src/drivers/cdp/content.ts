// Reads what a person can see of a page, through all its frames, as plain HTML.
import { ignore, within } from '../../core/async.ts';
import type { Target } from '../../core/steps.ts';
import type { CdpPage } from './page.ts';
import { probe } from './probe.ts';
import type { Place, Visit } from './visit.ts';

type Part = Target | 'main' | 'all';

const FRAME_LIMIT_MS = 5000;
const FRAME_MARK = /<frame ([^>]*)>/;

async function htmlOf(page: CdpPage, { frame, world }: Place, part: Part): Promise<string> {
  await probe(page.frames, frame, world, 'whole');
  const pieces = (await world.call('visibleHtml', part)).split(FRAME_MARK);
  const inner = part === 'all' ? 'all' : 'main';
  return (await Promise.all(pieces.map((piece, at) => (at % 2 ? frameHtml(page, piece, inner) : piece)))).join('');
}

async function frameHtml(page: CdpPage, frameId: string, part: Part): Promise<string> {
  const frame = page.frames.get(frameId);
  const world = frame?.world;
  if (!frame || !world) return '<div>(a frame that has not loaded)</div>';
  const responds = await page.reader.responds(world);
  const html = responds ? await within(FRAME_LIMIT_MS, htmlOf(page, { frame, world }, part).catch(ignore)) : undefined;
  return `<div>${html ?? '(a frame that does not respond)'}</div>`;
}

/** `main` leaves out navigation, header and footer. Secrets are redacted, since conversion would disguise them. */
export function visibleHtml(visit: Visit, part: Part): Promise<string> {
  const { page } = visit;
  return visit.read(async () => {
    const place = await visit.locate(typeof part === 'object' ? part : undefined);
    return page.setting.rules.secrets.redact(await htmlOf(page, place, part));
  });
}
