import { describe, expect, test } from 'vitest';
import { holdsTyped } from '../../src/injected/formatting.ts';
import { useBrowser } from '../support/user.ts';

const visit = useBrowser();

describe('reading a field back', () => {
  /** Each case is `typed → held`, with the page's language after it if that matters. */
  const judged = (verdict, cases) =>
    cases.split(/\s*[;\n]\s*/).filter((one) => {
      const [typed, held, language = ''] = one.split(/ ?→ ?/);
      return holdsTyped(held, typed, language) === verdict;
    });

  test('passes what is only formatted', () => {
    const formatted = `1250 → 1.250; 1250 → 1,250; 1250 → $1,250.00; 1250 → 1.250,00 €; 1250 → 1\u202f250 zł
      1250.5 → CHF 1’250.50; 1250000 → ₹12,50,000; 1250 → Rs. 1,250; 1250 → 1,250円; 1250 → ١٬٢٥٠; 1250 → 1.250,-
      1250,50 → 1.250,5; 12.50 → 12,50; 12,5 → 12.50 %; .5 → 0.50; 1.25 → 1.250; 2 → 2.000; 5 → 05; 12.5 → 12.5_
      1,250 → 1250; 1,250 → 1,250.00; 1.250 → 1.250,00; 1.250 → 1250 → de; 1.250 → 1.25; 1,250 → 1250 → no_such
      $12.50 → 12.5; 12 EUR → 12,00 €; -5 → −$5.00; -5 → ($5.00); -5 → CHF-5.00; 1,250,000 → 1.250.000
      5551234567 → (555) 123-4567; 555.123.4567 → +1 (555) 123-4567; 5551234567 → +15551234567; 555 → (555) ___-____
      0171 1234567 → +49 171 1234567; +1 (555) 123-4567 → 15551234567; 06 12 34 56 78 → 061-234-5678
      4111-1111-1111-1111 → 4111 1111 1111 1111; de89370400440532013000 → DE89 3704 0044 0532 0130 00
      09032031 → 09.03.2031; 9/3/2031 → 09/03/2031; 09-03-2031 → 09/03/2031; 12/31 → 12 / 31; 12/31 → 1231
      1230 → 12:30; 123.456.789-09 → 12345678909; 12345 → 12345-____; inv1001 → INV-1001; abcdefgh → ABCD-EFGH
      Ann@X.test → ann@x.test; it's "so" → it’s “so”; ann → @ann; → $0.00; → +1 (___) ___-____`;
    expect(judged(false, formatted)).toEqual([]);
  });

  test('rejects what is changed, or may be', () => {
    const changed = `12,50 → 1,250; 12,50 → 1250; 12.50 → 1.250; 1250 → 12,50; 1250 → $12.50; 12.50 → 1 250 kr
      1250.50 → 125,050; 1.250 → 1250; 1,250 → 1250 → de; 1,250 → 1,25; 1,250 → 1.250; 1.250 → 1,250; 1.25 → 1,250
      0.125 → 125; 12.55 → 12.6; -5 → 5; 5 → -5; 5 → (5.00); 5k → 5; 12B → 12; $5 → 5 €; 5 USD → 5 CAD; 01234 → 1234
      1,5 kg → 15 kg; 12345678901234567.1 → 12345678901234568.1; 1/2 → 12; 1,2,3 → 123; 1 1/2 → 11/2
      2031-03-09 → 20/31/0309; 1/12/2031 → 11/22/031; 09/03/2031 → 0903-20-31; 192.168.1.10 → 192.168.110
      +44 20 7946 0958 → +1 (442) 079-4609; 5551234567 → (555) 123-456
      ann+tag@x.test → anntag@x.test; ann.lee1 → annlee1; ann_1 → ann1; O'Brien → OBrien; Anne-Marie → AnneMarie
      Ann Lee → AnnLee; my file → my-file; C++ → C; pa$$w0rd! → paw0rd; Zoë → Zoe; ?! →; thanks 👍 → thanks; → 5`;
    expect(judged(true, changed)).toEqual([]);
  });

  test('submits an amount that a mask has grouped, and none that it has changed', async () => {
    const user = await visit(`<html lang="de"><form onsubmit="rec('sent', sum.value); return false">
      <input id="sum" oninput="value = Number(value.replace(/\\D/g, '')).toLocaleString('de')"></form>`);
    for (const text of ['12,50', '1,250'])
      await expect(user.fill('#sum', text, { submit: true })).rejects.toThrow(/^VALUE_REJECTED.*"1\.250"/);
    await user.fill('#sum', '2500', { submit: true });
    await user.recorded('sent', '2.500');
  });
});

test('options that share a label are told apart, unless they share their value too', async () => {
  const user = await visit(`<select id="payee" onchange="rec('chose', value)"><option value="">Choose
    <optgroup label="Personal"><option value="p">Savings<option value="c">Cash</optgroup>
    <optgroup label="Business"><option value="b">Savings<option value="c">Cash</optgroup>
    <option value="1">Ann<option value="2">Ann<option value="old" hidden>Bob<option value="3">Bob</select>`);
  expect(await user.snapshot()).toContain(
    'options: Choose | Personal > Savings | Cash | Business > Savings | Cash | Ann #1 | Ann #2 | Bob',
  );
  await expect(user.fill('#payee', 'savings')).rejects.toThrow(
    /^INVALID_INPUT.*Name one: "Personal > Savings", "Business > Savings"/,
  );
  await expect(user.fill('#payee', 'Ann')).rejects.toThrow('"Ann #1", "Ann #2"');
  expect((await user.fill('#payee', 'Business > Savings')).changes).toContain(': Business > Savings');
  for (const name of ['Cash', 'Ann #2', 'Bob']) await user.fill('#payee', name);
  await user.recorded('chose', 'b', 'c', '2', '3');
});
