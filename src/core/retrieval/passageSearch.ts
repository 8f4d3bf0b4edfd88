import type { PastTurn } from '../../shared/job';
import { findFloorIndex, type OffsetRange } from '../text/offsetMap';
import { extractTerms } from '../text/terms';
import { estimateTokens } from '../text/tokenEstimator';
import { yieldToEventLoop } from '../util/async';
import { removeDiscourseTerms } from './discourseTerms';
import { SentenceIndex, type SearchDocument } from './sentenceIndex';

export interface DocumentRange extends OffsetRange {
  documentIndex: number;
}

export interface PassageQuery {
  documents: readonly SearchDocument[];
  question: string;
  /** The last turn supplies the terms that a pronoun in `question` refers to. */
  history?: readonly PastTurn[];
  /** Cached chunk summaries. One that matches the question raises the score of its range. */
  summaries?: readonly (DocumentRange & { text: string })[];
  /** Selected before any match of a term. If they exceed `tokenBudget`, the search has no result. */
  requiredRanges?: readonly DocumentRange[];
  tokenBudget: number;
}

export interface FoundPassage extends DocumentRange {
  /** Includes the heading and the gap mark that a prompt adds. */
  tokenCount: number;
}

/** Consecutive sentences of one document. The unit of selection. */
interface Block extends DocumentRange {
  firstSentence: number;
}

const minBlockLength = 200;
const gapTokenCount = 8;
/** The distance in characters over which a match's influence on its neighbors falls to 1/e, per token of the budget. */
const decayLengthPerToken = 0.8;
/** The share of the budget for the best single matches, which smoothing alone could rank below a dense region. */
const exactMatchShare = 0.15;
const densitySaturation = 20;
const [previousQuestionWeight, previousAnswerWeight] = [0.5, 0.15];
const referencePattern =
  /\b(?:it|its|they|them|their|he|him|his|she|her|that|this|those|these|there|then|else|more)\b|^\W*(?:and|what about|how about)\b|[它他她这那其该此呢]/i;

function buildQuery({ question, history }: PassageQuery): Map<string, number> {
  const query = new Map<string, number>();
  const addTerms = (text: string, weight: number) => {
    for (const term of removeDiscourseTerms(extractTerms(text))) if (!query.has(term)) query.set(term, weight);
  };
  addTerms(question, 1);
  const previousTurn = history?.at(-1);
  if (previousTurn && (query.size < 2 || referencePattern.test(question))) {
    addTerms(previousTurn.question, previousQuestionWeight);
    addTerms(previousTurn.answer.slice(0, 600), previousAnswerWeight);
  }
  return query;
}

/** Groups sentences into blocks that cover each document without gaps, and start at a line where one is near. */
function buildBlocks({ sentences, documents }: SentenceIndex): Block[] {
  const blocks: Block[] = [];
  for (const [sentenceIndex, { documentIndex, start }] of sentences.entries()) {
    const text = documents[documentIndex]?.text ?? '';
    const previous = blocks.at(-1);
    if (previous?.documentIndex !== documentIndex) {
      blocks.push({ documentIndex, start: 0, end: text.length, firstSentence: sentenceIndex });
      continue;
    }
    const gapStart = sentences[sentenceIndex - 1]?.end ?? 0;
    const lineStart = gapStart + text.slice(gapStart, start).lastIndexOf('\n') + 1;
    const startsLine = lineStart > gapStart;
    if (start - previous.start < minBlockLength * (startsLine ? 1 : 3)) continue;
    previous.end = startsLine ? lineStart : start;
    blocks.push({ documentIndex, start: previous.end, end: text.length, firstSentence: sentenceIndex });
  }
  return blocks;
}

/** Spreads each value to the neighboring blocks of its document, with exponential decay. */
function smoothValues(values: Float32Array, blocks: Block[], decayLength: number): Float32Array {
  const smoothed = values.slice();
  for (const direction of [1, -1]) {
    let carried = 0;
    for (let index = direction > 0 ? 1 : blocks.length - 2; index >= 0 && index < blocks.length; index += direction) {
      const [block, neighbor] = [blocks[index], blocks[index - direction]];
      if (!block || block.documentIndex !== neighbor?.documentIndex) carried = 0;
      else {
        const distance = Math.abs(block.start + block.end - neighbor.start - neighbor.end) / 2;
        carried = (carried + (values[index - direction] ?? 0)) * Math.exp(-distance / decayLength);
      }
      smoothed[index] = (smoothed[index] ?? 0) + carried;
    }
  }
  return smoothed;
}

