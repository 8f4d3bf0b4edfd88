import { iterateLines } from '../text/lines';
import {
  hasLevelField,
  hasRightAlignedLevel,
  removeColorCodes,
  sampleLines,
  stackTracePattern,
} from '../text/logFormat';
import { hasTimestamp } from '../text/timestamps';

/** A log record: its first line, and continuation lines such as a stack trace. */
export interface LogEntry {
  /** Without the final line ending. */
  text: string;
  start: number;
  firstLine: number;
  lineCount: number;
}

// A collector such as syslog, Docker or a CI runner puts its own header before each line of a stack trace.
const framePattern =
  /(?:\s\s|\t|#011)(?:at \S.*(?:\)|:\d+|line \d+)$|\.\.\. \d+ (?:more|common)|File ".*", line \d|[~^]+$)|[ \]](?:Caused by: |Traceback \(most)/;
const pythonFramePattern = / File ".*", line \d/;
const exceptionPattern = /(?:[:|\]A-Z] |\])[\w.$]*(?:Error|Exception)(?::|$)/;

const minHeaderShare = 0.3;
const maxInspectedLineLength = 1000;
/** Bounds the cost of one entry in a log whose lines are all indented. */
const maxEntryLineCount = 1000;

const hasHeader = (line: string): boolean => hasTimestamp(line) || hasLevelField(line);

/** Returns a function that tells whether a line continues the current entry. It must see each line, in order. */
function createContinuationDetector(log: string): (line: string, nextLine: string) => boolean {
  const sample = sampleLines(log);
  const hasHeaders = sample.filter(hasHeader).length > sample.length * minHeaderShare;
  /** `python-frame` precedes a line of source code, and `python-code` precedes a frame or the exception. */
  let state: 'message' | 'frame' | 'python-frame' | 'python-code' = 'message';
  return (line, nextLine) => {
    const previousState = state;
    if (framePattern.test(line)) {
      if (pythonFramePattern.test(line)) state = 'python-frame';
      else if (state !== 'python-code') state = 'frame';
      return true;
    }
    state = 'message';
    if (previousState === 'python-frame' && line.includes('    ')) {
      state = 'python-code';
      return true;
    }
    if (line === '' || stackTracePattern.test(line)) return true;
    if (/^\s/.test(line)) return hasHeaders ? !hasRightAlignedLevel(line) : /^\s+\D/.test(line);
    const isInTrace =
      previousState.startsWith('python') ||
      (previousState === 'message' && /^\S/.test(nextLine) && framePattern.test(nextLine));
    if (isInTrace && exceptionPattern.test(line)) return true;
    return hasHeaders && !hasHeader(line);
  };
}

export function* iterateLogEntries(log: string): Generator<LogEntry> {
  const isContinuation = createContinuationDetector(log);
  const getPlainText = (line = '') => removeColorCodes(line.slice(0, maxInspectedLineLength));
  const lines = iterateLines(log);
  let [start, end, firstLine, lineCount] = [0, 0, 0, 0];
  for (let current = lines.next(); !current.done;) {
    const line = current.value;
    current = lines.next();
    const continuesEntry = isContinuation(
      getPlainText(line.text),
      current.done ? '' : getPlainText(current.value.text),
    );
    if (lineCount > 0 && (lineCount >= maxEntryLineCount || !continuesEntry)) {
      yield { text: log.slice(start, end), start, firstLine, lineCount };
      firstLine += lineCount;
      lineCount = 0;
    }
    if (lineCount++ === 0) start = line.start;
    end = line.start + line.text.length;
  }
  if (lineCount > 0) yield { text: log.slice(start, end), start, firstLine, lineCount };
}
