#!/usr/bin/env node
import nodeModule from 'node:module';

// From Node 22 on. It helps only modules that are loaded after it, hence the dynamic import.
Reflect.get(nodeModule, 'enableCompileCache')?.();
const { runCommandLine } = await import('./commands.ts');
await runCommandLine(process.argv.slice(2));
