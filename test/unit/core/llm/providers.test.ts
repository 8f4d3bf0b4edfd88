import { describe, expect, test } from 'vitest';
import { adapters } from '../../../../src/core/llm/adapters/registry';
import { createHttpModel } from '../../../../src/core/llm/client/httpModel';
import { parseBaseUrl } from '../../../../src/core/llm/http/baseUrl';
import { formatMetrics } from '../../../../src/shared/statusMessages';
import { formatChunk, respondWithText } from '../../../support/mockServer';
import { createTestConfig, generateResponse, messages, startTestServer } from '../../../support/modelClient';
import { encodeStream } from './streamBuilders';

const { signal } = new AbortController();
const doneEvent = 'data: [DONE]\n\n';
const buildBody = (api, url, parameters = {}) =>
  JSON.parse(JSON.stringify(adapters[api].buildBody({ model: 'm', messages, ...parameters }, parseBaseUrl(url))));

test('only OpenAI gets store: false in Chat Completions', () => {
  const urls = ['api.openai.com', 'eu.api.openai.com', 'generativelanguage.googleapis.com', 'localhost'];
  expect(urls.map((url) => buildBody('openai', url).store)).toEqual([false, false, undefined, undefined]);
});

test('every server gets store: false in the Responses API', () => {
  expect(['api.openai.com', 'localhost'].map((url) => buildBody('responses', url).store)).toEqual([false, false]);
});

test("GLM's model_context_window_exceeded is an overflow when no text came before it", async () => {
  const server = await startTestServer((mockRequest) => mockRequest.finish('model_context_window_exceeded'));
  const { failure } = await generateResponse(server.baseUrl);
  expect(failure).toMatchObject({ kind: 'too-long', overflow: { certainty: 'certain' } });
});

test.for([
  [3919, 'complete', [undefined, 3527]],
  [100_000, 'complete', [undefined, 8192]],
  [0, 'failed', [undefined]],
])('OpenRouter\'s 402 "can only afford %s" gets an output limit', async ([credit, kind, limits]) => {
  const message = `This request requires more credits, or fewer max_tokens. You requested up to 131072 tokens, but can only afford ${credit}.`;
  const server = await startTestServer((mockRequest) =>
    mockRequest.body.max_tokens <= credit ? respondWithText('Yes.')(mockRequest) : mockRequest.fail(402, message),
  );
  expect((await generateResponse(server.baseUrl)).kind).toBe(kind);
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual(limits);
});

test("OpenRouter's 402 inside a stream gets an output limit too", async () => {
  const error = { code: 402, message: 'You requested up to 131072 tokens, but can only afford 1000.' };
  const server = await startTestServer(({ body, response }) =>
    response.end(body.max_tokens ? encodeStream('openai', ['Yes.']) : `data: ${JSON.stringify({ error })}\n\n`),
  );
  expect((await generateResponse(server.baseUrl)).text).toBe('Yes.');
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([undefined, 900]);
});

test.for([
  ['Request too large for gpt on tokens per min (TPM): Limit 3000, Requested 4500.'],
  ["This request would exceed your organization's rate limit of 3,000 input tokens per minute."],
  ['Quota exceeded for metric: generate_content_free_tier_input_token_count, limit: 3000'],
])('a request above the per-minute limit is an overflow that is neither retried nor cached: %s', async ([message]) => {
  const server = await startTestServer((mockRequest) => mockRequest.fail(429, message));
  const model = createHttpModel(createTestConfig(server.baseUrl));
  const request = { messages: [{ role: 'user', content: 'word '.repeat(4500) }] };
  const { outcome } = await model.generate(request, () => undefined, signal);
  expect(outcome.failure.overflow).toEqual({ certainty: 'certain', tokenLimit: 3000, cause: 'rate-limit' });
  expect([server.requests.length, model.getContextWindow()]).toEqual([1, undefined]);
});

