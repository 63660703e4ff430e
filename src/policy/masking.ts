// Credentials that a page sends are kept out of what a model reads.
import { clip } from '../core/text.ts';

const MAX_URL_CHARS = 2000;
const PASSWORD_PARAMETER = /([?&#][^=&#]{0,40}(?:pass(?:word|wd|phrase)?|pwd)(?:%5D|\])?=)[^&#]+/gi;

/** A form that is sent with GET puts its password in the address. */
export function displayUrl(url: string): string {
  return clip(url.replace(PASSWORD_PARAMETER, '$1[hidden]'), url.startsWith('data:') ? 60 : MAX_URL_CHARS);
}
