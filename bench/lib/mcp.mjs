// A minimal stdio MCP client, so that no client-side validation is charged to a contestant.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { CALL_TIMEOUT_MS } from './processes.mjs';

export class McpClient {
  #child;
  #pending = new Map();
  #nextId = 1;
  #stderr = '';
  #instructions = '';

  async start(command, args, options) {
    this.#child = spawn(command, args, options);
    this.#child.stdin.on('error', () => {}); // reported by 'close' below
    this.#child.stderr.on('data', (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-500);
    });
    const failAll = (reason) => {
      for (const settle of this.#pending.values()) settle({ error: { message: `${reason} ${this.#stderr}` } });
    };
    this.#child.on('error', failAll).on('close', (code) => failAll(`server exited (${code})`));
    createInterface({ input: this.#child.stdout }).on('line', (line) => {
      if (!line.startsWith('{')) return;
      const message = JSON.parse(line);
      if (!message.method) this.#pending.get(message.id)?.(message);
    });
    const clientInfo = { name: 'bench', version: '0.1.0' };
    const hello = await this.request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    this.#instructions = hello.instructions ?? '';
    this.#send({ method: 'notifications/initialized' });
  }

  #send(message) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  request(method, params) {
    return new Promise((resolve, reject) => {
      if (this.#child.exitCode !== null) throw new Error(`server has exited ${this.#stderr}`);
      const id = this.#nextId++;
      const settle = ({ result, error }) => {
        clearTimeout(timer);
        this.#pending.delete(id);
        if (error) reject(new Error(`${params.name ?? method}: ${error.message}`));
        else resolve(result);
      };
      const timer = setTimeout(settle, CALL_TIMEOUT_MS, { error: { message: 'timed out' } });
      this.#pending.set(id, settle);
      this.#send({ id, method, params });
    });
  }

  /** Calls a tool. `text` is what the model receives; `data` is structuredContent. */
  async call(name, args = {}) {
    const { content = [], structuredContent, isError } = await this.request('tools/call', { name, arguments: args });
    const text = content
      .filter((part) => part.type === 'text')
      .map((part) => part.text)
      .join('\n');
    if (isError) throw new Error(`${name}: ${text}`);
    return {
      text,
      data: structuredContent,
      image: () => Buffer.from(content.find((part) => part.type === 'image').data, 'base64'),
    };
  }

  /** The part of the adapter interface that every MCP contestant shares. */
  common() {
    return {
      pids: () => (this.#child ? [this.#child.pid] : []),
      close: async () => {
        this.#child?.stdin.end();
      },
      schema: async () => {
        const tools = [];
        let cursor;
        do {
          const page = await this.request('tools/list', { cursor });
          tools.push(...page.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
          cursor = page.nextCursor;
        } while (cursor);
        return this.#instructions + JSON.stringify(tools);
      },
    };
  }
}
