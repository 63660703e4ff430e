// Credentials that a page sends or receives are kept out of what a model reads. They are known by name or by shape.
import { LIMITS } from '../core/limits.ts';
import { clip } from '../core/text.ts';

const HIDDEN = '[hidden]';
const MAX_URL_CHARS = 2000;

const CREDENTIAL =
  /(^|_)(pass(word|wd|phrase|code)?|pwd?|pin|secret|token|jwt|bearer|auth|authorization|credentials?|cookies?|session(_?id)?|sid|[cx]srf|otp|totp|cv[vc]|card_?number|sig|signature|assertion|verifier|saml_?response|(api|access|private|secret|auth|subscription)_?key)(_?(\d|confirm(ation)?|hash|value))?$|(password|passwd|token|secret|sessid|sessionid)$/;
/** A cursor is called a token, and is no credential. */
const CURSOR = /(page|next|continuation|sync|cursor)_?token$/;
const PARAMETER = /(^|[?&#;])([^=&#?;\s]{1,100})=([^&#\s]+)/g;
const JSON_MEMBER = /("((?:[^"\\\n]|\\.){1,100})"\s*:\s*)("(?:[^"\\]|\\.)*"?|-?\d[\d.]*|\[\s*"(?:[^"\\]|\\.)*"\s*\])/g;
const FORM_PART = /(; name="([^"\r\n]{1,100})"[^\n]{0,300}\n(?:[^\r\n][^\n]{0,300}\n){0,5}\r?\n)[^\r\n]*/g;
const XML_ELEMENT = /(<([\w:.-]{1,100})(?:\s[^<>]{0,300})?>)[^<]+(?=<\/\2>)/g;
const HTML_FIELD = /<(?:input|meta)\s[^<>]{0,5000}>/gi;
const SIGNED_TOKEN = /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?<=\bBearer )[\w.~+/=-]{16,}/g;
const USER_INFO = /(\b(?:https?|wss?):\/\/)[^\s/?#@"'<>]{1,500}@/gi;

function namesCredential(name: string): boolean {
  const words = name
    .replace(/%5[bd]/gi, '_')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/_$/, '');
  return CREDENTIAL.test(words) && !CURSOR.test(words);
}

function maskParameters(text: string, depth = 0): string {
  return text.replace(PARAMETER, (all, before: string, name: string, value: string) => {
    // `code` and `key` are everyday names too. A credential is long.
    if (namesCredential(name) || (/^(code|key|ticket)$/.test(name) && value.length >= 16))
      return `${before}${name}=${HIDDEN}`;
    // A value may be an address with parameters of its own.
    return depth < 3 ? `${before}${name}=${value.replace(/\?.*/, (query) => maskParameters(query, depth + 1))}` : all;
  });
}

const maskShapes = (text: string): string => text.replace(SIGNED_TOKEN, HIDDEN).replace(USER_INFO, `$1${HIDDEN}@`);

/** A form that is sent with GET puts its password in the address, and a login's redirect puts its token there. */
export function displayUrl(url: string): string {
  if (url.startsWith('data:')) return clip(url, 60);
  const start = url.slice(0, LIMITS.urlChars);
  const masked = /[=@]|eyJ/.test(start)
    ? maskShapes(start.replace(/[?#;].*/s, (query) => maskParameters(query)))
    : start;
  if (masked.length <= MAX_URL_CHARS) return masked;
  // Cut between two parameters, since half of a secret would no longer be recognised.
  return `${masked.slice(0, MAX_URL_CHARS).replace(/(?<=[?&#/])[^?&#/]*$/, '')}…`;
}

export function maskHeaders(headers: Record<string, string>): Record<string, string> {
  const masked = ([name, value]: [string, string]): [string, string] => {
    const control = /^access-control-/i.test(name);
    if (!control && (namesCredential(name) || /-key$/i.test(name))) return [name, HIDDEN];
    return [
      name,
      /^(referer|location|content-location|refresh|link|:path)$/i.test(name) ? displayUrl(value) : maskShapes(value),
    ];
  };
  return Object.fromEntries(Object.entries(headers).map(masked));
}

function maskField(tag: string): string {
  const name = /\sname=["']?([^"'\s>]+)/i.exec(tag)?.[1] ?? '';
  if (!namesCredential(name) && !/\stype=["']?password/i.test(tag)) return tag;
  return tag.replace(/(\s(?:value|content)=)("[^"]*"|'[^']*'|[^\s>]+)/i, `$1"${HIDDEN}"`);
}

/** For JSON, forms of both kinds, XML and HTML. The text may have been cut off anywhere. */
export function maskBody(body: string): string {
  const hideValue = (all: string, start: string, name: string): string =>
    namesCredential(name) ? start + HIDDEN : all;
  if (/^[^\s"<{[=]+=\S*$/.test(body)) return maskShapes(maskParameters(body));
  return maskShapes(body)
    .replace(JSON_MEMBER, (all, start: string, name: string, value: string) => {
      if (namesCredential(name)) return `${start}"${HIDDEN}"`;
      // JSON is often sent as a string inside JSON.
      return value.includes('\\"') ? start + maskNested(value) : all;
    })
    .replace(/\?[^\s"'<>]+/g, (query) => maskParameters(query))
    .replace(FORM_PART, hideValue)
    .replace(XML_ELEMENT, hideValue)
    .replace(HTML_FIELD, maskField);
}

function maskNested(value: string): string {
  return value.replace(/(\\"([\w.-]{1,100})\\"\s*:\s*\\")(?:\\\\\\"|(?!\\").)*/g, (all, start: string, name: string) =>
    namesCredential(name) ? start + HIDDEN : all,
  );
}
