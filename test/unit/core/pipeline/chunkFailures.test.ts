import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { extractSourceText } from '../../../../scripts/playground/promptParser';
import { formatRunError } from '../../../../src/shared/errorMessages';
import { formatChunk, type MockRequest } from '../../../support/mockServer';
import {
  countRequestTokens,
  createSummaryJob,
  isChunkRequest,
  sendReply,
  summarizeFacts,
} from '../../../support/pipelineHarness';
import { findFacts, generateProse } from '../../../support/sampleData';
import { startTestHarness } from '../../../support/testHarness';

const longText = generateProse(600);
const smallWindow = { contextTokens: 2048 };
const completeResult = { outcome: { kind: 'complete' }, text: 'FACT0-599' };
const containsFact = ({ prompt }: MockRequest, fact: number) => extractSourceText(prompt).includes(`FACT${fact}.`);
const isFallbackRequest = ({ prompt }: MockRequest) => prompt.includes('What is the text above about?');
const isRemainderRequest = ({ prompt }: MockRequest) => prompt.includes('Consider only the part');
const formatFailure = ({ failure }) => formatRunError(failure, { host: 'localhost', profileName: '' }).message;
const getPrefix = ({ prompt }: MockRequest) => prompt.slice(0, prompt.indexOf('</source>'));

describe('a chunk summary with no evidence', () => {
  it.each([
    ['a refusal', () => "I'm sorry, but I can't help with that request."],
    ['a Chinese refusal', () => '抱歉，我无法回答这个问题。'],
    ['an echo of the system message', ({ prompt }) => prompt.slice(0, 90)],
    ['an echo of the request', ({ prompt }) => prompt.split('</source>')[1]],
    ['a copy of its first lines', ({ prompt }) => extractSourceText(prompt).slice(0, 700)],
    ['only markers', () => '[§1] [§2]\n- [§3]'],
    ['unrelated prose', () => 'Penguins adore the opera, and they visit Vienna whenever tickets become cheaper.'],
  ])('is a failed chunk, and is not cached, when it is %s', async (_, createReply) => {
    let isBroken = true;
    const { run } = await startTestHarness(
      (request) => sendReply(request, isBroken && containsFact(request, 300) ? createReply(request) : undefined),
      smallWindow,
    );
    const { outcome, coverage } = await run(createSummaryJob(longText, 'cited'));
    expect([outcome.failure.kind, coverage.failed.map(({ failure }) => failure.kind)]).toEqual([
      'chunks-failed',
      ['chunk-unsupported'],
    ]);
    expect(coverage.lines.read).toBeLessThan(coverage.lines.total);
    isBroken = false;
    const retried = await run(createSummaryJob(longText, 'cited'));
    expect(retried).toMatchObject(completeResult);
    expect(retried.requests).toHaveLength(2);
  });

  it('gets the fallback prompt for its own chunk only, and a later run tries the full prompt again', async () => {
    let isBroken = true;
    const { run } = await startTestHarness((request) => {
      const isRefused =
        isBroken && !isFallbackRequest(request) && [0, 40, 80, 120].some((fact) => containsFact(request, fact));
      sendReply(request, isRefused ? "I can't help with that." : undefined);
    }, smallWindow);
    const result = await run(createSummaryJob(longText));
    expect(result).toMatchObject(completeResult);
    expect(result.requests.filter(isFallbackRequest)).toHaveLength(4);
    isBroken = false;
    const { requests } = await run(createSummaryJob(longText));
    expect(requests.filter(isChunkRequest).map(isFallbackRequest)).toEqual([false, false, false, false]);
  });
});

