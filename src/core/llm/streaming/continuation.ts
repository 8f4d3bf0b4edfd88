import type { Message } from '../../../shared/languageModel';
import { findOpenFence } from '../../text/codeFences';

/** A shorter repeat of the partial text could be a coincidence. */
export const minOverlapLength = 16;
const requestedOverlapLength = 48;

const closingQuotes: Partial<Record<string, string>> = { '"': '"', "'": "'", '“': '”', '‘': '’', '「': '」', '«': '»' };
const wrapperPattern = /^\s*(?:(?:`{3,}|~{3,})[^\n`]*\n)?(["'“‘「«])?/;
const incompleteFencePattern = /^\s*[`~]+[\w+# -]{0,24}\r?$/;

/** Returns about `length` characters from the end of `text`, starting at a word where possible. */
function getLastWords(text: string, length: number): string {
  const start = text.trimEnd().length - length;
  return start > 0 ? text.slice(start).replace(/^\S{0,15}\s|^[\udc00-\udfff]/, '') : text;
}

/**
 * Returns the messages that request the rest of `partialText`. A chat model cannot start with a space or in mid-word,
 * so it is asked to repeat the last words, which proves where the two texts join.
 */
export function buildContinuationMessages(partialText: string): Message[] {
  const words = getLastWords(partialText, requestedOverlapLength);
  // A repeat that starts with a fence line would look like a reopened fence.
  const lastWords = /^\s*[`~]{3}/.test(words) ? getLastWords(partialText, 2 * requestedOverlapLength) : words;
  return [
    { role: 'assistant', content: partialText },
    {
      role: 'user',
      content:
        'Your reply was cut off. Continue it in the same language and format. Do not start again, and do not comment. ' +
        `Begin by repeating its last words exactly, then write the rest. Its last words were:\n${lastWords}`,
    },
  ];
}

export interface SplicePoint {
  /** The offset in the continuation at which new text starts. */
  offset: number;
  /** The continuation opened a quotation that it has not closed at `offset`. */
  closingQuote?: string;
}

/** Returns the length of the one suffix of `partialText` that `text` starts with. */
function findOverlapLength(partialText: string, text: string): number | undefined {
  if (text.startsWith(partialText)) return partialText.length;
  const anchor = partialText.slice(-minOverlapLength);
  if (anchor.length < minOverlapLength) return undefined;
  let overlapLength: number | undefined;
  for (let index = text.indexOf(anchor); index >= 0; index = text.indexOf(anchor, index + 1)) {
    const overlap = text.slice(0, index + anchor.length);
    if (!partialText.endsWith(overlap)) continue;
    // The joint is ambiguous in periodic text, and when the overlap could as well be the start of a new answer.
    if (overlapLength !== undefined || partialText.startsWith(overlap)) return undefined;
    overlapLength = overlap.length;
  }
  return overlapLength;
}

/** A citation marker or a remark in brackets, which may be incomplete, or the number of a list item. */
const decorationPattern = /[[【(（][^\]】)）\n]{0,60}(?:[\]】)）]|(?![^]))|(?<=\n[ \t]*)\d+(?:[.)、](?!\d)|(?![^]))/g;

/** A model that has nothing to add still writes punctuation, a marker or a closing fence after the last words. */
function addsWords(partialText: string, newText: string): boolean {
  const tail = partialText.slice(-requestedOverlapLength);
  const maskedText = (tail + newText).replace(decorationPattern, ({ length }) => ' '.repeat(length));
  return /[\p{L}\p{N}]/u.test(maskedText.slice(tail.length));
}

/** Whether `newText` puts a space into the number or word at which `partialText` was cut, or starts that word again. */
function breaksWord(partialText: string, newText: string): boolean {
  const [fragment] = /[\p{L}\p{N}]+$/u.exec(partialText.slice(-requestedOverlapLength)) ?? [];
  const [, word] = /^ +\p{Sc}?([\p{L}\p{N},.]+)/u.exec(newText) ?? [];
  if (!fragment || !word) return false;
  if (/\d$/.test(fragment) && /^[,.]?\d/.test(word)) return true;
  return word.startsWith(fragment) && /^\p{L}/u.test(word.slice(fragment.length));
}

