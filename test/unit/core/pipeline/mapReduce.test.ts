import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createDiskCache } from '../../../../src/core/cache/diskCache';
import { getAvailableActions } from '../../../../src/shared/runState';
import { extractSourceText } from '../../../../scripts/playground/promptParser';
import type { MockRequest } from '../../../support/mockServer';
import {
  summarizeFacts,
  enforceContextWindow,
  createFileSource,
  isChunkRequest,
  sendReply,
  createSource,
  createSummaryJob,
  countRequestTokens,
} from '../../../support/pipelineHarness';
import { startTestHarness } from '../../../support/testHarness';
import { findFacts, generateProse } from '../../../support/sampleData';

const longText = generateProse(600);
const smallWindow = { contextTokens: 2048 };
const containsFact = (request: MockRequest, fact: number) => request.prompt.includes(`FACT${fact}.`);

describe('a long text', () => {
  it('is read completely in chunks, and only the answer streams as text', async () => {
    const { run } = await startTestHarness(enforceContextWindow(2048), smallWindow);
    const result = await run(createSummaryJob(longText));
    // A prompt whose token count is a round number is sent twice by the truncation check.
    const chunkTexts = [
      ...new Set(result.requests.filter(isChunkRequest).map(({ prompt }) => extractSourceText(prompt))),
    ];
    expect(chunkTexts.sort((a, b) => longText.indexOf(a) - longText.indexOf(b)).join('')).toBe(longText);
    expect(result.events.filter(({ type }) => type === 'text')).toEqual([
      { type: 'text', keep: 0, delta: 'FACT0-599' },
    ]);
    expect(result.events.filter(({ chunkSummary }) => chunkSummary && !chunkSummary.isStreaming)).toHaveLength(
      chunkTexts.length,
    );
    expect(result.events).toContainEqual({
      type: 'status',
      status: { kind: 'reading', done: chunkTexts.length, total: chunkTexts.length },
    });
    expect(result.coverage).toMatchObject({
      lines: { read: 1199, total: 1199 },
      chunkCount: chunkTexts.length,
      failed: [],
    });
    const input = result.requests.reduce((sum, { prompt }) => sum + countRequestTokens(prompt), 0);
    expect([result.usage.input, result.metrics.tokens.input]).toEqual([input, input]);
  });

  it.each([3, 12])('merges chunk summaries of %i paragraphs without losing a fact', async (paragraphCount) => {
    const { run } = await startTestHarness(
      enforceContextWindow(2048, (request) => {
        const length = /FACT\d+\.\n\n/.test(extractSourceText(request.prompt).slice(0, 600)) ? paragraphCount : 2;
        const padding = generateProse(length, { seed: request.index }).replace(/FACT\d+\.\n*/g, '');
        sendReply(request, isChunkRequest(request) ? `${summarizeFacts(request.prompt)} ${padding}` : undefined);
      }),
      smallWindow,
    );
    const result = await run(createSummaryJob(longText, 'cited'));
    expect([result.outcome.kind, result.text]).toEqual(['complete', 'FACT0-599']);
    expect(result.events.some(({ status }) => status?.kind === 'merging')).toBe(true);
  });

  it('fails with merge-stalled when merging does not shorten the summaries', async () => {
    const { run } = await startTestHarness((request) => {
      const words = extractSourceText(request.prompt).split(' ').toReversed();
      const isMerge = request.prompt.includes('The source holds notes');
      sendReply(request, (isMerge ? words : words.slice(0, 150)).join(' '));
    }, smallWindow);
    const result = await run(createSummaryJob(generateProse(200)));
    expect(result.outcome).toMatchObject({ failure: { kind: 'merge-stalled' } });
    expect(result.requests.length).toBeLessThan(result.coverage.chunkCount * 8);
  });

  it('fails with merge-truncated, and keeps the answer, when every merge is truncated', async () => {
    const { run } = await startTestHarness((request) => {
      const isMerge = isChunkRequest(request) && request.prompt.includes('holds notes');
      request.sendDeltas(
        isChunkRequest(request)
          ? `${summarizeFacts(request.prompt)}. ${'word '.repeat(150)}`
          : summarizeFacts(request.prompt),
      );
      request.finish(isMerge ? 'length' : 'stop');
    }, smallWindow);
    const { outcome, text, coverage } = await run(createSummaryJob(longText));
    expect([outcome.failure.kind, text]).toEqual(['merge-truncated', 'FACT0-599']);
    expect(getAvailableActions({ outcome: outcome.kind, text, coverage })).toEqual(['retry']);
  });

  it('reuses cached summaries, and resends only the chunks around an edit', async () => {
    const { run } = await startTestHarness(sendReply, smallWindow);
    const { coverage } = await run(createSummaryJob(longText, 'cited'));
    const estimates = [];
    const secondRun = await run(createSummaryJob(longText, 'cited'), {
      confirm: async (estimate) => estimates.push(estimate) > 0,
    });
    expect([secondRun.requests.length, secondRun.coverage.cachedChunkCount]).toEqual([1, coverage.chunkCount]);
    expect(estimates[0].tokens).toBeLessThan(countRequestTokens(longText) / 4);
    const edited = await run(
      createSummaryJob(`A new first line.\n${longText.replace('FACT300.', 'FACT300, again.')}`, 'cited'),
    );
    expect(edited.requests.length).toBeLessThanOrEqual(5);
    expect(edited.text).toBe('FACT0-599');
  });

  it('keeps the other chunk boundaries after an edit at any boundary', async () => {
    const { run } = await startTestHarness(sendReply, smallWindow);
    let text = generateProse(200);
    const firstLines = (await run(createSummaryJob(text))).requests
      .filter(isChunkRequest)
      .map(({ prompt }) => extractSourceText(prompt).slice(0, 60));
    for (const line of new Set(firstLines)) {
      text = text.replace(line, `Now. ${line}`);
      const { coverage, requests, text: answer } = await run(createSummaryJob(text));
      const chunkTexts = requests.filter(isChunkRequest).map(({ prompt }) => extractSourceText(prompt));
      expect([answer, coverage.lines.read]).toEqual(['FACT0-199', 399]);
      expect(chunkTexts.some((chunkText) => chunkText.startsWith(`Now. ${line}`))).toBe(true);
      expect(chunkTexts.join('').length).toBeLessThan(text.length / 5);
    }
  });

  it('evicts its summaries after a complete run when the cache is not persistent', async () => {
    const { run } = await startTestHarness(
      (request) => (request.index === 2 ? request.fail(400, 'No luck') : sendReply(request)),
      smallWindow,
    );
    const directory = await mkdtemp(join(tmpdir(), 'precis-cache-'));
    const options = { cache: createDiskCache(directory, () => false) };
    const { coverage } = await run(createSummaryJob(longText), options);
    expect((await run(createSummaryJob(longText), options)).coverage.cachedChunkCount).toBe(coverage.chunkCount - 1);
    expect((await run(createSummaryJob(longText), options)).coverage.cachedChunkCount).toBe(0);
  });

  it('does not reuse summaries for custom instructions or another model', async () => {
    const { run, model } = await startTestHarness(sendReply, smallWindow);
    await run(createSummaryJob(longText));
    expect(
      (await run(createSummaryJob(longText, 'markdown', { instructions: 'List dates.' }))).coverage.cachedChunkCount,
    ).toBe(0);
    expect(
      (await run(createSummaryJob(longText), { model: { ...model, id: 'other' } })).coverage.cachedChunkCount,
    ).toBe(0);
  });

  it('continues a truncated answer from the cached summaries', async () => {
    const { run } = await startTestHarness(
      (request) => sendReply(request, isChunkRequest(request) ? undefined : 'The rest.'),
      smallWindow,
    );
    await run(createSummaryJob(longText));
    const result = await run({ ...createSummaryJob(longText), partialText: 'The' });
    expect([result.requests.length, result.streamedText]).toEqual([1, 'The rest.']);
  });
});

