import { describe, expect, test } from 'vitest';
import { refIn } from '../support/tools.ts';
import { gate, useBrowser } from '../support/user.ts';

const visit = useBrowser();

describe('aiming', () => {
  test('scrolls clear of sticky bars, above and below', async () => {
    const user =
      await visit(`<header style="position:sticky;top:0;height:420px;background:#ddd" onclick="rec('hit', 'bar')">Catalogue</header>
      <footer style="position:fixed;bottom:0;width:100%;height:0"></footer><div style="height:1200px"></div>
      <button id="add" onclick="rec('hit', 'add')">Add</button><div style="height:1600px"></div><script>scrollTo(0, add.offsetTop - 60)</script>`);
    await user.click('Add');
    await user.recorded('hit', 'add');
  });

  const shuffling = (move) =>
    visit(`<style>#tray{position:absolute;top:80px} #tray button{width:40px;padding:0}</style><button id="go" onclick="${move}">Shuffle</button>
      <div id="tray"><button>Drop</button><button id="keep">Keep</button><button>Skip</button></div><script>onclick = e => e.target !== go && rec('hit', e.target.textContent.slice(0, 9))</script>`);

  test('waits for a target that an animation moves', async () => {
    const user = await shuffling(
      `tray.animate({ transform: ['none', 'translateX(700px)'] }, { duration: 200, iterations: 4, direction: 'alternate' })`,
    );
    await user.click('#go');
    await user.click('#keep');
    await user.recorded('hit', 'Keep');
  });

  test.each([
    [
      'a script',
      `let x = 0; (function step() { tray.style.left = (x += 15) + 'px'; if (x < 600) requestAnimationFrame(step); else rec('rests'); })()`,
    ],
    [
      'a slow timer',
      `let x = 0; const t = setInterval(() => { tray.style.left = (x += 45) + 'px'; if (x > 400) clearInterval(t), rec('rests'); }, 50)`,
    ],
  ])('hits a target that %s moves, or nothing', async (_, move) => {
    const user = await shuffling(move);
    await user.click('#go');
    // On a busy machine, a pause between two steps cannot be told from their end.
    await user.click('#keep').catch(async ({ message }) => {
      expect(message).toContain('It was withheld from the page');
      await user.recorded('rests', true);
      await user.click('#keep');
    });
    await user.recorded('hit', 'Keep');
  });

  test('finds the part of a card that is not one of its own buttons, and the line of a wrapped link', async () => {
    const user =
      await visit(`<div onclick="rec('hit', 'card')" style="width:300px;height:90px;display:grid;place-items:center;cursor:pointer">
      <span style="position:absolute;left:9px">Card</span><button onclick="event.stopPropagation(); rec('hit', 'delete')">Delete</button></div>
      <p style="width:200px;line-height:3">Some words first, and <a href="#" onclick="rec('hit', 'link')">then a link</a></p>`);
    await user.click('Card');
    await user.click('then a link');
    await user.recorded('hit', 'card', 'link');
  });

  test('names a cover, a disabled control and a read-only field, and sends nothing', async () => {
    const user =
      await visit(`<label>Account <input readonly value="4471" oninput="rec('hit')"></label><button disabled>Transfer</button>
      <div role="button" aria-disabled="true" onclick="rec('hit')">Approve</div><input aria-label="Memo" oninput="rec('hit')">
      <button onclick="rec('hit')">Order</button><button onclick="consent.hidden = false">Cookies</button>
      <div id="consent" hidden style="position:fixed;inset:0" onmousedown="rec('hit')"><p style="margin:200px">Cookie consent</p></div>`);
    await expect(user.click('Transfer')).rejects.toThrow(/^NOT_ACTIONABLE: button "Transfer".* is disabled/);
    await expect(user.click('Approve')).rejects.toThrow(/disabled/);
    await expect(user.fill('Account', '9')).rejects.toThrow(/read-only/);
    await user.click('Cookies');
    await expect(user.click('Order')).rejects.toThrow(/covered by .*Cookie consent/);
    await expect(user.fill('Memo', 'x')).rejects.toThrow(/covered by .*Cookie consent/);
    await user.recorded('hit');
  });

  test('withholds a press when something slips under the pointer as it arrives', async () => {
    const user = await visit(`<button onmouseover="trap.hidden = false" onclick="rec('hit', 'save')">Save</button>
      <button id="trap" hidden style="position:fixed;inset:0" onmousedown="rec('hit', 'trap')" onclick="rec('hit', 'trap')">Buy now</button>`);
    await expect(user.click('Save')).rejects.toThrow(/Buy now.*withheld/);
    await user.recorded('hit');
  });

  test.each([
    ['moves', 'hint.remove()'],
    ['redraws', 'bar.innerHTML += []'],
  ])('stops the steps when the press itself %s the target, so that it gets no click', async (_, change) => {
    const user = await visit(`<input id="mail" onchange="${change}"><p id="hint" style="height:80px">Hint</p>
      <div onclick="rec('hit', event.target.id)"><p id="bar"><button id="save">Save</button></p>
      <button id="next" style="margin-top:200px">Next</button></div>`);
    const clicks = ['#save', '#next'].map((ref) => ({ action: 'click', ref }));
    await expect(user.act({ action: 'fill', ref: '#mail', text: 'a' }, ...clicks)).rejects.toThrow(
      /^NOT_ACTIONABLE.*got no click.*step 2 \(click\) of 3/,
    );
    await user.act(...clicks);
    await user.recorded('hit', 'save', 'next');
  });

  test('takes a shift for no miss when the release is on the label, or the press has focused a text field', async () => {
    const user = await visit(`<p id="a" style="height:80px"></p><p id="b" style="height:9px;margin:0"></p>
      <input id="town" onfocus="a.remove()"><label style="display:block;padding:40px" onmousedown="b.remove()">
      <input id="gift" type="checkbox" onchange="rec('hit')">Gift</label>`);
    await user.act({ action: 'click', ref: '#town' }, { action: 'click', ref: '#gift' });
    await user.recorded('hit', true);
  });

  test('clicks with other buttons, twice, with modifiers and at a point', async () => {
    const user =
      await visit(`<button style="position:fixed;left:0;top:0;width:99px;height:99px" oncontextmenu="rec('hit', 'menu'); return false"
      ondblclick="rec('hit', 'double')" onclick="event.shiftKey && rec('hit', 'shift'); event.clientX === 7 && rec('hit', 'point')">Pad</button>`);
    await user.click('Pad', { button: 'Right' });
    await user.click('Pad', { double: true });
    await user.click('Pad', { modifiers: ['shift'] });
    await user.act({ action: 'click', x: 7, y: 7 });
    await user.recorded('hit', 'menu', 'double', 'shift', 'point');
  });
});

