import { getTaskSources, type SourceRange, type Task } from '../../shared/job';
import type { Excerpt, SkippedFile } from '../../shared/source';
import { countNewlines } from '../text/lines';
import { composeOffsetMaps, identityOffsetMap } from '../text/offsetMap';
import { countTokens } from '../text/tokenEstimator';
import { removeBase64Data } from './base64Filter';
import { compressLog } from './logCompression';
import type { Redactor } from './redaction';
import { identityLineMap, type TransformedText } from './textTransform';
import { removeTldrBlock } from './tldrFilter';

/** An excerpt as the model receives it. Offsets and zero-based line numbers in parameters refer to `text`. */
export interface PreprocessedExcerpt {
  /** The original. Its `text` and `label` must never be put in a prompt. */
  excerpt: Excerpt;
  text: string;
  /** `text` before log compression, for checks of the answer. Equal to `text` when `compressedLineCount` is 0. */
  uncompressedText: string;
  /** The excerpt's name in a prompt. Empty when all input is from one document or cell. */
  heading: string;
  /** Of the original text. */
  lineCount: number;
  /** Original lines that `text` represents only by a template and a count. */
  compressedLineCount: number;
  /** Content that was removed, for the coverage report. */
  skipped: SkippedFile[];
  toSourceRange(start: number, end: number): SourceRange;
  /** Returns a zero-based line of `excerpt.text`. */
  toSourceLine(line: number): number;
  /** How many original lines the lines `firstLine` to `lastLine`, inclusive, represent. */
  countSourceLines(firstLine: number, lastLine: number): number;
}

interface PreprocessOptions {
  /** The number of source tokens that fit in one prompt. */
  promptTokenBudget?: number;
  /** Absent only for a run that the user chose to send unredacted. */
  redactor?: Redactor;
}

const minCompressibleLineCount = 300;
/**
 * A log of up to 16,000 tokens is sent whole, provided that all sources fit in one prompt. The margin is for tokenizers
 * that group digits, since `countTokens` counts each digit.
 */
const maxWholeLogTokenCount = 16_000 * 1.5;
const maxHeadingLength = 120;

export const getDocumentId = (excerpt: Excerpt): string => excerpt.uri ?? excerpt.label;

async function fitsInTokens(texts: string[], tokenLimit: number, signal: AbortSignal): Promise<boolean> {
  let remainingTokens = tokenLimit;
  for (const text of texts) {
    remainingTokens -= await countTokens(text, signal, remainingTokens);
    if (remainingTokens < 0) return false;
  }
  return true;
}

async function preprocessExcerpt(
  excerpt: Excerpt,
  redacted: TransformedText | undefined,
  indexes: Pick<SourceRange, 'source' | 'excerpt'>,
  { question, fitsInPrompt }: { question: string; fitsInPrompt: boolean },
  signal: AbortSignal,
): Promise<Omit<PreprocessedExcerpt, 'heading'>> {
  const { kind, label } = excerpt;
  const { text } = redacted ?? excerpt;
  const lineCount = (await countNewlines(text, signal)) + (text === '' || text.endsWith('\n') ? 0 : 1);
  const tldrFiltered = kind === 'prose' ? removeTldrBlock(text) : undefined;
  const filtered = await removeBase64Data(tldrFiltered?.text ?? text, signal);
  const uncompressedText = (filtered ?? tldrFiltered)?.text ?? text;
  const isCompressible =
    kind === 'log' &&
    lineCount >= minCompressibleLineCount &&
    !(fitsInPrompt && (await fitsInTokens([uncompressedText], maxWholeLogTokenCount, signal)));
  const compressed = isCompressible ? await compressLog(uncompressedText, question, signal) : undefined;
  const offsetMap = [redacted, tldrFiltered, filtered, compressed]
    .flatMap((result) => result?.offsetMap ?? [])
    .reduce(composeOffsetMaps, identityOffsetMap);
  const lineMap = compressed?.lineMap ?? identityLineMap;
  return {
    excerpt,
    text: compressed?.text ?? uncompressedText,
    uncompressedText,
    lineCount,
    compressedLineCount: compressed?.compressedLineCount ?? 0,
    skipped: filtered ? [{ label, reason: 'embedded' }] : [],
    toSourceRange: (start, end) => ({ ...indexes, ...offsetMap({ start, end }) }),
    toSourceLine: (line) => lineMap.toInputLine(line),
    countSourceLines: (firstLine, lastLine) => lineMap.countInputLines(firstLine, lastLine),
  };
}

export async function preprocessSources(
  task: Task,
  signal: AbortSignal,
  { promptTokenBudget = maxWholeLogTokenCount, redactor }: PreprocessOptions = {},
): Promise<PreprocessedExcerpt[]> {
  const sources = getTaskSources(task);
  const excerpts = sources.flatMap((source) => source.excerpts);
  const hasHeadings = new Set(excerpts.map((excerpt) => [getDocumentId(excerpt), excerpt.cell].join())).size > 1;
  const question = task.kind === 'question' ? task.question : '';
  const fitsInPrompt =
    excerpts.some(({ kind }) => kind === 'log') &&
    (await fitsInTokens(
      excerpts.map(({ text }) => text),
      promptTokenBudget,
      signal,
    ));
  const redactedExcerpts = await redactor?.redactExcerpts(sources, signal);
  const results: PreprocessedExcerpt[] = [];
  const reportedLabels = new Set<string>();
  for (const [sourceIndex, source] of sources.entries()) {
    for (const [excerptIndex, excerpt] of source.excerpts.entries()) {
      const indexes = { source: sourceIndex, excerpt: excerptIndex };
      const heading = hasHeadings ? excerpt.label.replace(/\s+/g, ' ').slice(-maxHeadingLength) : '';
      const result = await preprocessExcerpt(
        excerpt,
        redactedExcerpts?.get(excerpt),
        indexes,
        { question, fitsInPrompt },
        signal,
      );
      // Several selections of one document share a label, which is reported once.
      const skipped = result.skipped.filter(({ label }) => !reportedLabels.has(label));
      for (const { label } of skipped) reportedLabels.add(label);
      results.push({ ...result, heading, skipped });
    }
  }
  return results;
}
