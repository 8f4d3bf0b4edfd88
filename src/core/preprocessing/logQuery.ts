import { removeColorCodes } from '../text/logFormat';
import type { OffsetRange } from '../text/offsetMap';
import { extractTerms } from '../text/terms';
import { findTimestamp } from '../text/timestamps';
import { yieldToEventLoop } from '../util/async';
import { iterateLogEntries } from './logEntries';
import { containsSecond, extractTimeIntervals } from './questionTimes';

const maxQuestionLength = 2000;
const maxTermCount = 120;
/** An identifier of this length is specific enough to match inside a longer one, as an abbreviated hash does. */
const minSubstringLength = 6;

/** A term in at most this many entries names them. Outside a log, a number is often a year or an amount, not an ID. */
const maxNamedEntryCounts = { log: 50, other: 5 };
/** Outside a log, a longer line is a paragraph, of which a search selects sentences. */
const maxRecordLength = 1000;

const identifierPattern = /[\w.-]*\d(?:[\w.-]*\w)?/g;
const wordPattern = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}_]{2,}|[^\P{L}\p{sc=Latin}]+/gu;

/** The terms and times of a question that one entry has. */
interface EntryMatch {
  termIndexes: number[];
  /** The index of the shortest interval that contains the entry's time, or -1. */
  intervalIndex: number;
}

/** Returns regular expressions for the identifiers of `question` and their parts. */
function createIdentifierPatterns(question: string): string[] {
  return (question.match(identifierPattern) ?? [])
    .flatMap((identifier) => [identifier, ...identifier.split(/[-_]/).filter((part) => /\d/.test(part) && part[4])])
    .map((identifier) => {
      const escaped = identifier.replaceAll('.', '\\.');
      const isHash = identifier.length >= minSubstringLength && /^(?=.*[a-f])[\da-f]+$/i.test(identifier);
      if (isHash) return escaped;
      return String.raw`(?<!${identifier.length < minSubstringLength ? '[a-z\\d]' : '\\d'})${escaped}(?!\d)`;
    });
}

/** Returns regular expressions for the stems of the words of `question`. */
function createStemPatterns(question: string): string[] {
  return (question.replace(identifierPattern, ' ').match(wordPattern) ?? []).flatMap((word) => {
    const terms = [...extractTerms(word)];
    if (terms.length > 0 && /^[a-z]{2}$/i.test(word)) return `(?<![a-z])${word}(?![a-z])`;
    // The terms of a script without spaces are bigrams. Other terms are normalized, so they may not occur in the log.
    if (terms.every((term) => term.length === 2 && word.includes(term))) return terms;
    return word.replace(/(?<=.{4})(?:ing|i?ed|i?es|s)$/, '');
  });
}

/** Returns a function that matches an entry without color codes, or `undefined` if `question` names nothing. */
export function createEntryMatcher(
  question: string,
  { includeWords } = { includeWords: true },
): ((entryText: string) => EntryMatch | undefined) | undefined {
  const { intervals, remainingText } = extractTimeIntervals(question.slice(0, maxQuestionLength).normalize('NFKC'));
  const stemPatterns = includeWords ? createStemPatterns(remainingText) : [];
  const sources = [...new Set([...createIdentifierPatterns(remainingText), ...stemPatterns])].slice(0, maxTermCount);
  if (intervals.length === 0 && sources.length === 0) return undefined;
  const anyTermPattern = new RegExp(sources.join('|') || '(?!)', 'i');
  // Each term is tested separately, because in one alternation a common term hides a rare one that overlaps it.
  const termPatterns = sources.map((source) => new RegExp(source, 'i'));
  const findInterval = (entryText: string) => {
    const timestamp = findTimestamp(entryText);
    if (!timestamp) return -1;
    const { secondOfDay, localSecondOfDay = secondOfDay, hasSeconds } = timestamp;
    const entryInterval = { start: secondOfDay, duration: hasSeconds ? 1 : 60 };
    return intervals.findIndex(
      (interval) =>
        containsSecond(interval, secondOfDay) ||
        containsSecond(interval, localSecondOfDay) ||
        containsSecond(entryInterval, interval.start),
    );
  };
  return (entryText) => {
    const intervalIndex = intervals.length > 0 ? findInterval(entryText) : -1;
    const termIndexes = anyTermPattern.test(entryText)
      ? [...termPatterns.keys()].filter((termIndex) => termPatterns[termIndex]?.test(entryText))
      : [];
    return intervalIndex < 0 && termIndexes.length === 0 ? undefined : { termIndexes, intervalIndex };
  };
}

/**
 * Returns the entries of `text` that `question` names, in order: those at its times and those with its rare terms.
 * In a text that is not a log, only identifiers count as terms.
 */
export async function findNamedEntries(
  text: string,
  question: string,
  isLog: boolean,
  signal: AbortSignal,
): Promise<OffsetRange[]> {
  const matchEntry = createEntryMatcher(question, { includeWords: isLog });
  if (!matchEntry) return [];
  const timeRanges: OffsetRange[] = [];
  const rangesByTerm = new Map<number, OffsetRange[]>();
  for (const entry of iterateLogEntries(text)) {
    if (entry.firstLine % 16 === 0 || entry.lineCount > 1 || entry.text.length > 500) await yieldToEventLoop(signal);
    const match = matchEntry(removeColorCodes(entry.text));
    if (!match) continue;
    const range = { start: entry.start, end: entry.start + entry.text.length };
    if (match.intervalIndex >= 0) timeRanges.push(range);
    if (!isLog && entry.text.length > maxRecordLength) continue;
    for (const termIndex of match.termIndexes) {
      if (!rangesByTerm.get(termIndex)?.push(range)) rangesByTerm.set(termIndex, [range]);
    }
  }
  const termRanges = [...rangesByTerm.values()].sort((a, b) => a.length - b.length);
  const maxCount = maxNamedEntryCounts[isLog ? 'log' : 'other'];
  const ranges = [timeRanges, ...termRanges.filter(({ length }) => length <= maxCount)].flat();
  if (isLog && ranges.length === 0) return termRanges[0] ?? [];
  return ranges.sort((a, b) => a.start - b.start);
}
