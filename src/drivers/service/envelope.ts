// The reply of a dsb service, and what can be told from it.
import type { Json, JsonObject } from '../../core/json.ts';

export type Envelope = JsonObject & { ok: boolean };

/** Clients of the protocol know a task that the service has lost by these words in `msg`. */
export const TASK_LOST = '没有找到对应的浏览器实例';

const MAX_DEPTH = 200;
const UNCERTAIN = ['ACTION_UNCERTAIN', 'COMMAND_TIMEOUT', 'EVAL_TIMEOUT', 'SPURIOUS_DISPATCH'];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const objectsOf = (value: Json | undefined): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];
export const dataOf = (reply: JsonObject): JsonObject => objectOf(reply.data);

/** Drops `undefined` properties. */
export const toJsonObject = (value: object): JsonObject => JSON.parse(JSON.stringify(value));

export function success(data: object): Envelope {
  return { ok: true, code: 1, data: toJsonObject(data) };
}

export function failure(msg: string, data: object): Envelope {
  return { ok: false, code: 0, msg, data: toJsonObject(data) };
}

/** JSON.parse takes any depth, but JSON.stringify overflows the stack. */
export function isTooDeep(value: unknown, room: number = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1));
}

/** The envelope, or a phrase that says why these bytes are none. */
export function parseEnvelope(bytes: Uint8Array): Envelope | string {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return bytes.length === 0 ? 'is empty' : 'is not JSON';
  }
  if (!isObject(value) || typeof value.ok !== 'boolean') return 'has no ok: true or false';
  return isTooDeep(value) ? `is nested over ${MAX_DEPTH} deep` : { ...value, ok: value.ok };
}

export function saysTaskLost(reply: Envelope): boolean {
  return (
    !reply.ok && (dataOf(reply).errorCode === 'TASK_NOT_FOUND' || JSON.stringify(reply.msg ?? '').includes(TASK_LOST))
  );
}

/** Whether a failed command, or a failed step of a batch, may have taken effect. */
export function saysUncertain(reply: JsonObject): boolean {
  const { errorCode = objectOf(reply.error).code, outcomeUnknown, started } = dataOf(reply);
  if (objectOf(reply.expectResult).outcomeUnknown === true) return true;
  if (reply.ok !== false || started === false) return false;
  return outcomeUnknown === true || UNCERTAIN.some((code) => code === errorCode);
}
