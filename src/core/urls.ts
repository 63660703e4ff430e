import { BrowserError } from './errors.ts';
import { LIMITS } from './limits.ts';
import { clip } from './text.ts';

const HOST_AND_PORT = /^[^\s/:]+:\d+([/?#]|$)/;
const LOCAL_HOST = /^(localhost|[^.]+|.*\.(localhost|local|test)|[\d.]+|\[.*\])$/;

/** Takes an address as it is written: with spaces or brackets around it, or with no scheme. */
export function parseUrl(text: string): string {
  if (text.length > LIMITS.urlChars)
    throw new BrowserError('LIMIT_EXCEEDED', `A URL may have ${LIMITS.urlChars} characters.`);
  const written = text
    .trim()
    .replace(/^<(.*)>$|^"(.*)"$|^'(.*)'$|^`(.*)`$/s, '$1$2$3$4')
    .trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:/i.test(written) && !HOST_AND_PORT.test(written);
  const secure = hasScheme ? written : `https://${written.replace(/^\/\//, '')}`;
  if (!URL.canParse(secure) || /^(\/(?!\/)|\.|\\)/.test(written)) {
    throw new BrowserError(
      'INVALID_INPUT',
      `${JSON.stringify(clip(text, 100))} is not a web address. Give a whole one, such as https://example.com/page.`,
    );
  }
  const url = new URL(secure);
  const local = !hasScheme && LOCAL_HOST.test(url.hostname) && !/:443([/?#]|$)/.test(written);
  return local ? new URL(secure.replace('https', 'http')).href : url.href;
}

/** The pattern is a part of the URL, in which `*` stands for anything. */
export function matchesUrl(url: string, pattern: string): boolean {
  let from = 0;
  return pattern
    .trim()
    .split('*')
    .every((part) => {
      const at = url.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
}
