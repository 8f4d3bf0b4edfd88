import { removeDiscourseTerms } from '../retrieval/discourseTerms';
import { isRefusal, startsWithApology } from '../text/refusal';
import { extractTerms, extractWordTerms } from '../text/terms';
import { compareLanguages } from './languageComparison';

/** The share of a summary's terms that may come from the instructions before it counts as an echo of them. */
const maxEchoShare = 0.7;
const minSharedShare = 0.15;

/**
 * Whether `summary` is about `chunkText`. It is not if it is empty, a refusal, an echo of `instructionText`, or prose
 * in the chunk's language that shares almost no term with it.
 */
export function hasChunkEvidence(summary: string, chunkText: string, instructionText: string): boolean {
  if (!/[\p{L}\p{N}]/u.test(summary) || isRefusal(summary, [chunkText])) return false;
  const [chunkTerms, instructionTerms] = [extractTerms(chunkText), extractTerms(instructionText)];
  const terms = [...extractWordTerms(summary)];
  const sharedTerms = removeDiscourseTerms(terms).filter((term) => chunkTerms.has(term) && !instructionTerms.has(term));
  // A transcript may itself start with an apology, so a refusal is one that the chunk does not account for.
  if (startsWithApology(summary) && sharedTerms.length < terms.length / 2) return false;
  const isCopied = terms.every((term) => chunkTerms.has(term));
  if (!isCopied && terms.filter((term) => instructionTerms.has(term)).length > terms.length * maxEchoShare)
    return false;
  if (isCopied || sharedTerms.length >= Math.min(3, Math.max(1, terms.length * minSharedShare))) return true;
  // Terms prove nothing in another language, or for code and data, which a summary describes in other words.
  const symbolCount = chunkText.replace(/[\p{L}\s.,'"’“”，。、]+/gu, '').length;
  return symbolCount > chunkText.length * 0.1 || compareLanguages(summary, [chunkText]).isOtherLanguage(summary);
}
