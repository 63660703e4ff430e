// What the model reads of an envelope. It is always valid JSON, and the value itself is never cut.
import type { Json, JsonObject } from '../../core/json.ts';
import { isObject } from '../../drivers/service/envelope.ts';

const SMALL_CHARS = 2000;
const MAX_OMITTED_NAMED = 20;
const NOTICE = 'The display is cut, the value is whole. Narrow the query, or name paths in select.';
/** A text of these names is cut. Any other large value is left out. */
const TEXTS = /^(text|markdown|html|body|result|msg|changes)$/;

const sizeOf = (value: Json): number => JSON.stringify(value).length;

function valueAt(root: Json, path: string): Json {
  return path.split('.').reduce<Json>((value, key) => {
    if (Array.isArray(value)) return /^\d+$/.test(key) ? (value[Number(key)] ?? null) : null;
    return isObject(value) && Object.hasOwn(value, key) ? (value[key] ?? null) : null;
  }, root);
}

/** The start of a text whose JSON fits, ending with a whole line where there is one. */
function startOf(text: string, room: number): string {
  let start = text.slice(0, room);
  while (start && sizeOf(start) > room) start = start.slice(0, Math.floor((start.length * room) / sizeOf(start)) - 1);
  const line = start.lastIndexOf('\n');
  return line > start.length / 2 ? start.slice(0, line) : start.replace(/[\ud800-\udbff]$/, '');
}

function shrunk(value: JsonObject, small: number, textRoom: number): JsonObject {
  const omitted: string[] = [];
  const shrink = (object: JsonObject, prefix: string): JsonObject =>
    Object.fromEntries(
      Object.entries(object).flatMap(([key, inner]): [string, Json][] => {
        const isText = typeof inner === 'string' && TEXTS.test(key);
        if (sizeOf(inner) <= (isText ? Math.max(small, textRoom) : small)) return [[key, inner]];
        if (isText)
          return [
            [key, startOf(inner, Math.max(small, textRoom))],
            [`${key}Truncated`, true],
          ];
        if (key === 'data' && isObject(inner)) return [[key, shrink(inner, `${prefix}${key}.`)]];
        omitted.push(prefix + key);
        return [];
      }),
    );
  const kept = shrink(value, '');
  return { ...kept, ...(omitted.length > 0 && { omitted: omitted.slice(0, MAX_OMITTED_NAMED) }), display: NOTICE };
}

/** `select` names dotted paths, which are then shown alone and whole. A failure keeps its reason. */
export function display(value: JsonObject, maxChars: number, select?: string): string {
  const paths = (select ?? '')
    .split(/[,，]/)
    .map((path) => path.trim().replace(/\[(\d+)\]/g, '.$1'))
    .filter(Boolean);
  if (paths.length > 0) {
    const shown = [...(value.ok ? [] : ['msg', 'data.errorCode']), ...paths];
    return JSON.stringify({ ok: value.ok, ...Object.fromEntries(shown.map((path) => [path, valueAt(value, path)])) });
  }
  const whole = JSON.stringify(value);
  if (whole.length <= maxChars) return whole;
  for (const small of [SMALL_CHARS, SMALL_CHARS / 10]) {
    const room = maxChars - sizeOf(shrunk(value, small, 0));
    if (room < 0) continue;
    for (let textRoom = room + small - 20; textRoom > 0; textRoom = Math.floor(textRoom / 2)) {
      const text = JSON.stringify(shrunk(value, small, textRoom));
      if (text.length <= maxChars) return text;
    }
  }
  return JSON.stringify({ ok: value.ok, display: NOTICE });
}
