import type { Service } from '../../drivers/service/contract.ts';
import { onePer } from '../lifetime.ts';
import type { Session } from '../session.ts';
import { backendOf } from './backend.ts';
import { BuiltInService } from './built-in/service.ts';
import { OutsideService } from './outside.ts';

/** Without `baseUrl`, a session's task lives in that same session, so its tabs are among the session's pages. */
export const serviceOf = onePer((session: Session): Service => {
  const { runtime } = session;
  if (runtime.config.baseUrl) return new OutsideService(runtime, backendOf(runtime));
  const service = new BuiltInService(runtime, { open: () => session, close: async () => {} });
  session.onClose(() => service.dispose());
  return service;
});
