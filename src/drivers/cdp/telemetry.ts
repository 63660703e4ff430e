import type { Exchange } from './network-log.ts';

const word = (words: string): RegExp => new RegExp(`(^|[/._-])(${words})([/._-]|$)`, 'i');

const BEACON = word('collect|beacon|pixel|gen_204|impressions?|doubleclick');
/** Only when something is sent there: a GET of such an address is how a dashboard gets its data. */
const REPORT = word(
  'analytics|telemetry|metrics?|track(ing)?|rum|stats|logs?|logging|envelope|vitals|ping|heartbeat|sentry|segment|mixpanel|amplitude|hotjar|posthog',
);
const BUSINESS =
  /pay|order|charge|checkout|invoice|transfer|purchase|refund|parcel|shipment|reward|log[-_](in|on|out)|search|query|delete/i;

/** Whether a request only reports on the visit. No action waits for one, and none is held back by one. */
export function isTelemetry({ url, type, method }: Pick<Exchange, 'url' | 'type' | 'method'>): boolean {
  if (type !== 'Fetch' && type !== 'XHR') return false;
  const { hostname, pathname } = new URL(url);
  const address = hostname + pathname;
  return (BEACON.test(address) || (method === 'POST' && REPORT.test(address))) && !BUSINESS.test(pathname);
}
