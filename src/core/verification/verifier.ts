import { isFailedClaim, type AnswerRange } from '../../shared/claims';
import type { CheckedAnswer, SourceRange } from '../../shared/job';
import { createMarkedClaimFinder, parseClaimRanges, type ClaimRange } from '../citations/claimParser';
import { findEvidence, type Evidence } from '../citations/evidenceFinder';
import type { CitationMarker } from '../citations/markers';
import { locateMarkers, type Passage } from '../citations/passages';
import type { PreprocessedExcerpt } from '../preprocessing/preprocess';
import { SentenceIndex } from '../retrieval/sentenceIndex';
import { extractTerms } from '../text/terms';
import { catchAbort, yieldToEventLoop } from '../util/async';
import { inheritCitations } from './citationInheritance';
import { classifyClaim, isAssertion } from './claimClassifier';
import { markAsNearest, toVerificationResult, type ClaimResult, type VerificationResult } from './claimResult';
import { compareLanguages, isLatinScript } from './languageComparison';
import { findUnverifiedNames } from './nameVerifier';
import { NumberVerifier } from './numberVerifier';

export interface VerificationInput {
  /** The answer without citation markers. */
  answer: string;
  /** The whole source, whatever part of it the answer's prompt contained. */
  excerpts: readonly PreprocessedExcerpt[];
  markers?: readonly CitationMarker[];
  /** The passages of the answer's prompt, which `markers` index. */
  passages?: readonly Passage[];
  /** The user's questions and instructions. An answer may repeat their numbers and names. */
  contextTexts?: readonly string[];
  /** The answer that this one rewrites or continues. */
  previous?: CheckedAnswer;
  /** Whether the answer was stopped or cut off, so that it may end inside a word or a number. */
  isTruncated?: boolean;
}

type ExcerptIndex = SentenceIndex<PreprocessedExcerpt>;

interface ClaimContext {
  range: ClaimRange;
  text: string;
  evidence: Evidence;
  markedRanges: SourceRange[];
  isOtherLanguage: boolean;
  isAssertion: boolean;
}

const maxClaimLength = 2000;
const maxHeadingCount = 20;
const maxComparedClaimCount = 100;
const maxMarkedRangeCount = 12;
/** A marker that names more text than this, such as a whole chunk, does not locate evidence. */
const maxMarkedLength = 2000;
/** How long verification may continue after Stop. A typical source needs a tenth of it. */
const timeoutAfterAbortMs = 500;

const isOverlapping = (first: SourceRange, second: SourceRange) =>
  first.source === second.source &&
  first.excerpt === second.excerpt &&
  first.start < second.end &&
  second.start < first.end;

const createUncheckedResult = ({ start, end }: ClaimRange): ClaimResult => ({
  start,
  end,
  status: 'unchecked',
  unverified: [],
  links: [],
});

/** Maps a run of consecutive sentences to the original text. */
function locateSentences(index: ExcerptIndex, sentenceIndexes: readonly number[]): SourceRange | undefined {
  const [firstIndex = -1, lastIndex = firstIndex] = [sentenceIndexes[0], sentenceIndexes.at(-1)];
  const [first, last] = [index.sentences[firstIndex], index.sentences[lastIndex]];
  return first && last && index.getDocument(firstIndex)?.toSourceRange(first.start, last.end);
}

function findMarkedRanges(
  ranges: readonly ClaimRange[],
  { markers = [], passages = [] }: VerificationInput,
): SourceRange[][] {
  const markedRangeLists = ranges.map((): SourceRange[] => []);
  const findMarkedClaim = createMarkedClaimFinder(ranges);
  for (const { answerOffset, source, excerpt, start, end } of locateMarkers(markers, passages)) {
    const markedRanges = markedRangeLists[findMarkedClaim(answerOffset)];
    if (markedRanges && markedRanges.length < maxMarkedRangeCount) markedRanges.push({ source, excerpt, start, end });
  }
  return markedRangeLists;
}

/** Returns the links of a claim that is not failed. */
function findLinks(
  index: ExcerptIndex,
  { evidence, markedRanges }: ClaimContext,
  isMatched: boolean,
): ClaimResult['links'] {
  const links = evidence.groups.flatMap((group): ClaimResult['links'] => {
    const range = locateSentences(index, group);
    if (!range) return [];
    const isMarked = markedRanges.some((markedRange) => isOverlapping(markedRange, range));
    // Where code cannot judge the claim, its numbers, names and identifiers can still locate the passage.
    const sharedTerms = evidence.terms.filter((term) =>
      group.some((sentenceIndex) => index.getTerms(sentenceIndex).has(term)),
    );
    const isLocated =
      sharedTerms.length >= (isMarked ? 1 : 2) ||
      sharedTerms.some((term) => (term.length > 2 || /^\d\d/.test(term)) && index.getPostings(term).length === 1);
    return [{ ...range, basis: isMatched || isLocated ? (isMarked ? 'model' : 'match') : 'nearest' }];
  });
  const confirmedLinks = links.filter(({ basis }) => basis !== 'nearest');
  if (confirmedLinks.length > 0) return confirmedLinks;
  const markedRange = markedRanges.find(({ start, end }) => start < end && end - start <= maxMarkedLength);
  return markedRange ? [{ ...markedRange, basis: 'nearest' }] : links.slice(0, 1);
}

