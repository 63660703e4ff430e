// Home-made controls, and selectors that land beside the control that is meant.
import { expect, test } from 'vitest';
import { useBrowser } from '../support/user.ts';

const visit = useBrowser();

test('a radio that is shrunk to a speck over another label is pressed through its own', async () => {
  const star = (n) => `<label for="s${n}" style="width:24px">${n}</label>
    <input type="radio" name="stars" id="s${n}" aria-label="${n} stars" onchange="rec('stars', ${n})"
      style="position:absolute;left:2px;top:2px;width:1px;height:1px;margin:0;clip:rect(0 0 0 0)">`;
  const user = await visit(
    `<span style="display:inline-flex;position:relative">${[1, 2, 3].map(star).join('')}</span>`,
  );
  await user.check('3 stars', true);
  await user.recorded('stars', 3);
});

test('fill moves a custom slider or spin button with arrow keys, and says where it stopped', async () => {
  const stepper = (role, name, up, down) => `<div role="${role}" aria-label="${name}" tabindex="0" style="height:20px"
    aria-valuemin="0" aria-valuemax="50" aria-valuenow="20"
    onkeydown="rec('${name}', this.ariaValueNow = +this.ariaValueNow + { ${up}: 5, ${down}: -5 }[event.key])"></div>`;
  const user = await visit(
    stepper('slider', 'Volume', 'ArrowRight', 'ArrowLeft') + stepper('spinbutton', 'Guests', 'ArrowUp', 'ArrowDown'),
  );
  expect((await user.fill('Volume', '30')).changes).toContain(': 30');
  await user.fill('Volume', '30');
  await expect(user.fill('Volume', '60')).rejects.toThrow('takes a number from 0 up to 50');
  await expect(user.fill('Volume', 'loud')).rejects.toThrow('takes a number');
  await user.recorded('Volume', 25, 30);
  await expect(user.fill('Guests', '12')).rejects.toThrow(/VALUE_REJECTED.* to 10\./);
  await user.recorded('Guests', 15, 10);
});

test('a state that is kept in a class alone shows in the receipt', async () => {
  const user = await visit(`<div class="switch" onclick="this.classList.toggle('is-on')">Dark mode</div>
    <button class="active" aria-pressed="true">Bold</button><button class="hover:active inactive">Plain</button>`);
  expect(await user.snapshot()).not.toContain('class=');
  expect((await user.click('Dark mode')).changes).toContain('[class=is-on]');
});

test('a selector reaches the button that fills a web component, but not a small one inside it', async () => {
  const user = await visit(`<x-button style="display:inline-block"><template shadowrootmode="open">
      <button onclick="rec('sent')"><slot></slot></button></template>Send</x-button>
    <x-card style="display:block;height:200px"><template shadowrootmode="open">
      <button onclick="rec('deleted')">Delete</button></template></x-card>`);
  await user.call('click', { ref: 'x-card' });
  await user.call('click', { ref: 'text=Send' });
  await user.recorded('sent', true);
  await user.recorded('deleted');
});

test('check takes the text inside a label for its field', async () => {
  const user = await visit(`<label><input type="checkbox" onchange="rec('urgent')"><span>Urgent</span></label>`);
  await user.act({ action: 'check', ref: 'text=Urgent', checked: true });
  await user.recorded('urgent', true);
});

test('a text selector does not match the source of a script', async () => {
  const user = await visit('<p>Form</p><script>const later = "Receipt";</script>');
  await expect(user.call('click', { ref: 'text=Receipt' })).rejects.toThrow('NOT_FOUND');
});

test('an icon is named by the most telling of its classes', async () => {
  const icon = (names) => `<button><i class="${names}"></i></button>`;
  const user = await visit(icon('x-icon x-icon-filter') + icon('Chip-deleteIcon') + icon('Modal-Backdrop-root'));
  expect((await user.snapshot()).match(/"\w+"/g)).toEqual(['"filter"', '"delete"', '"Backdrop"']);
});

test('text with a transparent fill is left out, unless a background paints it', async () => {
  const user = await visit(`<style>p { -webkit-text-fill-color: transparent }</style><p>Unseen</p>
    <p style="background:linear-gradient(red,blue);background-clip:text">Painted</p>`);
  expect(await user.snapshot()).toBe('- text: Painted');
});

test('fill reaches a filter that listens only for keyup', async () => {
  const user = await visit(
    `<input aria-label="Search" onkeyup="hits.textContent = 'Hits for ' + this.value"><p id="hits">`,
  );
  expect((await user.fill('Search', 'tea')).changes).toContain('Hits for tea');
});

test('a hoverable beside a look-alike keeps its ref, and its late tooltip is waited for', async () => {
  const user = await visit(`<div onmouseenter="setTimeout(() => { tip.hidden = false }, 300)">Info</div>
    <div id="tip" hidden>Ships in May</div>`);
  expect((await user.hover('Info')).changes).toBe('- text: Ships in May');
});

test('a request that is put off until the page is idle belongs to the click', async () => {
  const user = await visit({
    '/': `<button onclick="requestIdleCallback(() => fetch('/save', { method: 'POST' }), { timeout: 400 })">Save</button>`,
    '/save': ({ send }) => send('ok'),
  });
  expect((await user.click('Save')).requests).toMatchObject([{ method: 'POST', status: 200 }]);
});

