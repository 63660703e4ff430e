import type { Caller } from '../../../core/caller.ts';
import { BrowserError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { clip } from '../../../core/text.ts';
import { type Envelope, failure, success } from '../../../drivers/service/envelope.ts';
import { parseExpect } from './expect.ts';
import { toFailure } from './failures.ts';
import type { Method } from './method.ts';
import { METHODS, UNSUPPORTED } from './methods/index.ts';
import type { ServedTask } from './served-task.ts';
import { Turn } from './turn.ts';

export function methodNamed(name: string): Method {
  const found = METHODS.get(name);
  if (found) return found;
  const instead = UNSUPPORTED.get(name);
  if (instead) throw new BrowserError('UNSUPPORTED', `${name} is not supported by this service. ${instead}`);
  throw new BrowserError(
    'INVALID_INPUT',
    `There is no method ${JSON.stringify(clip(name, 60))} here. list_methods has the names.`,
  );
}

/** Never rejects: a failure is an envelope. */
export async function runCommand(
  task: ServedTask,
  command: { method: string; params: JsonObject },
  caller: Caller,
  whole: boolean,
): Promise<Envelope> {
  const turn = new Turn(task, caller, whole);
  try {
    const { expect, ...params } = command.params;
    const method = methodNamed(command.method);
    const check = expect ? parseExpect(expect) : undefined;
    const unknown = Object.keys(params).filter((name) => !method.params.includes(name));
    const result = await method.run(params, turn);
    const notes = [...task.notes.splice(0), ...('notes' in result && Array.isArray(result.notes) ? result.notes : [])];
    const data = {
      ...result,
      notes: notes.length > 0 ? notes : undefined,
      unknownParams: unknown.length > 0 ? unknown : undefined,
    };
    const expectResult = await check?.(new Turn(task, caller, whole));
    if (!expectResult || expectResult.passed) return success({ ...data, expectResult });
    const { outcomeUnknown } = expectResult;
    return failure('The command was carried out, but expect did not hold.', { ...data, expectResult, outcomeUnknown });
  } catch (error) {
    return toFailure(error, turn.tab, command.method);
  }
}
