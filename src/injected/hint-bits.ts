/** Kinds of listener that say something about an element. */
export const Hint = { click: 1, hover: 2, drop: 4, keys: 8 } as const;