describe('a failed chunk', () => {
  it('fails the run, keeps the other summaries, and is the only chunk that a retry sends', async () => {
    let isBroken = true;
    const { run } = await startTestHarness(
      (request) => (isBroken && containsFact(request, 300) ? request.fail(400, 'No luck') : sendReply(request)),
      smallWindow,
    );
    const result = await run(createSummaryJob(longText));
    const [{ label, lineRanges }] = result.coverage.failed;
    const [{ startLine: first, endLine: last }] = lineRanges;
    expect(label).toBe(`Lines ${first}–${last}`);
    expect(
      longText
        .split('\n')
        .slice(first - 1, last)
        .join(),
    ).toContain('FACT300.');
    expect(result.coverage.lines.read).toBe(1199 - (last - first + 1));
    expect(result.outcome).toMatchObject({ kind: 'failed', failure: { kind: 'chunks-failed' } });
    expect(result.outcome.failure.params.failedChunks).toBe(`${label} (HTTP 400: No luck)`);
    expect(result.text).toMatch(/^FACT0-\d+ FACT\d+-599$/);
    isBroken = false;
    const retried = await run(createSummaryJob(longText));
    expect([retried.outcome.kind, retried.text, retried.requests.length]).toEqual(['complete', 'FACT0-599', 2]);
  });

  it.each(['length', 'content_filter'])('results from the finish reason %s, and is not cached', async (reason) => {
    const { run, cacheEntries } = await startTestHarness(
      (request) =>
        containsFact(request, 300) ? (request.sendDeltas('Half a no'), request.finish(reason)) : sendReply(request),
      smallWindow,
    );
    const result = await run(createSummaryJob(longText));
    expect([result.outcome.kind, result.coverage.failed.length]).toEqual(['failed', 1]);
    expect([...cacheEntries.values()]).not.toContain('Half a no');
  });

  it('results from an empty reply, which does not stop the other chunks', async () => {
    const { run } = await startTestHarness(
      (request) => (containsFact(request, 1) ? request.finish() : sendReply(request)),
      {
        ...smallWindow,
        maxOutputTokens: 100,
      },
    );
    const { outcome, text, coverage } = await run(createSummaryJob(longText));
    expect([outcome.kind, coverage.failed.length]).toEqual(['failed', 1]);
    expect(text).toMatch(/^FACT\d+-599$/);
  });

  it('contributes the complete sentences of a truncated summary whose remainder failed', async () => {
    const { run } = await startTestHarness((request) => {
      if (!containsFact(request, 300)) return sendReply(request);
      if (request.prompt.includes('Consider only the part')) return request.fail(400, 'Rejected');
      request.sendDeltas(`${extractSourceText(request.prompt).split('\n')[0]} It cost 12`);
      request.finish('length');
    }, smallWindow);
    const { outcome, coverage, requests } = await run(createSummaryJob(longText));
    const firstLine = extractSourceText(requests.find((request) => containsFact(request, 300)).prompt).split('\n')[0];
    expect([outcome.failure.kind, coverage.failed.length]).toEqual(['chunks-failed', 1]);
    expect(requests.at(-1).prompt).toContain(firstLine);
    expect(requests.at(-1).prompt).not.toContain('It cost');
  });

  it('is avoided by the fallback prompt when the summary echoes the instructions', async () => {
    const { run } = await startTestHarness(
      (request) => sendReply(request, request.index === 2 ? request.prompt.slice(0, 90) : undefined),
      smallWindow,
    );
    expect(await run(createSummaryJob(longText))).toMatchObject({ outcome: { kind: 'complete' }, text: 'FACT0-599' });
  });

  it('results when the fallback prompt is echoed too', async () => {
    const { run } = await startTestHarness(
      (request) => sendReply(request, containsFact(request, 0) ? request.prompt.slice(0, 90) : undefined),
      smallWindow,
    );
    const { outcome, coverage } = await run(createSummaryJob(longText));
    expect([outcome.kind, coverage.failed.map(({ failure }) => failure.kind)]).toEqual([
      'failed',
      ['chunk-unsupported'],
    ]);
  });

  it('is avoided by the fallback prompt when the summary is truncated', async () => {
    const { run } = await startTestHarness(
      (request) => (request.index === 2 ? (request.sendDeltas('Ha'), request.finish('length')) : sendReply(request)),
      smallWindow,
    );
    expect(await run(createSummaryJob(longText))).toMatchObject({ outcome: { kind: 'complete' }, text: 'FACT0-599' });
  });

  it.each([
    [401, 'Bad key', 'auth', 4],
    [400, 'Odd request', 'bad-request', 12],
  ])('stops the run early when every request gets HTTP %i', async (status, message, kind, maxRequestCount) => {
    const { run } = await startTestHarness((request) => request.fail(status, message), smallWindow);
    const result = await run(createSummaryJob(longText));
    expect(result.outcome).toMatchObject({ failure: { kind, detail: message } });
    expect(result.requests.length).toBeLessThanOrEqual(maxRequestCount);
  });
});

