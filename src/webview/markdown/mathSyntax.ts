import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';

/** A longer formula stays text. This also bounds the search for a closing delimiter. */
export const maxFormulaLength = 4000;

const texOperatorPattern = /[\\^_={}+<>]/;

/** The text around a candidate's delimiters. */
interface Surroundings {
  previousCharacter: string;
  nextText: string;
}

interface InlineMathSyntax {
  pattern: RegExp;
  isDisplay: boolean;
  isValid?: (tex: string, surroundings: Surroundings) => boolean;
}

const inlineMathSyntaxes: readonly InlineMathSyntax[] = [
  // Plain words between double dollar signs usually separate two price ratings.
  {
    pattern: /^\$\$((?:\\[^]|[^\\$])+?)\$\$/,
    isDisplay: true,
    isValid: (tex) => /[\\^_=]/.test(tex) || !(/^,? [a-z ]{2,} $/.test(tex) || isFragment(tex.trim())),
  },
  // Pandoc's rule: no space inside the delimiters, so "$5 or $6" is text.
  { pattern: /^\$(?!\s)((?:\\[^]|[^\\$`])+?)(?<!\s)\$/, isDisplay: false, isValid: isFormula },
  // Qwen pads formulas with spaces. This form requires a single letter, a number or an operator.
  {
    pattern: /^\$ ([A-Za-z]|[\d.]+(?= \$(?! ?\d))|(?=[^$\n]*[\\^_=]|[^$\n]*\b[A-Za-z] ?[-+*/<>(|,])[^$`\n]+?) \$/,
    isDisplay: false,
    isValid: isFormula,
  },
  { pattern: /^\\\(((?:\\[^(]|[^\\])+?)\\\)/, isDisplay: false },
  // "\[1\]" is how Markdown escapes plain brackets.
  {
    pattern: /^\\\[((?:\\[^[]|[^\\])+?)\\\]/,
    isDisplay: true,
    isValid: (tex) => texOperatorPattern.test(tex) || tex[0] === ' ',
  },
];

const hasProse = (tex: string) =>
  /[\p{L}\d,.;:)%*] \(?(?!sin|cos|tan|log|ln|exp|mod|max|min|sqrt|d[a-z]\b)\p{L}{2}|[+%] (?:or|and|to) /u.test(tex);

/** Whether `tex` is an amount followed by prose ("7 million, or 38 R") or by the prefix of another price ("7 = R"). */
function isPrice(tex: string, nextText: string): boolean {
  if (!/^[-−.]?\d/.test(tex)) return false;
  const endsWithCurrencyPrefix = /(?<![\p{L}\d^_])[A-Z][A-Za-z]{0,2}$/u.test(tex) && /^\s?\d/.test(nextText);
  return hasProse(tex) || /[，。；、]/.test(tex) || endsWithCurrencyPrefix;
}

/** Whether `tex` is not a whole expression: it is cut at an operator or a bracket, or is Chinese prose. */
function isFragment(tex: string): boolean {
  const countMatches = (pattern: RegExp) => tex.match(pattern)?.length ?? 0;
  const isUnbalanced = countMatches(/[([]/g) !== countMatches(/[)\]]/g);
  const isChineseProse = /[\p{sc=Han}，。；、]/u.test(tex) && !/[_=]/.test(tex);
  return /^[,.;/)]|[/(]$|^[-–]$| [-+]$/.test(tex) || isUnbalanced || isChineseProse;
}

/** Rejects the text between two prices or shell variables: "5$，另一个6$", "($) and ($)", "$HOME/$USER". */
function isFormula(tex: string, { previousCharacter, nextText }: Surroundings): boolean {
  if (/\\[a-z]/i.test(tex) && !/^\d/.test(nextText)) return true;
  // "$\sim$5%" and "3$\times$3" are formulas, but in "$5-$6" the second sign starts a price.
  if (/^\d/.test(nextText)) return /^\\[a-z]+$/i.test(tex);
  if (isPrice(tex, nextText)) return false;
  if (/[\\^]|^_(?:\d+|\{.*\})$/.test(tex)) return true;
  // The sign belongs to the word before it, as in "US$" and "20$", or to the word after it, as in "$USER".
  const isAttached = /[A-Za-z\d]/.test(previousCharacter) && !/^[A-Za-z]$|_/.test(tex);
  const startsVariable = /^(?!(?:th|s)\b)[A-Za-z{]/.test(nextText);
  const isProse = !tex.includes('=') && / \p{Ll}{2}/u.test(tex) && hasProse(tex);
  return !isAttached && !startsVariable && !isFragment(tex) && !isProse;
}

export function installMathRules(md: MarkdownIt): void {
  md.inline.ruler.before('escape', 'math', parseInlineMath);
  md.block.ruler.before('fence', 'math', parseBlockMath, { alt: ['paragraph', 'reference', 'blockquote', 'list'] });
}

/** Returns the formula that starts at `start` in `text` and ends at or before `maxEnd`. */
export function matchInlineMath(text: string, start: number, maxEnd: number) {
  if (text[start] !== '$' && text[start] !== '\\') return undefined;
  const lookahead = text.slice(start, Math.min(maxEnd, start + maxFormulaLength));
  for (const { pattern, isDisplay, isValid } of inlineMathSyntaxes) {
    const [matchedText, tex] = pattern.exec(lookahead) ?? [];
    if (!matchedText || !tex) continue;
    const surroundings = { previousCharacter: text.charAt(start - 1), nextText: lookahead.slice(matchedText.length) };
    if (isValid?.(tex, surroundings) !== false) return { matchedText, tex, isDisplay };
  }
  return undefined;
}

function parseInlineMath(state: StateInline, silent: boolean): boolean {
  const formula = matchInlineMath(state.src, state.pos, state.posMax);
  if (!formula) return false;
  if (!silent) state.push(formula.isDisplay ? 'display_math' : 'math', '', 0).content = formula.tex;
  state.pos += formula.matchedText.length;
  return true;
}

/**
 * Parses a multiline formula, whose lines can look like list items or setext underlines. It ends at its delimiter or
 * at a blank line. The token's `markup` is empty if it is unclosed, and its `info` is the text after the delimiter.
 */
function parseBlockMath(state: StateBlock, startLine: number, endLine: number, silent: boolean): boolean {
  const getLineStart = (line: number) => (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  const getIndent = (line: number) => (state.sCount[line] ?? 0) - state.blkIndent;
  const start = getLineStart(startLine);
  const opener = state.src.slice(start, start + 2);
  if ((opener !== '$$' && opener !== '\\[') || getIndent(startLine) >= 4) return false;
  const closer = opener === '$$' ? '$$' : '\\]';
  const firstLine = state.src.slice(start + 2, state.eMarks[startLine]).trim();
  if (firstLine.includes(closer) || (firstLine && !texOperatorPattern.test(firstLine))) return false;
  if (silent) {
    // This delimiter can close a formula that began in the middle of an earlier line.
    const paragraph = state.src.slice(Math.max(getLineStart(state.line), start - maxFormulaLength), start);
    return opener !== '$$' || state.parentType !== 'paragraph' || paragraph.split('$$').length % 2 === 1;
  }

  const token = state.push('math_block', '', 0);
  token.content = opener + firstLine;
  let line = startLine + 1;
  for (; line < endLine && !token.markup && !state.isEmpty(line); line++) {
    const text = state.src.slice(getLineStart(line), state.eMarks[line]);
    const closerIndex = text.indexOf(closer);
    token.content += '\n' + (closerIndex < 0 ? text : text.slice(0, closerIndex));
    if (closerIndex < 0) continue;
    token.content = token.content.slice(2);
    token.markup = closer;
    token.info = text.slice(closerIndex + 2).trim();
  }
  token.map = [startLine, line];
  state.line = line;
  return true;
}
