import { readFileSync } from 'node:fs';
import { builtFile } from '../../core/assets.ts';
import { ignore } from '../../core/async.ts';
import type { CdpSession } from './connection.ts';
import { CHANGE_BINDING, WORLD_NAME } from './frames.ts';
import { guardTarget } from './network-guard.ts';
import type { CdpPage } from './page.ts';

const BODY_BUFFER_BYTES = 16 * 1024 * 1024;

let scripts: { agent: string; activity: string } | undefined;

function followChildren(page: CdpPage, session: CdpSession): Promise<void> {
  session.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type } }) => {
    const child = session.connection.session(sessionId);
    const setUp = type === 'iframe' ? instrument(page, child, type) : releaseWorker(page, child, type);
    setUp.catch(ignore);
  });
  return session.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
}

async function releaseWorker(page: CdpPage, session: CdpSession, type: string): Promise<void> {
  page.network.watchEndings(session);
  await Promise.all([
    session.send('Network.enable', { maxTotalBufferSize: 0 }),
    guardTarget(session, type, page.setting.rules.network, page.habitat.ours),
    followChildren(page, session),
    session.send('Runtime.runIfWaitingForDebugger'),
  ]);
}

/** Sets up the session of a page, or of a frame in another process. A paused target answers nothing, so all is sent at once. */
export async function instrument(page: CdpPage, session: CdpSession, type: string): Promise<void> {
  scripts ??= {
    agent: readFileSync(builtFile('page-agent.js'), 'utf8'),
    activity: readFileSync(builtFile('page-activity.js'), 'utf8'),
  };
  page.watch(session);
  await Promise.all([
    session.send('Page.enable', {}),
    session.send('Page.getFrameTree').then(({ frameTree }) => page.frames.addTree(frameTree)),
    session.send('Runtime.enable'),
    session.send('Log.enable'),
    session.send('Network.enable', { maxTotalBufferSize: BODY_BUFFER_BYTES, maxPostDataSize: 64 * 1024 }),
    session.send('Runtime.addBinding', { name: CHANGE_BINDING, executionContextName: WORLD_NAME }),
    session.send('Page.addScriptToEvaluateOnNewDocument', {
      source: scripts.agent,
      worldName: WORLD_NAME,
      runImmediately: true,
    }),
    session.send('Page.addScriptToEvaluateOnNewDocument', { source: scripts.activity, runImmediately: true }),
    // Without it, a tab in the background gets no frames and no focus.
    session.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    page.habitat.viewport && session.send('Page.setInterceptFileChooserDialog', { enabled: true }),
    guardTarget(session, type, page.setting.rules.network, page.habitat.ours),
    followChildren(page, session),
    session.send('Runtime.runIfWaitingForDebugger'),
  ]);
}
