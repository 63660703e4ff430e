// The rules as pure functions. Nothing here opens a connection.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resolveConfig } from '../../src/core/config.ts';
import { matchesUrl } from '../../src/core/urls.ts';
import { withResolverRules } from '../../src/drivers/cdp/network-guard.ts';
import { displayUrl, maskBody, maskHeaders } from '../../src/policy/masking.ts';
import { NetworkPolicy } from '../../src/policy/network.ts';
import { originMatcher } from '../../src/policy/origins.ts';
import { Secrets } from '../../src/policy/secrets.ts';

const policyOf = (config = {}) => new NetworkPolicy(resolveConfig(config));
const isPaused = (policy, url) => policy.suspectUrls.some((pattern) => matchesUrl(new URL(url).href, pattern));

describe('origins', () => {
  test.each([
    [
      'example.com',
      'exact',
      'http://example.com https://EXAMPLE.com.:8443/a wss://example.com blob:https://example.com/1',
      'https://www.example.com https://example.com.evil.test https://notexample.com https://example.com@evil.test',
    ],
    [
      'HTTPS://Example.com/',
      'exact',
      'https://example.com:443/a wss://example.com',
      'http://example.com https://example.com:444',
    ],
    ['*.example.com', 'exact', 'https://a.b.example.com', 'https://example.com https://badexample.com'],
    [
      'localhost:3000; http://[::1]:*',
      'exact',
      'http://localhost:3000 http://[0::1]:9',
      'http://localhost:3001 about:blank null',
    ],
    ['bücher.example/*', 'exact', 'https://xn--bcher-kva.example', 'https://bucher.example'],
    ['example.com', 'wide', 'https://example.com https://www.example.com', 'https://notexample.com'],
    ['*.example.com', 'wide', 'https://example.com https://a.example.com', 'https://example.org'],
    [
      'example.com localhost',
      'secure',
      'https://example.com http://localhost:3000',
      'http://example.com https://example.com:8443',
    ],
    ['*', 'exact', 'http://anything.test:1', 'file:///a'],
  ])('%s, read as %s', (written, reading, inside, outside) => {
    const matches = originMatcher([written], 'key', reading);
    expect(inside.split(' ').filter((url) => !matches(url))).toEqual([]);
    expect(outside.split(' ').filter(matches)).toEqual([]);
  });

  test.each([
    'https://example.com/admin',
    'ftp://example.com',
    'ex*mple.com',
    'example.com:99999',
    'a:b@example.com',
    'https://',
    '-bank.example',
    '$HOSTS',
    '%HOSTS%',
    '{{hosts}}',
  ])('%s is no origin', (written) =>
    expect(() => policyOf({ blockedOrigins: [written] })).toThrow(/^INVALID_CONFIG: blockedOrigins has/),
  );
});

test('a list may have curly quotes, Chinese commas and an empty item', () => {
  const policy = policyOf({ blockedOrigins: ['“a.example”', null, 'b.example、银行.example'] });
  const refused = ['a', 'b', '银行', 'c'].map((name) => policy.refusalOf(`https://${name}.example/`) !== undefined);
  expect(refused).toEqual([true, true, true, false]);
});

