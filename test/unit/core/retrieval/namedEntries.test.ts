import { describe, expect, it, onTestFinished } from 'vitest';
import type { SourceKind } from '../../../../src/shared/source';
import { createQuestionJob, createSource, sendReply, startPipelineHarness } from '../../../support/pipelineHarness';

/** Line 1,840 is at 14:32:00. */
const getTime = (line: number) => Date.UTC(2025, 2, 4, 13) + line * 3000;
const formatTime = (line: number) => new Date(getTime(line)).toISOString();
const generateLines = (createLine: (line: number) => string) =>
  Array.from({ length: 2400 }, (_, line) => createLine(line));

describe.each([4096, 128_000])('with a context window of %i tokens', (contextTokens) => {
  async function findUnsentLines(lines: string[], kind: SourceKind, question: string, expectedLines: string[]) {
    const harness = await startPipelineHarness((request) => sendReply(request, 'It was served.'), { contextTokens });
    onTestFinished(async () => void (await harness.close()));
    const { requests } = await harness.run(createQuestionJob(createSource(lines.join('\n'), kind), question));
    return expectedLines.filter((line) => !requests.some(({ prompt }) => prompt.includes(line)));
  }

  it.each([
    ['下午两点三十二分发生了什么？', 1840, 1860],
    ['What happened from 2:30 to 2:39 pm?', 1800, 2000],
    ['How long did req-701844 take?', 1844, 1845],
  ])('sends the log entries that "%s" names', async (question, start, end) => {
    const lines = generateLines((line) =>
      JSON.stringify({ level: 30, time: getTime(line), pid: 7, msg: `request ${700_000 + line} served` }),
    );
    expect(await findUnsentLines(lines, 'log', question, lines.slice(start, end))).toEqual([]);
  });

  it.each([
    ['What was paid at 2:32 pm?', 1840, 1860],
    ['What is reference 12000?', 2000, 2001],
  ])('sends the transactions that "%s" names', async (question, start, end) => {
    const lines = generateLines(
      (line) => `${formatTime(line)} CARD PAYMENT reference ${10_000 + line} -${line % 90}.50`,
    );
    expect(await findUnsentLines(lines, 'prose', question, lines.slice(start, end))).toEqual([]);
  });
});
