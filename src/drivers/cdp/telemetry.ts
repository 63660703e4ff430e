const REPORTING =
  /(^|[/._-])(analytics|collect|beacon|telemetry|metrics?|track(ing)?|pixel|rum|stats|logs?|logging|envelope|impressions?|vitals|ping|heartbeat|gen_204|doubleclick|sentry|segment|mixpanel|amplitude|hotjar|posthog)([/._-]|$)/i;
const BUSINESS = /pay|order|charge|checkout|invoice|transfer|purchase|refund|parcel|shipment|reward/i;

/** Whether a request only reports on the visit. No action waits for one, and none is held back by one. */
export function isTelemetry(url: string, type: string): boolean {
  if (type === 'Ping' || type === 'CSPViolationReport') return true;
  if (type !== 'Fetch' && type !== 'XHR') return false;
  const { hostname, pathname } = new URL(url);
  return REPORTING.test(hostname + pathname) && !BUSINESS.test(pathname);
}