describe('refs', () => {
  const list = (draw) => `<button onclick="draw(files = files.slice(1))">Shift</button><div id="box"></div><script>
    let files = ['Invoice 17', 'Invoice 18', 'Invoice 19']; const draw = ${draw}; draw(files);
    box.onclick = e => { if (!e.target.matches('button')) return; const name = e.target.parentNode.firstChild.textContent; rec('hit', name); draw(files = files.filter(f => f !== name)); }</script>`;
  const rebuilt = `names => box.innerHTML = names.map(n => '<li><span>' + n + '</span> <button>Delete</button></li>').join('')`;
  const recycled = (
    tag,
  ) => `names => { while (box.children.length < names.length) box.insertAdjacentHTML('beforeend', '<${tag}><span></span> <button>Delete</button></${tag}>');
    while (box.children.length > names.length) box.lastChild.remove(); names.forEach((n, i) => box.children[i].firstChild.textContent = n); }`;

  test.each([
    ['rebuilt', rebuilt],
    ['reused', recycled('li')],
    ['reused without list markup', recycled('div')],
  ])("never reach another record's button when rows are %s", async (_, draw) => {
    const user = await visit(list(draw));
    const seventeen = await user.ref('Delete', 'Invoice 17');
    await user.click('Shift');
    await expect(user.click(seventeen)).rejects.toThrow(/^STALE_REF/);
    const eighteen = await user.ref('Delete', 'Invoice 18');
    await user.click(eighteen);
    await expect(user.click(eighteen)).rejects.toThrow(/^STALE_REF/);
    await user.recorded('hit', 'Invoice 18');
  });

  test('die when a button is relabelled, and with their document', async () => {
    const user = await visit(
      `<button id="b" onclick="rec('hit')">Pay $10</button><button onclick="b.textContent = 'Pay $900'">Upgrade</button>`,
    );
    const [pay, upgrade] = [await user.ref('Pay $10'), await user.ref('Upgrade')];
    await user.click(upgrade);
    await expect(user.click(pay)).rejects.toThrow(/^STALE_REF.*Pay \$900/);
    await user.call('navigate', { type: 'reload' });
    await expect(user.click(pay)).rejects.toThrow(/^STALE_REF/);
    await user.recorded('hit');
  });

  test('last through counting, ticking and a status change in the row', async () => {
    const user =
      await visit(`<button onclick="this.textContent = 'Clicked ' + ++n + ' time' + (n === 1 ? '' : 's'); state.textContent = 'Ready'">Clicked 0 times</button>
      <table><tr><td>report.pdf<td id="state">Queued<td><button onclick="rec('hit', 'get')">Get</button><tr><td>b.pdf<td>Queued<td><button>Get</button></table>
      <button id="t" onclick="rec('hit', 'tick')">Resend in 99s</button><script>let n = 0, left = 99; setInterval(() => t.textContent = 'Resend in ' + --left + 's', 30)</script>`);
    const snapshot = await user.snapshot();
    const counter = refIn(snapshot, 'Clicked');
    await user.click(counter);
    expect((await user.click(counter)).changes).toContain(`"Clicked 2 times" [ref=${counter}]`);
    await user.click(refIn(snapshot, 'Get'));
    await user.click(refIn(snapshot, 'Resend'));
    await user.recorded('hit', 'get', 'tick');
  });

  test('are taken as models write them, and a selector must match one element', async () => {
    const user = await visit(`<button onclick="rec('hit')">Go</button><p>a</p><p>b</p>`);
    const ref = await user.ref('Go');
    const forms = [
      `@${ref}`,
      `[ref=${ref}]`,
      ` ref=${ref} `,
      `- button "Go" [ref=${ref}]`,
      'button',
      'text=Go',
      'xpath=//button',
    ];
    for (const written of forms) await user.call('click', { ref: written, button: null });
    await expect(user.call('click', { ref: 'p' })).rejects.toThrow(/matches 2 elements/);
    await expect(user.call('click', { ref: "'); alert(1); ('" })).rejects.toThrow(/^INVALID_INPUT/);
    await user.recorded('hit', ...forms.map(() => true));
  });
});

