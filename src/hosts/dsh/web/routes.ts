import { z } from 'zod';
import type { Runtime } from '../../../actors/runtime.ts';
import { type Routes, route } from './router.ts';
import type { Settings } from './settings.ts';

export function allRoutes(runtime: Runtime, settings: Settings): Routes {
  return {
    status: route(z.object({}), () => ({ driver: runtime.config.driver, writable: settings.store() !== undefined })),
  };
}
