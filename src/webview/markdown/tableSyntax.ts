// GFM splits a table row at every unescaped `|` and drops the surplus cells, but models do not escape `|` in code or
// formulas. Such pipes are masked during block parsing. A row that already has the right cell count is never changed.
import type { MarkdownIt, StateCore } from 'markdown-it';
import { matchInlineMath } from './mathSyntax';

/** The `normalize` rule has removed this character from the source. */
const mask = '\0';
const delimiterRowPattern = /^(?=[\s>|:-]+$)(?=.*\|).*-/;
/** A blank line, or the start of a heading, list item or code block. */
const tableEndPattern = /^[\s>]*(?:$|(?:#+|[*+-]|\d+[.)]) |```|~~~)/;
const unescapedPipePattern = /(?<!\\)\|/g;

export function installTableRules(md: MarkdownIt): void {
  md.core.ruler.before('block', 'mask_pipes', maskPipes);
  md.core.ruler.after('block', 'unmask_pipes', ({ src, tokens }) => {
    if (!src.includes(mask)) return;
    for (const token of tokens) token.content = token.content.replaceAll(mask, '|');
  });
}

function maskPipes(state: StateCore): void {
  if (!state.src.includes('|')) return;
  const lines = state.src.split('\n');
  let columnCount = 0;
  for (const [index, line] of lines.entries()) {
    if (columnCount > 0 && tableEndPattern.test(line)) columnCount = 0;
    else if (columnCount === 0 && index > 0 && delimiterRowPattern.test(line)) {
      columnCount = findSeparators(line).length + 1;
      lines[index - 1] = maskSpans(lines[index - 1] ?? '', columnCount);
    } else if (columnCount > 0) {
      lines[index] = maskSurplusSeparators(maskSpans(line, columnCount), columnCount);
    }
  }
  state.src = lines.join('\n');
}

/** Returns the offsets of the pipes between cells, which excludes a leading and a trailing pipe. */
function findSeparators(row: string): number[] {
  const start = /^[\s>]*(?:(?:[*+-]|\d+[.)]) +(?=\|.*[^\s|:-]))?/.exec(row)?.[0].length ?? 0;
  const end = row.trimEnd().length - 1;
  return Array.from(row.matchAll(unescapedPipePattern), ({ index }) => index).filter(
    (offset) => offset > start && offset < end,
  );
}

const maskText = (text: string) => text.replace(unescapedPipePattern, mask);

/** Code spans come first, because text between two prices can resemble a formula. */
function maskSpans(row: string, columnCount: number): string {
  if (findSeparators(row).length < columnCount) return row;
  row = row.replace(/(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/g, maskText);
  if (findSeparators(row).length < columnCount) return row;
  let maskedRow = '';
  for (const { index } of row.matchAll(/\$|\\[([]/g)) {
    const formula = index >= maskedRow.length && matchInlineMath(row, index, row.length);
    if (formula) maskedRow += row.slice(maskedRow.length, index) + maskText(formula.matchedText);
  }
  return maskedRow + row.slice(maskedRow.length);
}

/**
 * If the pipes with a space on both sides give the right cell count, the others are text, as in `P(A|B)`. Otherwise
 * merges surplus cells into the last column, so that no text is lost.
 */
function maskSurplusSeparators(row: string, columnCount: number): string {
  const offsets = findSeparators(row);
  const unpaddedOffsets = offsets.filter((offset) => row[offset - 1] !== ' ' || row[offset + 1] !== ' ');
  const hasPaddedSeparators = offsets.length - unpaddedOffsets.length === columnCount - 1;
  const surplusOffsets = new Set(hasPaddedSeparators ? unpaddedOffsets : offsets.slice(columnCount - 1));
  return row.replace(unescapedPipePattern, (pipe, offset: number) => (surplusOffsets.has(offset) ? mask : pipe));
}
