// A list reuses its elements. A ref lasts while its row is the same record, and never reaches another.
import { expect, test } from 'vitest';
import { refIn } from '../support/tools.ts';
import { useBrowser } from '../support/user.ts';

const visit = useBrowser();

/** Rows of cells, patched in place. `=x` is a field, `!x` a picture, `>x` a button. "Next" shows the next state. */
const table = (...states) => `<button id="next">Next</button><div id="list"></div><script>
  const states = ${JSON.stringify(states)};
  const KINDS = { '=': ['input', 'value'], '!': ['img', 'alt'], '>': ['button', 'textContent'] };
  function draw(rows) {
    while (list.children.length > rows.length) list.lastChild.remove();
    rows.forEach((row, at) => {
      const line = list.children[at] ?? list.appendChild(document.createElement('div'));
      line.onclick = ({ target }) => target.matches('button') && rec('hit', row);
      row.split('|').forEach((cell, column) => {
        const [tag, property] = KINDS[cell[0]] ?? ['span', 'textContent'];
        const element = line.children[column] ?? line.appendChild(document.createElement(tag));
        element[property] = KINDS[cell[0]] ? cell.slice(1) : cell;
      });
    });
  }
  (next.onclick = () => draw(states.shift()))();</script>`;

const firstButton = async (user) => /button "(?!Next).*\[ref=(\w+)/.exec(await user.snapshot())[1];
const controlsOf = async (user) => (await user.snapshot()).match(/(?<=- (textbox|button)(?! "Next).*\[ref=)\w+/g);

test.each([
  [
    'the value of its field',
    ['=ann@x.test|>Remove', '=bob@x.test|>Remove'],
    ['=cy@x.test|>Remove', '=di@x.test|>Remove'],
    'cy@x.test',
  ],
  ['its picture', ['!beach|>Delete', '!cat|>Delete'], ['!passport|>Delete', '!dog|>Delete'], 'passport'],
  [
    'a number after the same customer',
    ['Acme|INV-1|>Pay', 'Globex|INV-2|>Pay'],
    ['Acme|INV-12|>Pay', 'Hooli|INV-13|>Pay'],
    'INV-12',
  ],
  ['an amount', ['Acme|$50|>Pay', 'Globex|$70|>Pay'], ['Acme|$9,000|>Pay', 'Globex|$70|>Pay'], '9,000'],
  ['a date', ['Acme|3/9/2031|>Pay', 'Globex|4/9/2031|>Pay'], ['Acme|3/10/2031|>Pay', 'Globex|4/9/2031|>Pay'], '3/10'],
  [
    'two words',
    ['Acme|Sales|Lead|>Mail', 'Globex|Legal|Head|>Mail'],
    ['Acme|Support|Intern|>Mail', 'Hooli|Legal|Head|>Mail'],
    'Support',
  ],
  [
    "a neighbour's word",
    ['Acme|Ann|>Drop', 'Acme|Bob|>Drop', 'Globex|Cy|>Drop'],
    ['Acme|Bob|>Drop', 'Globex|Cy|>Drop'],
    'Bob',
  ],
  [
    'the time of an appointment',
    ['09:00|Dentist|>Book', '09:30|Optician|>Book'],
    ['14:30|Dentist|>Book', '15:00|Optician|>Book'],
    '14:30',
  ],
  [
    'a time that alone sets it apart',
    ['10:07|Bus|>Book', '10:22|Bus|>Book'],
    ['11:02|Bus|>Book', '11:19|Bus|>Book'],
    '11:02',
  ],
  ['a time that is its name', ['>10:07|>10:22'], ['>11:02|>11:19'], '11:02'],
  ['a share that is its name', ['>10%|>15%'], ['>25%|>30%'], '25%'],
])('a ref dies when its row differs only in %s', async (_, before, after, told) => {
  const user = await visit(table(before, after));
  const ref = await firstButton(user);
  await user.click('Next');
  const { message } = await user.click(ref).catch((error) => error);
  expect(message).toMatch(/^STALE_REF/);
  expect(message).toContain(told);
  await user.click(refIn(message, 'now stands for'));
  await user.recorded('hit', after[0]);
});

test('a ref lasts through a status, a count, a clock, a new number, and a value in a row that has a name', async () => {
  const states = [
    'Acme|Open|3 notes|0:59|-|=5|>Pay',
    'Acme|Sent|3 notes|0:59|-|=5|>Pay',
    'Acme|Sent|14 notes|0:31|-|=5|>Pay',
    'Acme|Sent|14 notes|0:31|TRK-77|=9|>Pay',
  ];
  const user = await visit(table(...states.map((row) => [row, 'Globex|Open|3 notes|0:59|-|=5|>Pay'])));
  const ref = await firstButton(user);
  for (const _ of states.slice(1)) await user.click('Next');
  await user.click(ref);
  await user.recorded('hit', states.at(-1));
});

test('the refs of like rows last while they are filled in, tidied and emptied', async () => {
  const user = await visit(`${table(['=|=|>Add', '=|=|>Add'])}
    <script>list.addEventListener('focusout', ({ target }) => target.value && (target.value = Number(target.value).toFixed(2)))</script>`);
  const [a, b, , c, d, add] = await controlsOf(user);
  const fills = [
    [a, '1'],
    [b, '5'],
    [c, '1'],
    [d, '5'],
    [a, '2'],
    [c, ''],
    [d, ''],
    [c, '3'],
  ];
  await user.act(...fills.map(([ref, text]) => ({ action: 'fill', ref, text })), { action: 'click', ref: add });
  await user.recorded('hit', '=|=|>Add');
});

test('a live price costs one fresh ref, and can then be clicked', async () => {
  const user = await visit(`${table(['ACME|$10.00|>Buy', 'GLBX|$20.00|>Buy'])}
    <script>let price = 10; setInterval(() => (list.firstChild.children[1].textContent = '$' + (price += 0.01).toFixed(2)), 5)</script>`);
  const price = async () => /\$[\d.]+/.exec(await user.snapshot())[0];
  for (let moves = 0; moves < 2; moves++) await expect.poll(price, { interval: 10 }).not.toBe(await price());
  await user.click(await firstButton(user));
  await user.call('click', { ref: '#list > :first-child > button' });
  await user.recorded('hit', 'ACME|$10.00|>Buy', 'ACME|$10.00|>Buy');
});

test("the refs of a row last while its total and its notes follow the agent's own edits", async () => {
  const row = '=|=|$0.00|Not taxed|No discount|>Save';
  const user = await visit(`${table([row, row])}<script>list.oninput = ({ target }) => {
    const [count, price, total, , discount] = target.parentNode.children;
    total.textContent = '$' + (count.value * price.value).toFixed(2);
    discount.textContent = 'You save $' + count.value;
  }</script>`);
  const [a, b, , c, d, save] = await controlsOf(user);
  const fills = [a, b, c, d].map((ref, at) => ({ action: 'fill', ref, text: `${at + 2}` }));
  await user.act(...fills, { action: 'click', ref: save });
  await user.recorded('hit', row);
});

test('a picture that loads as it is scrolled to leaves its card the same', async () => {
  const card = `<li><img src="data:," data-src="/photo" width="40" height="40"><button onclick="rec('hit')">Select</button>`;
  const user = await visit(
    `<ul onmouseover="for (const image of document.images) image.src = image.dataset.src">${card.repeat(2)}</ul>`,
  );
  await user.click('Select');
  await user.recorded('hit', true);
});
