import { hasCode } from '../../../core/errors.ts';
import type { Chord, StepOf, Target } from '../../../core/steps.ts';
import { clip } from '../../../core/text.ts';
import type { Aimed } from '../../../injected/actions.ts';
import type { FillPlan } from '../../../injected/fields.ts';
import { pagePoint } from '../coordinates.ts';
import { chordEvents, SELECT_ALL } from '../key-events.ts';
import { linkFrames } from '../probe.ts';
import type { Place, Visit } from '../visit.ts';
import { approved } from './pointer.ts';

const MAX_QUOTED_CHARS = 500;
const USE_SECRET = 'To type it, fill with secret and its name.';

const quoted = (text: string): string => JSON.stringify(clip(text, MAX_QUOTED_CHARS));
const plainKey = (key: string): Chord => ({ key, modifiers: [] });

async function strike(visit: Visit, chord: Chord): Promise<void> {
  await visit.answer(
    Promise.all(chordEvents(chord).map((event) => visit.page.session.send('Input.dispatchKeyEvent', event))),
  );
}

function insert(visit: Visit, text: string): Promise<void> {
  return visit.answer(visit.page.session.send('Input.insertText', { text }));
}

/** A dialog ends the step, so the result has to say when it came before the last of the input. */
async function withMoreToSend<T>(visit: Visit, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (hasCode(error, 'DIALOG_OPEN'))
      visit.page.tell('The dialog stopped the typing before its end. Answer it, then see what the field holds.');
    throw error;
  }
}

/** Key by key, and in turn, so that a mask can move the caret between two of them. */
async function typeText(
  visit: Visit,
  { world }: Place,
  text: string,
  goesOn: 'mayTypeOn' | 'mayFillOn',
): Promise<void> {
  const typeKey = async (segment: string, check: typeof goesOn): Promise<boolean> => {
    if (/^\r?\n$/.test(segment)) await strike(visit, plainKey('Enter'));
    else if (/^[ -~]$/.test(segment)) await strike(visit, plainKey(segment));
    else await insert(visit, segment);
    return visit.answer(world.call(check));
  };
  const segments = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const last = segments.pop();
  for (const segment of segments) if (!(await withMoreToSend(visit, typeKey(segment, goesOn)))) return;
  if (last !== undefined) await typeKey(last, 'mayTypeOn');
}

async function pressArrows(visit: Visit, { world }: Place): Promise<void> {
  do {
    const key = await visit.answer(world.call('nextArrow'));
    if (!key) return;
    await strike(visit, plainKey(key));
  } while (await visit.answer(world.call('mayTypeOn')));
}

/** In an embedded page, real keys are sent only while the window's focus is known to be on it. */
export function withKeyboard(visit: Visit, send: () => Promise<void>): Promise<void> {
  return visit.page.habitat.embedder?.withKeyboard(visit.operation, send) ?? send();
}

async function aimAtField(visit: Visit, place: Place, target: Target, verb: string, writable: boolean): Promise<Aimed> {
  const aimed = await approved(visit, place, verb, () =>
    place.world.call('aimAtField', target, writable, visit.aimBudgetMs),
  );
  await pagePoint(visit, place, aimed.point, 'keys');
  return aimed;
}

type TypingPlan = Exclude<FillPlan, { method: 'assign' }>;

/** Selects or removes what the field holds. Resolves to whether the text may follow. */
async function makeRoom(visit: Visit, { world }: Place, { method, isEmpty }: TypingPlan): Promise<boolean> {
  if (method === 'editor' || method === 'code') {
    await strike(visit, SELECT_ALL);
    return visit.answer(world.call('mayTypeOn'));
  }
  if (method === 'insert' || isEmpty) return true;
  if (method === 'keys') return strike(visit, plainKey('Backspace')).then(() => true);
  for (;;) {
    const box = await visit.answer(world.call('selectBox'));
    if (box !== 'filled') return box === 'first';
    await strike(visit, plainKey('Backspace'));
  }
}

async function enterText(visit: Visit, place: Place, plan: TypingPlan): Promise<void> {
  const { method, text } = plan;
  if (method === 'arrows') return withMoreToSend(visit, pressArrows(visit, place));
  if (!(await withMoreToSend(visit, makeRoom(visit, place, plan)))) return;
  if (text === '') return strike(visit, plainKey('Backspace'));
  if (method === 'keys' || method === 'boxes') return typeText(visit, place, text, 'mayFillOn');
  if (method !== 'code' || !(await visit.answer(place.world.call('offerPaste', text)))) await insert(visit, text);
}