/** Returns each block's own score, and its score with the matches in its neighborhood. */
async function scoreBlocks(query: PassageQuery, signal: AbortSignal) {
  const termWeights = buildQuery(query);
  const index = await SentenceIndex.build(query.documents, termWeights.keys(), signal);
  const blocks = buildBlocks(index);
  const firstSentences = blocks.map(({ firstSentence }) => firstSentence);
  // A heading or a summary describes a range, so its terms count for every block in that range.
  const descriptionTerms = blocks.map((): Set<string>[] => []);
  const blockIndexesByDocument = Map.groupBy(blocks.keys(), (blockIndex) => blocks[blockIndex]?.documentIndex);
  const headings = query.documents.map(({ heading, text }, documentIndex) => ({
    documentIndex,
    start: 0,
    end: text.length,
    text: heading,
  }));
  for (const { documentIndex, start, end, text } of [...headings, ...(query.summaries ?? [])]) {
    await yieldToEventLoop(signal);
    const terms = new Set([...extractTerms(text)].filter((term) => termWeights.has(term)));
    if (terms.size === 0) continue;
    for (const blockIndex of blockIndexesByDocument.get(documentIndex) ?? []) {
      const block = blocks[blockIndex];
      if (block && block.start < end && block.end > start) descriptionTerms[blockIndex]?.push(terms);
    }
  }
  const ownScores = new Float32Array(blocks.length);
  const smoothedScores = new Float32Array(blocks.length);
  for (const [term, queryWeight] of termWeights) {
    await yieldToEventLoop(signal);
    const counts = new Float32Array(blocks.length);
    for (const sentenceIndex of index.getPostings(term)) counts[findFloorIndex(firstSentences, sentenceIndex)] = 1;
    const isDescribed = descriptionTerms.map((termSets) => termSets.some((terms) => terms.has(term)));
    const blockCount = counts.reduce((sum, count, blockIndex) => sum + (isDescribed[blockIndex] ? 1 : count), 0);
    const weight = queryWeight * Math.log(1 + (blocks.length - blockCount + 0.5) / (blockCount + 0.5));
    const densities = smoothValues(counts, blocks, query.tokenBudget * decayLengthPerToken);
    for (const [blockIndex, count] of counts.entries()) {
      const density = (densities[blockIndex] ?? 0) + (isDescribed[blockIndex] ? 1 : 0);
      ownScores[blockIndex] = (ownScores[blockIndex] ?? 0) + weight * count;
      // The saturation favors a region with several of the terms over one that repeats a single term.
      smoothedScores[blockIndex] =
        (smoothedScores[blockIndex] ?? 0) + (weight * density) / (density + densitySaturation);
    }
  }
  return { blocks, ownScores, smoothedScores };
}

/** `ranges` are in source order. */
function findOverlappingBlocks(blocks: Block[], ranges: readonly DocumentRange[]): number[] {
  let rangeIndex = 0;
  return [...blocks.entries()].flatMap(([blockIndex, { documentIndex, start, end }]) => {
    let range = ranges[rangeIndex];
    while (range && (range.documentIndex - documentIndex || range.end - start) <= 0) range = ranges[++rangeIndex];
    return range?.documentIndex === documentIndex && range.start < end ? blockIndex : [];
  });
}

const rankIndexes = (scores: Float32Array) =>
  [...scores.keys()].filter((index) => scores[index]).sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));

/**
 * Returns the passages that best match a question, with their neighbors, in source order and within `tokenBudget`.
 * Returns none if no term of the question occurs.
 */
export async function searchPassages(query: PassageQuery, signal: AbortSignal): Promise<FoundPassage[]> {
  const { blocks, ownScores, smoothedScores } = await scoreBlocks(query, signal);
  const tokenCounts = new Map<number, number>();
  const getOverhead = ({ documentIndex }: Block) =>
    gapTokenCount + estimateTokens(query.documents[documentIndex]?.heading ?? '');
  let usedTokenCount = 0;
  const selectBlocks = (blockIndexes: number[], budget: number) => {
    for (const blockIndex of blockIndexes) {
      const block = blocks[blockIndex];
      if (!block || tokenCounts.has(blockIndex)) continue;
      const tokenCount = estimateTokens(query.documents[block.documentIndex]?.text.slice(block.start, block.end) ?? '');
      const joinedCount = [blockIndex - 1, blockIndex + 1].filter(
        (neighbor) => tokenCounts.has(neighbor) && blocks[neighbor]?.documentIndex === block.documentIndex,
      ).length;
      const cost = tokenCount + getOverhead(block) * (1 - joinedCount);
      // The best match may exceed the share of the first pass.
      if (usedTokenCount + cost > (tokenCounts.size === 0 ? query.tokenBudget : budget)) return;
      usedTokenCount += cost;
      tokenCounts.set(blockIndex, tokenCount);
    }
  };
  const requiredBlocks = findOverlappingBlocks(blocks, query.requiredRanges ?? []);
  selectBlocks(requiredBlocks, query.tokenBudget);
  if (tokenCounts.size < requiredBlocks.length) return [];
  selectBlocks(
    rankIndexes(ownScores),
    Math.min(query.tokenBudget, usedTokenCount + query.tokenBudget * exactMatchShare),
  );
  selectBlocks(rankIndexes(smoothedScores), query.tokenBudget);

  const passages: FoundPassage[] = [];
  for (const [blockIndex, block] of blocks.entries()) {
    const tokenCount = tokenCounts.get(blockIndex);
    if (tokenCount === undefined) continue;
    const { documentIndex, start, end } = block;
    const previous = passages.at(-1);
    if (previous?.documentIndex === documentIndex && previous.end === start) {
      previous.end = end;
      previous.tokenCount += tokenCount;
    } else passages.push({ documentIndex, start, end, tokenCount: tokenCount + getOverhead(block) });
  }
  return passages;
}
