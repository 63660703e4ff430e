// Finds a control in the snapshot of any contestant.
import assert from 'node:assert/strict';

export function findRef(snapshot, role, name) {
  const at = snapshot.indexOf(`${role} "${name}"`);
  if (at < 0) return undefined;
  const before = snapshot.slice(snapshot.lastIndexOf('\n', at) + 1, at);
  return (before.match(/uid=(\w+)/) ?? snapshot.slice(at).match(/^.*?ref=(\w+)/))?.[1];
}

export const refOf = (snapshot, role, name) =>
  findRef(snapshot, role, name) ?? assert.fail(`no ref for ${role} "${name}"`);
