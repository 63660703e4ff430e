import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitCommand } from '../../src/actors/dsb/backend-process.ts';
import { parseEnvelope, saysTaskLost, saysUncertain } from '../../src/drivers/service/envelope.ts';
import { display } from '../../src/tools/dsb/display.ts';

const holds = (...property) => fc.assert(fc.property(...property), { seed: 10049, numRuns: 300 });
const asJson = (value) => JSON.parse(JSON.stringify(value));
const bytesOf = (value) => Buffer.from(JSON.stringify(value));
const envelopes = fc
  .record({
    ok: fc.boolean(),
    msg: fc.jsonValue(),
    data: fc.oneof(fc.jsonValue(), fc.record({ errorCode: fc.jsonValue() })),
  })
  .map(asJson);

test('any bytes are an envelope or a reason', () => {
  holds(fc.oneof(fc.uint8Array(), fc.jsonValue().map(bytesOf)), (bytes) => {
    const parsed = parseEnvelope(bytes);
    expect(typeof parsed === 'string' || typeof parsed.ok === 'boolean').toBe(true);
  });
});

test('an envelope comes through whole, with or without a BOM, and can always be judged', () => {
  holds(envelopes, fc.constantFrom('', '\ufeff'), (envelope, mark) => {
    const parsed = parseEnvelope(Buffer.from(mark + JSON.stringify(envelope)));
    expect(parsed).toEqual(envelope);
    expect([saysTaskLost(parsed), saysUncertain(parsed)]).toEqual([false, false]);
  });
});

test('a reply that is cut anywhere is never taken for an envelope', () => {
  holds(envelopes, fc.nat(), (envelope, at) => {
    const bytes = bytesOf(envelope);
    expect(parseEnvelope(bytes.subarray(0, at % bytes.length))).toBeTypeOf('string');
  });
});

test('a reply that could not be printed again is refused', () => {
  expect(parseEnvelope(Buffer.from(`{"ok":true,"data":${'['.repeat(1e5)}${']'.repeat(1e5)}}`))).toMatch(/nested/);
});

test('the display is valid JSON within its limit, and keeps the status', () => {
  const long = fc
    .tuple(fc.string({ unit: 'binary' }), fc.nat(900))
    .map(([piece, times]) => `${piece}\n"`.repeat(times));
  holds(
    fc.boolean(),
    long,
    fc.array(long, { maxLength: 3 }),
    fc.integer({ min: 1000, max: 9000 }),
    (ok, text, rest, limit) => {
      const shown = display({ ok, data: { errorCode: 'X', text, rest, html: text } }, limit);
      const { data, ...status } = JSON.parse(shown);
      expect(shown.length).toBeLessThanOrEqual(limit);
      expect([status.ok, data.errorCode, text.startsWith(data.text)]).toEqual([ok, 'X', true]);
      expect(data.textTruncated ?? false).toBe(data.text !== text);
    },
  );
});

test('a cut display uses its room, and select shows paths whole', () => {
  const value = { ok: true, data: { text: 'line\n'.repeat(9000), tabs: [{ url: 'a' }] } };
  expect(display(value, 24_000).length).toBeGreaterThan(23_000);
  expect(JSON.parse(display(value, 1000, 'data.text, data.tabs[0].url,data.constructor'))).toEqual({
    ok: true,
    'data.text': value.data.text,
    'data.tabs.0.url': 'a',
    'data.constructor': null,
  });
});

test('a command line is split as it was quoted', () => {
  holds(fc.array(fc.string().filter((word) => !word.includes('"'))), (words) => {
    expect(splitCommand(words.map((word) => `"${word}"`).join('  '))).toEqual(words);
  });
  expect(splitCommand('java -Dx="a b" -jar C:\\apps\\dsb.jar')).toEqual([
    'java',
    '-Dx=a b',
    '-jar',
    'C:\\apps\\dsb.jar',
  ]);
  expect(() => splitCommand('java "a')).toThrow(/not closed/);
});
