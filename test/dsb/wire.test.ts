// The client and the task actor against a scripted service, judged by what went over the wire.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TASK_LOST } from '../../src/drivers/service/envelope.ts';
import { startTools } from '../support/tools.ts';
import { startScripted } from './support.ts';

const ok = (data = {}) => ({ ok: true, code: 1, data });
const failed = (msg, data) => ({ ok: false, code: 0, msg, data });
const cut = ({ res }) => void res.destroy();
const hang = () => {};
const STEPS = { commands: [{ method: 'click_element_by_index', params: { index: 1 } }] };
const CLICK = 'click_element_by_index';

async function setUp(script, config = {}, prefix = '') {
  const service = await startScripted(script);
  const tools = await startTools({ toolset: 'dsb', baseUrl: service.url + prefix, ...config });
  onTestFinished(() => tools.stop().then(service.close));
  return {
    ...tools,
    service,
    click: (extra) => tools.call('dsb_click', { index: 1 }, extra),
    sent: (method) => service.wire.filter((request) => request.method === method),
  };
}

describe('traffic', () => {
  test('the exact envelopes, under a path prefix and with a token', async () => {
    const { call, service, workspace } = await setUp({}, { token: 'k3y' }, '/browser/');
    writeFileSync(join(workspace, 'a.txt'), 'hi');
    const calls = [
      ['dsb_close', {}],
      ['dsb_navigate', { url: 'localhost:1/a' }],
      ['dsb_state', { viewportExpansion: -1, select: 'data.text' }],
      ['dsb_title', {}],
      ['dsb_click', { selector: 'a', nth: 1, frame: 2, mode: null }],
      ['dsb_input', { index: '3', text: '茶"\n' }],
      ['dsb_input', { selector: 'input', nth: 1, text: '' }],
      ['dsb_evaluate', { body: 'return 1' }],
      ['dsb_command', { method: 'pdf', params: '{"path":"/elsewhere.pdf"}' }],
      ['dsb_upload', { index: 0, localPath: 'a.txt' }],
      ['dsb_screenshot', { fullPage: true }],
      ['dsb_close', {}],
    ];
    for (const [name, input] of calls) await call(name, input);
    const [{ id, verb, url, headers }] = service.wire;
    expect(Number.isSafeInteger(id) && id > 0 && id < 2 ** 48).toBe(true);
    expect({ verb, url, ...headers }).toMatchObject({
      verb: 'POST',
      url: '/browser/playwright/command',
      authorization: 'Bearer k3y',
      'content-type': 'application/json',
    });
    expect(service.wire.map(({ body }) => JSON.parse(body))).toEqual(
      [
        ['start', { browser: 'chrome', headless: false }],
        ['go_to_url', { url: 'http://localhost:1/a' }],
        ['get_browser_state', { highlight: false, includeElements: false, viewportExpansion: -1 }],
        ['get_title', {}],
        ['click_element_by_selector', { selector: 'a', nth: 1, frame: '2' }],
        ['input_text', { index: 3, text: '茶"\n' }],
        ['clear_text', { selector: 'input >> nth=1' }],
        ['execute_js', { body: 'return 1' }],
        ['pdf', {}],
        ['upload_file', { index: 0, filename: 'a.txt', contentBase64: 'aGk=' }],
        ['screenshot', { fullPage: true, inline: false }],
        ['close', {}],
      ].map(([method, params]) => ({ id, method, params, responseMode: 'compact' })),
    );
  });

  test('bad input is refused before anything is sent', async () => {
    const { call, service } = await setUp();
    const cases = [
      ['dsb_click', {}, /exactly one of index and selector/],
      ['dsb_click', { index: 1, selector: 'a' }, /exactly one/],
      ['dsb_input', { index: 1, nth: 0, text: 'a' }, /frame and nth go with selector/],
      ['dsb_title', { id: 7 }, /Unknown argument id/],
      ['dsb_command', { method: ' Shutdown ' }, /not a page command/],
      ['dsb_batch', { commands: [{ method: 'close' }] }, /not a page command/],
      ['dsb_batch', { commands: [] }, /^INVALID_INPUT/],
      ['dsb_job', { jobId: 'job-of-another' }, /not this session's/],
      ['dsb_job', { browserId: 5, clearUnknown: true }, /sees no other's jobs/],
    ];
    for (const [name, input, message] of cases) await expect(call(name, input)).rejects.toThrow(message);
    expect(service.wire).toEqual([]);
  });

  test.each(['ftp://localhost', 'http://a:b@localhost', 'http://localhost/?', 'http://localhost/#x', 'localhost:1'])(
    'baseUrl %s is refused at load',
    async (baseUrl) => {
      const { readGivenConfig } = await import('../../src/hosts/given-config.ts');
      expect(() => readGivenConfig({ baseUrl })).toThrow(/^INVALID_CONFIG: baseUrl/);
    },
  );

  test('calls go out in order after one start, and each session has its own id', async () => {
    const { call, service, newSession } = await setUp();
    await Promise.all(['dsb_title', 'dsb_state', 'dsb_close', 'dsb_title'].map((name) => call(name)));
    expect(service.methods()).toEqual(['start', 'get_title', 'get_browser_state', 'close', 'start', 'get_title']);
    const other = newSession();
    await other.call('dsb_title');
    await other.end();
    const [mine, theirs] = [service.wire[0].id, service.wire.at(-1).id];
    expect(service.wire.slice(6).map(({ id, method }) => [id, method])).toEqual(
      ['start', 'get_title', 'close'].map((method) => [theirs, method]),
    );
    expect(mine).not.toBe(theirs);
    await expect(other.call('dsb_title')).rejects.toThrow(/^SESSION_CLOSED/);
  });

  test.each([200, 400])('a business failure with HTTP %i is a value, and frees the task', async (status) => {
    const reply = failed('参数错误', { invalidArgument: true });
    const { click, sent } = await setUp({
      [CLICK]: ({ res }) => void res.writeHead(status).end(JSON.stringify(reply)),
    });
    expect([await click(), await click()]).toEqual([reply, reply]);
    expect(sent(CLICK)).toHaveLength(2);
  });

  test("a service's own viewPath is never read", async () => {
    const { call } = await setUp({ screenshot: () => ({ ...ok({ base64: 'aGk=' }), viewPath: 'other.png' }) });
    for (const view of [true, false]) expect(await call('dsb_screenshot', { view })).not.toHaveProperty('viewPath');
  });
});

describe('faults', () => {
  const faults = {
    'a cut before the reply': cut,
    'a cut in the reply': ({ res }) =>
      void res.writeHead(200, { 'content-length': 99 }).write('{"ok":true}', () => res.destroy()),
    'a redirect': ({ res }) => void res.writeHead(307, { location: '/playwright/command' }).end(),
    'an oversized body that never ends': ({ res }) => void res.write(`{"ok":true,"data":"${'x'.repeat(5000)}`),
    'bad JSON': ({ res }) => void res.end('<html>'),
    'no ok': () => ({ code: 1 }),
    'HTTP 502': ({ res }) => void res.writeHead(502).end(JSON.stringify(ok())),
    'a time-out': hang,
  };
  test.each(Object.keys(faults))('after %s, no action is sent until the state is read', async (fault) => {
    const timeoutMs = fault === 'a time-out' ? 1500 : undefined;
    const { call, click, service } = await setUp({ [CLICK]: faults[fault] }, { maxResponseBytes: 4000, timeoutMs });
    const [first, queued] = await Promise.allSettled([click(), click()]);
    expect(first.reason.message).toMatch(/^OUTCOME_UNKNOWN: The input may have been delivered/);
    expect(queued.reason.message).toMatch(/^OUTCOME_UNKNOWN: This action was not sent/);
    await call('dsb_title');
    await expect(call('dsb_batch', STEPS)).rejects.toThrow(/was not sent/);
    await expect(call('dsb_command', { method: 'get_title', params: { expect: { js: 'pay()' } } })).rejects.toThrow(
      /was not sent/,
    );
    await call('dsb_state');
    await call('dsb_input', { index: 0, text: 'a' });
    expect(service.methods()).toEqual(['start', CLICK, 'get_title', 'get_browser_state', 'input_text']);
  });

  test('a cut after the whole reply loses nothing', async () => {
    const { click, sent } = await setUp({
      [CLICK]: ({ res }) => void res.end(JSON.stringify(ok()), () => res.destroy()),
    });
    expect([(await click()).ok, (await click()).ok]).toEqual([true, true]);
    expect(sent(CLICK)).toHaveLength(2);
  });

  test('a service that says it is unsure holds the next action back, and a failed reading does not free it', async () => {
    const { call, click, sent } = await setUp({
      [CLICK]: () => failed('?', { errorCode: 'ACTION_UNCERTAIN' }),
      get_browser_state: () => failed('no'),
    });
    expect((await click()).ok).toBe(false);
    await call('dsb_state');
    await expect(click()).rejects.toThrow(/was not sent/);
    await call('dsb_close');
    await click();
    expect(sent(CLICK)).toHaveLength(2);
  });

  test('a lost read, a refused connection and a refused token leave nothing unknown', async () => {
    const { call, click, service } = await setUp({
      get_title: cut,
      [CLICK]: ({ res }) => void res.writeHead(401).end(),
    });
    await expect(call('dsb_title')).rejects.toThrow(/^SERVICE_UNAVAILABLE: The reply .* was lost/);
    await expect(click()).rejects.toThrow(/^SERVICE_UNAVAILABLE: .*401, and ran nothing/);
    await service.close();
    for (const _ of [1, 2]) await expect(click()).rejects.toThrow(/^SERVICE_UNAVAILABLE: .*nothing was sent/);
    expect((await call('dsb_close')).data.closed).toBe(true);
  });

  test('a lost start is asked after, and a lost task is started afresh without repeating the command', async () => {
    const lost = () => failed(`${TASK_LOST}: 1`);
    const { call, click, service } = await setUp({ start: cut });
    await expect(click()).rejects.toThrow(/^SERVICE_UNAVAILABLE/);
    Object.assign(service.script, { start: () => ok(), [CLICK]: lost });
    expect((await click()).hint).toContain('starts it afresh');
    service.script.get_url = lost;
    await call('dsb_title');
    expect((await call('dsb_start')).data.recoveredFromMissingInstance).toBe(true);
    expect(service.methods()).toEqual(['start', 'get_url', CLICK, 'get_url', 'start', 'get_title', 'get_url', 'start']);
  });

  test('a failed start is an error, and the command is not sent', async () => {
    const { click, service } = await setUp({ start: () => failed('no display') });
    await expect(click()).rejects.toThrow(/^BROWSER_UNAVAILABLE: .*no display/);
    expect(service.methods()).toEqual(['start']);
  });

  test('a call that is cancelled in the queue is never sent, and disposal settles the one under way', async () => {
    const { click, end, service } = await setUp({ [CLICK]: hang });
    const cancel = new AbortController();
    const outcomes = Promise.allSettled([click(), click({ signal: cancel.signal }), click()]);
    await expect.poll(service.methods).toContain(CLICK);
    cancel.abort();
    await end();
    expect((await outcomes).map(({ reason }) => reason.code)).toEqual([
      'OUTCOME_UNKNOWN',
      'CANCELLED',
      'SESSION_CLOSED',
    ]);
    expect(service.methods()).toEqual(['start', CLICK, 'close']);
  });
});

describe('jobs', () => {
  const job =
    (status, results = []) =>
    () =>
      ok({ jobId: 'j1', status, ok: true, data: { results } });
  const submits = () => ok({ jobId: 'j1', status: 'running' });

  test('a job has the task until it is seen to end, even after a cancel', async () => {
    const { call, click, service } = await setUp({
      commands: submits,
      get_job: job('running'),
      cancel_job: job('running'),
    });
    await call('dsb_batch', { commands: [{ method: 'reload', expect: { js: '1', equals: 1 } }] });
    expect(service.wire[1].params).toEqual({
      commands: [{ reload: {}, expect: { js: '1', equals: 1 } }],
      stopOnError: true,
      stopOnExpectFailure: true,
      async: true,
    });
    await call('dsb_job', { jobId: 'j1', cancel: true });
    for (const name of ['dsb_state', 'dsb_close']) await expect(call(name)).rejects.toThrow(/^JOB_RUNNING: .*j1/);
    service.script.get_job = job('done');
    expect((await call('dsb_job', { jobId: 'j1' })).data).not.toHaveProperty('data');
    await click();
    expect(service.methods()).toEqual(['start', 'commands', 'cancel_job', 'get_job', CLICK]);
  });

  const endings = {
    'a restart of the service': () => failed('没有这个任务'),
    'a step of unknown outcome': job('failed', [{ ok: false, error: { code: 'COMMAND_TIMEOUT' } }]),
    'a result too large to fetch': ({ request }) =>
      ok({ status: 'done', data: request.params.includeResult ? 'x'.repeat(5000) : undefined }),
  };
  test.each(Object.keys(endings))('after %s, the state must be read', async (ending) => {
    const { call, click, sent } = await setUp(
      { commands: submits, get_job: endings[ending] },
      { maxResponseBytes: 4000 },
    );
    await call('dsb_batch', STEPS);
    expect((await call('dsb_job', { jobId: 'j1' })).hint).toContain('dsb_state');
    await expect(click()).rejects.toThrow(/was not sent/);
    await call('dsb_state');
    await click();
    expect([sent('commands').length, sent(CLICK).length]).toEqual([1, 1]);
  });

  test('a service that stops during a job does not block the session', async () => {
    const { call, service } = await setUp({ commands: submits });
    await call('dsb_batch', STEPS);
    await service.close();
    await expect(call('dsb_job', { jobId: 'j1' })).rejects.toThrow(/some of its steps may have run/);
    const lost = () => failed('gone', { errorCode: 'TASK_NOT_FOUND' });
    const again = await startScripted({ get_url: lost }, service.port);
    onTestFinished(again.close);
    await call('dsb_start');
    await call('dsb_state');
    await call('dsb_click', { index: 1 });
    expect(again.methods()).toEqual(['get_url', 'start', 'get_browser_state', CLICK]);
  });

  test("a lost submission is found among the task's own jobs", async () => {
    const jobs = ({ request }) =>
      ok({
        jobs: [
          { jobId: 'j2', browserId: '7' },
          { jobId: 'j1', browserId: `${request.id}`, status: 'running' },
        ],
      });
    const { call, click, sent } = await setUp({ commands: cut, list_jobs: jobs, get_job: job('done') });
    await expect(call('dsb_batch', STEPS)).rejects.toThrow(/^OUTCOME_UNKNOWN/);
    await call('dsb_state');
    await expect(click()).rejects.toThrow(/a batch may be running/);
    expect((await call('dsb_job', { clearUnknown: true })).data).toMatchObject({ count: 1, adopted: 'j1' });
    await expect(click()).rejects.toThrow(/^JOB_RUNNING/);
    await call('dsb_job', { jobId: 'j1' });
    await click();
    expect(sent('commands')).toHaveLength(1);
  });

  test('one that is not found is given up only when asked', async () => {
    const { call, click } = await setUp({ commands: () => ok(), list_jobs: () => ok({ jobs: [] }) });
    await call('dsb_batch', STEPS);
    expect((await call('dsb_job')).data.hint).toContain('clearUnknown');
    await expect(click()).rejects.toThrow(/a batch may be running/);
    await call('dsb_job', { clearUnknown: true });
    await expect(click()).rejects.toThrow(/Call dsb_state/);
    await call('dsb_state');
    expect((await click()).ok).toBe(true);
  });

  test('disposal cancels the job, waits for its end, then closes', async () => {
    const statuses = ['running', 'cancelled'];
    const { call, end, service } = await setUp({
      commands: submits,
      cancel_job: job('running'),
      get_job: () => job(statuses.shift())(),
    });
    await call('dsb_batch', STEPS);
    await end();
    expect(service.methods()).toEqual(['start', 'commands', 'cancel_job', 'get_job', 'get_job', 'close']);
  });
});

describe('rules that an outside service does not know', () => {
  test('addresses and files are checked here, in batches too', async () => {
    const { call, service, root, workspace } = await setUp({}, { blockedOrigins: ['localhost:9'], maxUploadBytes: 3 });
    writeFileSync(join(root, 'private.txt'), 'x');
    writeFileSync(join(workspace, 'big.txt'), 'four');
    for (const step of [
      { method: 'go_to_url', params: { url: 'http://localhost:9/' } },
      { method: 'new_tab', params: { url: service.url } },
      { method: 'upload_file', params: { index: 0, path: '../private.txt' } },
      { method: 'ocr_image', params: { path: join(root, 'private.txt') } },
    ]) {
      await expect(call('dsb_command', step)).rejects.toThrow(/^BLOCKED/);
      await expect(call('dsb_batch', { commands: [step] })).rejects.toThrow(/^BLOCKED/);
    }
    await expect(call('dsb_upload', { index: 0, localPath: 'big.txt' })).rejects.toThrow(/maxUploadBytes/);
    expect(service.methods()).toEqual(['start']);
  });

  test('confirmOrigins asks before each action', async () => {
    const { call, click, sent } = await setUp(
      { get_url: () => ok({ url: 'http://localhost:9/pay' }) },
      { confirmOrigins: ['localhost:9'] },
    );
    await expect(click()).rejects.toThrow(/no one to ask/);
    await expect(click({ approve: async () => 'rejected' })).rejects.toThrow(/did not approve/);
    await expect(call('dsb_batch', STEPS, { approve: async () => 'allowed' })).rejects.toThrow(/one by one/);
    await call('dsb_state');
    await click({ approve: async () => 'allowed' });
    expect(sent(CLICK)).toHaveLength(1);
    const body = `/* ${'.'.repeat(3000)} */ pay()`;
    const asked = [];
    const approve = async (question) => asked.push(question) && 'rejected';
    await expect(call('dsb_evaluate', { body }, { approve })).rejects.toThrow(/did not approve/);
    expect(asked).toEqual([expect.stringContaining(body)]);
  });
});
