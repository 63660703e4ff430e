import type { Runtime } from '../../actors/runtime.ts';
import { messageOf } from '../../core/errors.ts';

/**
 * With `inspect` set, serves the Stately inspector's page until the runtime is disposed, and logs its address.
 * Resolves to that address. It never rejects: a host runs on without its inspector.
 */
export async function startInspector(runtime: Runtime): Promise<string | undefined> {
  if (!runtime.config.inspect) return undefined;
  const starting = import('./server.ts').then(({ serveInspector }) => serveInspector(runtime.inspection));
  runtime.onDispose(async () => (await starting).close());
  try {
    const { url } = await starting;
    runtime.warn(`Open ${url} to inspect the actors. That page loads stately.ai and shows it their states.`);
    return url;
  } catch (error) {
    runtime.warn(`The inspector did not start: ${messageOf(error)}`);
    return undefined;
  }
}
