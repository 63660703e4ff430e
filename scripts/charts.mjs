// Writes docs/charts.md from every machine that src/machines exports. With --check, fails if that file is stale.
import { readdirSync } from 'node:fs';
import { StateMachine } from 'xstate';
import { importSource } from './import-source.mjs';
import { writePage } from './write-page.mjs';

const INTRODUCTION = `# State charts

Generated from \`src/machines\` by \`node scripts/charts.mjs\`. Do not edit.

A label reads \`event [guard]\`. \`x done\` and \`x failed\` are the ends of the effect \`x\`, and \`after x\` is a timer.
A nested state has a dotted name. Arrows from \`any\` or \`x.*\` apply in each state they cover, unless that state handles
the event itself.
`;

const children = (node) => Object.values(node.states);
const descendants = (node) => [node, ...children(node).flatMap(descendants)];
const transitionsOf = (node) => [...[...node.transitions.values()].flat(), ...(node.always ?? [])];
const entered = (node) => (node.type === 'compound' ? entered(node.initial.target[0]) : node);

function guardName(guard) {
  if (typeof guard === 'function') return 'condition';
  return guard.type ?? guard;
}

function labelOf({ source, eventType, delay, guard }) {
  const effect = source.invoke.find(({ id }) => eventType.endsWith(`.actor.${id}`));
  const effectName = effect?.src.startsWith('xstate.') ? 'effect' : effect?.src;
  let trigger = eventType;
  if (effect) trigger = `${effectName} ${eventType.startsWith('xstate.done') ? 'done' : 'failed'}`;
  else if (delay !== undefined) trigger = `after ${delay}`;
  return [trigger, guard && `[${guardName(guard)}]`].filter(Boolean).join(' ');
}

/** Nested states are drawn flat, since Mermaid cannot draw an arrow from inside one composite state into another. */
function diagram(region) {
  const names = new Map();
  const idOf = (node) => {
    const path = node.path.slice(region.path.length).join('.');
    const id = `s_${path.replace(/\W/g, '_')}`;
    names.set(id, children(node).length === 0 ? path : path ? `${path}.*` : 'any');
    return id;
  };
  const transitions = descendants(region).flatMap(transitionsOf);
  const arrows = new Map([[`[*] --> ${idOf(entered(region))}`, new Set()]]);
  for (const transition of transitions) {
    for (const target of transition.target ?? []) {
      const arrow = `${idOf(transition.source)} --> ${idOf(entered(target))}`;
      arrows.set(arrow, (arrows.get(arrow) ?? new Set()).add(labelOf(transition)));
    }
  }
  for (const node of descendants(region)) if (node.type === 'final') arrows.set(`${idOf(node)} --> [*]`, new Set());
  const lines = [
    ...[...names].map(([id, name]) => `state "${name}" as ${id}`),
    ...[...arrows].map(([arrow, labels]) => [arrow, [...labels].filter(Boolean).join(', ')].filter(Boolean).join(': ')),
  ];
  const inPlace = new Set(transitions.filter(({ target, actions }) => !target && actions.length > 0).map(labelOf));
  const note = inPlace.size > 0 ? `\nHandled without an arrow: \`${[...inPlace].join('`, `')}\`.\n` : '';
  return `\`\`\`mermaid\nstateDiagram-v2\n${lines.map((line) => `  ${line}\n`).join('')}\`\`\`\n${note}`;
}

function section({ id, root }, file) {
  const drawn =
    root.type === 'parallel'
      ? children(root).flatMap((region) => [`### ${id}: ${region.key}\n`, diagram(region)])
      : [diagram(root)];
  return [`## ${id}\n`, `Source: [src/machines/${file}](../src/machines/${file})\n`, ...drawn];
}

const files = readdirSync('src/machines')
  .filter((file) => file.endsWith('.ts'))
  .sort();
const modules = await Promise.all(files.map((file) => importSource(`src/machines/${file}`)));
const sections = files.flatMap((file, index) =>
  Object.values(modules[index])
    .filter((value) => value instanceof StateMachine)
    .flatMap((machine) => section(machine, file)),
);
writePage('docs/charts.md', [INTRODUCTION, ...sections].join('\n'));
