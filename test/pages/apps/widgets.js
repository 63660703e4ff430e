import IMask from 'imask';
import Sortable from 'sortablejs';
import { addSaveButton } from './save-button.js';

const items = (...names) => names.map((name) => `<li style="padding:12px">${name}</li>`).join('');
document.querySelector('#app').innerHTML = `<label>Phone <input></label>
  <ul>${items('Wash', 'Dry', 'Fold')}</ul><ul>${items('Plan', 'Build', 'Ship')}</ul>`;
const phone = IMask(document.querySelector('input'), { mask: '+{1} (000) 000-0000', lazy: false });
const lists = [...document.querySelectorAll('ul')];
for (const [index, list] of lists.entries()) Sortable.create(list, { forceFallback: index === 1 });
addSaveButton(() => [phone.unmaskedValue, ...lists.map((list) => list.innerText.split('\n'))]);
