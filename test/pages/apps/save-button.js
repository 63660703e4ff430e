/** Adds a button that posts what `read` returns. */
export function addSaveButton(read) {
  const button = Object.assign(document.createElement('button'), { textContent: 'Save' });
  button.onclick = () => fetch('/save', { method: 'POST', body: JSON.stringify(read()) });
  document.body.append(button);
}
