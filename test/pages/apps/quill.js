import 'quill/dist/quill.snow.css';
import Quill from 'quill';
import { addSaveButton } from './save-button.js';

const quill = new Quill('#app', { theme: 'snow' });
quill.setText('Old draft');
addSaveButton(() => quill.getSemanticHTML().replaceAll('&nbsp;', ' '));
