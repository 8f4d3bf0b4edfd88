import { describe, expect, it } from 'vitest';
import { findCanaries, isProbeRequest, type MockRequest } from '../../../support/mockServer';
import {
  countRequestTokens,
  createQuestionJob,
  createSummaryJob,
  enforceContextWindow,
  summarizeFacts,
} from '../../../support/pipelineHarness';
import { generateProse } from '../../../support/sampleData';
import { startTestHarness } from '../../../support/testHarness';

const longText = generateProse(205);
const mediumText = generateProse(45);
const completeResult = { outcome: { kind: 'complete' }, text: 'FACT0-204' };
const startProbedHarness = (handleRequest, endpoint = {}, jsonRoutes = {}) =>
  startTestHarness(handleRequest, endpoint, jsonRoutes, { handlesProbes: true });

const truncators = {
  start: (prompt: string, length: number) => prompt.slice(-length),
  end: (prompt: string, length: number) => prompt.slice(0, length),
  middle: (prompt: string, length: number) => `${prompt.slice(0, length / 2)}\n${prompt.slice(-length / 2)}`,
};

/** A server that silently keeps `tokenLimit` tokens of each prompt. `getReportedTokens` gives its usage, if any. */
const truncatePrompts =
  (tokenLimit: number, truncate = truncators.start, getReportedTokens?: (tokens: number) => number) =>
  (request: MockRequest) => {
    const tokens = countRequestTokens(request.prompt);
    const keptText = tokens > tokenLimit ? truncate(request.prompt, tokenLimit * 4) : request.prompt;
    request.sendDeltas(isProbeRequest(request) ? findCanaries(keptText) : summarizeFacts(keptText));
    request.finish('stop', getReportedTokens && { prompt_tokens: getReportedTokens(tokens), completion_tokens: 9 });
  };

it('reports the status probing while the probe is open', async () => {
  const statusKinds: string[] = [];
  const probeStatusKinds = new Set<string>();
  const { run } = await startProbedHarness((request) => {
    if (isProbeRequest(request)) probeStatusKinds.add(statusKinds.at(-1));
    truncatePrompts(Infinity)(request);
  });
  await run(createSummaryJob(longText), {
    onEvent: (event) => event.type === 'status' && statusKinds.push(event.status.kind),
  });
  expect([...probeStatusKinds]).toEqual(['probing']);
});

describe('a server that truncates silently', () => {
  it.each(
    [1024, 2048, 3000, 4096, 8192].flatMap((limit) => Object.keys(truncators).map((part) => [limit, part] as const)),
  )('at %i tokens, by dropping the %s and reporting no count, loses no fact', async (tokenLimit, part) => {
    const { run } = await startProbedHarness(truncatePrompts(tokenLimit, truncators[part]));
    expect(await run(createSummaryJob(longText))).toMatchObject(completeResult);
  });

  it.each(
    [1024, 2048, 2500].flatMap((limit) =>
      Object.keys(truncators).flatMap((part) =>
        ['no', 'the untruncated'].map((count) => [limit, part, count] as const),
      ),
    ),
  )(
    'at %i tokens, by dropping the %s and reporting %s count, loses no fact of a text under 4,096 tokens',
    async (tokenLimit, part, count) => {
      const getReportedTokens = count === 'no' ? undefined : (tokens: number) => tokens;
      const { run } = await startProbedHarness(truncatePrompts(tokenLimit, truncators[part], getReportedTokens));
      expect(countRequestTokens(mediumText)).toBeGreaterThan(tokenLimit);
      expect(await run(createSummaryJob(mediumText))).toMatchObject({
        outcome: { kind: 'complete' },
        text: 'FACT0-44',
      });
    },
  );

  it('and reports the count from before truncating loses no fact', async () => {
    const { run } = await startProbedHarness(truncatePrompts(2048, truncators.start, (tokens) => tokens));
    expect(await run(createSummaryJob(longText))).toMatchObject(completeResult);
  });

  it.each([undefined, 32_768])(
    'at 8,180 of 8,192 tokens loses no fact when contextTokens is %s',
    async (contextTokens) => {
      const handleRequest = truncatePrompts(8180, truncators.start, (tokens) => Math.min(tokens, 8180));
      const { run } = await startProbedHarness(handleRequest, { contextTokens });
      expect(await run(createSummaryJob(longText))).toMatchObject(completeResult);
    },
  );
});

