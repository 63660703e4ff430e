import type { InspectionEvent } from 'xstate';

/** Watches every actor of a runtime. */
export class Inspection {
  readonly observe = (_event: InspectionEvent): void => {};
}