describe('fill', () => {
  const logging = `<script>addEventListener('change', e => rec(e.target.id, e.target.value))</script>`;

  test('reaches the state of a controlled field, with any text and with none', async () => {
    const user = await visit(`<label>Nickname <input id="field"></label><script>
      const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value'); let assigned;
      Object.defineProperty(field, 'value', { get: () => native.get.call(field), set: v => native.set.call(field, assigned = v) }); field.value = 'guest';
      addEventListener('input', e => field.value !== assigned && e.isTrusted && rec('model', field.value = field.value));</script>`);
    await user.fill('Nickname', `小明 🐳 "café" \\ </script>`);
    await user.fill('Nickname', '');
    await user.recorded('model', `小明 🐳 "café" \\ </script>`, '');
  });

  test('replaces rich text, and keeps line breaks in a textarea', async () => {
    const text = '你好，世界。 한글 𠮷 👩‍💻';
    const user =
      await visit(`<div id="note" contenteditable aria-label="留言"><p>Old <b>draft</b></p></div><textarea id="t" aria-label="Notes">old</textarea>
      <button onclick="rec('sent', [note.innerText.trim(), t.value])">发送</button>`);
    expect((await user.fill('留言', text)).changes).toContain(text);
    await user.fill('Notes', 'one\ntwo');
    await user.click('发送');
    await user.recorded('sent', [text, 'one\ntwo']);
  });

  test('and type both serve a mask that is built from key presses', async () => {
    const mask = (id) => `<label>${id} <input id="${id}" value="___-___-__"></label><script>${id}.onkeydown = e => {
      if (e.key.length > 1) return; e.preventDefault(); ${id}.value = ${id}.value.replace('_', e.key); }</script>`;
    const user = await visit(
      `${mask('one')}${mask('two')}<button onclick="rec('keys', [one.value, two.value])">Send</button>`,
    );
    await user.fill('one', '40721958');
    await user.type('two', '40721958');
    await user.click('Send');
    await user.recorded('keys', ['407-219-58', '407-219-58']);
  });

  test('takes options by label or value, and refuses one that is not there', async () => {
    const user = await visit(
      `${logging}<label>Room <select id="room"><option value="s">Single<option value="dx">Double deluxe<option value="d">Double<option disabled>Suite</select></label>`,
    );
    await user.fill('Room', 'Double');
    await user.fill('Room', 'dx');
    await user.fill('Room', ' single ');
    await expect(user.fill('Room', 'Penthouse')).rejects.toThrow(/no option "Penthouse".*"Single"/);
    await expect(user.fill('Room', 'Suite')).rejects.toThrow(/disabled/);
    await user.recorded('room', 'd', 'dx', 's');
  });

  test('takes dates, times and ranges as they are written, and refuses what is ambiguous', async () => {
    const field = (type, more = '') => `<input id="${type}" type="${type}" aria-label="the ${type}" ${more}>`;
    const user = await visit(
      logging + field('date') + field('time') + field('datetime-local') + field('range', 'max="10"') + field('color'),
    );
    for (const written of ['2031-03-09', '2031/3/10', 'March 11, 2031', '2031年3月12日'])
      await user.fill('the date', written);
    for (const written of ['03/09/2031', '2031-02-30', 'February 30, 2031'])
      await expect(user.fill('the date', written)).rejects.toThrow(/YYYY-MM-DD/);
    await user.fill('the time', '2:30 pm');
    await user.fill('the datetime-local', '2031-03-09 9:05');
    await user.fill('the range', 7);
    await expect(user.fill('the range', '11')).rejects.toThrow(/from 0 to 10/);
    await user.fill('the color', '#FF8800');
    await user.recorded('date', '2031-03-09', '2031-03-10', '2031-03-11', '2031-03-12');
    await user.recorded('time', '14:30');
    await user.recorded('datetime-local', '2031-03-09T09:05');
    await user.recorded('range', '7');
    await user.recorded('color', '#ff8800');
  });

  test('says when the field holds something else, and then does not submit', async () => {
    const user =
      await visit(`<form onsubmit="rec('sent', sum.value); return false"><input id="sum" aria-label="Sum" oninput="this.value = this.value.replace(/\\D/g, '')"></form>
      <input aria-label="Code" maxlength="3">`);
    await expect(user.fill('Sum', '12.50', { submit: true })).rejects.toThrow(/^VALUE_REJECTED.*"1250"/);
    await expect(user.fill('Code', 'abcd')).rejects.toThrow(/at most 3/);
    await user.fill('Sum', '12', { submit: true });
    await user.recorded('sent', '12');
  });

  test('unlocks a field that is read-only until it has the focus, and leaves a picker shut', async () => {
    const user = await visit(`<input id="who" aria-label="User" readonly onfocus="this.readOnly = false">
      <input id="pin" aria-label="PIN" readonly onfocus="setTimeout(() => this.readOnly = false, 30)" onblur="this.readOnly = true">
      <input aria-label="Day" readonly aria-haspopup="dialog" onfocus="rec('sent', 'picker')">
      <button onclick="rec('sent', who.value + pin.value)">Log in</button>`);
    await user.fill('User', 'ada');
    await user.fill('PIN', '42');
    await expect(user.fill('Day', '2031-03-09')).rejects.toThrow(/read-only/);
    await user.click('Log in');
    await user.recorded('sent', 'ada42');
  });

  test('types nothing into a field that steals the focus', async () => {
    const user = await visit(
      `<input aria-label="Card" onfocus="Promise.resolve().then(() => chat.focus())"><input id="chat" aria-label="Chat" oninput="rec('leak')">`,
    );
    await expect(user.fill('Card', '4111')).rejects.toThrow(/^NOT_ACTIONABLE/);
    await user.recorded('leak');
  });

  test('spreads a code over boxes that pass the focus on', async () => {
    const boxes = [1, 2, 3, 4]
      .map((n) => `<input maxlength="1" aria-label="Digit ${n}" oninput="this.nextSibling.focus()">`)
      .join('');
    const user = await visit(
      `<p>${boxes}<button onclick="rec('code', [...document.querySelectorAll('input')].map(i => i.value).join(''))">Verify</button>`,
    );
    await user.fill('Digit 1', '4821');
    await user.click('Verify');
    await user.recorded('code', '4821');
  });

  test.each([
    ['when filled', 'oninput="if (value) nextSibling?.focus()"'],
    ['on any input', 'oninput="nextSibling?.focus()" onfocus="select()"'],
  ])('replaces the code in boxes that pass the focus on %s, and shows the page no mix of the two', async (_, on) => {
    const user = await visit(`<p id="row">${`<input maxlength="1" aria-label="Digit" ${on}>`.repeat(4)}</p><script>
      row.oninput = () => { const code = [...row.children].map(box => box.value).join(''); if (code[3]) rec('code', code); }</script>`);
    await user.fill('Digit', '1234');
    await user.fill('Digit', '56 38');
    await user.recorded('code', '1234', '5638');
  });

  test('says when a field cuts the text short, and types none of the rest outside a field', async () => {
    const redrawn = (
      name,
      more,
    ) => `<p oninput="const { value } = event.target; innerHTML += ''; firstChild.value = value; ${more}"
      ><input aria-label="${name}" placeholder="__"></p>`;
    const user =
      await visit(`<input aria-label="IBAN" oninput="if (value[8]) value = value.slice(0, 8), next.focus()"><input id="next">
      ${redrawn('Lossy', '')}${redrawn('Sound', 'firstChild.focus()')}<input aria-label="Brief" placeholder="__" oninput="this.remove()">
      <script>onkeydown = e => { if (e.target === document.body) rec('shortcut'); }</script>`);
    await expect(user.fill('IBAN', '1234567890123')).rejects.toThrow(/^VALUE_REJECTED.*"12345678"/);
    await expect(user.fill('Lossy', 'hello')).rejects.toThrow(/^VALUE_REJECTED.*drawn afresh.*"h"/);
    await expect(user.fill('Brief', 'hello')).rejects.toThrow(/^VALUE_REJECTED.*left the page/);
    expect((await user.fill('Sound', 'hello')).changes).toContain(': hello');
    await user.recorded('shortcut');
  });

  test('gives a receipt when the page takes the text out of the field, and then presses no Enter', async () => {
    const user = await visit({
      '/': `<form onsubmit="rec('enter'); return false"><p id="news"></p><input aria-label="Code" oninput="fetch('/verify',
          { method: 'POST', body: value }).then(() => { value = ''; news.textContent = 'Verified'; })"></form>
        <div><input aria-label="Tags" oninput="const tags = value.split(','); value = tags.pop();
          for (const tag of tags) insertAdjacentHTML('beforebegin', '<span>' + tag + ' ×</span>')"></div>`,
      '/verify': ({ send }) => send('ok'),
    });
    const verified = await user.fill('Code', '123456', { submit: true });
    expect(verified.text).toMatch(/^done\nPOST \/verify 200\n.*took the text.*\nEnter was not pressed.*\n.*Verified/);
    expect((await user.fill('Tags', 'red,')).changes).toContain('red');
    expect((await user.fill('Tags', 'green, blue')).changes).toMatch(/green.*blue/s);
    expect(user.site.hits('/verify')).toEqual(['POST 123456']);
    await user.recorded('enter');
  });

  test('does not take a field that throws the text away for one that has sent it', async () => {
    const user = await visit({
      '/': `<input aria-label="Count" oninput="news.textContent = value + ' is no number'; value = '';
        fetch('/draft', { method: 'POST', body: 'count=' })"><p id="news"></p>`,
      '/draft': ({ send }) => send('ok'),
    });
    await expect(user.fill('Count', 'many')).rejects.toThrow(/^VALUE_REJECTED.*\/draft 200.*many is no number/);
  });

  test('says when a dialog stops the typing, or comes before Enter', async () => {
    const user = await visit(`<form onsubmit="rec('sent'); return false">
      <input aria-label="Sum" onkeydown="event.key === '.' && alert('Whole numbers only')"></form>`);
    const stopped = await user.fill('Sum', '12.50', { submit: true });
    expect(stopped.text).toMatch(/stopped the typing.*\nEnter was not pressed/);
    await user.dialog(true);
    expect((await user.fill('Sum', '12.')).text).not.toMatch(/typing|Enter/);
    await user.dialog(true);
    await user.recorded('sent');
  });
});

