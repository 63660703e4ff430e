import { editor } from 'monaco-editor/editor/editor.api.js';
import { addSaveButton } from './save-button.js';

const app = document.querySelector('#app');
app.style.height = '200px';
const monaco = editor.create(app, { value: 'old line one\nold line two' });
addSaveButton(() => monaco.getValue());
