import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { verifyAnswer } from '../../../../src/core/verification/verifier';
import { preprocessSources } from '../../../../src/core/preprocessing/preprocess';
import { createSummaryJob } from '../../../support/pipelineHarness';
import { splitPassages } from '../../../../src/core/citations/passages';
import { splitWithCachedBoundaries } from '../../../../src/core/cache/chunkBoundaryCache';
import { compressLog } from '../../../../src/core/preprocessing/logCompression';
import { estimateTokens } from '../../../../src/core/text/tokenEstimator';
import { edgeCaseFragments } from '../../../support/sampleData';

const { signal } = new AbortController();
const arbitraryText = (maxLength: number) =>
  fc.array(fc.constantFrom(...edgeCaseFragments), { maxLength, size: 'max' }).map((texts) => texts.join(''));

it('splitWithCachedBoundaries covers the text within tokenBudget after any sequence of edits', async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(60), arbitraryText(20)), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(arbitraryText(600), edits, async (initialText, changes) => {
      const cache = new Map();
      let characters = [...initialText];
      for (const [position, removedCount, insertedText] of [[0, 0, ''] as const, ...changes]) {
        characters = characters.toSpliced(position % (characters.length + 1), removedCount, ...insertedText);
        const text = characters.join('');
        const segments = await splitWithCachedBoundaries(text, 'prose', { tokenBudget: 60 }, cache, signal);
        const texts = segments.map(({ start, end }) => text.slice(start, end));
        expect(texts.join('')).toBe(text);
        expect(
          texts.filter(
            (segmentText) => !segmentText || !segmentText.isWellFormed() || estimateTokens(segmentText) > 60,
          ),
        ).toEqual([]);
      }
    }),
    { seed: 3, numRuns: 150 },
  );
});

it('splitPassages preserves the text', async () => {
  await fc.assert(
    fc.asyncProperty(arbitraryText(30), fc.nat(600), async (unit, count) => {
      const text = unit.repeat(count);
      expect((await splitPassages(text, signal)).join('')).toBe(text);
    }),
    { seed: 3 },
  );
});

it('compressLog counts every line, and keeps a unique line', async () => {
  const arbitraryMessages = fc.array(arbitraryText(8), { minLength: 1, maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(arbitraryMessages, fc.nat(899), async (messages, index) => {
      const lines = Array.from({ length: 900 }, (_, line) => `INFO ${messages[line % messages.length]} #${line % 70}`);
      const log = lines.toSpliced(index, 0, 'FATAL: out of cheese!').join('\n');
      const compressed = await compressLog(log, '', signal);
      if (!compressed) return fc.pre(false);
      expect(compressed.text.split('\n')).toContain('FATAL: out of cheese!');
      expect(compressed.lineMap.countInputLines(0, compressed.text.split('\n').length - 2)).toBe(
        log.split('\n').length,
      );
    }),
    { seed: 3, numRuns: 60 },
  );
});

it('verifyAnswer accepts the numbers of a text as its own source, and returns ranges within the answer', async () => {
  async function findUnverified(answer: string, sourceText: string) {
    const excerpts = await preprocessSources(createSummaryJob(sourceText).task, signal);
    return (await verifyAnswer({ answer, excerpts }, signal)).unverifiedNumbers;
  }
  await fc.assert(
    fc.asyncProperty(arbitraryText(30), async (text) => {
      expect(await findUnverified(text, text)).toEqual([]);
      for (const { start, end } of await findUnverified(text, 'nothing')) {
        expect(start >= 0 && start < end && end <= text.length).toBe(true);
      }
    }),
    { seed: 3, numRuns: 300 },
  );
});