describe('an empty length', () => {
  const thinkingLine = `${JSON.stringify({ message: { thinking: 'Hm, ' }, done: true, done_reason: 'length' })}\n`;
  const reasoningStream = formatChunk({ reasoning_content: 'Hm, ' }, 'length') + doneEvent;

  test('turns thinking off in Ollama, for the later requests of the job too', async () => {
    const server = await startTestServer(({ body, response }) =>
      response.end(body.think === false ? encodeStream('ollama', ['Yes.']) : thinkingLine),
    );
    const model = createHttpModel(createTestConfig(server.origin, { api: 'ollama' }));
    const generate = () => model.generate({ messages }, () => undefined, signal);
    expect([await generate(), await generate()]).toMatchObject(Array(2).fill({ text: 'Yes.', reasoning: '' }));
    expect(server.requests.map(({ body }) => body.think)).toEqual([undefined, false, false]);
  });

  test.for([
    [
      'responses',
      { reasoning: { effort: 'none' } },
      { type: 'response.incomplete', response: { incomplete_details: { reason: 'max_output_tokens' } } },
    ],
    ['anthropic', { thinking: { type: 'disabled' } }, { type: 'message_delta', delta: { stop_reason: 'max_tokens' } }],
  ])('turns thinking off under %s', async ([api, expectedFields, lengthEvent]) => {
    const server = await startTestServer(({ body, response }) =>
      response.end(
        body.reasoning || body.thinking ? encodeStream(api, ['Yes.']) : `data: ${JSON.stringify(lengthEvent)}\n\n`,
      ),
    );
    expect((await generateResponse(server.baseUrl, { api, maxOutputTokens: 1000 })).text).toBe('Yes.');
    expect(server.requests.map(({ body }) => body)).toMatchObject([{}, expectedFields]);
  });

  test.for([
    [{}, [400, 16_784, 16_784]],
    [{ maxOutputTokens: 1000 }, [400, 1000, 1000]],
    [{ contextTokens: 4000, extraBody: { reasoning_effort: 'high' } }, [400, expect.closeTo(3790, -2)]],
  ])('raises the output limit and then turns thinking off, within the settings %j', async ([settings, limits]) => {
    const server = await startTestServer(({ response }) => response.end(reasoningStream));
    const reply = await generateResponse(server.baseUrl, { ...settings, request: { maxOutputTokens: 400 } });
    expect(reply).toMatchObject({ kind: 'length', text: '', reasoning: 'Hm, ' });
    expect(server.requests.map(({ body }) => body.max_tokens)).toEqual(limits);
    expect(server.requests.at(-1).body.reasoning_effort).toBe(settings.extraBody?.reasoning_effort ?? 'none');
  });
});

describe('Ollama', () => {
  const showPage = { model_info: { 'llama.context_length': 131_072 } };

  test.for([
    ['gpt-oss:120b-cloud', {}],
    ['glm-4.6:cloud', {}],
    ['alias', { remote_host: 'https://ollama.com:443' }],
  ])('the cloud model %s has its full context window and is not local', async ([name, extraFields]) => {
    const server = await startTestServer(undefined, { '/api/show': { ...showPage, ...extraFields } });
    const model = createHttpModel(createTestConfig(server.origin, { api: 'ollama', model: name }));
    expect(await model.fetchContextWindow(signal)).toBe(131_072);
    expect(await model.fetchDestination(signal)).toEqual({ isLocal: false, upstreamHost: 'ollama.com' });
  });

  test.for([
    ['http://localhost', 'm', 404, { isLocal: true }],
    ['http://localhost', 'm', 500, { isLocal: false }],
    ['http://localhost', 'm', 401, { isLocal: false }],
    ['http://gpu.test:11434', 'm', 404, { isLocal: false }],
    ['http://gpu.test:11434', 'm:cloud', 404, { isLocal: false, upstreamHost: 'ollama.com' }],
    ['https://gateway.test/team/v1', 'm-cloud', 404, { isLocal: false }],
    ['https://ollama.com', 'm:cloud', 404, { isLocal: false }],
  ])('at %s, %s with a %i from /api/show has the destination %j', async ([url, name, status, expected]) => {
    const transport = { send: async () => ({ status, body: [], getHeader: () => undefined }) };
    const model = createHttpModel(createTestConfig(url, { api: 'auto', model: name, transport }));
    expect(await model.fetchDestination(signal)).toEqual(expected);
  });

  test.for([
    ['openai', { remote_host: 'https://ollama.com:443' }, 'sign-in'],
    ['responses', { remote_host: 'https://ollama.com:443' }, 'sign-in'],
    ['anthropic', { remote_host: 'https://ollama.com:443' }, 'sign-in'],
    ['openai', {}, 'auth'],
  ])('under %s, a 401 without signin_url for the model %j is %s', async ([api, modelInfo, kind]) => {
    const server = await startTestServer(({ fail }) => fail(401, 'unauthorized'), { '/api/show': modelInfo });
    expect((await generateResponse(server.baseUrl, { api })).failure.kind).toBe(kind);
  });

  test('the preload has the options of the request that follows', async () => {
    const server = await startTestServer(undefined, { '/api/show': showPage });
    const bodies = [];
    server.http.prependListener('request', (request) => {
      if (request.url === '/api/generate') request.on('readable', () => bodies.push(JSON.parse(request.read() ?? '0')));
    });
    const config = createTestConfig(server.origin, { api: 'ollama', extraBody: { options: { num_gpu: 0 } } });
    const model = createHttpModel(config);
    await model.fetchContextWindow(signal);
    expect(bodies[0]).toEqual({ model: 'test-model', shift: false, options: { num_gpu: 0 } });
    expect([await model.fetchDestination(signal), model.mayQueueRequests]).toEqual([{ isLocal: true }, true]);
  });
});