describe('always refused, even when allowed', () => {
  test.each([
    'file:///etc/hosts',
    'FILE:/a',
    'view-source:https://example.com',
    'chrome://settings',
    'devtools://devtools/a',
    'about:version',
    'javascript:1',
    'data:text/html,a',
    'blob:https://example.com/1',
    'chrome-extension://a/b',
    'no url',
  ])('%s', (url) => expect(() => policyOf({ allowedOrigins: '*' }).checkNavigation(url)).toThrow(/^BLOCKED/));

  test.each([
    'ada:pw@example.com',
    'ada@example.com',
    '169.254.169.254',
    '169.254.169.254.',
    '2852039166',
    '0xa9fea9fe',
    '0251.0376.0251.0376',
    '169.254.43518',
    '１６９。254。0。1',
    '[::ffff:169.254.169.254]',
    '[64:ff9b::a9fe:a9fe]',
    '[FE80::1]',
    '[fd00:ec2::254]',
    '100.100.100.200',
    'METADATA.google.internal.',
    'metadata',
    'localhost:3080',
    'app.localhost.:3080',
    '127.1:3080',
    '0:3080',
    '127.9.9.9:3080',
    '[::1]:3080',
    '[::]:3080',
    '[::ffff:127.0.0.1]:3080',
  ])('%s', (host) => {
    for (const policy of [policyOf(), policyOf({ allowedOrigins: '*' })]) {
      policy.forbid('ws://127.0.0.1:3080/devtools', 'a debugging port');
      expect(() => policy.checkNavigation(`http://${host}/`)).toThrow(/^BLOCKED/);
      expect(isPaused(policy, `http://${host}/`)).toBe(true);
    }
  });

  test('and with no list, an ordinary request is not even paused', () => {
    const policy = policyOf();
    policy.forbid('http://127.0.0.1:3080', 'a server');
    for (const url of ['https://example.com/a?b', 'http://localhost:3000/', 'http://192.168.1.1/'])
      expect([policy.refusalOf(url), isPaused(policy, url)]).toEqual([undefined, false]);
    expect(policy.refusalOf('http://example.com:3080/')).toBeUndefined();
  });

  test("the browser's resolver refuses the link-local range, ahead of the person's own rules", () => {
    const ours = '--host-resolver-rules=MAP 169.254.* ~NOTFOUND';
    expect(withResolverRules(['--headless'], policyOf())).toEqual(['--headless', ours]);
    const theirs = ['--host-resolver-rules=MAP a b', '--host-resolver-rules=MAP * localhost'];
    expect(withResolverRules(theirs, policyOf()).at(-1)).toBe(`${ours}, MAP * localhost`);
  });

  test('a block wins over an allowance', () => {
    const policy = policyOf({ allowedOrigins: '*.example.com', blockedOrigins: 'ads.example.com' });
    expect(policy.refusalOf('https://x.ads.example.com')).toContain('blockedOrigins');
    expect(policy.refusalOf('https://www.example.com')).toBeUndefined();
  });
});

