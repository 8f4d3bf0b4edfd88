import { countNewlines } from '../text/lines';
import { hasLogEvidence } from '../text/logFormat';
import { findFloorIndex, type OffsetMap } from '../text/offsetMap';
import { yieldToEventLoop } from '../util/async';
import { iterateLogEntries } from './logEntries';
import { selectEntries, type TemplateSummary } from './logSelection';
import { findTemplates } from './logTemplates';
import type { LineMap, TransformedText } from './textTransform';

export interface CompressedLog extends TransformedText {
  lineMap: LineMap;
  /** Input lines that are represented only by a count. */
  compressedLineCount: number;
}

/** One line of the output. */
interface Row {
  text: string;
  /** The input line that it copies or annotates, or the first one that it omits. */
  line: number;
  start: number;
  end: number;
  /** The number of input lines that it represents: 1 for a copy, 0 for an annotation. */
  inputLineCount: number;
  isGap?: boolean;
}

/** Compression that retains more of the lines or characters than this is not worth the loss. */
const maxRetainedShare = 0.7;
/** Bounds memory. A log that needs more rows is not compressed. */
const maxRowCount = 500_000;
const maxDescribedVariableCount = 3;

function formatSummary(entryCount: number, { variables, lastTimestamp }: TemplateSummary): string {
  const ranges = variables.flatMap((statistics) => statistics.format() ?? []).slice(-maxDescribedVariableCount);
  return `[${[`${entryCount} like this${lastTimestamp ? ` until ${lastTimestamp}` : ''}`, ...ranges].join('; ')}]`;
}

/** A range that spans a gap maps to the rows before the gap, because a citation must be contiguous. */
function createOffsetMap(rows: Row[], rowOffsets: number[]): OffsetMap {
  return ({ start, end }) => {
    const covered = rows.slice(
      findFloorIndex(rowOffsets, start),
      findFloorIndex(rowOffsets, Math.max(start, end - 1)) + 1,
    );
    const firstIndex = Math.max(
      0,
      covered.findIndex(({ isGap }) => !isGap),
    );
    const gapIndex = covered.findIndex(({ isGap }, index) => isGap && index > firstIndex);
    return { start: covered[firstIndex]?.start ?? 0, end: covered.at(gapIndex < 0 ? -1 : gapIndex - 1)?.end ?? 0 };
  };
}

async function joinRows(rows: Row[], signal: AbortSignal): Promise<CompressedLog> {
  const rowOffsets: number[] = [];
  let [text, compressedLineCount] = ['', 0];
  const batchSize = 1000;
  for (let batchStart = 0; batchStart < rows.length; batchStart += batchSize) {
    await yieldToEventLoop(signal);
    const batch = rows.slice(batchStart, batchStart + batchSize);
    let offset = text.length;
    for (const row of batch) {
      rowOffsets.push(offset);
      offset += row.text.length + 1;
      if (row.isGap) compressedLineCount += row.inputLineCount;
    }
    text += `${batch.map((row) => row.text).join('\n')}\n`;
  }
  return {
    text,
    compressedLineCount,
    offsetMap: createOffsetMap(rows, rowOffsets),
    lineMap: {
      toInputLine: (line) => rows[line]?.line ?? line,
      countInputLines: (firstLine, lastLine) =>
        rows.slice(firstLine, lastLine + 1).reduce((sum, { inputLineCount }) => sum + inputLineCount, 0),
    },
  };
}

/**
 * Copies the selected entries of `log` whole and in order, marks each gap, and follows the first entry of a repeated
 * template with its count. Returns `undefined` when nothing shows that `log` is a log, or little would be saved.
 */
export async function compressLog(
  log: string,
  question: string,
  signal: AbortSignal,
): Promise<CompressedLog | undefined> {
  if (!hasLogEvidence(log)) return undefined;
  const index = await findTemplates(log, (await countNewlines(log, signal)) + 1, signal);
  const { isSelected, summaries } = await selectEntries(index, question, signal);
  const rows: Row[] = [];
  let [entryIndex, retainedLength] = [-1, 0];
  let gap: Row | undefined;
  for (const { text, start, firstLine, lineCount } of iterateLogEntries(log)) {
    if (++entryIndex % 64 === 0 || text.length > 500) await yieldToEventLoop(signal);
    if (!isSelected[entryIndex]) {
      if (!gap)
        rows.push(
          (gap = { text: '[…]', line: firstLine, start, end: start + text.length, inputLineCount: 0, isGap: true }),
        );
      gap.inputLineCount += lineCount;
      continue;
    }
    gap = undefined;
    let lineStart = start;
    for (const [lineIndex, rawLine] of text.split('\n').entries()) {
      const line = rawLine.replace(/\r$/, '');
      rows.push({
        text: line,
        line: firstLine + lineIndex,
        start: lineStart,
        end: lineStart + line.length,
        inputLineCount: 1,
      });
      lineStart += rawLine.length + 1;
    }
    retainedLength += text.length + 1;
    if (retainedLength > log.length * maxRetainedShare || rows.length > maxRowCount) return undefined;
    const template = index.getTemplate(entryIndex);
    const summary = template?.entryIndexes[0] === entryIndex && summaries.get(template);
    if (!summary || template.entryIndexes.every((otherIndex) => isSelected[otherIndex])) continue;
    const annotation = formatSummary(template.entryIndexes.length, summary);
    rows.push({
      text: annotation,
      line: firstLine + lineCount - 1,
      start,
      end: start + text.length,
      inputLineCount: 0,
    });
  }
  const compressed = await joinRows(rows, signal);
  return compressed.text.length <= log.length * maxRetainedShare ? compressed : undefined;
}
