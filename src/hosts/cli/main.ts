#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { resolveConfig } from '../../core/config.ts';
import { serveMcp } from '../mcp/server.ts';

const { values } = parseArgs({ allowPositionals: true, options: { config: { type: 'string' } } });
await serveMcp(resolveConfig(values.config ? JSON.parse(readFileSync(values.config, 'utf8')) : {}));
