import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** With --check it writes nothing, and makes the script fail if the page is stale. */
export function writePage(file, text) {
  if (!process.argv.includes('--check')) writeFileSync(file, text);
  else if (!existsSync(file) || readFileSync(file, 'utf8') !== text) {
    console.error(`${file} is stale. Run \`npm run docs\`.`);
    process.exitCode = 1;
  }
}
