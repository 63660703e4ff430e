// Run in a fresh process: prints how long the plugin takes to import and apply once DSH's runtime is up.
import assert from 'node:assert/strict';
import { startDsh } from '../lib/dsh.mjs';
import { stopwatch } from '../lib/figures.mjs';

const dsh = await startDsh();
const { ms } = await stopwatch(() => dsh.loadPlugin({}));
assert.ok(dsh.toolNames().includes('browser_click'), 'the tools were not registered');
await dsh.close();
console.log(ms);
