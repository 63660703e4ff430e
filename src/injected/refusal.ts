import type { ErrorCode, Obstacle } from '../core/errors.ts';

/** Thrown inside the page, and turned into a BrowserError by the driver. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly obstacle: Obstacle | undefined;

  constructor(code: ErrorCode, message: string, obstacle?: Obstacle) {
    super(message);
    this.code = code;
    this.obstacle = obstacle;
  }
}