test('the source of the context window is the setting, the server, an error or the provider', async () => {
  const server = await startTestServer(
    (mockRequest) => mockRequest.fail(400, "This model's maximum context length is 2048 tokens."),
    { '/v1/models': { data: [{ id: 'test-model', max_model_len: 4096 }] } },
  );
  const getSource = (url, settings?) => createHttpModel(createTestConfig(url, settings)).getContextWindowSource();
  expect([
    getSource(server.baseUrl),
    getSource('api.deepseek.com'),
    getSource(server.baseUrl, { contextTokens: 999 }),
  ]).toEqual([undefined, 'provider', 'setting']);
  const model = createHttpModel(createTestConfig(server.baseUrl));
  await model.fetchContextWindow(signal);
  expect(model.getContextWindowSource()).toBe('server');
  await model.generate({ messages }, () => undefined, signal);
  expect([model.getContextWindow(), model.getContextWindowSource()]).toEqual([2048, 'error']);
});

describe('prompt caching', () => {
  const markedMessages = [messages[0], { role: 'user', content: 'Source. Task.', cachePrefixLength: 8 }];
  const blocks = [
    { type: 'text', text: 'Source. ', cache_control: { type: 'ephemeral' } },
    { type: 'text', text: 'Task.' },
  ];

  test('Claude gets a breakpoint at the end of the shared prefix, directly and through OpenRouter', () => {
    expect(buildBody('anthropic', 'api.anthropic.com', { messages: markedMessages })).toMatchObject({
      system: 'Summarize.',
      messages: [{ role: 'user', content: blocks }],
    });
    const body = buildBody('openai', 'openrouter.ai', { model: 'anthropic/claude-sonnet-4', messages: markedMessages });
    expect(body.messages[1]).toEqual({ role: 'user', content: blocks });
  });

  test.for(['openai', 'responses', 'ollama', 'text'])('%s sends no marker to other servers', (api) => {
    expect(JSON.stringify(buildBody(api, 'localhost', { messages: markedMessages }))).not.toMatch(/cache/i);
  });

  test.for(['openai', 'responses'])("%s: OpenAI's prompt_cache_key depends only on the prefix", (api) => {
    const [first, second, other] = ['Source. A', 'Source. B', 'Another A'].map(
      (content) =>
        buildBody(api, 'api.openai.com', { messages: [{ role: 'user', content, cachePrefixLength: 8 }] })
          .prompt_cache_key,
    );
    expect([first === second, first === other]).toEqual([true, false]);
  });

  test('a server that rejects cache_control gets plain messages', async () => {
    const server = await startTestServer(({ body, response, fail }) =>
      Array.isArray(body.messages[0].content)
        ? fail(400, 'messages.0.content.0.cache_control: Extra inputs are not permitted')
        : response.end(encodeStream('anthropic', ['Yes.'])),
    );
    const reply = await generateResponse(server.baseUrl, { api: 'anthropic', request: { messages: markedMessages } });
    expect([reply.text, server.requests.length]).toEqual(['Yes.', 2]);
  });
});

describe('usage', () => {
  async function generateWithUsage(usage, settings = {}) {
    const server = await startTestServer((mockRequest) => {
      mockRequest.sendDeltas('Yes.');
      mockRequest.finish('stop', { prompt_tokens: 1000, completion_tokens: 100, ...usage });
    });
    return generateResponse(server.baseUrl, settings);
  }

  test.for([
    { prompt_tokens_details: { cached_tokens: 900 } },
    { prompt_cache_hit_tokens: 900 },
    { cached_tokens: 900 },
  ])('reports cached tokens from %j', async (fields) => {
    const { usage, metrics } = await generateWithUsage(fields);
    expect([usage, metrics.tokens]).toEqual(Array(2).fill({ input: 1000, output: 100, cachedInput: 900 }));
  });

  test.for([
    [{}, undefined, undefined],
    [{ cost: 0.000_129 }, undefined, '$0.00013'],
    [{ cost: 0.5, is_byok: true, cost_details: { upstream_inference_cost: 2 } }, undefined, '$2.50'],
    [{ prompt_cache_hit_tokens: 900 }, { input: 2000, output: 3000, cachedInput: 200, currency: 'CNY' }, '¥0.68'],
    [{ prompt_tokens_details: { cache_write_tokens: 1000 } }, { input: 1000, output: 0 }, '$1.25'],
  ])('reports the cost from %j and the prices %j', async ([fields, prices, expected]) => {
    const { metrics } = await generateWithUsage(fields, { prices });
    expect(formatMetrics(metrics).find((label) => /[$¥]/.test(label))).toBe(expected);
  });
});
