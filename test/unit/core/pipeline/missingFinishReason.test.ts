import { describe, expect, it } from 'vitest';
import { findCanaries, formatChunk, isProbeRequest, type MockRequest } from '../../../support/mockServer';
import { createQuestionJob, isChunkRequest } from '../../../support/pipelineHarness';
import { generateProse } from '../../../support/sampleData';
import { startTestHarness } from '../../../support/testHarness';

function getReply(request: MockRequest): string {
  if (isProbeRequest(request)) return findCanaries(request.prompt);
  if (request.prompt.includes('Write only the keywords')) return 'harbour, budget';
  if (request.prompt.includes('write only NOT_FOUND')) return 'NOT_FOUND';
  return isChunkRequest(request) && !request.prompt.includes('FACT700.') ? 'NONE' : 'FACT700.';
}

describe('on a server that sends no finish reason', () => {
  it('a probe, search terms, NOT_FOUND and NONE are whole replies, although they are not sentences', async () => {
    const { run } = await startTestHarness(
      (request) => request.response.end(`${formatChunk({ content: getReply(request) })}data: [DONE]\n\n`),
      {},
      {},
      { handlesProbes: true },
    );
    const { outcome, text, metrics, requests } = await run(createQuestionJob(generateProse(1500), '谁卖了它？'));
    expect([outcome.kind, text, metrics.resumes]).toEqual(['complete', 'FACT700.', 0]);
    expect(requests.map(getReply)).toEqual(expect.arrayContaining(['harbour, budget', 'NOT_FOUND', 'NONE']));
    expect(requests.filter(isProbeRequest)).toHaveLength(1);
  });
});