describe('a chunk summary that reaches its limit', () => {
  it('is completed by a request with the same prefix, and the other chunks keep the full prompt', async () => {
    const truncatedRequests: MockRequest[] = [];
    const { run } = await startTestHarness((request) => {
      if (truncatedRequests.length >= 4 || isRemainderRequest(request)) return sendReply(request);
      truncatedRequests.push(request);
      request.sendDeltas(`${extractSourceText(request.prompt).split('\n')[0]}\nIt cost 12`);
      request.finish('length');
    }, smallWindow);
    const result = await run(createSummaryJob(longText));
    expect(result).toMatchObject({ outcome: { kind: 'complete' }, coverage: { lines: { read: 1199 } } });
    expect(findFacts(summarizeFacts(result.text).replace(/-/g, ' FACT'))).toEqual(
      expect.arrayContaining(['FACT0', 'FACT599']),
    );
    expect(result.requests.filter(isRemainderRequest).map(getPrefix).sort()).toEqual(
      truncatedRequests.map(getPrefix).sort(),
    );
    expect(result.requests.filter(isFallbackRequest)).toEqual([]);
    expect(result.requests.at(-1).prompt).not.toContain('It cost');
  });

  it('is used as it is when it reached the end of its chunk', async () => {
    const { run } = await startTestHarness(
      (request) => {
        if (!isChunkRequest(request)) return sendReply(request, 'Done.');
        request.sendDeltas(`${extractSourceText(request.prompt).trim().split('\n').at(-1)}\nIt cost 12`);
        request.finish('length');
      },
      { contextTokens: 4096 },
    );
    const { outcome, requests, coverage } = await run(createSummaryJob(longText));
    expect([outcome.kind, requests.length]).toEqual(['complete', coverage.chunkCount + 1]);
  });

  /** Sends the facts of a share of the chunk, from its start or from where a remainder request resumes. */
  function sendTruncatedFacts(request: MockRequest, share: number, ignoresScope = false) {
    const sourceText = extractSourceText(request.prompt);
    const scope = ignoresScope ? undefined : /source after (".*")\./.exec(request.prompt)?.[1];
    const facts = findFacts(sourceText.slice(scope ? sourceText.indexOf(JSON.parse(scope)) : 0));
    const factCount = Math.ceil(findFacts(sourceText).length * share);
    request.sendDeltas(facts.slice(0, factCount).join('.\n'), '.\n');
    request.finish(facts.length > factCount ? 'length' : 'stop');
  }

  it.each([0.55, 0.85, 0.9])('loses no fact when each reply holds %f of its chunk', async (share) => {
    const { run } = await startTestHarness(
      (request) =>
        isChunkRequest(request) && containsFact(request, 300) ? sendTruncatedFacts(request, share) : sendReply(request),
      { contextTokens: 8192 },
    );
    const result = await run(createSummaryJob(longText));
    expect(result).toMatchObject(completeResult);
    expect(result.requests.filter(isFallbackRequest)).toEqual([]);
  });

  it('gets the fallback prompt when the remainder does not advance, and only that reply is cached', async () => {
    let isBroken = true;
    const { run } = await startTestHarness(
      (request) =>
        isBroken && containsFact(request, 300) && isChunkRequest(request) && !isFallbackRequest(request)
          ? sendTruncatedFacts(request, 0.4, true)
          : sendReply(request),
      { contextTokens: 4096 },
    );
    const result = await run(createSummaryJob(longText));
    expect(result).toMatchObject(completeResult);
    expect([isRemainderRequest, isFallbackRequest].map((isKind) => result.requests.filter(isKind).length)).toEqual([
      1, 1,
    ]);
    isBroken = false;
    expect((await run(createSummaryJob(longText))).requests.filter(isChunkRequest).map(isFallbackRequest)).toEqual([
      false,
    ]);
  });

  it('is a failed chunk, and is not cached, when every reply is cut before the end of the chunk', async () => {
    let isBroken = true;
    const { run } = await startTestHarness(
      (request) =>
        isBroken && containsFact(request, 300) && isChunkRequest(request)
          ? sendTruncatedFacts(request, 0.2)
          : sendReply(request),
      { contextTokens: 4096 },
    );
    const { outcome, coverage } = await run(createSummaryJob(longText));
    expect([outcome.failure.kind, coverage.failed.map(({ failure }) => failure.kind)]).toEqual([
      'chunks-failed',
      ['chunk-truncated'],
    ]);
    expect(coverage.lines.read).toBeLessThan(coverage.lines.total);
    isBroken = false;
    const retried = await run(createSummaryJob(longText));
    expect(retried).toMatchObject(completeResult);
    expect(retried.requests).toHaveLength(2);
  });

  it('has its connection closed when the model never stops', async () => {
    let sentLength = 0;
    const { run } = await startTestHarness(async (request) => {
      if (request.index !== 0) return sendReply(request);
      expect(request.body.max_tokens).toBeLessThan(2048);
      request.sendDeltas(`${summarizeFacts(request.prompt)}.\n`);
      for (let seed = 0; !request.response.destroyed; seed++) {
        const text = generateProse(1, { seed }).replace('FACT0.', '');
        sentLength += text.length;
        request.sendDeltas(text);
        await nextTurn();
      }
    }, smallWindow);
    const result = await run(createSummaryJob(longText), { concurrency: 1 });
    expect(result.outcome.kind).toBe('complete');
    expect(sentLength).toBeLessThan(100_000);
    const [{ chunkSummary }] = result.events.filter((event) => event.chunkSummary?.id === '0').slice(-1);
    expect(chunkSummary.text.length).toBeLessThan(3000);
  });
});

it.each([
  ['length', /also cut off at the output limit.*precis\.maxOutputTokens/],
  ['content_filter', /also refused or filtered/],
])('reports a failed chunk and an answer that ends with %s', async (finishReason, expectedPattern) => {
  const { run } = await startTestHarness((request) => {
    if (isChunkRequest(request) || isFallbackRequest(request))
      return sendReply(request, containsFact(request, 300) ? 'I cannot.' : undefined);
    request.sendDeltas('It costs $1');
    request.finish(finishReason);
  }, smallWindow);
  const message = formatFailure((await run(createSummaryJob(longText))).outcome);
  expect(message).toMatch(/1 of \d+ sections failed/);
  expect(message).toMatch(expectedPattern);
});