async function checkClaims(
  ranges: ClaimRange[],
  input: VerificationInput,
  signal: AbortSignal,
): Promise<ClaimResult[]> {
  const { answer, excerpts, contextTexts = [] } = input;
  const texts = ranges.map(({ start, end }) => answer.slice(start, Math.min(end, start + maxClaimLength)));
  const queryTerms = new Set<string>();
  for (const text of texts) {
    await yieldToEventLoop(signal);
    for (const term of extractTerms(text)) queryTerms.add(term);
  }
  const index = await SentenceIndex.build(excerpts, queryTerms, signal);
  const sourceTexts = excerpts.map(({ text }) => text);
  const language = compareLanguages(answer, sourceTexts);
  const markedRangeLists = findMarkedRanges(ranges, input);
  const claims: ClaimContext[] = [];
  for (const [claimIndex, range] of ranges.entries()) {
    await yieldToEventLoop(signal);
    const [text = '', markedRanges = []] = [texts[claimIndex], markedRangeLists[claimIndex]];
    const isMarked = (sentenceIndex: number) => {
      const sourceRange = markedRanges.length > 0 ? locateSentences(index, [sentenceIndex]) : undefined;
      return sourceRange !== undefined && markedRanges.some((markedRange) => isOverlapping(markedRange, sourceRange));
    };
    const evidence = findEvidence(index, text, isMarked);
    const isOtherLanguage = language.isOtherLanguage(text);
    claims.push({
      range,
      text,
      evidence,
      markedRanges,
      isOtherLanguage,
      isAssertion: !range.isHeading && isAssertion(text, evidence.terms, isOtherLanguage),
    });
  }

  const getSourceKind = ({ candidates }: Evidence) =>
    (index.getDocument(candidates[0] ?? -1) ?? excerpts[0])?.excerpt.kind ?? 'prose';
  const headings = excerpts.map(({ heading }) => heading);
  // An answer may count the files, or take a date from a file name. Many file names would contain any number.
  const numberContext = [
    ...contextTexts,
    ...(headings.length <= maxHeadingCount ? headings : []),
    excerpts.length > 1 ? excerpts.length : '',
  ].join('\n');
  const numberChecks = claims.map(({ text, evidence, range, isOtherLanguage }) => {
    const canLocate = !isOtherLanguage && !range.isHeading && getSourceKind(evidence) !== 'log';
    return {
      text,
      evidence: canLocate ? evidence : undefined,
      needsRelatedSentence: getSourceKind(evidence) === 'prose',
    };
  });
  const isLatinSource = isLatinScript(sourceTexts[0] ?? '');
  const nameChecks = claims.map(({ text, evidence, range, isOtherLanguage }) => ({
    text,
    // Translation changes the spelling of a name, unless the name is left in the source's script.
    checksProperNouns:
      !range.isHeading &&
      getSourceKind(evidence) === 'prose' &&
      !language.capitalizesNouns &&
      (!isOtherLanguage || (isLatinSource && !isLatinScript(text))),
    checksChineseNames: !isOtherLanguage,
  }));
  const numberLists = await new NumberVerifier(index, numberContext).findUnverified(numberChecks, signal);
  const nameLists = await findUnverifiedNames(
    nameChecks,
    [[...contextTexts, ...headings].join('\n'), ...sourceTexts],
    signal,
  );

  const assertions = claims.filter((claim) => claim.isAssertion).slice(0, maxComparedClaimCount);
  return claims.map((claim, claimIndex) => {
    const { range, evidence, isOtherLanguage } = claim;
    const absentValues: AnswerRange[] = [...(numberLists[claimIndex] ?? []), ...(nameLists[claimIndex] ?? [])]
      .map(({ start, end }) => ({ start: range.start + start, end: range.start + end }))
      .sort((a, b) => a.start - b.start);
    const unverified = absentValues.filter(
      ({ end }) => !input.isTruncated || !/^[.,]?\s*$/.test(answer.slice(end, end + 3)),
    );
    // A value that the cut may have shortened is neither an error nor a match.
    if (unverified.length === 0 && absentValues.length > 0) return createUncheckedResult(range);
    const classification = classifyClaim({
      evidence,
      isAssertion: claim.isAssertion,
      isOtherLanguage,
      hasUnverifiedValue: unverified.length > 0,
      sourceKind: getSourceKind(evidence),
      otherEvidence: assertions.filter((other) => other !== claim).map((other) => other.evidence),
    });
    const links =
      classification.reason === 'no-assertion' ? [] : findLinks(index, claim, classification.status === 'matched');
    return {
      start: range.start,
      end: range.end,
      ...classification,
      unverified,
      links: isFailedClaim(classification) ? markAsNearest(links) : links,
    };
  });
}

/**
 * Gives each claim of an answer a status and citations, without a request. Never rejects: if `signal` aborts and the
 * source is too large to finish within `timeoutAfterAbortMs`, the claims are `unchecked`.
 */
export async function verifyAnswer(input: VerificationInput, signal: AbortSignal): Promise<VerificationResult> {
  const { answer, excerpts, previous } = input;
  const ranges = excerpts.length > 0 ? parseClaimRanges(answer) : [];
  if (ranges.length === 0) return toVerificationResult([]);
  const deadline = new AbortController();
  const startTimeout = () => void setTimeout(() => deadline.abort(), timeoutAfterAbortMs).unref();
  if (signal.aborted) startTimeout();
  signal.addEventListener('abort', startTimeout);
  const checkedResults = await catchAbort(checkClaims(ranges, input, deadline.signal), deadline.signal);
  signal.removeEventListener('abort', startTimeout);
  const results = checkedResults ?? ranges.map(createUncheckedResult);
  return toVerificationResult(previous ? inheritCitations(answer, results, previous, !input.isTruncated) : results);
}