test('check is pending while a switch waits for its server', async () => {
  const { handler, release } = gate();
  const user = await visit({
    '/': `<button role="switch" aria-checked="false" onclick="fetch('/set', { method: 'POST' }).then(() => this.ariaChecked = true)">Backups</button>`,
    '/set': handler,
  });
  expect((await user.check('Backups', true)).text).toMatch(/^pending.*\nPOST \/set unanswered\n.*still unchecked/);
  await expect(user.check('Backups', true)).rejects.toThrow(/^REQUEST_PENDING/);
  release();
  await expect.poll(user.snapshot, { timeout: 10_000 }).toContain('[checked]');
  expect(user.site.hits('/set')).toHaveLength(1);
});

test('check sets styled boxes and switches once, and says when the page refuses', async () => {
  const user =
    await visit(`<style>.sr{position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)} span{display:inline-block;width:18px;height:18px}</style>
    <p><label><input id="terms" class="sr" type="checkbox"><span></span> Accept <a href="/terms">the very long terms of this service</a></label></p>
    <p><input id="news" type="checkbox" checked style="display:none"><label for="news">Newsletter</label></p>
    <div role="switch" aria-checked="false" onclick="rec('set', 'dark ' + (this.ariaChecked = this.ariaChecked !== 'true'))">Dark</div>
    <label><input type="checkbox" onclick="return false"> Locked</label><script>onchange = e => rec('set', e.target.id + ' ' + e.target.checked)</script>`);
  for (const [name, checked] of [
    ['Accept', true],
    ['Accept', true],
    ['Newsletter', false],
    ['Dark', true],
    ['Dark', true],
  ])
    await user.check(name, checked);
  await expect(user.check('Locked', true)).rejects.toThrow(/^VALUE_REJECTED.*still unchecked/);
  await user.recorded('set', 'terms true', 'news false', 'dark true');
});