test('a field that a script reports as invalid says why', async () => {
  const user = await visit(
    '<input id="who" aria-label="Name" required><button onclick="who.reportValidity()">Send</button>',
  );
  expect((await user.click('Send')).changes).toMatch(/textbox "Name".*\[invalid="/);
});

test('suggestions show: those of a datalist, and the option that arrow keys have reached', async () => {
  const user =
    await visit(`<input aria-label="Fruit" list="fruit"><datalist id="fruit"><option value="Fig"><option>Pear</datalist>
    <input role="combobox" aria-label="City" onkeydown="this.setAttribute('aria-activedescendant', 'porto')">
    <div role="listbox"><div role="option" id="porto">Porto</div></div>`);
  expect(await user.snapshot()).toContain('options: Fig | Pear');
  const pressed = await user.act({ action: 'press', ref: await user.ref('City'), key: 'ArrowDown' });
  expect(pressed.changes).toContain('[active="Porto"]');
});

test('a header says that its column is sorted, though the button is inside it', async () => {
  const user =
    await visit(`<table><tr><th>Name<th><button onclick="this.parentNode.ariaSort = 'ascending'">Total</button>
    <tr><td>Tea<td>9</table>`);
  expect((await user.click('Total')).changes).toContain('|Name|Total [ascending]');
});

test('the areas of an image map are links, and each is clicked on its own shape', async () => {
  const area = (name, shape, coords) =>
    `<area alt="${name}" shape="${shape}" coords="${coords}" href="#${name}" onclick="rec('hit', alt)">`;
  const user = await visit(`<div style="height:2000px"></div>
    <img usemap="#regions" width="300" height="200" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
    <map name="regions">${area('North', 'circle', '50,50,30')}${area('East', 'poly', '200,0,300,0,300,100')}${area('South', 'rect', '0,150,300,200')}</map>
    <map name="unused">${area('Nowhere', 'rect', '0,0,9,9')}</map>`);
  expect(await user.snapshot()).not.toContain('Nowhere');
  for (const name of ['North', 'East', 'South']) await user.click(name);
  await user.recorded('hit', 'North', 'East', 'South');
});

test('a list item whose actions show on hover keeps its ref', async () => {
  const user = await visit(`<style>li button { opacity: 0 } li:hover button { opacity: 1 }</style>
    <ul><li>Mail one <button onclick="rec('archived', 1)">Archive</button><li>Mail two <button onclick="rec('archived', 2)">Archive</button></ul>`);
  await user.hover('Mail two');
  await user.click('Archive');
  await user.recorded('archived', 2);
});

test('a click on a card keeps clear of a clickable at its centre', async () => {
  const user =
    await visit(`<div style="display:flex;width:300px" onclick="rec('hit', 'card')"><span style="width:100px">Report</span>
    <span style="width:100px" onclick="event.stopPropagation(); rec('hit', 'delete')">Delete</span></div>`);
  await user.click('Report');
  await user.click('Delete');
  await user.recorded('hit', 'card', 'delete');
});

test('check does not take a partly checked box for an unchecked one', async () => {
  const user = await visit(
    `<div role="checkbox" aria-checked="mixed" onclick="this.ariaChecked = false; rec('cleared')">All</div>
    <input id="some" type="checkbox" aria-label="Some"><script>some.indeterminate = true</script>`,
  );
  await user.check('All', false);
  await user.recorded('cleared', true);
  await expect(user.check('Some', false)).rejects.toThrow('is now checked');
});

test('check succeeds when the ticked row goes and the next one takes over its box', async () => {
  const user = await visit(`<ul id="list"><li><label><input type="checkbox"><span id="first">Milk</span></label>
    <li><label><input type="checkbox">Eggs</label></ul>
    <script>list.onchange = ({ target }) => { first.textContent = 'Eggs'; target.checked = false; list.lastChild.remove(); }</script>`);
  expect((await user.check('Milk', true)).changes).toContain('gone: checkbox "Milk"');
});

test('an image map follows the scale of its picture, and is left out with a transparent one', async () => {
  const picture = `width="200" height="200" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"`;
  const user = await visit(`<img usemap="#seats" ${picture} style="scale:.5;zoom:1.5;padding:30px">
    <map name="seats"><area alt="Seat" coords="160,160,180,180" href="#seat" onclick="rec('hit')"></map>
    <img usemap="#ghost" ${picture} style="opacity:0"><map name="ghost"><area alt="Unseen" href="#ghost"></map>`);
  expect(await user.snapshot()).not.toContain('Unseen');
  await user.click('Seat');
  await user.recorded('hit', true);
});

test('an option that is chosen by the press, and then pushed away by its own chip, was clicked', async () => {
  const user = await visit(`<div id="chips"></div><ul role="listbox"><li role="option" aria-selected="false"
    onmousedown="ariaSelected = 'true'; chips.innerHTML = '<p style=height:80px>Chip</p>'; rec('chosen')">Blue</ul>`);
  expect((await user.click('Blue')).changes).toContain('Chip');
  await user.recorded('chosen', true);
});

test("a drop's own preview is no cover", async () => {
  const user = await visit(`<div id="card" style="cursor:grab" onpointerdown="window.held = true">Card</div>
    <div style="position:relative;margin-top:100px"><div id="slot" style="width:100px;height:40px">Ten</div>
    <div id="preview" hidden style="position:absolute;inset:0 auto auto 0;width:104px;height:84px">Ten to eleven</div></div>
    <script>onpointermove = ({ y }) => { if (window.held && y > 100) preview.hidden = false }; onpointerup = ({ y }) => rec('there', y > 100)</script>`);
  await user.drag('#card', '#slot');
  await user.recorded('there', true);
});

test('an editor may turn typed marks into formatting', async () => {
  const user = await visit(`<div contenteditable role="textbox" aria-label="Note" style="height:40px"
    oninput="innerHTML = textContent.replace(/\\*\\*(.+)\\*\\*/, '<b>$1</b>'); rec('html', innerHTML)"></div>`);
  expect((await user.fill('Note', 'a **bold** word')).outcome).toBe('done');
  await user.recorded('html', 'a <b>bold</b> word');
});
