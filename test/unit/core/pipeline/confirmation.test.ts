import { describe, expect, it, vi } from 'vitest';
import { createJobConfirmation } from '../../../../src/core/pipeline/confirmation';
import { createSummaryJob, sendReply } from '../../../support/pipelineHarness';
import { generateProse } from '../../../support/sampleData';
import { startTestHarness } from '../../../support/testHarness';

const { signal } = new AbortController();
const createModel = (isLocal: boolean, isMeteredByRequest = false) => ({
  isMeteredByRequest,
  fetchDestination: vi.fn(async () => ({ isLocal })),
});

it.each([
  [{ tokens: 60_000, requests: 1 }, { isLocal: false }, false],
  [{ tokens: 60_000, requests: 50 }, { isLocal: true }, true],
  [{ tokens: 50_000, requests: 11 }, { isLocal: false }, true],
  [{ tokens: 40_000, requests: 11 }, { isLocal: false, isMeteredByRequest: true }, false],
  [{ tokens: 40_000, requests: 10 }, { isLocal: false, isMeteredByRequest: true }, true],
])('%j for %j proceeds without approval: %s', async (estimate, { isLocal, isMeteredByRequest }, expected) => {
  const confirm = createJobConfirmation(createModel(isLocal, isMeteredByRequest), 50_000, async () => false, signal);
  expect(await confirm(estimate)).toBe(expected);
});

it('asks when an estimate first exceeds confirmAboveTokens, and again only for a much larger one', async () => {
  const askUser = vi.fn(async () => true);
  const confirm = createJobConfirmation(createModel(false), 50_000, askUser, signal);
  for (const tokens of [45_000, 55_000, 60_000, 90_000]) await confirm({ tokens, requests: 1 });
  expect(askUser.mock.calls.map(([{ tokens }]) => tokens)).toEqual([55_000, 90_000]);
});

it('does not query the destination of a small job, or ask after an abort', async () => {
  const [model, askUser] = [createModel(false), vi.fn()];
  const confirm = createJobConfirmation(model, 50_000, askUser, AbortSignal.abort());
  await confirm({ tokens: 100, requests: 1 });
  expect(model.fetchDestination).not.toHaveBeenCalled();
  expect([await confirm({ tokens: 60_000, requests: 1 }), askUser.mock.calls]).toEqual([false, []]);
});

describe('an alias of an Ollama cloud model', () => {
  const modelInfo = { model_info: { 'llama.context_length': 131_072 } };
  const cloudModelInfo = { ...modelInfo, remote_host: 'https://ollama.com:443' };

  async function runDeclinedJob({ run, model }) {
    const upstreamHosts = [];
    const decline = async (_, upstreamHost) => upstreamHosts.push(upstreamHost) < 0;
    const confirm = createJobConfirmation(model, 1000, decline, signal);
    const { outcome, requests } = await run(createSummaryJob(generateProse(300)), { confirm });
    return { kind: outcome.kind, requestCount: requests.length, upstreamHosts };
  }
  const declinedResult = { kind: 'cancelled', requestCount: 0, upstreamHosts: ['ollama.com'] };

  it.for(
    ['auto', 'ollama', 'openai', 'responses', 'anthropic'].flatMap((api) => [{ api }, { api, contextTokens: 8192 }]),
  )('is confirmed under %j', async (endpoint) => {
    const routes = { '/api/version': { version: '0.24.0' }, '/api/show': cloudModelInfo };
    expect(await runDeclinedJob(await startTestHarness(sendReply, endpoint, routes))).toEqual(declinedResult);
  });

  it('is confirmed when the context window of an earlier local model of that name is cached', async () => {
    const routes = { '/api/show': modelInfo };
    const harness = await startTestHarness(sendReply, { api: 'ollama' }, routes);
    expect(await harness.model.fetchContextWindow(signal)).toBe(4096);
    expect(await harness.model.fetchDestination(signal)).toEqual({ isLocal: true });
    routes['/api/show'] = cloudModelInfo;
    expect(await runDeclinedJob(harness)).toEqual(declinedResult);
  });

  it('is confirmed when an error named the context window', async () => {
    const harness = await startTestHarness(
      (request) => request.fail(400, "This model's maximum context length is 8192 tokens."),
      { api: 'ollama' },
      { '/api/show': cloudModelInfo },
    );
    await harness.run(createSummaryJob('Text.'));
    expect(harness.model.getContextWindowSource()).toBe('error');
    expect(await runDeclinedJob(harness)).toEqual(declinedResult);
  });
});
