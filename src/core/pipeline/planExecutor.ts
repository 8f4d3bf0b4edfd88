import type { Job } from '../../shared/job';
import type { PreprocessedExcerpt } from '../preprocessing/preprocess';
import { sumTokens } from '../text/tokenEstimator';
import { catchAbort } from '../util/async';
import {
  cancelledResult,
  generateAnswer,
  hasAnswered,
  type ExecutionOptions,
  type ExecutionResult,
} from './answerGenerator';
import type { Chunk } from './chunks';
import type { JobEstimate } from './confirmation';
import type { ChunkState } from './coverage';
import { getSummaryWordLimit, reduceSummaries, summarizeChunks } from './mapReduce';
import { markerOverheadRatio, type DirectPlan, type ExecutionPlan, type MapReducePlan } from './planner';
import { createChunkContext, createSummariesContext, getSourceAttributes } from './promptContext';
import { createOverviewPassages, emitDirectorySummaries } from './repositoryOverview';
import { executeRewritePlan } from './rewrite';
import { executeSearchPlan } from './search';

async function executeDirectPlan(job: Job, plan: DirectPlan, options: ExecutionOptions): Promise<ExecutionResult> {
  const { chunk } = plan;
  const context = await createChunkContext(chunk, options.signal);
  const historyTokenBudget = plan.contentTokenBudget - sumTokens(chunk) * markerOverheadRatio;
  const result = await generateAnswer(job, { context, historyTokenBudget }, options);
  return { ...result, chunkStates: [{ chunk, status: hasAnswered(result, options) ? 'read' : 'unread' }] };
}

/** Each summary is sent once more, and merging the summaries takes further requests. */
function estimateMapReduce(plan: MapReducePlan, uncachedChunks: Chunk[]): JobEstimate {
  const summaryTokens = plan.chunks.reduce((sum, chunk) => sum + getSummaryWordLimit(chunk, plan) * 2, 0);
  const requests = uncachedChunks.length + Math.ceil(summaryTokens / plan.chunkTokenBudget);
  return { tokens: sumTokens(uncachedChunks.flat()) + summaryTokens + requests * plan.chunkOverheadTokens, requests };
}

async function executeMapReducePlan(
  job: Job,
  plan: MapReducePlan,
  inputs: readonly PreprocessedExcerpt[],
  options: ExecutionOptions,
): Promise<ExecutionResult> {
  const { emit, confirm, signal } = options;
  const { results, fatalError } = await summarizeChunks(job, plan, options, (uncachedChunks) =>
    confirm(estimateMapReduce(plan, uncachedChunks)),
  );
  const chunkStates = plan.chunks.map((chunk, index): ChunkState => {
    const { summary, isCached, error } = results[index] ?? {};
    return { chunk, status: !summary || error ? 'unread' : isCached ? 'cached' : 'read', error };
  });
  // With no summary at all, the first chunk's error is reported itself, because it names the remedy.
  const failure = fatalError ?? (results.some((result) => result?.summary) ? undefined : results[0]?.error);
  if (failure && !signal.aborted) {
    const failedCount = chunkStates.filter(({ error }) => error).length;
    const params = { ...failure.params, failedCount, chunkCount: chunkStates.length };
    return { outcome: { kind: 'failed', failure: { ...failure, params } }, chunkStates };
  }
  if (results.includes(undefined)) return { ...cancelledResult, chunkStates };
  if (plan.isOverview) await emitDirectorySummaries(plan, results, emit);

  async function answerFromSummaries(): Promise<ExecutionResult> {
    const summaries = results.flatMap((result) => (result?.summary?.lines.length ? [result.summary.lines] : []));
    const attributes = getSourceAttributes(inputs);
    const keyPassages = plan.isOverview ? await createOverviewPassages(inputs, plan.sourceTokenBudget, signal) : [];
    const tokenBudget = plan.sourceTokenBudget - sumTokens(keyPassages);
    const reduced = await reduceSummaries(job, { summaries, attributes, tokenBudget }, plan, options);
    if ('error' in reduced) return { outcome: { kind: 'failed', failure: reduced.error } };
    const passages = [...keyPassages, ...reduced.lines];
    await emit({ type: 'status', status: { kind: 'waiting' } });
    const historyTokenBudget = plan.contentTokenBudget - sumTokens(passages);
    const result = await generateAnswer(
      job,
      { context: createSummariesContext(passages, attributes), historyTokenBudget },
      options,
    );
    if (!reduced.isTruncated) return result;
    const failedOutcome = { kind: 'failed', failure: { kind: 'merge-truncated', detail: '' } } as const;
    return {
      ...result,
      outcome: result.outcome.kind === 'complete' ? failedOutcome : result.outcome,
      isMergeTruncated: true,
    };
  }
  return { ...(await catchAbort(answerFromSummaries(), signal, cancelledResult)), chunkStates };
}

/** Returns `not-found` if a search did not answer the question. Rejects only with `signal.reason` or `ContextOverflowError`. */
export function executePlan(
  job: Job,
  plan: ExecutionPlan,
  inputs: readonly PreprocessedExcerpt[],
  options: ExecutionOptions,
): Promise<ExecutionResult | 'not-found'> {
  switch (plan.kind) {
    case 'direct':
      return executeDirectPlan(job, plan, options);
    case 'map-reduce':
      return executeMapReducePlan(job, plan, inputs, options);
    case 'search':
      return executeSearchPlan(job, plan, inputs, options);
    case 'rewrite':
      return executeRewritePlan(job, plan, inputs, options);
  }
}
