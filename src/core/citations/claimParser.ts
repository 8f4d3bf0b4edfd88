import type { AnswerRange } from '../../shared/claims';
import { findProseLines } from '../text/codeFences';
import { findFloorIndex } from '../text/offsetMap';
import { splitSentences } from '../text/sentences';

export interface ClaimRange extends AnswerRange {
  lineStart: number;
  /** A heading, the header row of a table, or a line that introduces a list. */
  isHeading: boolean;
}

/** Quote, list, task and heading prefixes, and section numbers. */
const blockPrefixPattern =
  /^(?:\s*(?:>|[-*+•] |#{1,6} (?:\d{1,2}(?:\.\d{1,2})+ )?|\[[ xX]\] |[(（]?\d{1,3}(?:[)）、]|\.(?![\d０-９]))))*\s*/;
const headingPattern = /^\s*#{1,6} |^[^\p{L}]*\*\*[^*]{1,60}(?<![.。])\*\*\s*$/u;
const tableDelimiterPattern = /^\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*$/;
/** A Markdown or plain-text fence around the whole answer contains prose, not code. */
const enclosingFencePattern = /^\s*(`{3,})(?:markdown|md|text)?[ \t]*\r?\n(?=(?:(?!\n\1)[^])*(?:\n\1\s*)?$)/i;

/** Returns the sentences, headings and table rows of a Markdown answer, in order. Code blocks contain none. */
export function parseClaimRanges(answer: string): ClaimRange[] {
  const prefixLength = enclosingFencePattern.exec(answer)?.[0].length ?? 0;
  const lines = [...findProseLines(answer.slice(prefixLength))];
  return lines.flatMap(({ text, start }, lineIndex): ClaimRange[] => {
    const lineStart = prefixLength + start;
    if (/^\s*\|/.test(text)) {
      // A citation after the last bar would become a cell of its own.
      const end = lineStart + text.trimEnd().replace(/\|$/, '').trimEnd().length;
      const isHeading = tableDelimiterPattern.test(lines[lineIndex + 1]?.text.slice(0, 2000) ?? '');
      const cellOffset = text.search(/[^\s|]/);
      return /[\p{L}\p{N}]/u.test(text) ? [{ start: lineStart + cellOffset, end, lineStart, isHeading }] : [];
    }
    const contentOffset = blockPrefixPattern.exec(text.slice(0, 80))?.[0].length ?? 0;
    const isHeadingLine = headingPattern.test(text.slice(0, 200));
    return splitSentences(text.slice(contentOffset), lineStart + contentOffset).map((range) => ({
      ...range,
      lineStart,
      isHeading: isHeadingLine || /[:：]\**$/.test(answer.slice(range.end - 3, range.end)),
    }));
  });
}

/** Returns a function that finds the index of a marker's claim: the one before `offset`, unless the marker starts a line. */
export function createMarkedClaimFinder(ranges: readonly ClaimRange[]): (offset: number) => number {
  const starts = ranges.map(({ start }) => start);
  return (offset) => {
    const previousIndex = findFloorIndex(starts, offset - 1);
    const [previous, next] = [ranges[previousIndex], ranges[previousIndex + 1]];
    const startsLine = next !== undefined && next.lineStart <= offset && next.lineStart !== previous?.lineStart;
    return startsLine ? previousIndex + 1 : previousIndex;
  };
}