/** Whether `partialText` ends in mid-sentence, and `newText` has an ellipsis or a line break in place of the rest. */
function abandonsSentence(partialText: string, newText: string): boolean {
  const lastLine = partialText.slice(partialText.lastIndexOf('\n') + 1).trim();
  const [, separator] = /^[ \t]*(\r?\n|…|\.{3})/.exec(newText) ?? [];
  if (!separator || !lastLine || !endsMidSentence(partialText) || findOpenFence(partialText)) return false;
  if (!separator.endsWith('\n')) return true;
  // A heading, a label, and a list item before another item or a heading need no final punctuation.
  const isListItem = /^(?:[-*+•]|\d+[.)、])/.test(lastLine) && /^\s*[-*+•#\d]/.test(newText);
  return !isListItem && !/^#|[:：]\**$|^\*\*.*\*\*$/.test(lastLine);
}

/**
 * Returns where new text starts if `continuation` provably continues `partialText`: it starts with an exact repeat of
 * the end of `partialText`, of at least `minOverlapLength` characters or all of it, and the rest of the cut sentence
 * follows the repeat. Returns `pending` while more text could change the result.
 */
export function findSplicePoint(
  partialText: string,
  continuation: string,
  isFinished: boolean,
): SplicePoint | 'pending' | 'unproved' {
  if (!isFinished && incompleteFencePattern.test(continuation)) return 'pending';
  const [wrapper = '', quote = ''] = wrapperPattern.exec(continuation) ?? [];
  const whitespaceLength = continuation.length - continuation.trimStart().length;
  for (const start of new Set([0, whitespaceLength, wrapper.length - quote.length, wrapper.length])) {
    const text = continuation.slice(start);
    if (!isFinished && partialText.includes(text)) return 'pending';
    const overlapLength = findOverlapLength(partialText, text);
    if (overlapLength === undefined) continue;
    const closingQuote = start === wrapper.length ? closingQuotes[quote] : undefined;
    const isQuoteClosed = closingQuote !== undefined && text.startsWith(closingQuote, overlapLength);
    const offset = start + overlapLength + (isQuoteClosed ? 1 : 0);
    const newText = continuation.slice(offset);
    if (!addsWords(partialText, newText)) return isFinished ? 'unproved' : 'pending';
    // The first new word must be whole.
    if (!isFinished && /^ \P{Z}{0,20}$/u.test(newText)) return 'pending';
    if (abandonsSentence(partialText, newText) || breaksWord(partialText, newText)) return 'unproved';
    return { offset, closingQuote: isQuoteClosed ? undefined : closingQuote };
  }
  return 'unproved';
}

/** Removes the closing quote or fence of a continuation whose opening one was not appended. */
export function removeClosingWrapper(joinedText: string, { closingQuote }: SplicePoint): string {
  const fenceStart = joinedText.search(/\n(`{3,}|~{3,})\s*$/);
  const text =
    fenceStart >= 0 && !findOpenFence(joinedText.slice(0, fenceStart)) ? joinedText.slice(0, fenceStart) : joinedText;
  if (!closingQuote || !text.trimEnd().endsWith(closingQuote)) return text;
  const isPaired = /["”」»]/.test(closingQuote) && (text.match(/["“”「」«»]/g)?.length ?? 0) % 2 === 0;
  return isPaired ? text : text.trimEnd().slice(0, -1);
}

/** Citation markers, closing quotes and Markdown emphasis, which may follow a sentence's last punctuation mark. */
const sentenceSuffixPattern = /(?:[\s"'”’」』）)*_]|\[[^[\]\n]*\]|【[^【】\n]*】)+$/u;

/** Whether `text` lacks the end of a sentence, a table row or a code block. */
export function endsMidSentence(text: string): boolean {
  if (findOpenFence(text)) return true;
  const ending = text.trimEnd().slice(-200).replace(sentenceSuffixPattern, '');
  // The period of a list number, a title or a one-digit amount, as in "$4.", is likely to be followed by more.
  if (/(?:(?:^|\n)\s*\d+|\p{Sc}\d|\b(?:Mrs?|Ms|Dr|Prof|vs|e\.g|i\.e))\.$/u.test(ending)) return true;
  return !/(?:[\p{Sentence_Terminal}…|]|```|~~~)$/u.test(ending);
}