describe('concurrency', () => {
  it('sends at most 3 concurrent chunk requests when concurrency is 3', async () => {
    const pendingRequests: MockRequest[] = [];
    let maxInFlightCount = 0;
    const { run } = await startTestHarness((request) => {
      maxInFlightCount = Math.max(maxInFlightCount, pendingRequests.push(request));
      if (pendingRequests.length === 3 || !isChunkRequest(request))
        for (const pending of pendingRequests.splice(0)) sendReply(pending);
    }, smallWindow);
    // Each file fills more than half of a chunk.
    const texts = Array.from({ length: 12 }, (_, index) => `${'Some more words. '.repeat(250)}FACT${index}.`);
    const result = await run(createSummaryJob(createFileSource(texts)), { concurrency: 3 });
    expect([result.text, result.coverage.chunkCount, maxInFlightCount]).toEqual(['FACT0-11', 12, 3]);
  });

  it('lowers the concurrency after HTTP 429', async () => {
    let [isBusy, rejectionCount] = [false, 0];
    const { run } = await startTestHarness((request) => {
      if (isBusy) return request.fail(429, `Slow down ${rejectionCount++}`);
      isBusy = true;
      setTimeout(() => ((isBusy = false), sendReply(request)), 15);
    }, smallWindow);
    const result = await run(createSummaryJob(longText), { concurrency: 8 });
    expect([result.outcome.kind, result.text]).toEqual(['complete', 'FACT0-599']);
    expect(rejectionCount).toBeLessThan(result.coverage.chunkCount);
  }, 60_000);
});