describe('secrets', () => {
  async function knowing(value) {
    const secrets = new Secrets({ KEY: { origins: ['example.com'], credential: 'key' } });
    await secrets.reveal('{{ key }}', 'https://example.com', { credential: async () => value });
    return secrets;
  }
  const ENCODINGS = [
    (text) => text,
    encodeURI,
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => new URLSearchParams({ '': text }).toString().slice(1),
    (text) => JSON.stringify(text).slice(1, -1),
    (text) => JSON.stringify(JSON.stringify(text).slice(1, -1)).slice(1, -1),
    (text) => text.replace(/[^\w ]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    (text) => text.replace(/[^\w ]/gu, (char) => `&#x${char.codePointAt(0).toString(16)};`),
    (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;').replaceAll("'", '&#039;'),
    (text) => text.replace(/[*_[\]\\]/g, '\\$&'),
    (text) => text.replace(/ +/g, ' '),
  ];

  test('are redacted under every common encoding', () => {
    const unit = fc.constantFrom(...'aZ09 &<>"\'\\/%+=*_[]$.é中😀');
    const values = fc.string({ unit, minLength: 1, maxLength: 30 }).map((middle) => `q${middle}w`);
    return fc.assert(
      fc.asyncProperty(values, async (value) => {
        const secrets = await knowing(value);
        for (const encode of ENCODINGS) expect(secrets.redact(`(${encode(value)})`)).toBe('([secret:KEY])');
      }),
      { seed: 7, numRuns: 100 },
    );
  });

  test('in Base64, when cut short, and when very long', async () => {
    const secrets = await knowing('correct-horse-battery');
    for (const user of ['a', 'ab', 'abc'])
      expect(secrets.redact(btoa(`${user}:correct-horse-battery`))).toMatch(/^.{0,8}\[secret:KEY\].{0,4}$/);
    expect(secrets.redact('key correct-ho… and so on…')).toBe('key [secret:KEY]… and so on…');
    const key = Array.from({ length: 900 }, (_, n) => `k${n}`).join('\n');
    expect((await knowing(key)).redact(JSON.stringify(key))).not.toMatch(/k\d/);
  });

  test('with the middle cut out, wherever the cut falls', async () => {
    const key = Array.from({ length: 60 }, (_, n) => `k${n}x`).join('');
    const secrets = await knowing(key);
    for (let kept = 4; kept < key.length / 2; kept += 7)
      expect(secrets.redact(`{a: ${key.slice(0, kept)}…${key.slice(-kept)}}`)).toBe('{a: [secret:KEY]…[secret:KEY]}');
  });

  test.each([
    ['Grüße-中-2027', 'Gr%FC%DFe-%26%2320013%3B-2027'],
    ['4242424242424242', '4242 4242 4242 4242'],
    ['4242 4242 4242 4242', '4242-4242-4242-4242'],
    ['1234-5678', '1234%2D5678'],
    ['1234--5678', '1234--5678'],
    ['7'.repeat(160), '7'.repeat(160)],
    ['BEGIN\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nEND', 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'],
  ])('%j as a page may give it back', async (value, shown) => {
    expect((await knowing(value)).redact(`(${shown})`)).toBe('([secret:KEY])');
  });

  test('a value that is part of its own mark, or of a pageId, damages neither', async () => {
    const secrets = await knowing('secret');
    expect(secrets.redact(secrets.redact('a secret'))).toBe('a [secret:KEY]');
    const value = { pageId: 'dshpg-001234-12345678', changes: 'PIN 1234' };
    expect((await knowing('1234')).redactJson(value)).toEqual({ ...value, changes: 'PIN [secret:KEY]' });
  });

  test('one without origins is refused at start', () => {
    expect(() => new Secrets({ KEY: { origins: [], env: 'KEY' } })).toThrow(/^INVALID_CONFIG/);
  });
});

describe('credentials are masked', () => {
  test.each([
    '{"user":{"newPassword":"HU\\"SH","api_key": "HUSH"},"keep":1}',
    '{"keep":1,"access_token":"HUSH, cut off',
    '{"variables":"{\\"password\\":\\"HUSH\\",\\"keep\\":1}"}',
    'user%5Bpassword%5D=HUSH&keep=1&client_secret=HUSH',
    '--b\r\nContent-Disposition: form-data; name="passwd"\r\n\r\nHUSH\r\n--b keep',
    '<login><wsse:Password Type="a">HUSH</wsse:Password>keep</login>',
    '<input value="HUSH" name="csrf_token"><meta name="csrf-token" content="HUSH">keep',
    'keep eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.HUSH',
  ])('in %s', (body) => {
    expect(maskBody(body)).not.toMatch(/SH/);
    expect(maskBody(body)).toContain('keep');
  });

  test('in URLs and headers, and everyday names are left alone', () => {
    expect(
      displayUrl('https://a:HUSH@example.com/?next=/in?pwd=HUSH&code=HUSHHUSHHUSHHUSH#id_token=HUSH'),
    ).not.toContain('HUSH');
    const plain = 'https://example.com/?author=a&compass=n&code=US&pageToken=abc&passenger=2&email=a@b.test';
    expect(displayUrl(plain)).toBe(plain);
    const headers = {
      Cookie: 'HUSH',
      'Proxy-Authorization': 'HUSH',
      'X-XSRF-TOKEN': 'HUSH',
      Referer: 'https://a.test/?sig=HUSH',
      Accept: 'keep',
    };
    expect(Object.values(maskHeaders(headers)).join()).toBe(
      '[hidden],[hidden],[hidden],https://a.test/?sig=[hidden],keep',
    );
  });
});
