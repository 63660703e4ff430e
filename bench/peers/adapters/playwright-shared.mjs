// What the Playwright-based contestants have in common.

/** The JSON value in the "### Result" section of a Playwright MCP or CLI reply. */
export const withResult = (reply) => ({
  ...reply,
  value: JSON.parse(reply.text.match(/### Result\n(.*?)(?:\n### |$)/s)[1]),
});

/** A Playwright function body that fills and submits the form, and returns the confirmation. */
export function formScript({ fields, checkbox, submit, doneText }) {
  const locate = ({ role, name }) => `page.getByRole('${role}', { name: ${JSON.stringify(name)} })`;
  return [
    ...fields.map((field) => `await ${locate(field)}.fill(${JSON.stringify(field.value)});`),
    `await ${locate(checkbox)}.check();`,
    `await ${locate(submit)}.click();`,
    `return await page.getByText(${JSON.stringify(doneText)}).textContent();`,
  ].join('\n');
}
