// The package's entry: what DSH's loader reads. A default export would lose `inject`.
import Schema from '@deepseek-ai/schemastery';
import { ConfigSchema } from '../../core/config.ts';

export { mount as apply } from './mount.ts';
export const name = 'browser-actors';
export const inject = ['tools', 'agents', 'systemPrompt'];
/** Whatever the schema refuses is passed on as it is and refused by `apply`, since a refusal here would stop DSH. */
export const Config: Schema = Schema.union([ConfigSchema, Schema.any()]);