test.each([
  ['a typed line break', '<input aria-label="Message">', { action: 'type', text: 'hi\n' }],
  [
    'Control+Enter',
    `<textarea aria-label="Message" onkeydown="event.key === 'Enter' && form.requestSubmit()"></textarea>`,
    { action: 'press', key: 'ctrl+enter' },
  ],
])("%s holds back a click on the form's button while its write is open", async (_, field, step) => {
  const { handler, release } = gate();
  const user = await visit({
    '/': `<form onsubmit="fetch('/send', { method: 'POST' }); return false">${field}<button>Send</button></form>`,
    '/send': handler,
  });
  const cancel = new AbortController();
  const steps = [{ ...step, ref: await user.ref('Message') }];
  const sending = user.call('act', { steps }, { signal: cancel.signal });
  const isOpen = () => user.session.session.pages[0].driver.effects.hasOpenWrite;
  await expect.poll(() => isOpen() && user.site.hits('/send').length, { timeout: 10_000 }).toBe(1);
  cancel.abort();
  await sending.catch(() => {});
  await expect(user.click('Send')).rejects.toThrow(/^REQUEST_PENDING/);
  release();
  expect(user.site.hits('/send')).toHaveLength(1);
});

test('keys are taken as models write them', async () => {
  const user = await visit(
    `<input id="f" aria-label="Text" onkeydown="event.key === 'Enter' && rec('value', f.value)">`,
  );
  await user.fill('Text', 'old');
  for (const key of ['ctrl+a', 'N', ' shift + e ', 'space', 'x', 'BACKSPACE', 'left', '+', 'return'])
    await user.press(key);
  await expect(user.press('hello there')).rejects.toThrow(/not a key/);
  await user.recorded('value', 'NE+ ');
});

