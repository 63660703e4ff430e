import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';
import { addSaveButton } from './save-button.js';

ModuleRegistry.registerModules([AllCommunityModule]);
const rowData = Array.from({ length: 5000 }, (_, n) => ({ part: `Part ${n}`, stock: n % 7, note: `note ${n}` }));
const app = document.querySelector('#app');
app.style.height = '400px';
createGrid(app, { rowData, columnDefs: [{ field: 'part' }, { field: 'stock' }, { field: 'note', editable: true }] });
addSaveButton(() => rowData.filter(({ note }) => !note.startsWith('note')));
