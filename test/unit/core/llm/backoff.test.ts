import { expect, onTestFinished, test, vi } from 'vitest';
import { generateResponse, startTestServer } from '../../../support/modelClient';
import { countRequestTokens, createSummaryJob, sendReply } from '../../../support/pipelineHarness';
import { generateProse } from '../../../support/sampleData';
import { startTestHarness } from '../../../support/testHarness';

vi.mock('node:timers/promises', async (importOriginal) => ({
  ...(await importOriginal()),
  setTimeout: async () => {},
}));

test.for([
  [0, 61_750],
  [0.999_999, 91_500],
])('a 429 without Retry-After backs off for more than 60 s, with Math.random() at %s', async ([random, totalMs]) => {
  const randomSpy = vi.spyOn(Math, 'random').mockReturnValue(random);
  onTestFinished(() => randomSpy.mockRestore());
  const server = await startTestServer((mockRequest) => mockRequest.fail(429, 'Too many requests.'));
  const { failure, statuses } = await generateResponse(server.baseUrl);
  expect(failure.kind).toBe('rate-limit');
  expect(statuses.reduce((sum, { waitMs = 0 }) => sum + waitMs, 0)).toBe(totalMs);
  expect(server.requests).toHaveLength(9);
});

test('a token rate limit that names no number and outlasts the backoff makes the requests of one job smaller', async () => {
  let tokenLimit = 6000;
  const { run } = await startTestHarness(
    (request) =>
      countRequestTokens(request.prompt) > tokenLimit
        ? request.fail(429, 'Requests have exceeded token rate limit of your current pricing tier.')
        : sendReply(request),
    { contextTokens: 131_072 },
  );
  const job = createSummaryJob(generateProse(600));
  const { outcome, coverage } = await run(job);
  expect([outcome.kind, coverage.lines.read]).toEqual(['complete', coverage.lines.total]);
  expect(coverage.chunkCount).toBeGreaterThan(1);
  tokenLimit = Infinity;
  expect((await run(job)).requests).toHaveLength(1);
});
