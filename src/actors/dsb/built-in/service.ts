import type { Caller } from '../../../core/caller.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Command, InfoRoute, Service, TaskId } from '../../../drivers/service/contract.ts';
import { type Envelope, failure, success, TASK_LOST } from '../../../drivers/service/envelope.ts';
import type { Runtime } from '../../runtime.ts';
import type { Session } from '../../session.ts';
import { runCommand } from './commands.ts';
import { toFailure } from './failures.ts';
import { ServiceFiles } from './files.ts';
import { Jobs } from './jobs.ts';
import { METHOD_NAMES } from './methods/index.ts';
import { ServedTask } from './served-task.ts';

/** A client takes a service for healthy only under this name. */
export const SERVICE_NAME = 'playwright-server';

const MAX_TASKS = 100;

/** Where the tabs of a task live. */
interface Sessions {
  open(): Session;
  close(session: Session): Promise<void>;
}

/** The dsb protocol on our own page actors. */
export class BuiltInService implements Service {
  readonly files: ServiceFiles;
  readonly #runtime: Runtime;
  readonly #sessions: Sessions;
  readonly #tasks = new Map<TaskId, ServedTask>();
  readonly #jobs = new Jobs();

  constructor(runtime: Runtime, sessions: Sessions) {
    this.#runtime = runtime;
    this.#sessions = sessions;
    this.files = new ServiceFiles(runtime);
  }

  /** With `whole`, the fields that compact replies leave out stay in. */
  async send(command: Command, caller: Caller, whole = false): Promise<Envelope> {
    const reply = await this.#dispatch(command, caller, whole).catch((error: unknown) => toFailure(error));
    return this.#runtime.rules.secrets.redactJson(reply);
  }

  async info(route: InfoRoute): Promise<Envelope> {
    const { config, browsers, artifacts, rules } = this.#runtime;
    const browser = { type: 'chromium', headless: config.headless };
    if (route === 'health') return success({ name: SERVICE_NAME, implementation: 'dsh-browser-actors' });
    if (route === 'methods') return success({ count: METHOD_NAMES.length, methods: METHOD_NAMES });
    if (route === 'config')
      return success({
        engine: 'chromium',
        ...browser,
        isolated: config.isolated,
        dataDir: artifacts.folder,
        capture: false,
      });
    const tasks = [...this.#tasks.values()].map(({ id, current, tabs }) => ({
      id: `${id}`,
      url: current?.page.url,
      title: current?.page.title,
      tabCount: tabs.length,
    }));
    const launching = browsers.some(({ actor }) => actor.getSnapshot().matches('starting'));
    return rules.secrets.redactJson(success({ count: tasks.length, tasks, browser, launching }));
  }

  async dispose(): Promise<void> {
    await this.#jobs.stop();
    await this.files.dispose();
  }

  async #dispatch({ id, method, params }: Command, caller: Caller, whole: boolean): Promise<Envelope> {
    if (method === 'start') return this.#start(id, params, caller);
    if (method === 'list_tasks') return this.info('tasks');
    if (method === 'get_config') return this.info('config');
    if (method === 'list_jobs') return this.#jobs.list(params);
    if (method === 'get_job') return this.#jobs.get(params);
    if (method === 'cancel_job') return this.#jobs.cancel(params);
    const task = this.#tasks.get(id);
    if (!task)
      return failure(`There is no task ${id}. Start it first. (${TASK_LOST})`, {
        errorCode: 'TASK_NOT_FOUND',
        retryable: false,
      });
    if (method === 'close') return this.#close(task, caller);
    if (method === 'commands') return this.#jobs.submit(task, params, caller, whole);
    return runCommand(task, { method, params }, caller, whole);
  }

  /** Starts the browser, so that its absence is told now. The first tab opens with the first command. */
  async #start(id: TaskId, { browser }: JsonObject, caller: Caller): Promise<Envelope> {
    if (this.#tasks.has(id))
      return failure(`The task ${id} is already running.`, { errorCode: 'TASK_ALREADY_EXISTS', retryable: false });
    // A client that went away leaves its task behind, and the idle browser then closes that task's tabs.
    const abandoned = this.#tasks.size >= MAX_TASKS && [...this.#tasks.values()].find(({ tabs }) => tabs.length === 0);
    if (this.#tasks.size >= MAX_TASKS && !abandoned) {
      return failure(`${this.#tasks.size} tasks are open. Close some first.`, {
        errorCode: 'ACTION_FAILED',
        retryable: false,
      });
    }
    const task = new ServedTask(id, this.#sessions.open(), this.files);
    this.#tasks.set(id, task);
    try {
      if (abandoned) await this.#close(abandoned, caller);
      const notice = await task.session.onBrowser(caller, (connection) => connection.notice);
      return success({
        id: `${id}`,
        browser: { type: 'chromium', headless: this.#runtime.config.headless },
        requestedBrowser: browser,
        effectiveBrowser: 'chromium',
        engineHonored: browser !== 'firefox',
        notice,
      });
    } catch (error) {
      await this.#close(task, caller);
      throw error;
    }
  }

  async #close(task: ServedTask, caller: Caller): Promise<Envelope> {
    await this.#jobs.stop(task);
    await task.closeTabs(task.tabs, caller);
    this.#tasks.delete(task.id);
    await this.#sessions.close(task.session);
    return success({ id: `${task.id}`, closed: true });
  }
}