describe('a job whose chunks all fail', () => {
  it.each([
    ['filtered', (request) => (request.sendDeltas('No'), request.finish('content_filter')), 'chunk-filtered', 6],
    [
      'spent on reasoning',
      (request) => {
        request.response.writeHead(200).write(formatChunk({ reasoning_content: 'Thinking.' }));
        request.finish('length');
      },
      'chunk-truncated',
      12,
    ],
    [
      'cut after its first line',
      (request) => {
        request.sendDeltas(`${extractSourceText(request.prompt).split('\n')[0]}\nIt cost 12`);
        request.finish('length');
      },
      'chunk-truncated',
      18,
    ],
    ['refused', (request) => sendReply(request, "I'm sorry, I can't do that."), 'chunk-unsupported', 12],
  ])('stops early when every reply is %s', async (_, handleRequest, expectedKind, maxRequestCount) => {
    const { run } = await startTestHarness(handleRequest, smallWindow);
    const { outcome, requests, coverage } = await run(createSummaryJob(generateProse(3000)));
    expect(coverage.chunkCount).toBeGreaterThan(100);
    expect([outcome.failure.kind, coverage.lines.read]).toEqual([expectedKind, 0]);
    expect(requests.length).toBeLessThanOrEqual(maxRequestCount);
    const message = formatFailure(outcome);
    expect(message).toContain(`stopped after ${coverage.failed.length} of ${coverage.chunkCount} sections failed`);
    expect(/thinking.*precis\.maxOutputTokens/.test(message)).toBe(expectedKind === 'chunk-truncated');
  });
});

describe('server limits', () => {
  it.each([
    [403, { error: { code: 'AllocationQuota.FreeTierOnly', message: 'No free quota is left.' } }, 'free-tier-quota'],
    [401, { error: 'unauthorized', signin_url: 'https://ollama.com/connect' }, 'sign-in'],
  ])('stops at the first chunk after HTTP %i with %j', async (status, body, expectedKind) => {
    const { run } = await startTestHarness(
      ({ response }) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      smallWindow,
    );
    const { outcome, requests } = await run(createSummaryJob(longText), { concurrency: 1 });
    expect([outcome.failure.kind, requests.length]).toEqual([expectedKind, 1]);
  });

  it('makes requests smaller than a per-minute token limit, and does not cache that limit', async () => {
    let tokenLimit = 6000;
    const { run } = await startTestHarness(
      (request) => {
        const tokens = countRequestTokens(request.prompt) + Number(request.body.max_tokens ?? 0);
        if (tokens <= tokenLimit) return sendReply(request);
        request.fail(
          429,
          `Request too large for gpt-4o on tokens per min (TPM): Limit ${tokenLimit}, Requested ${tokens}. The input or output tokens must be reduced in order to run successfully.`,
        );
      },
      { contextTokens: 131_072 },
    );
    expect(await run(createSummaryJob(longText))).toMatchObject(completeResult);
    tokenLimit = Infinity;
    expect((await run(createSummaryJob(longText))).requests).toHaveLength(1);
  });

  it('lowers the concurrency, not the context window, when slots share one KV cache', async () => {
    const activeRequests = new Set<MockRequest>();
    const { run, model } = await startTestHarness(
      (request) => {
        if (activeRequests.size > 0) return request.fail(500, 'Context size has been exceeded.');
        activeRequests.add(request);
        setTimeout(() => (activeRequests.delete(request), sendReply(request)), 20);
      },
      {},
      { '/v1/models': { data: [{ id: 'test-model', meta: { n_ctx: 8192 } }] } },
    );
    const result = await run(createSummaryJob(longText));
    expect(result).toMatchObject(completeResult);
    expect(result.events.filter(({ type }) => type === 'replanned')).toEqual([]);
    expect(result.coverage.chunkCount).toBeLessThan(8);
    expect(model.getContextWindow()).toBe(8192);
  });

  it('lowers the concurrency to 1 when requests time out in the queue of a single-slot server', async () => {
    let activeCount = 0;
    const timeouts = { connectMs: 30_000, firstTokenMs: 1000, silenceMs: 60_000 };
    const { run } = await startTestHarness(
      (request) => {
        // A request that arrives while another is open waits in the queue until the client disconnects.
        void request.closed.then(() => activeCount--);
        if (activeCount++ === 0 || request.index >= 8) setTimeout(() => sendReply(request), 50);
      },
      { contextTokens: 4096, timeouts },
    );
    const result = await run(createSummaryJob(longText));
    expect(result).toMatchObject({ ...completeResult, coverage: { failed: [] } });
    expect(result.requests.length).toBeLessThanOrEqual(result.coverage.chunkCount + 5);
  });

  it('sends one request at a time to a queueing server once a chunk needs a second request', async () => {
    const { run, model } = await startTestHarness(
      (request) => sendReply(request, isChunkRequest(request) && !isFallbackRequest(request) ? 'I cannot.' : undefined),
      { contextTokens: 8192 },
    );
    const { requests } = await run(createSummaryJob(longText), { model: { ...model, mayQueueRequests: true } });
    const prefixes = requests.filter(isChunkRequest).map(getPrefix);
    expect(prefixes).toEqual([...new Set(prefixes)].flatMap((prefix) => [prefix, prefix]));
  });
});
