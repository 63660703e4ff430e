import { basename } from 'node:path';
import { ignore } from '../../../core/async.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { StepOf } from '../../../core/steps.ts';
import type { Visit } from '../visit.ts';
import { approved, click } from './pointer.ts';

const CHOOSER_WAIT_MS = 2000;

export async function upload(visit: Visit, { target, paths }: StepOf<'upload'>): Promise<void> {
  const { page, operation } = visit;
  if (page.habitat.remote) {
    throw new BrowserError(
      'UNSUPPORTED',
      'The browser runs on another machine, which does not have the files of this workspace. Nothing was sent.',
    );
  }
  const place = await visit.enter(target);
  const { world } = place;
  const objectId = await visit.answer(world.handle('fileInput', target, paths.length));
  const verb = `upload ${paths.map((path) => basename(path)).join(', ')} to`;
  if (objectId) {
    const { label, identity } = await approved(visit, place, verb, () => world.call('readyTarget', target));
    visit.beginInput(label, `upload ${identity} ${paths.join()}`);
    await visit.answer(world.session.send('DOM.setFileInputFiles', { objectId, files: paths }));
    return world.releaseHandles();
  }

  await world.session.send('Page.setInterceptFileChooserDialog', { enabled: true });
  try {
    await click(visit, { action: 'click', target }, verb);
    await visit.until(() => page.chooser, CHOOSER_WAIT_MS);
    const { chooser } = page;
    page.chooser = undefined;
    if (!chooser?.backendNodeId || (paths.length > 1 && !chooser.multiple)) {
      operation.endInput();
      const problem = chooser?.backendNodeId ? 'its chooser takes one file' : 'no file chooser opened';
      throw new BrowserError('NOT_ACTIONABLE', `${visit.sent?.label} was clicked, but ${problem}. No file was given.`);
    }
    await visit.answer(
      chooser.session.send('DOM.setFileInputFiles', { backendNodeId: chooser.backendNodeId, files: paths }),
    );
  } finally {
    if (!page.habitat.viewport)
      world.session.send('Page.setInterceptFileChooserDialog', { enabled: false }).catch(ignore);
  }
}
