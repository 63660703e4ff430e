// The event loop belongs to the host. Calls and the browser's messages take turns on it, a slice of time at a go.
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 3;

const waiting: Array<() => void> = [];
let slice: { endsAt: number; loopHasTurned: Promise<void> } | undefined;
let admitting = false;

/** A tick that is queued from a promise job runs once no promise job is left. */
async function promisesHaveRun(): Promise<void> {
  await undefined;
  await new Promise<void>((resolve) => process.nextTick(resolve));
}

async function admitAll(): Promise<void> {
  admitting = true;
  while (waiting.length > 0) {
    for (const admit of waiting.splice(0)) {
      if (slice && performance.now() > slice.endsAt) await slice.loopHasTurned;
      slice ??= {
        endsAt: performance.now() + SLICE_MS,
        loopHasTurned: setImmediate().then(() => {
          slice = undefined;
        }),
      };
      admit();
      await promisesHaveRun();
    }
  }
  admitting = false;
}

/**
 * Resolves in the order of asking, and only when all that the turn before set off has run. So what a message causes
 * does not depend on whether the next one came in the same read.
 */
export function ownTurn(): Promise<void> {
  return new Promise((resolve) => {
    waiting.push(resolve);
    if (!admitting) void admitAll();
  });
}