test('a menu that CSS shows on hover is in the receipt, and stays open to the click', async () => {
  const user =
    await visit(`<style>.menu{width:160px;margin:60px} .menu ul{display:none;margin:0} .menu:hover>ul{display:block}</style>
    <div class="menu">Reports<ul><li><a href="#w">Weekly</a><li><a href="#a" onclick="rec('hit')">Annual</a></ul></div>`);
  await user.click(refIn((await user.hover('Reports')).changes, 'Annual'));
  await user.recorded('hit', true);
});

test('suggestions that load after a debounce, and vanish on blur, can be picked', async () => {
  const user = await visit({
    '/': `<input id="city" role="combobox" aria-label="City"><ul id="list" role="listbox"></ul><script>let timer;
      city.oninput = () => { clearTimeout(timer); timer = setTimeout(async () => { list.innerHTML = await (await fetch('/cities?q=' + city.value)).text(); }, 300); };
      city.onblur = () => list.innerHTML = ''; list.onmousedown = e => rec('city', e.target.textContent);</script>`,
    '/cities': ({ send, sleep }) => sleep(100).then(() => send('<li role="option">Portland<li role="option">Porto')),
  });
  await user.click(refIn((await user.type('City', 'Port')).changes, 'Porto'));
  await user.recorded('city', 'Porto');
});

