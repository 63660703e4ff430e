import { parseArgs } from 'node:util';

export function refuse(message) {
  console.error(message);
  process.exit(2);
}

/** `kinds` maps each option to 'flag', 'list' (comma-separated) or 'count'. */
export function readOptions(args, kinds, usage) {
  const all = { ...kinds, help: 'flag' };
  const options = Object.fromEntries(
    Object.entries(all).map(([name, kind]) => [name, { type: kind === 'flag' ? 'boolean' : 'string' }]),
  );
  let values;
  try {
    ({ values } = parseArgs({ args, options }));
  } catch (error) {
    refuse(`${error.message}\n${usage}`);
  }
  if (values.help) {
    console.log(usage);
    process.exit(0);
  }
  const read = (name, value) => {
    if (all[name] === 'flag') return value;
    if (all[name] === 'list') return value.split(',').map((word) => word.trim());
    return /^[1-9]\d*$/.test(value) ? Number(value) : refuse(`--${name} takes a whole number from 1.`);
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, read(name, value)]));
}

/** A word selects the name itself and its variants: `snapshot` selects `snapshot.table`. */
export const isNamed = (name, word) => name === word || name.startsWith(`${word}.`);

export function select(words, all, matches = isNamed) {
  if (!words) return all;
  const unknown = words.find((word) => !all.some((name) => matches(name, word)));
  if (unknown !== undefined) refuse(`Nothing is called "${unknown}". Choose from: ${all.join(' ')}.`);
  return all.filter((name) => words.some((word) => matches(name, word)));
}
