import { removeDiscourseTerms } from '../../retrieval/discourseTerms';
import { startsWithApology } from '../../text/refusal';
import { splitSentences } from '../../text/sentences';
import { extractTerms, extractWordTerms } from '../../text/terms';
import { endsMidSentence, minOverlapLength } from './continuation';

/** Sentences and list items often share a shorter opening. */
const minOpeningLength = 32;
const maxOpeningLength = 48;
/** A restart follows the joint closely. A conclusion that restates the opening comes later. */
const comparedLength = 800;
const maxOpeningTermCount = 20;
const minRestatedTermCount = 4;
const minRestatedShare = 0.4;
const pronounPattern = /\b(?:I(?=[ '’][a-z])|me|[Mm]y|[Yy]our?)\b|[我您你](?![们們国國司方])/;

const findSentenceRanges = (text: string) =>
  Array.from(text.matchAll(/.+/g)).flatMap(({ 0: line, index }) => splitSentences(line, index));

function repeatsOpening(textBefore: string, textAfter: string, isSentenceEnd: boolean): boolean {
  const opening = textBefore.slice(0, maxOpeningLength).trimEnd();
  // An opening that already recurs can recur without a restart.
  if (textBefore.includes(opening, 1)) return false;
  if (isSentenceEnd || opening.length >= minOpeningLength) return textAfter.includes(opening);
  return textAfter.trimStart().startsWith(opening);
}

/** Whether a heading, table row or sentence that `textBefore` holds once recurs, as when one section starts again. */
function repeatsSentence(textBefore: string, textAfter: string): boolean {
  const text = textAfter.slice(0, comparedLength);
  return findSentenceRanges(text).some(({ start, end }) => {
    const sentence = text.slice(start, end);
    if (sentence.length < minOverlapLength && !/^#+ |^\|/.test(sentence)) return false;
    const index = textBefore.indexOf(sentence);
    return index >= 0 && index === textBefore.lastIndexOf(sentence);
  });
}

/** Whether the model turns from the source to the user, as in "Let me know if I should continue." */
function addressesUser(textBefore: string, textAfter: string): boolean {
  const [firstSentence] = findSentenceRanges(textAfter.slice(0, comparedLength));
  return pronounPattern.test(textAfter.slice(0, firstSentence?.end ?? 0)) && !pronounPattern.test(textBefore);
}

/** Compares the terms that occur in one sentence only, because the subject of a text recurs throughout it. */
function restatesOpening(textBefore: string, textAfter: string): boolean {
  const text = textBefore.slice(0, comparedLength);
  const terms = findSentenceRanges(text).flatMap(({ start, end }) => [...extractWordTerms(text.slice(start, end))]);
  const openingTerms = removeDiscourseTerms(terms)
    .filter((term) => terms.indexOf(term) === terms.lastIndexOf(term))
    .slice(0, maxOpeningTermCount);
  const laterTerms = extractTerms(textAfter.slice(0, comparedLength));
  const restatedTerms = openingTerms.filter((term) => laterTerms.has(term));
  return restatedTerms.length >= Math.max(minRestatedTermCount, openingTerms.length * minRestatedShare);
}

/** Whether the first two sentences differ only in their numbers, so that shared words show no restart. */
function hasParallelSentences(text: string): boolean {
  const [first = '', second = ''] = findSentenceRanges(text).map(({ start, end }) => text.slice(start, end));
  return first !== second && first.replace(/\d+/g, '0') === second.replace(/\d+/g, '0');
}

/**
 * Whether the model, after it repeated the last words up to `jointOffset`, comments or starts the answer again: at once,
 * or when it has finished the cut sentence or the next. A false positive costs a regeneration, and never gives a wrong text.
 */
export function containsRestart(text: string, jointOffset: number): boolean {
  const sentences = findSentenceRanges(text.slice(jointOffset, jointOffset + comparedLength)).slice(0, 2);
  if (sentences.length === 0) return false;
  return [jointOffset, ...sentences.map(({ end }) => jointOffset + end)].some((offset) => {
    const [textBefore, textAfter] = [text.slice(0, offset), text.slice(offset)];
    const isSentenceEnd = offset > jointOffset || !endsMidSentence(textBefore);
    return (
      startsWithApology(textAfter) ||
      repeatsOpening(textBefore, textAfter, isSentenceEnd) ||
      (isSentenceEnd && repeatsSentence(textBefore, textAfter)) ||
      (isSentenceEnd && offset === jointOffset && addressesUser(textBefore, textAfter)) ||
      (restatesOpening(textBefore, textAfter) && !hasParallelSentences(text.slice(0, comparedLength)))
    );
  });
}