export async function fill(visit: Visit, { target, value }: StepOf<'fill'>): Promise<void> {
  const { page, operation } = visit;
  if ('text' in value) page.setting.rules.secrets.refuseMarks(value.text, USE_SECRET);
  const place = await visit.enter(target);
  const { frame, world } = place;
  const text =
    'text' in value
      ? value.text
      : await page.setting.rules.secrets.reveal(value.secret, world.origin, operation.caller);
  let aimed: Aimed;
  let plan: FillPlan;
  if (frame === page.frames.main && 'text' in value && !visit.needsApproval(frame)) {
    page.effects.listen();
    ({ plan, ...aimed } = await visit.answer(world.call('aimAndReadyFill', target, text, visit.aimBudgetMs)));
    await pagePoint(visit, place, aimed.point);
  } else {
    aimed = await aimAtField(
      visit,
      place,
      target,
      'text' in value ? `fill ${quoted(text)} into` : `type the secret ${value.secret} into`,
      true,
    );
    page.effects.listen();
    plan = await visit.answer(world.call('readyFill', text, 'secret' in value));
  }
  const begin = (): void => visit.beginInput(aimed.label, `fill ${aimed.identity} ${text}`);
  if (plan.method === 'assign' || (page.habitat.embedder && (plan.method === 'insert' || plan.method === 'editor'))) {
    begin();
    return visit.answer(world.call('applyFill', plan.method === 'assign' ? undefined : plan.text));
  }
  const typing = plan;
  try {
    await withKeyboard(visit, () => {
      begin();
      return enterText(visit, place, typing);
    });
  } catch (error) {
    if (!page.habitat.embedder || visit.sent || operation.signal.aborted) throw error;
    // A guest that cannot have the keyboard is filled without it. If its mask refuses that, the result says so.
    begin();
    await visit.answer(world.call('applyFill', typing.text));
  }
}

/** Focuses the target, or finds the document that has the focus. */
async function readyKeyboard(
  visit: Visit,
  target: Target | undefined,
  verb: string,
  sameField = false,
): Promise<{ place: Place } & Omit<Aimed, 'point'>> {
  let place = await visit.enter(target);
  if (target) {
    const aimed = await aimAtField(visit, place, target, `${verb} in`, false);
    visit.page.effects.listen();
    return { place, ...aimed, ...(await visit.answer(place.world.call('readyKeys'))) };
  }
  const { frames } = visit.page;
  while (frames.childrenOf(place.frame).length > 0) {
    await visit.answer(linkFrames(frames, place.frame, place.world));
    const frame = frames.get(await visit.answer(place.world.call('focusedFrame')));
    if (!frame?.world) break;
    place = { frame, world: frame.world };
    visit.places.unshift(place);
  }
  const { world } = place;
  return { place, ...(await approved(visit, place, `${verb} in`, () => world.call('readyFocused', sameField))) };
}

export async function type(visit: Visit, { target, text }: StepOf<'type'>): Promise<void> {
  if (text === '') return;
  visit.page.setting.rules.secrets.refuseMarks(text, USE_SECRET);
  const { place, label, identity, submitter } = await readyKeyboard(visit, target, `type ${quoted(text)}`);
  const submits = submitter ? text.includes('\n') : text.endsWith('\n');
  await withKeyboard(visit, () => {
    visit.beginInput(label, submits ? `activate ${submitter ?? identity}` : `type ${identity} ${text}`);
    return typeText(visit, place, text, 'mayTypeOn');
  });
}

export async function press(visit: Visit, { target, chord, inFilledField }: StepOf<'press'>): Promise<void> {
  const name = [...chord.modifiers, chord.key].join('+');
  const { label, identity, submitter } = await readyKeyboard(visit, target, `press ${name}`, inFilledField);
  const submits = name === 'Enter' || (submitter !== undefined && /^(Control|Meta)\+Enter$/.test(name));
  const receiver = (submits && submitter) || identity;
  await withKeyboard(visit, () => {
    // Enter or Space on a button is the same action as a click on it.
    visit.beginInput(label, `${submits || name === ' ' ? 'activate' : name} ${receiver}`);
    return strike(visit, chord);
  });
}
