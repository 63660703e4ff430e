/** Put in our world by the driver. */
declare const reportChanged: ((news: string) => void) | undefined;

/** Tells the driver something that it has not asked for: that the document has changed, or has taken an input. */
export function tellDriver(news: 'change' | 'input'): void {
  if (typeof reportChanged === 'function') reportChanged(news);
}
