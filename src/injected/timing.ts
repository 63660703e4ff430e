declare const scheduler: { postTask(task: () => void, options: { priority: 'background' }): Promise<void> };

/** A page that is hidden or very busy may give neither frames nor idle time. */
const STARVED_MS = 100;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

function unlessStarved(schedule: (done: () => void) => void): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, STARVED_MS);
    schedule(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

export function nextFrame(): Promise<void> {
  return unlessStarved(requestAnimationFrame);
}

/** Resolves once the tasks that are queued have run, and those that they queued: a framework's render, typically. */
export function tasksDrained(): Promise<void> {
  return unlessStarved((done) => void scheduler.postTask(done, { priority: 'background' }));
}

/** Enough between two keys. A page that draws without a pause never drains, but its due timers have run after a frame. */
export function keyHandled(): Promise<void> {
  return Promise.race([tasksDrained(), nextFrame().then(() => sleep(0))]);
}
