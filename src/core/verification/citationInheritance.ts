import { isFailedClaim, type AnswerRange } from '../../shared/claims';
import type { CheckedAnswer } from '../../shared/job';
import { findFloorIndex } from '../text/offsetMap';
import { extractWordTerms } from '../text/terms';
import { markAsNearest, toClaimResults, type ClaimResult } from './claimResult';
import { compareLanguages } from './languageComparison';

const maxLinkCount = 3;
/** The share of the shorter claim, by terms or by relative position, that two versions of it must have in common. */
const minOverlap = 0.4;

function groupByLine(text: string, claims: readonly ClaimResult[]): ClaimResult[][] {
  const lineBreakOffsets = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return [...Map.groupBy(claims, ({ start }) => findFloorIndex(lineBreakOffsets, start)).values()];
}

/** Returns the range of `claim` as fractions of the range of `group`. */
function getRelativeRange(claim: AnswerRange, group: readonly AnswerRange[]): AnswerRange {
  const [start, end] = [group[0]?.start ?? 0, group.at(-1)?.end ?? 1];
  return { start: (claim.start - start) / (end - start), end: (claim.end - start) / (end - start) };
}

function alignGroup(
  claims: ClaimResult[],
  originals: ClaimResult[],
  isLastCut: boolean,
): [ClaimResult, ClaimResult[]][] {
  return claims.map((claim, index) => {
    if (claims.length === originals.length || isLastCut) return [claim, originals.slice(index, index + 1)];
    const range = getRelativeRange(claim, claims);
    const isOverlapping = (original: ClaimResult) => {
      const { start, end } = getRelativeRange(original, originals);
      const overlap = Math.min(end, range.end) - Math.max(start, range.start);
      return overlap >= minOverlap * Math.min(end - start, range.end - range.start);
    };
    return [claim, originals.filter(isOverlapping)];
  });
}

/** A translation keeps the order of the claims, and usually the lines. */
function alignTranslation(lines: ClaimResult[][], originalLines: ClaimResult[][], isComplete: boolean) {
  if (isComplete && lines.length !== originalLines.length)
    return new Map(alignGroup(lines.flat(), originalLines.flat(), false));
  return new Map(
    lines.flatMap((line, index) =>
      alignGroup(line, originalLines[index] ?? [], !isComplete && index === lines.length - 1),
    ),
  );
}

/**
 * Carries the results for `previous` over to its rewrite or continuation `answer`. An unchanged claim keeps its result.
 * A claim that code cannot check gets the citations of the claims that it rewords, and fails if one of them failed.
 */
export function inheritCitations(
  answer: string,
  results: ClaimResult[],
  previous: CheckedAnswer,
  isComplete: boolean,
): ClaimResult[] {
  const originals = toClaimResults(previous);
  const originalTexts = originals.map(({ start, end }) => previous.text.slice(start, end));
  // Reversed, so that the first of several equal claims is kept.
  const originalsByText = new Map(
    originals.map((original, index) => [originalTexts[index], original] as const).reverse(),
  );
  const originalTerms = originalTexts.map(extractWordTerms);
  const language = compareLanguages(answer, [previous.text]);
  const translations = alignTranslation(
    groupByLine(answer, results),
    groupByLine(previous.text, originals),
    isComplete,
  );
  const findRewordedClaims = (text: string) => {
    const terms = [...extractWordTerms(text)];
    return originals.filter((_, index) => {
      const otherTerms = originalTerms[index] ?? new Set();
      const sharedCount = terms.filter((term) => otherTerms.has(term)).length;
      return sharedCount >= Math.max(2, minOverlap * Math.min(terms.length, otherTerms.size));
    });
  };
  return results.map((result) => {
    const text = answer.slice(result.start, result.end);
    const identical = originalsByText.get(text);
    if (identical) {
      const shiftRange = ({ start, end }: AnswerRange) => ({
        start: start + result.start - identical.start,
        end: end + result.start - identical.start,
      });
      return { ...identical, ...shiftRange(identical), unverified: identical.unverified.map(shiftRange) };
    }
    const lacksEvidence = result.reason === 'unverified-value' && result.links.length === 0;
    if (!lacksEvidence && (result.status !== 'unchecked' || result.reason === 'no-assertion')) return result;
    const sources = language.isOtherLanguage(text) ? (translations.get(result) ?? []) : findRewordedClaims(text);
    const links = sources.flatMap((source) => source.links).slice(0, maxLinkCount);
    if (lacksEvidence) return { ...result, links: markAsNearest(links) };
    const failedSource = sources.find(isFailedClaim);
    if (failedSource) {
      const reason = failedSource.reason === 'unverified-value' ? 'no-evidence' : failedSource.reason;
      return { ...result, status: failedSource.status, reason, links: failedSource.links };
    }
    return links.length > 0 ? { ...result, links } : result;
  });
}
