import '@shoelace-style/shoelace/dist/themes/light.css';
import '@shoelace-style/shoelace/dist/components/button/button.js';
import '@shoelace-style/shoelace/dist/components/checkbox/checkbox.js';
import '@shoelace-style/shoelace/dist/components/details/details.js';
import '@shoelace-style/shoelace/dist/components/dialog/dialog.js';
import '@shoelace-style/shoelace/dist/components/input/input.js';
import '@shoelace-style/shoelace/dist/components/option/option.js';
import '@shoelace-style/shoelace/dist/components/radio/radio.js';
import '@shoelace-style/shoelace/dist/components/radio-group/radio-group.js';
import '@shoelace-style/shoelace/dist/components/select/select.js';
import '@shoelace-style/shoelace/dist/components/switch/switch.js';

document.querySelector('#app').innerHTML = `<form>
  <sl-input name="name" label="Full name"></sl-input>
  <sl-select name="size" label="Size"><sl-option value="s">Small</sl-option><sl-option value="l">Large</sl-option></sl-select>
  <sl-radio-group name="ship" label="Shipping"><sl-radio value="post">Post</sl-radio><sl-radio value="van">Courier</sl-radio></sl-radio-group>
  <sl-checkbox name="gift">Gift wrap</sl-checkbox>
  <sl-details summary="Advanced"><sl-switch name="insured">Insured</sl-switch></sl-details>
  <sl-button type="submit">Order</sl-button>
</form><sl-dialog label="Thanks"></sl-dialog>`;

document.querySelector('form').addEventListener('submit', async (event) => {
  event.preventDefault();
  const reply = await fetch('/save', {
    method: 'POST',
    body: JSON.stringify(Object.fromEntries(new FormData(event.target))),
  });
  Object.assign(document.querySelector('sl-dialog'), { textContent: await reply.text(), open: true });
});
