// Walks every reachable state of the task and backend charts.
import { expect, test } from 'vitest';
import { transition } from 'xstate';
import { getShortestPaths } from 'xstate/graph';
import { backendMachine } from '../../src/machines/backend.ts';
import { taskMachine } from '../../src/machines/task.ts';

const KINDS = ['start', 'close', 'look', 'read', 'action', 'batch', 'job'];
/** What the operation of each kind may report. */
const REPORTS = {
  start: [],
  close: ['task.closed'],
  look: ['state.read', 'task.lost'],
  read: ['task.lost'],
  action: ['outcome.doubted', 'task.lost'],
  batch: ['job.running', 'job.lost'],
  job: ['job.running', 'job.ended', 'job.vanished'],
};
const acts = (call) => call?.kind === 'action' || call?.kind === 'batch';
const openIds = ({ context, value }) =>
  [...(value === 'draining' || !context.current ? [] : [context.current]), ...context.queue].map(({ id }) => id);

function eventsIn(snapshot) {
  const { current, queue } = snapshot.context;
  if (snapshot.status !== 'active') return [];
  const id = [1, 2, 3].find((free) => free !== current?.id && free !== queue[0]?.id);
  const reports = snapshot.matches('starting') ? ['task.opening', 'task.opened'] : (REPORTS[current?.kind] ?? []);
  return [
    { type: 'dispose' },
    ...(queue.length === 0 ? KINDS.map((kind) => ({ type: 'call', id, kind })) : []),
    ...openIds(snapshot).map((id) => ({ type: 'call.aborted', id })),
    ...(current ? [true, false].map((ok) => ({ type: 'call.finished', id: current.id, ok })) : []),
    ...(acts(current) ? ['input.sending', 'input.settled'].map((type) => ({ type, id: current.id })) : []),
    ...(snapshot.matches({ running: 'sent' }) ? [] : reports.map((type) => ({ type }))),
  ];
}

const serializeState = ({ value, context }) =>
  JSON.stringify([value, context], (key, inner) => (key === 'id' ? undefined : inner));
const states = getShortestPaths(taskMachine, { events: eventsIn, serializeState }).map(({ state }) => state);
const moves = states.flatMap((from) =>
  eventsIn(from).map((event) => {
    const [to, actions] = transition(taskMachine, from, event);
    const effects = (type) => actions.filter((action) => action.type === type).map(({ params }) => params);
    return { from, event, to, settled: effects('settle'), permitted: effects('permit') };
  }),
);

test('the task chart reaches each of its states', () => {
  for (const state of [
    'idle',
    'starting',
    'ready',
    { running: 'sent' },
    { job: 'running' },
    { job: 'lost' },
    'outcome-unknown',
    'draining',
    'closing',
  ]) {
    expect(
      states.some((snapshot) => snapshot.matches(state)),
      JSON.stringify(state),
    ).toBe(true);
  }
});

test('a call that leaves the task chart is settled exactly once', () => {
  const broken = moves.filter(({ from, event, to, settled }) => {
    const left = [...openIds(from), ...(event.type === 'call' ? [event.id] : [])].filter(
      (id) => !openIds(to).includes(id),
    );
    return (
      left.sort().join() !==
      settled
        .map(({ id }) => id)
        .sort()
        .join()
    );
  });
  expect(broken.slice(0, 1)).toEqual([]);
});

test('an action starts only when no outcome is unknown and no job may run', () => {
  const starts = moves.filter(
    ({ from, to }) => acts(to.context.current) && to.context.current.id !== from.context.current?.id,
  );
  expect(starts.length).toBeGreaterThan(0);
  expect(starts.filter(({ to: { context } }) => context.unread || context.job !== 'none').slice(0, 1)).toEqual([]);
  expect(
    moves.filter(({ from, permitted }) => permitted.length > 0 && !from.matches({ running: 'preparing' })),
  ).toEqual([]);
});

test('losing a reply is told as unknown, and is remembered', () => {
  const losses = moves.filter(
    ({ from, event, to }) => from.matches({ running: 'sent' }) && !to.matches('running') && event.ok !== true,
  );
  expect(losses.length).toBeGreaterThan(0);
  for (const { from, to, settled } of losses) {
    expect(settled.find(({ id }) => id === from.context.current.id).verdict).toBe('unknown');
    expect(to.context.unread || to.context.job === 'lost').toBe(true);
  }
});

test('every state of a live task has a way back to ready', () => {
  const free = new Set(states.filter((state) => state.matches('ready')).map(serializeState));
  const edges = moves.map(({ from, to }) => [serializeState(from), serializeState(to)]);
  for (let size = 0; size !== free.size; ) {
    size = free.size;
    for (const [from, to] of edges) if (free.has(to)) free.add(from);
  }
  expect(
    states
      .filter((state) => !state.context.disposed)
      .map(serializeState)
      .filter((state) => !free.has(state)),
  ).toEqual([]);
});

test('the backend chart launches only after a failed probe or a restart, and stops nothing that it reuses', () => {
  const paths = getShortestPaths(backendMachine);
  const routeTo = (value) => paths.find(({ state }) => state.value === value).steps.map(({ state }) => state.value);
  expect(paths.map(({ state }) => state.value).sort()).toEqual(Object.keys(backendMachine.states).sort());
  expect(routeTo('running')).toEqual(['idle', 'probing', 'starting', 'running']);
  expect(routeTo('failed')).toContain('abandoning');
  const after = (value, type) => transition(backendMachine, backendMachine.resolveState({ value }), { type })[0].value;
  expect([after('reused', 'restart'), after('failed', 'needed'), after('failed', 'start')]).toEqual([
    'reused',
    'rechecking',
    'probing',
  ]);
});
