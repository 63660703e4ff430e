import { BrowserError } from '../../core/errors.ts';

/** The service's root, with any path prefix and without a closing slash. */
export function parseBaseUrl(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !/[?#]/.test(url.href)) {
    return url.href.replace(/\/+$/, '');
  }
  throw new BrowserError(
    'INVALID_CONFIG',
    'baseUrl must be an http:// or https:// address without credentials, query or fragment, such as http://127.0.0.1:10049. A Bearer token goes in token.',
  );
}
