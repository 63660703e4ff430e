import { z } from 'zod';
import type { Runtime } from '../../../actors/runtime.ts';
import { type Routes, route } from './router.ts';

export function allRoutes(runtime: Runtime): Routes {
  return {
    status: route(z.object({}), () => ({ driver: runtime.config.driver })),
  };
}