test('a list that draws only its visible rows is scrolled by its ref, and the page without one', async () => {
  const user =
    await visit(`<div id="box" role="listbox" aria-label="Tickets" style="height:240px;overflow:auto"><div id="rows" style="height:6000px;position:relative"></div></div>
    <div style="height:2000px"></div><p id="end"></p><script>(box.onscroll = () => { const first = Math.floor(box.scrollTop / 30);
      rows.innerHTML = Array.from({ length: 9 }, (_, i) => '<div role="option" style="position:absolute;top:' + (first + i) * 30 + 'px">Case ' + (first + i) + '</div>').join(''); })();
    rows.onclick = e => rec('opened', e.target.textContent);
    new IntersectionObserver(([e]) => { if (e.isIntersecting) end.textContent = 'Loaded more'; }).observe(end)</script>`);
  await user.click(refIn((await user.scroll('Tickets', 1200)).changes, 'Case 44'));
  await user.recorded('opened', 'Case 44');
  expect((await user.act({ action: 'scroll', dy: 9000 })).changes).toContain('Loaded more');
});

describe('drag', () => {
  test('carries HTML drag data to a zone below the fold', async () => {
    const user =
      await visit(`<div draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card-3')" style="width:120px">Fix the roof</div>
      <section aria-label="Doing" style="height:1400px"></section><div id="zone" style="height:90px">Finished</div>
      <script>zone.ondragover = e => e.preventDefault(); zone.ondrop = e => rec('dropped', e.dataTransfer.getData('text/plain'))</script>`);
    await user.drag('Fix the roof', 'Finished');
    await user.recorded('dropped', 'card-3');
  });

  test('serves a page that follows the pointer itself', async () => {
    const user =
      await visit(`<div id="chip" style="width:80px">Chip</div><section aria-label="Bin" style="margin:200px;height:90px"></section><script>let moves;
      chip.onpointerdown = () => moves = 0; onpointermove = e => e.buttons && moves++; onpointerup = e => rec('dropped', [e.target.ariaLabel, moves > 3])</script>`);
    await user.drag('Chip', 'Bin');
    await user.recorded('dropped', ['Bin', true]);
  });

  const zones = (trash) => `<div id="doc" style="width:80px">Doc</div>
    <div id="archive" style="height:100px;margin-top:30px">Archive</div>
    <div id="trash" style="position:fixed;left:0;right:0;${trash}">Trash</div><button onclick="rec('hit', 'save')">Save</button>`;
  const byBrowser = `<script>doc.draggable = true; doc.ondragstart = () => { setTimeout(() => window.started?.()); };
    ondragover = e => e.preventDefault(); ondrop = e => rec('hit', e.target.id)</script>`;
  const byPointer = `<script>let ghost; doc.onclick = () => rec('hit', 'click');
    doc.onmousedown = e => { e.preventDefault(); ghost = document.createElement('div'); ghost.textContent = '1 item';
      document.body.append(ghost); window.started?.(); };
    onmousemove = e => { if (ghost) ghost.style = 'position:fixed;width:400px;height:300px;left:' + (e.x - 200) + 'px;top:' + (e.y - 150) + 'px'; };
    onmouseup = e => { if (!ghost) return; ghost.remove(); ghost = null;
      const { id } = document.elementFromPoint(e.x, e.y) ?? doc; if (id !== 'doc') rec('hit', id); }</script>`;

  test('follows a destination that another zone pushes away as the drag arrives', async () => {
    const user = await visit(`<div id="doc">Doc</div><div id="trash" hidden style="height:60px">Trash</div>
      <div id="archive" style="height:60px" ondragenter="trash.hidden = false">Archive</div>${byBrowser}`);
    await user.drag('#doc', '#archive');
    await user.recorded('hit', 'archive');
  });

  describe.each([
    ['HTML', byBrowser],
    ['pointer', byPointer],
  ])('by %s events', (_, script) => {
    test('drops on the part of its destination that is not covered', async () => {
      const user = await visit(zones('top:80px;height:50px') + script);
      await user.drag('#doc', '#archive');
      await user.recorded('hit', 'archive');
    });

    test('names a cover that comes with the drag, and drops nowhere', async () => {
      const user = await visit(
        `${zones('top:0;height:200px;display:none')}${script}<script>started = () => trash.style.display = ''</script>`,
      );
      await expect(user.drag('#doc', '#archive')).rejects.toThrow(/^NOT_ACTIONABLE.*covered by .*Trash.*called off/);
      await user.recorded('hit');
    });

    test('is not completed by the next click after a cancel or a dialog', async () => {
      const cancel = new AbortController();
      const user = await visit({
        '/': `${zones('display:none')}${script}<script>started = () => { started = () => alert('Locked');
          const request = new XMLHttpRequest(); request.open('GET', '/started', false); request.send(); }</script>`,
        '/started': ({ send }) => cancel.abort() ?? send(),
      });
      const steps = [{ action: 'drag', ref: '#doc', to: '#archive' }];
      await expect(user.call('act', { steps }, { signal: cancel.signal })).rejects.toThrow(/^OUTCOME_UNKNOWN/);
      await user.click('Save');
      expect((await user.act(...steps)).text).toContain('stopped the drag');
      await user.dialog(true);
      await user.click('Save');
      await user.recorded('hit', 'save', 'save');
    });
  });
});

