import { validateJsonSchemaValue } from '@deepseek-ai/dsh-tools';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { flag, listOf, number, optional } from '../../src/tools/browser/common.ts';
import { toJsonSchema } from '../../src/tools/json-schema.ts';

const fieldOf = (schema, form) => toJsonSchema(z.object({ field: schema }), form).properties.field;
const branch = (kind, shape) => z.strictObject({ kind: z.literal(kind), ...shape });

test('lenient fields show their clean types, and only what is needed is required', () => {
  const input = z.strictObject({ on: flag, limit: optional(number(z.int().min(1).max(9))), tags: listOf(z.string()) });
  expect(toJsonSchema(input, 'exact')).toEqual({
    type: 'object',
    properties: {
      on: { type: 'boolean' },
      limit: { type: 'integer', description: '1 to 9' },
      tags: { type: 'array', items: { type: 'string' } },
    },
    required: ['on', 'tags'],
    additionalProperties: false,
  });
});

test('the compact form of a union says which fields belong together', () => {
  const union = z.discriminatedUnion('kind', [
    branch('a', { x: z.number() }),
    branch('b', { x: optional(z.number()), y: z.string() }),
  ]);
  expect(fieldOf(union, 'compact').properties).toMatchObject({
    kind: { type: 'string', description: 'a(x) b(x?,y)' },
    x: { type: 'number' },
    y: { type: 'string' },
  });
});

test('branches that disagree on a field are not merged', () => {
  const union = z.discriminatedUnion('kind', [branch('a', { x: z.number() }), branch('b', { x: z.string() })]);
  expect(fieldOf(union, 'compact').oneOf).toHaveLength(2);
});

test.for([
  [z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]), { a: '', b: '' }],
  [z.union([z.int(), z.number()]), 1],
  [z.string().nullable(), null],
  [z.record(z.string(), z.json()), { any: [{ thing: 1 }] }],
  [z.object({}), { more: true }],
])('DSH accepts a value that zod accepts (%#)', ([schema, value]) => {
  expect(validateJsonSchemaValue(fieldOf(schema, 'value'), value)).toEqual([]);
});

test.for([z.tuple([z.string()]), z.date(), z.never()])('what cannot be expressed fails (%#)', (schema) => {
  expect(() => fieldOf(schema, 'exact')).toThrow();
});
