import { basicSetup, EditorView } from 'codemirror';
import { addSaveButton } from './save-button.js';

const view = new EditorView({
  doc: Array.from({ length: 500 }, (_, line) => `const old${line} = ${line};`).join('\n'),
  extensions: [basicSetup, EditorView.theme({ '&': { height: '200px' } })],
  parent: document.querySelector('#app'),
});
addSaveButton(() => view.state.doc.toString());