describe('act', () => {
  const page = `<input aria-label="Name" oninput="rec('hit', 'name')"><button disabled>Locked</button><button onclick="rec('hit', 'send')">Send</button>`;

  test('stops at the first failure and says which steps ran', async () => {
    const user = await visit(page);
    const steps = [
      { action: 'fill', ref: 'input', text: 'Ada' },
      { action: 'click', ref: 'text=Locked' },
      { action: 'click', ref: 'text=Send' },
    ];
    await expect(user.act(...steps)).rejects.toThrow(/disabled.*step 2 \(click\) of 3\. Step 1 ran/);
    await user.recorded('hit', 'name');
  });

  test('runs nothing when any step is malformed', async () => {
    const user = await visit(page);
    await expect(user.act({ action: 'click', ref: 'text=Send' }, { action: 'press', key: 'no such' })).rejects.toThrow(
      /^INVALID_INPUT/,
    );
    await expect(
      user.act({ action: 'click', ref: 'text=Send' }, { action: 'upload', ref: 'input', paths: ['none.txt'] }),
    ).rejects.toThrow(/none\.txt/);
    await user.recorded('hit');
  });

  test('waits for text that starts at the edge of a word, and for whole numbers', async () => {
    const user = await visit(`<p>Payment un<b>saved</b></p><button>Save draft</button><p>Step 10 of 15 results</p>
      <p>订单已保存OK</p><p>Total $80.00 (net)</p><pre>one\ntwo</pre><p>Sub<a href="#">way</a> map</p>`);
    const shown = ['UNSAVED', 'result', 'step 10', '保存', 'ok', '$80', '80.00 (net', 'two', 'Subway map'];
    const absent = ['saved', 'Step 1', '5 results', 'raft'];
    await user.act(
      ...shown.map((text) => ({ action: 'wait', text, timeoutMs: 50 })),
      ...absent.map((gone) => ({ action: 'wait', gone, timeoutMs: 50 })),
    );
  });

  test('waits for text, its going and a URL, and emulates', async () => {
    const user =
      await visit(`<style>p{display:none} @media (max-width:500px) and (prefers-color-scheme:dark){p{display:block}}</style><p>Small and dark</p><b id="b">Wait</b>
      <button onclick="setTimeout(() => { b.textContent = 'Ready'; location.hash = 'done'; }, 1100)">Start</button>`);
    await user.click('Start');
    const waited = await user.act(
      { action: 'wait', gone: 'Wait' },
      { action: 'wait', text: 'ready' },
      { action: 'wait', url: '*#done' },
    );
    expect(waited.changes).toContain('Ready');
    await expect(user.act({ action: 'wait', text: 'Small', timeoutMs: 50 })).rejects.toThrow(/^TIMEOUT/);
    expect((await user.act({ action: 'emulate', width: 400, colorScheme: 'dark' })).changes).toContain(
      'Small and dark',
    );
  });
});

test('a click waits out a long view transition', async () => {
  const user = await visit(`<style>::view-transition-group(root) { animation-duration: 1.5s }</style>
    <button onclick="document.startViewTransition(() => pay.hidden = false)">Next</button>
    <button id="pay" hidden onclick="rec('paid')">Pay</button>`);
  await user.click('Next');
  await user.wait('Pay');
  await user.click('Pay');
  await user.recorded('paid', true);
});
