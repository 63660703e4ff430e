import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BrowserError } from '../../src/core/errors.ts';
import { NAMED_KEYS, parseChord } from '../../src/core/keys.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { parseTarget } from '../../src/core/targets.ts';
import { inert } from '../../src/core/text.ts';
import { parseUrl } from '../../src/core/urls.ts';

fc.configureGlobal({ seed: 7, numRuns: 2000 });
const always = (...args) => fc.assert(fc.property(...args));

/** Any text, and text put together from the pieces that a parser gives meaning to. */
const textOf = (...pieces) => fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...pieces) }));
const padding = fc.constantFrom('', ' ', '\n', '\t ', '\u3000', '\ufeff');
const casing = fc.constantFrom(
  (text) => text,
  (text) => text.toLowerCase(),
  (text) => text.toUpperCase(),
);

/** The parser's value, or undefined for a refusal that has a code and advice. Any other throw fails. */
function attempt(parse, text) {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof BrowserError && /^(INVALID_INPUT|LIMIT_EXCEEDED): .{10,700}\.$/s.test(error.message))
      return undefined;
    throw error;
  }
}

describe('parseChord', () => {
  const spellings = { Control: ['Control', 'ctrl'], Shift: ['Shift'], Alt: ['Alt', 'option'], Meta: ['Meta', 'cmd'] };

  test('gives one key and each modifier once, or refuses', () => {
    always(
      textOf('ctrl', 'Shift', '+', '-', ' ', 'a', 'Enter', 'Key', 'constructor', '__proto__', '中', '😀'),
      (text) => {
        const chord = attempt(parseChord, text);
        if (!chord) return;
        expect(NAMED_KEYS.has(chord.key) || [...chord.key].length === 1).toBe(true);
        expect(new Set(chord.modifiers).size).toBe(chord.modifiers.length);
      },
    );
  });

  test('reads every spelling of a chord as the same chord', () => {
    const key = fc.constantFrom(...NAMED_KEYS.keys(), ...'az09+-/,');
    const modifiers = fc.shuffledSubarray(Object.keys(spellings), { minLength: 1 });
    const joint = fc.constantFrom('+', ' + ', '-');
    always(key, modifiers, joint, casing, padding, fc.nat(), (key, modifiers, joint, recase, pad, pick) => {
      const words = modifiers.map((name) => spellings[name][pick % spellings[name].length]);
      expect(parseChord(pad + recase([...words, key].join(joint)) + pad)).toEqual({ key, modifiers });
    });
  });
});

describe('parseTarget', () => {
  const ref = fc
    .tuple(fc.option(fc.nat(99)), fc.nat())
    .map(([frame, element]) => `${frame === null ? '' : `f${frame}`}e${element}`);

  test('gives a well-formed ref or a selector that is not empty, or refuses', () => {
    always(textOf('e5', 'f1', '[', ']', 'ref=', '@', '"', ' ', '>>', 'nth=1', 'text=', '#', 'button'), (text) => {
      const target = attempt(parseTarget, text);
      if (target) expect(target.ref ?? target.selector).toMatch(target.ref ? /^(f\d+)?e\d+$/ : /\S/);
    });
  });

  test('reads every way of writing a ref as that ref', () => {
    const form = fc.constantFrom('%', '@%', 'ref=%', '[ref=%]', '"%"', '`%`', 'aria-ref=%', 'ref: %', '[ref="%"]');
    always(ref, form, casing, padding, (ref, form, recase, pad) => {
      expect(parseTarget(pad + recase(form.replace('%', ref)) + pad)).toEqual({ ref });
    });
  });

  test("takes a copied line's own ref, whatever its name and value say", () => {
    const text = textOf('"', '\\', ' ', '[ref=e1]', '" [ref=e2]', '\n');
    always(ref, text, text, (ref, name, value) => {
      expect(parseTarget(`- textbox ${JSON.stringify(inert(name))} [ref=${ref}]: ${inert(value)}`)).toEqual({ ref });
    });
  });
});

describe('parseUrl', () => {
  test('gives a URL that it reads back unchanged, or refuses', () => {
    always(
      textOf(
        'http',
        's',
        ':',
        '/',
        '\\',
        '.',
        'a',
        'localhost',
        '80',
        '@',
        '[',
        ']',
        '<',
        '>',
        ' ',
        '\t',
        '#',
        '?',
        '中',
      ),
      (text) => {
        const url = attempt(parseUrl, text);
        if (/^https?:/.test(url)) expect(parseUrl(url)).toBe(url);
      },
    );
  });

  test('reads an address the same with padding, with quotes, and without its scheme', () => {
    const address = fc.webUrl({ validSchemes: ['https'], withQueryParameters: true, withFragments: true });
    const wrap = fc.constantFrom(['', ''], ['<', '>'], ['"', '"'], ['`', '`']);
    always(address, wrap, padding, fc.boolean(), (address, [open, close], pad, bare) => {
      fc.pre(URL.canParse(address) && !/\.(local|test)$/.test(new URL(address).hostname));
      const written = bare ? address.slice('https://'.length) : address;
      expect(parseUrl(pad + open + written + close + pad)).toBe(new URL(address).href);
    });
  });
});

describe('inert', () => {
  const pageText = textOf(
    '[',
    'ref=',
    'e5]',
    'r',
    'ef=',
    '\n',
    '\r',
    '\u2028',
    '\u0085',
    ' ',
    '\u200b',
    '\u00ad',
    '\u202e',
    '\u{e0041}',
    '\0',
    '中',
  );

  test('leaves one trimmed line, with no ref and nothing that hides or reorders text', () => {
    always(pageText, (text) => {
      expect(inert(text)).not.toMatch(
        /\[ref=|\p{Cc}|[\u2028\u2029\u200b\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]|^ | $| {2}/u,
      );
    });
  });

  test('lets no hidden character be put together from its halves', () => {
    always(fc.constantFrom('\u200b', '\u00ad', '\u{e0041}'), fc.nat(0x7f), (glue, tag) => {
      expect(inert(`\udb40${glue}${String.fromCharCode(0xdc00 + tag)}`)).not.toMatch(/[\u{e0000}-\u{e007f}]/u);
    });
  });

  test('changes nothing the second time, and nothing in ordinary words', () => {
    always(pageText, (text) => inert(inert(text)) === inert(text));
    always(
      fc.array(fc.constantFrom('Pay', '订单', 'é', '👩‍👩‍👧', 'a=b', '[1]')),
      (words) => inert(words.join(' ')) === words.join(' '),
    );
  });
});

// Backtracking on one of these would run into the test's time limit.
test.each([' ', '"', '>', 'ctrl+', 'a.', ':1'])('a long run of %j gets an answer', (piece) => {
  for (const [parse, length] of [
    [parseChord, 100_000],
    [parseTarget, LIMITS.selectorChars],
    [parseUrl, LIMITS.urlChars],
  ]) {
    for (const start of ['e', '"'])
      expect(() => attempt(parse, `${start}${piece.repeat(length / piece.length - 2)}!`)).not.toThrow();
  }
});
