// The browser lays out a whole paragraph after each change. A long paragraph that is still streaming is therefore
// rendered as block-level segments, of which only the last one changes. A complete paragraph is joined again, unless it
// is so long that its layout, which takes quadratic time for Chinese text, would block the panel.
import { computeSourceOffsets, createBlock, type Block } from './block';

export const minSegmentLength = 1200;
/** From this length on, a segment can end at any space instead of at the end of a sentence. */
const relaxedSegmentLength = 1800;
const maxSegmentLength = 2000;
/** The characters of the next segment that are needed to rule out the start of another block. */
const lookaheadLength = 16;

const maxJoinedSegmentCount = 25;
export const maxJoinedLength = maxJoinedSegmentCount * maxSegmentLength;

export const canJoinSegments = ({ frozenChildCount, children }: Block): boolean =>
  frozenChildCount + children.length <= maxJoinedSegmentCount;

/** Splits the paragraphs in `block` that are longer than `maxLength`, and those that already have frozen segments. */
export function splitLongParagraphs(block: Block, source: string, maxLength = minSegmentLength): void {
  if (block.type === 'paragraph') {
    if (block.content.length > maxLength || block.frozenChildCount > 0) splitParagraph(block, source);
  } else if (!block.content) {
    for (const child of block.children) splitLongParagraphs(child, source, maxLength);
  }
}

function splitParagraph(paragraph: Block, source: string): void {
  const { content } = paragraph;
  let end = findSegmentEnd(content, 0);
  if (end === content.length && paragraph.frozenChildCount === 0) return;
  const offsets = computeSourceOffsets(content, source, paragraph.end);
  for (let start = 0; start < content.length; start = end, end = findSegmentEnd(content, start)) {
    const segment = createBlock('segment', offsets[start] ?? 0, paragraph.end, content.slice(start, end));
    if (start === 0) segment.isChecked = paragraph.isChecked;
    paragraph.children.push(segment);
  }
}

function findSegmentEnd(content: string, start: number): number {
  const maxEnd = content.length - lookaheadLength;
  if (maxEnd <= start + minSegmentLength) return content.length;
  const text = content.slice(start, Math.min(maxEnd, start + maxSegmentLength));
  for (const { index, 0: separator } of text.slice(minSegmentLength).matchAll(/(?:[\n。！？]|[.!?] | )(?=\S)/g)) {
    const end = minSegmentLength + index + separator.length;
    if (end >= relaxedSegmentLength || (separator !== ' ' && hasBalancedMarkup(text.slice(0, end)))) return start + end;
  }
  if (text.length < maxSegmentLength) return content.length;
  return start + text.replace(/[\ud800-\udbff]$/, '').length;
}

/** A heuristic. Up to `maxJoinedLength`, a wrong result is visible only until the text is complete. */
function hasBalancedMarkup(text: string): boolean {
  const countOccurrences = (delimiter: string) => text.split(delimiter).length - 1;
  return (
    ['**', '*', '`', '~~'].every((delimiter) => countOccurrences(delimiter) % 2 === 0) &&
    countOccurrences('[') === countOccurrences(']')
  );
}
