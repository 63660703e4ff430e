// A service behind HTTP. It knows nothing of our rules, so they are applied here, as far as a client can.
import { basename } from 'node:path';
import type { Caller } from '../../core/caller.ts';
import { BrowserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Operation } from '../../core/operation.ts';
import { clip } from '../../core/text.ts';
import { parseUrl } from '../../core/urls.ts';
import type { Command, InfoRoute, Service } from '../../drivers/service/contract.ts';
import { dataOf, type Envelope, saysTaskLost } from '../../drivers/service/envelope.ts';
import { fromWireSteps, isRead, toWireSteps } from '../../drivers/service/methods.ts';
import { resolveUpload } from '../../files/uploads.ts';
import type { Runtime } from '../runtime.ts';
import type { Backend } from './backend.ts';
import { readUpload } from './workspace-files.ts';

const LOADS_URL = ['go_to_url', 'navigate', 'new_tab', 'upload_file'];
const WRITES_PATH = ['screenshot', 'get_element_screenshot', 'pdf'];

export class OutsideService implements Service {
  readonly #runtime: Runtime;
  readonly #backend: Backend;

  constructor(runtime: Runtime, backend: Backend) {
    this.#runtime = runtime;
    this.#backend = backend;
    runtime.rules.network.forbid(backend.client.baseUrl, 'the dsb service');
  }

  async wake(caller: Caller): Promise<void> {
    if (this.#runtime.config.backendAutoStart) await this.#backend.bringUp('needed', caller);
  }

  send(command: Command, { signal, readOnly }: Caller): Promise<Envelope> {
    return this.#backend.client.send(command, signal, readOnly);
  }

  info(route: InfoRoute, { signal }: Caller): Promise<Envelope> {
    return this.#backend.client.info(route, signal);
  }

  async vet(command: Command, operation: Operation): Promise<Command> {
    const { method } = command;
    const confirms = this.#runtime.config.confirmOrigins.length > 0;
    if (method !== 'commands') {
      const params = await this.#checked(method, command.params, operation.caller);
      if (confirms && !isRead(method, params)) await this.#confirm({ ...command, params }, operation);
      return { ...command, params };
    }
    const steps = fromWireSteps(command.params);
    if (confirms && steps.some((step) => step.expect || !isRead(step.method, step.params))) {
      throw new BrowserError(
        'BLOCKED',
        'With confirmOrigins, an outside service gets no batch of actions: it could not stop for approval between steps. Send them one by one.',
      );
    }
    for (const step of steps) step.params = await this.#checked(step.method, step.params, operation.caller);
    return { ...command, params: { ...command.params, commands: toWireSteps(steps) } };
  }

  /** A path is one of this workspace, never one of the service's machine. */
  async #checked(method: string, given: JsonObject, { workspace }: Caller): Promise<JsonObject> {
    const { rules, config } = this.#runtime;
    const params = { ...given };
    const textOf = (name: string): string | undefined => {
      const value = params[name] ?? '';
      if (typeof value === 'string') return value || undefined;
      throw new BrowserError('INVALID_INPUT', `${name} must be a string. Nothing was done.`);
    };
    const url = LOADS_URL.includes(method) && textOf('url');
    if (url) {
      params.url = parseUrl(url);
      rules.network.checkNavigation(params.url);
    }
    if (WRITES_PATH.includes(method)) delete params.path;
    const filename = textOf('filename');
    if (filename) params.filename = basename(filename.replaceAll('\\', '/'));
    const path = textOf('path');
    if (!path) return params;
    if (method !== 'upload_file') return { ...params, path: await resolveUpload(path, workspace) };
    const { name, content } = await readUpload(path, workspace, config.maxUploadBytes);
    delete params.path;
    return { filename: name, ...params, contentBase64: content.toString('base64') };
  }

  async #confirm({ id, method, params }: Command, operation: Operation): Promise<void> {
    const reply = await this.send({ id, method: 'get_url', params: {} }, operation.caller);
    if (saysTaskLost(reply)) return;
    const { url } = dataOf(reply);
    if (typeof url !== 'string') {
      throw new BrowserError(
        'BLOCKED',
        'The service did not say which page it is on, which confirmOrigins needs. Nothing was sent.',
      );
    }
    const { contentBase64: _bytes, text: _typed, ...shown } = params;
    const destination = typeof params.url === 'string' ? [params.url] : [];
    const details = JSON.stringify(method.startsWith('click') ? params : shown);
    const isScript = 'body' in params || 'expression' in params;
    const action = `${method} ${isScript ? details : clip(this.#runtime.rules.shownUrl(details), 300)}`;
    await this.#runtime.rules.confirm(action, [...destination, url], operation);
  }
}
