// A model for DSH to talk to: a loopback chat-completions server that plays a script.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const partsOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));

/**
 * A turn is a call `{name, arguments}`, a list of calls made together, or a function that gets the texts of the results
 * so far and returns either. When the turns run out the model says "done"; `play` gives it more.
 */
export async function startModel(turns = []) {
  const script = [...turns];
  const calls = [];
  const model = {
    /** The body of every request that offered tools. */
    requests: [],
    /** What the model has read of each call, in order. */
    results: [],
    play: (...more) => void script.push(...more),
    tools: () => model.requests.at(-1).tools.map((tool) => tool.function),
    images: () =>
      model.requests
        .at(-1)
        .messages.flatMap(partsOf)
        .filter(({ type }) => type === 'image_url'),
  };

  async function answer(request) {
    // Titles and summaries are asked for without tools.
    if (!request.tools?.length) return { content: 'A scripted session' };
    model.requests.push(request);
    for (const message of request.messages) {
      const index = calls.indexOf(message.tool_call_id);
      if (index < 0) continue;
      model.results[index] ??= partsOf(message)
        .map(({ text }) => text ?? '')
        .join('');
    }
    const turn = script.shift();
    if (!turn) return { content: 'done' };
    const made = [typeof turn === 'function' ? await turn(model.results) : turn].flat();
    return {
      tool_calls: made.map(({ name, arguments: input = {} }, index) => {
        calls.push(`call_${calls.length}`);
        return { index, id: calls.at(-1), type: 'function', function: { name, arguments: JSON.stringify(input) } };
      }),
    };
  }

  async function serve(req, res) {
    if (!req.url.endsWith('/chat/completions')) return res.writeHead(404).end();
    const delta = await answer(await json(req));
    const events = [
      { choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
      },
    ];
    const stream = [...events.map((event) => JSON.stringify(event)), '[DONE]'].map((data) => `data: ${data}\n\n`);
    res.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream.join(''));
  }

  const server = createServer((req, res) =>
    serve(req, res).catch(({ message }) => res.writeHead(400).end(JSON.stringify({ error: { message } }))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}

/** The newest pageId in these results. */
export const pageIdIn = (results) =>
  results
    .join('\n')
    .match(/dshpg-\w+-\w+/g)
    ?.at(-1);
