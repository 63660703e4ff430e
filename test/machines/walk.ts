// Walks every state that a chart can reach, keeping a ledger of what it has done with each call.
import { initialTransition, transition } from 'xstate';
import { getShortestPaths } from 'xstate/graph';

const entryOf = (ledger, id) => ledger[id] ?? {};

/** The timers that may fire and the effects that may end. */
function pendingEvents(chart) {
  return chart._nodes.flatMap((node) => [
    ...node.after.map(({ eventType }) => ({ type: eventType })),
    ...node.invoke.flatMap(({ id }) => [
      { type: `xstate.done.actor.${id}`, actorId: id, output: false },
      { type: `xstate.error.actor.${id}`, actorId: id, error: 'failed' },
    ]),
  ]);
}

/** What the operations and their callers may do next, as `ask()` lets them. */
function callEvents({ ledger }, { calls, sendsInput }) {
  const next = calls.findIndex((_, index) => !ledger[index + 1]);
  const events = next < 0 ? [] : [calls[next]].flat().map((event) => ({ ...event, asks: next + 1 }));
  for (const [key, { settled, running, sending }] of Object.entries(ledger)) {
    const id = Number(key);
    if (!settled) events.push({ type: 'call.aborted', id });
    if (running) events.push({ type: 'call.finished', id, ok: true }, { type: 'call.finished', id, ok: false });
    if (running && sendsInput) events.push({ type: sending ? 'input.settled' : 'input.sending', id, action: 'pay' });
  }
  return events;
}

/** Returns the next ledger, and throws when a rule is broken. */
function book(before, event, actions, chart, { sideBySide, writesOff }) {
  const ledger = { ...before };
  const mark = (id, facts) => Object.assign(ledger, { [id]: { ...ledger[id], ...facts } });
  const rule = (holds, name) => {
    if (!holds) throw new Error(`${name}: ${JSON.stringify({ before, event, to: chart.value })}`);
  };
  if (writesOff?.(event)) for (const id of Object.keys(ledger)) mark(id, { running: undefined });
  if (event.asks) mark(event.asks, {});
  if (event.type === 'input.settled' || (event.type === 'call.finished' && event.ok))
    mark(event.id, { sending: undefined });
  if (event.type === 'call.finished') mark(event.id, { running: undefined });
  for (const { type, params } of actions) {
    const handedOn = type === 'xstate.sendTo' && params.event.id !== undefined;
    const id = handedOn ? params.event.id : params?.id;
    const call = entryOf(ledger, id);
    if (type === 'run') {
      rule(!call.ran, 'a call ran twice');
      rule(!call.settled, 'a call ran after its answer');
      rule(sideBySide || !Object.values(ledger).some(({ running }) => running), 'two operations overlap');
      mark(id, { ran: true, running: true });
    } else if (type === 'permit') {
      rule(call.running && !call.settled && !call.sending, 'input was permitted out of turn');
      rule(!chart.context.human, 'input was permitted while the person drives');
      mark(id, { sending: true });
    } else if (type === 'settle' || handedOn) {
      rule(!call.settled, 'a call settled twice');
      rule(Boolean(call.sending) === (params.verdict === 'unknown'), 'input in flight must mean an unknown outcome');
      rule(!call.sending || chart.context.unread, 'an unknown outcome must hold back actions');
      mark(id, { settled: true, sending: undefined });
    }
  }
  rule(event.type !== 'call.aborted' || ledger[event.id].settled, 'a cancel went unanswered');
  rule(chart.status !== 'error', 'the actor failed');
  return ledger;
}

/**
 * `calls` are asked in order, as ids 1, 2, …; a list in place of one is a choice. `world` gives the other events that
 * may come. Returns the names of the states that were reached, with the verdicts that were given.
 */
export function walk(machine, scenario) {
  const reached = new Set();
  const step = (state, event) => {
    const [chart, actions] = transition(machine, state.chart, event);
    for (const { type, params } of actions) if (type === 'settle') reached.add(params.verdict);
    for (const node of chart._nodes) reached.add(node.path.join('.'));
    scenario.check?.(state.chart, event, actions);
    return { status: 'active', chart, ledger: book(state.ledger, event, actions, chart, scenario) };
  };
  const start = { status: 'active', chart: initialTransition(machine, scenario.input)[0], ledger: {} };
  const logic = { getInitialSnapshot: () => start, transition: step };
  const paths = getShortestPaths(logic, {
    limit: 200_000,
    serializeState: ({ chart, ledger }) => JSON.stringify([chart.value, chart.context, ledger]),
    events: (state) =>
      state.chart.status === 'active'
        ? [...callEvents(state, scenario), ...pendingEvents(state.chart), ...(scenario.world?.(state.chart) ?? [])]
        : [],
  });

  // From anywhere, with no cancel and no deadline, finishing what is under way must answer every call.
  for (let { state } of paths) {
    for (let round = 0; Object.values(state.ledger).some(({ settled }) => !settled); round++) {
      const finished = callEvents(state, scenario).find(({ type }) => type === 'call.finished');
      const event = finished ?? pendingEvents(state.chart).find(({ type }) => type.startsWith('xstate.done'));
      if (!event || round > 20)
        throw new Error(`a call is never answered: ${JSON.stringify([state.chart.value, state.ledger])}`);
      state = step(state, event);
    }
  }
  return [...reached];
}
