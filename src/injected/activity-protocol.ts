// How the isolated world talks to activity.entry.ts, in the page's own. DOM events are all that the two share.

export const ASK_EVENT = 'dsh-browser-activity';
export const ANSWER_EVENT = 'dsh-browser-activity-answer';
/** Sent to a shadow root in which a script starts an animation, which no mutation or event of the browser announces. */
export const ANIMATE_EVENT = 'dsh-browser-animate';

export type Question = 'begin' | 'report';

/** What the latest action has set going and is not finished. */
export interface Activity {
  /** Animation frames and timers that are part of rendering. */
  short: number;
  /** Timers as long as a debounce. */
  long: number;
  /** The URLs of responses whose body the page has begun to read. */
  bodies: string[];
}

/** Functions whose names appear in the stack of a request that a timer makes. */
export const BACKGROUND_FRAME = 'dshBackgroundTimer';
export const INPUT_FRAME = 'dshInputTimer';