describe('a question that cannot be split', () => {
  const createChatJob = (question: string) => createQuestionJob('', question, { sources: [] });

  it('is sent whole after a probe of its size', async () => {
    const { run } = await startProbedHarness(truncatePrompts(131_072));
    expect((await run(createChatJob(generateProse(900)))).text).toBe('FACT0-899');
  });

  it('is not sent to a server that would truncate it', async () => {
    const { run } = await startProbedHarness(truncatePrompts(2048));
    const { outcome, requests } = await run(createChatJob(longText));
    expect([outcome.failure.kind, requests.every(isProbeRequest)]).toEqual(['too-long', true]);
  });
});

describe('the probe', () => {
  it('is sent once, at the size that the job needs, and holds no source text', async () => {
    const { run } = await startProbedHarness(truncatePrompts(131_072));
    const { requests } = await run(createSummaryJob(longText));
    expect(requests.map(isProbeRequest)).toEqual([true, false]);
    expect(requests[0].prompt).not.toContain('FACT');
    expect(countRequestTokens(requests[0].prompt)).toBeLessThan(16_384);
    expect((await run(createSummaryJob(generateProse(200)))).requests.map(isProbeRequest)).toEqual([false]);
  });

  it('is sent once for all texts under 4,096 tokens', async () => {
    const { run } = await startProbedHarness(truncatePrompts(4096));
    expect((await run(createSummaryJob(generateProse(30)))).requests.map(isProbeRequest)).toEqual([true, false]);
    expect((await run(createSummaryJob(mediumText))).requests.map(isProbeRequest)).toEqual([false]);
  });

  it('is not repeated after it found the limit', async () => {
    const { run } = await startProbedHarness(truncatePrompts(2048));
    await run(createSummaryJob(longText));
    expect((await run(createSummaryJob(generateProse(400)))).requests.filter(isProbeRequest)).toEqual([]);
  });

  it.each([
    ['a prompt within 2,048 tokens', generateProse(20), {}, {}],
    ['a limit that the user set', longText, { contextTokens: 65_536 }, {}],
    [
      'a limit that the server states',
      longText,
      {},
      { '/v1/models': { data: [{ id: 'test-model', max_model_len: 65_536 }] } },
    ],
  ])('is not sent for %s', async (_, text, endpoint, jsonRoutes) => {
    const { run } = await startProbedHarness(truncatePrompts(65_536), endpoint, jsonRoutes);
    expect((await run(createSummaryJob(text))).requests.map(isProbeRequest)).toEqual([false]);
  });

  it('is not sent to a provider that is documented to reject an oversized prompt', async () => {
    const { run, model } = await startProbedHarness(truncatePrompts(65_536));
    const { requests } = await run(createSummaryJob(longText), {
      model: { ...model, getContextWindowSource: () => 'provider' },
    });
    expect(requests.map(isProbeRequest)).toEqual([false]);
  });

  it('is not sent before the job is confirmed', async () => {
    const { run } = await startProbedHarness(truncatePrompts(65_536));
    const { outcome, requests } = await run(createSummaryJob(longText), { confirm: async () => false });
    expect([outcome.kind, requests]).toEqual(['cancelled', []]);
  });

  it('takes the limit from an overflow error', async () => {
    const { run } = await startProbedHarness(enforceContextWindow(6000));
    const result = await run(createSummaryJob(longText));
    expect(result).toMatchObject(completeResult);
    expect(result.requests.filter(({ response }) => response.statusCode === 400).map(isProbeRequest)).toEqual([true]);
  });

  it.each([
    [4096, 'the count of its prompt', 131_072, (tokens) => tokens],
    [2048, 'a count of 2,048', 2048, () => 2048],
    [2048, 'no count', 2048, undefined],
  ])(
    'gives a limit of %i tokens when the model cannot answer it and the server reports %s',
    async (expectedLimit, _, tokenLimit, getReportedTokens) => {
      const { run, cacheEntries } = await startProbedHarness((request) => {
        if (!isProbeRequest(request)) return truncatePrompts(tokenLimit)(request);
        const tokens = getReportedTokens?.(countRequestTokens(request.prompt));
        request.sendDeltas('1. List the names of the characters.');
        request.finish('stop', tokens && { prompt_tokens: tokens, completion_tokens: 9 });
      });
      const result = await run(createSummaryJob(longText));
      expect(result).toMatchObject(completeResult);
      expect(result.requests.filter(isProbeRequest)).toHaveLength(1);
      expect([...cacheEntries.values()].flatMap((entry) => entry.tokenLimit ?? [])).toEqual([expectedLimit]);
    },
  );

  it('fails the job with the error of a rejected API key', async () => {
    const { run } = await startProbedHarness((request) => request.fail(401, 'Invalid key'));
    const { outcome, requests } = await run(createSummaryJob(longText));
    expect([outcome.failure.kind, requests.length]).toEqual(['auth', 1]);
  });
});
