import { formatChunkError } from '../../shared/errorMessages';
import type { RunError } from '../../shared/errors';
import type { Outcome } from '../../shared/events';
import { getTaskSources, type CoverageReport, type Task } from '../../shared/job';
import { getDocumentId, type PreprocessedExcerpt } from '../preprocessing/preprocess';
import { formatChunkLabel, getLineRanges, type Chunk, type ChunkSegment } from './chunks';

/** Whether one chunk of the plan reached the model. */
export interface ChunkState {
  chunk: Chunk;
  status: 'unread' | 'read' | 'cached';
  error?: RunError;
}

const maxListedChunkCount = 3;

/** A line that spans two of `segments` counts once. */
function countLinesAndFiles(segments: readonly ChunkSegment[]) {
  let lineCount = 0;
  for (const [index, { input, firstLine, lastLine }] of segments.entries()) {
    const previous = segments[index - 1];
    const isFirstLineCounted = previous?.input === input && previous.lastLine === firstLine;
    lineCount += input.countSourceLines(firstLine + Number(isFirstLineCounted), lastLine);
  }
  return { lineCount, fileCount: new Set(segments.map(({ input }) => getDocumentId(input.excerpt))).size };
}

export function computeCoverage(
  task: Task,
  inputs: readonly PreprocessedExcerpt[],
  chunkStates: readonly ChunkState[],
): CoverageReport {
  const unread = countLinesAndFiles(chunkStates.flatMap(({ chunk, status }) => (status === 'unread' ? chunk : [])));
  const lineCount = inputs.reduce((sum, input) => sum + input.lineCount, 0);
  const fileCount = new Set(inputs.map(({ excerpt }) => getDocumentId(excerpt))).size;
  const hasPlan = chunkStates.length > 0;
  return {
    lines: { read: hasPlan ? lineCount - unread.lineCount : 0, total: lineCount },
    files: { read: hasPlan ? fileCount - unread.fileCount : 0, total: fileCount },
    chunkCount: chunkStates.length,
    cachedChunkCount: chunkStates.filter(({ status }) => status === 'cached').length,
    compressedLineCount: inputs.reduce((sum, input) => sum + input.compressedLineCount, 0),
    skipped: [...getTaskSources(task), ...inputs].flatMap(({ skipped }) => skipped),
    failed: chunkStates.flatMap(({ chunk, error }) =>
      error ? [{ label: formatChunkLabel(chunk), lineRanges: getLineRanges(chunk), failure: error }] : [],
    ),
  };
}

/** The coverage of an answer for which all of `inputs` was searched, and only `searchResults` was read. */
export function computeSearchCoverage(
  task: Task,
  inputs: readonly PreprocessedExcerpt[],
  searchResults: Chunk,
): CoverageReport {
  const coverage = computeCoverage(task, inputs, []);
  const { lineCount, fileCount } = countLinesAndFiles(searchResults);
  return {
    ...coverage,
    lines: { ...coverage.lines, read: lineCount },
    files: { ...coverage.files, read: fileCount },
    chunkCount: 1,
    isSearch: true,
  };
}

/** `answerOutcome` is how the answer's own request ended. */
export function createFailedChunksError(
  { failed, chunkCount }: CoverageReport,
  answerOutcome: Outcome['kind'],
): RunError {
  const items = failed
    .slice(0, maxListedChunkCount)
    .map(({ label, failure }) => `${label} (${formatChunkError(failure)})`);
  if (failed.length > items.length) items.push('…');
  const truncatedCount = failed.filter(({ failure }) => failure.kind === 'chunk-truncated').length;
  return {
    kind: 'chunks-failed',
    detail: '',
    params: { failedCount: failed.length, chunkCount, failedChunks: items.join('; '), truncatedCount, answerOutcome },
  };
}
