// The one way from zod to JSON Schema. It throws on what it cannot express, so that no host shows a model less than it should.
import { z } from 'zod';

type Source = z.core.JSONSchema.JSONSchema;
type Scalar = string | number | boolean | null;

/** The subset that DSH accepts. One keyword outside it turns a whole argument type into `unknown` in code mode. */
export type JsonSchema = {
  type?: 'object' | 'array' | 'string' | 'number' | 'integer' | 'boolean' | 'null';
  oneOf?: JsonSchema[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: boolean;
  items?: JsonSchema;
  enum?: Scalar[];
  const?: Scalar;
  description?: string;
};

/**
 * `exact` keeps every union and bound. `compact` is for hosts that send the schema to the model as it is: it says the
 * same in fewer tokens. `value` describes a result, and stays open: DSH fails a call that has already acted when its
 * value does not match.
 */
type Form = 'exact' | 'compact' | 'value';

const UNEXPRESSIBLE = ['allOf', 'not', 'if', 'prefixItems', 'patternProperties'];
/** Bounds this large are guards, which a model meets only through their error message. */
const NOTABLE_BOUND = 1000;

const mapValues = <From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));

function describeBounds(source: Source): string | undefined {
  const notable = (bound: number | undefined): number | undefined =>
    bound !== undefined && Math.abs(bound) <= NOTABLE_BOUND ? bound : undefined;
  const min = notable(source.minimum ?? source.minItems);
  const max = notable(source.maximum ?? source.maxItems ?? source.maxLength);
  if (max === undefined) return min === undefined ? undefined : `At least ${min}`;
  return min === undefined ? `At most ${max}` : `${min} to ${max}`;
}

/** The property whose constant tells the branches apart. */
function discriminatorOf(branches: JsonSchema[]): string | undefined {
  return Object.keys(branches[0]?.properties ?? {}).find((key) => {
    const constants = new Set(branches.map(({ properties }) => properties?.[key]?.const));
    return constants.size === branches.length && [...constants].every((constant) => typeof constant === 'string');
  });
}

/** One object with every branch's fields, and a line that says which belong together: `drag(ref,to) scroll(ref?,dy)`. */
function merge(branches: JsonSchema[], key: string): JsonSchema | undefined {
  const properties: Record<string, JsonSchema> = {};
  const signatures: string[] = [];
  const tags = branches.map((branch) => String(branch.properties?.[key]?.const));
  for (const { properties: { [key]: tag, ...fields } = {}, required = [] } of branches) {
    for (const [name, field] of Object.entries(fields)) {
      properties[name] ??= field;
      if (JSON.stringify(properties[name]) !== JSON.stringify(field)) return undefined;
    }
    const names = Object.keys(fields).map((name) => (required.includes(name) ? name : `${name}?`));
    signatures.push(`${tag?.const}(${names.join(',')})`);
  }
  return {
    type: 'object',
    properties: { [key]: { type: 'string', enum: tags, description: signatures.join(' ') }, ...properties },
    required: [key],
  };
}

function projectUnion(branches: JsonSchema[], form: Form): JsonSchema {
  const [first, second] = branches;
  if (!second) return first ?? {};
  const key = discriminatorOf(branches);
  if (key) return (form === 'compact' && merge(branches, key)) || { oneOf: branches };
  const types = new Set(branches.map(({ type }) => (type === 'integer' ? 'number' : type)));
  const overlap = types.size < branches.length || types.has(undefined);
  return overlap && form === 'value' ? {} : { oneOf: branches };
}

function projectShape(source: Source, form: Form): JsonSchema {
  const { type, properties = {}, required = [], items = true } = source;
  const branches = source.oneOf ?? source.anyOf ?? (Array.isArray(type) && type.map((one) => ({ type: one })));
  if (branches) {
    const projected = branches.map((branch) => project(branch, form));
    return projectUnion(projected, form);
  }
  // Only a recursive schema is a reference, and the one in use stands for any JSON.
  if (source.$ref || typeof type !== 'string') return {};
  if (type === 'array') return Array.isArray(items) ? { type } : { type, items: project(items, form) };
  if (type === 'object') {
    return {
      type,
      properties: mapValues(properties, (property) => project(property, form)),
      ...(required.length > 0 && { required }),
      ...(form === 'exact' && { additionalProperties: source.additionalProperties !== false }),
    };
  }
  return {
    type,
    ...(source.enum && { enum: source.enum }),
    ...(source.const !== undefined && { const: source.const }),
  };
}

function project(source: Source | boolean, form: Form): JsonSchema {
  if (typeof source === 'boolean') return {};
  const keyword = UNEXPRESSIBLE.find((name) => name in source);
  if (keyword) throw new Error(`A tool's schema uses ${keyword}, which DSH cannot express.`);
  const notes = [
    source.description,
    form !== 'value' && describeBounds(source),
    form !== 'value' && source.default !== undefined && `Default ${JSON.stringify(source.default)}`,
  ].filter(Boolean);
  return { ...projectShape(source, form), ...(notes.length > 0 && { description: notes.join('. ') }) };
}

export function toJsonSchema(schema: z.ZodType, form: Form): JsonSchema & { type: 'object' } {
  const projected = project(z.toJSONSchema(schema, { io: form === 'value' ? 'output' : 'input' }), form);
  if (projected.type !== 'object') throw new Error("A tool's input and its value must each be one object.");
  return { ...projected, type: 'object' };
}
