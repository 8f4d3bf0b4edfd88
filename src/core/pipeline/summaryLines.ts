import { markerTokens, type Passage } from '../citations/passages';
import { splitText } from '../text/splitter';
import { extractTerms } from '../text/terms';
import { yieldToEventLoop } from '../util/async';
import { countHeadingTokens } from './chunks';

/** One line of a chunk summary. Later prompts use it as a passage, which locates to the original source. */
export type SummaryLine = Passage & { tokens: number };

const maxLineTokens = 120;
const maxClauseTokens = 32;
/** A summary has reached the end of its chunk only if its last clauses are past this fraction of it. */
const minEndFraction = 0.8;

/** Returns a function that finds the index of the passage that shares the most rare terms with a part of `summary`. */
async function createPassageMatcher(summary: string, passages: readonly Passage[], signal: AbortSignal) {
  const postings = new Map(Array.from(extractTerms(summary), (term) => [term, [] as number[]]));
  for (const [index, { heading = '', text }] of passages.entries()) {
    await yieldToEventLoop(signal);
    for (const term of extractTerms(`${heading}\n${text}`)) postings.get(term)?.push(index);
  }
  return (text: string, maxPassagesPerTerm = Infinity): number => {
    const scores = passages.map(() => 0);
    for (const term of extractTerms(text)) {
      const indexes = postings.get(term) ?? [];
      if (indexes.length > maxPassagesPerTerm) continue;
      for (const index of indexes) scores[index] = (scores[index] ?? 0) + 1 / indexes.length;
    }
    return scores.indexOf(Math.max(Number.MIN_VALUE, ...scores));
  };
}

/**
 * Locates the end of a truncated `summary` in `passages`. The summary is resumed at `resumeIndex`, which may be only partly
 * covered. Only terms that are unique to a passage count, and two clauses decide, because one can match by chance.
 */
export async function findSummaryProgress(summary: string, passages: readonly Passage[], signal: AbortSignal) {
  const findPassageIndex = await createPassageMatcher(summary, passages, signal);
  const clauses = await splitText(summary, 'prose', { tokenBudget: maxClauseTokens });
  const indexes = clauses.map(({ start, end }) => findPassageIndex(summary.slice(start, end), 1));
  const lastIndexes = indexes.filter((index) => index >= 0).slice(-2);
  if (lastIndexes.length === 0) return { resumeIndex: 0, isAtEnd: false };
  const resumeIndex = Math.min(...lastIndexes);
  const isAtEnd = lastIndexes.includes(passages.length - 1) && resumeIndex + 1 >= passages.length * minEndFraction;
  return { resumeIndex, isAtEnd };
}

/** Splits `summary` into lines. Each locates to the one of `passages` that it matches best, if any. */
export async function splitSummaryLines(
  summary: string,
  passages: readonly Passage[],
  heading: string,
  signal: AbortSignal,
): Promise<SummaryLine[]> {
  const findPassageIndex = await createPassageMatcher(summary, passages, signal);
  const lines: SummaryLine[] = [];
  for (const [line] of summary.matchAll(/[^\n]+\n*/g)) {
    for (const { start, end, tokens } of await splitText(line, 'prose', { tokenBudget: maxLineTokens })) {
      const text = line.slice(start, end);
      const passage = passages[findPassageIndex(text)];
      const links = passage?.locate(0, passage.text.trimEnd().length) ?? [];
      const isFirst = lines.length === 0;
      lines.push({
        text,
        heading: isFirst ? heading : undefined,
        tokens: tokens + markerTokens + (isFirst ? countHeadingTokens(heading) : 0),
        locate: () => links,
      });
    }
  }
  return lines;
}

/** Removes the last sentence of a truncated text, because it may end inside a number. */
export const removeIncompleteSentence = (text: string): string =>
  /^[^]*(?:[.!?](?=\s)|[。！？\n])/.exec(text)?.[0].trim() ?? '';

/** Removes the lines of `reply` that start with 36 characters of `instructionText`. */
export const removeEchoedInstructions = (reply: string, instructionText: string): string =>
  reply.replace(/^(.{36}).*\n?/gm, (line, lineStart: string) => (instructionText.includes(lineStart) ? '' : line));

const minCopyLength = 500;
const collapseWhitespace = (text: string) => text.replace(/\s+/g, ' ').trim();

/** Returns a test for a reply that copies out the start of a long chunk, as small models do. */
export function createCopyDetector(chunkText: string): (reply: string) => boolean {
  const chunkStart =
    chunkText.length > minCopyLength * 4 ? collapseWhitespace(chunkText.slice(0, minCopyLength * 3)) : '';
  return (reply) => {
    const replyStart = collapseWhitespace(reply.slice(0, minCopyLength * 2)).slice(0, minCopyLength);
    return replyStart.length === minCopyLength && chunkStart.includes(replyStart);
  };
}
