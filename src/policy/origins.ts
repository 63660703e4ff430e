/** Tells whether a URL belongs to one of the origins. `key` names the setting in an error. */
export function originMatcher(patterns: string[], _key: string): (url: string) => boolean {
  return (url) => URL.canParse(url) && patterns.includes(new URL(url).origin);
}