describe('Stop', () => {
  it('closes every request in flight, and the next run reuses the finished chunks', async () => {
    const controller = new AbortController();
    const { run } = await startTestHarness((request) => {
      if (request.index < 10 || controller.signal.aborted) sendReply(request, undefined, 0);
      else if (request.index === 13) controller.abort();
    }, smallWindow);
    const stopped = await run(createSummaryJob(longText), { signal: controller.signal });
    await Promise.all(stopped.requests.map(({ closed }) => closed));
    expect([stopped.outcome.kind, stopped.requests.length, stopped.coverage.failed]).toEqual(['cancelled', 14, []]);
    expect(await run(createSummaryJob(longText))).toMatchObject({
      text: 'FACT0-599',
      coverage: { cachedChunkCount: 10 },
    });
  });

  it.each(['prose', 'log'] as const)('cancels the planning of %s', async (kind) => {
    const { run } = await startTestHarness(sendReply, smallWindow);
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    const result = await run(createSummaryJob(createSource(longText.repeat(50), kind)), { signal: controller.signal });
    expect([result.outcome.kind, result.requests.length]).toEqual(['cancelled', 0]);
  });
});

describe('files', () => {
  it('that fit the context window are one request, under their labels', async () => {
    const { run } = await startTestHarness(enforceContextWindow(2048), smallWindow);
    const source = {
      ...createFileSource(['FACT0.', 'FACT1.', 'FACT2.']),
      skipped: [{ label: '.env', reason: 'secret' as const }],
    };
    const { requests, coverage } = await run(createSummaryJob(source));
    expect(requests).toHaveLength(1);
    expect(requests[0].prompt).toContain('=== docs/1.md ===\nFACT1.');
    expect(coverage).toMatchObject({ files: { read: 3, total: 3 }, skipped: source.skipped });
  });

  it('are packed into full requests, with one summary for each group', async () => {
    const { run } = await startTestHarness(enforceContextWindow(32_768), { contextTokens: 32_768 });
    const { text, requests, events, coverage } = await run(
      createSummaryJob(createFileSource(generateProse(2000).split('\n\n')), 'cited'),
    );
    expect([text, coverage.files.read]).toEqual(['FACT0-1999', 2000]);
    expect(requests.length).toBeLessThanOrEqual(7);
    const labels = new Set(events.flatMap(({ chunkSummary }) => chunkSummary?.label ?? []));
    expect([...labels]).toEqual(
      Array(coverage.chunkCount).fill(expect.stringMatching(/^docs\/\d+\.md … docs\/\d+\.md$/)),
    );
  });

  it('of a diff share requests', async () => {
    const { run } = await startTestHarness(enforceContextWindow(2048), smallWindow);
    const result = await run(
      createSummaryJob({ ...createFileSource(longText.split('\n\n')), summarizeEachFile: false }),
    );
    expect(findFacts(result.requests[0].prompt).length).toBeGreaterThan(3);
    expect(result.text).toBe('FACT0-599');
  });
});
