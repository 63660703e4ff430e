import { z } from 'zod';

function explainIssue(issue: z.core.$ZodIssue, schema: z.ZodType): string {
  const where = z.core.toDotPath(issue.path);
  const shape = schema instanceof z.ZodPipe ? schema.in : schema;
  if (issue.code === 'unrecognized_keys' && where === '' && shape instanceof z.ZodObject) {
    return `Unknown argument ${issue.keys.join(', ')}. This tool takes: ${Object.keys(shape.shape).join(', ') || 'nothing'}`;
  }
  if (issue.code === 'invalid_type' && issue.message.endsWith('received undefined')) return `${where} is required`;
  const message = issue.message.replace(/^Invalid ((input|option):|discriminator value\.) /, '').replace(/\.$/, '');
  return where ? `${where}: ${message}` : message;
}

export function explainIssues(issues: z.core.$ZodIssue[], schema: z.ZodType): string {
  const explained = issues.slice(0, 5).map((issue) => explainIssue(issue, schema));
  return `${explained.join('. ')}. Nothing was done.`;
}
