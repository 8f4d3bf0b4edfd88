import type { RunEventListener } from '../../shared/events';
import { getTaskSources, type CoverageReport, type Job, type JobResult } from '../../shared/job';
import { t } from '../../shared/l10n';
import type { LanguageModel } from '../../shared/languageModel';
import { createChunkBoundaryCache } from '../cache/chunkBoundaryCache';
import { createContextWindowCache } from '../cache/contextWindowCache';
import { createSummaryCache } from '../cache/summaryCache';
import { createScopedStore, type CacheStore } from '../cache/typedCache';
import { preprocessSources, type PreprocessedExcerpt } from '../preprocessing/preprocess';
import type { Redactor } from '../preprocessing/redaction';
import { checkLengthLimit } from '../text/wordCount';
import { catchAbort } from '../util/async';
import { cancelledResult, type ExecutionResult } from './answerGenerator';
import { AnswerStream } from './answerStream';
import { ConcurrencyLimiter } from './concurrencyLimiter';
import type { ConfirmJob } from './confirmation';
import { computeCoverage, computeSearchCoverage, createFailedChunksError } from './coverage';
import { InputLoader } from './inputLoader';
import { executeWithReplanning } from './replanning';
import { RequestExecutor } from './requestExecutor';
import { RequestLog } from './requestLog';
import { runReviewJob } from './reviewJob';
import { verifyJobAnswer } from './verification';

export interface JobDependencies {
  model: LanguageModel;
  cache: CacheStore;
  concurrency: number;
  /** Awaited before each stage that sends text. */
  confirm: ConfirmJob;
  redactor?: Redactor;
}

function getCoverage(
  { task }: Job,
  inputs: readonly PreprocessedExcerpt[],
  { chunkStates = [], searchResults, isMergeTruncated }: ExecutionResult,
): CoverageReport | undefined {
  if (task.kind === 'question' && task.rewrite) return task.rewrite.coverage;
  if (getTaskSources(task).length === 0) return undefined;
  if (searchResults) return computeSearchCoverage(task, inputs, searchResults);
  const coverage = computeCoverage(task, inputs, chunkStates);
  // Listed as a failure, so that the answer is generated again and not continued.
  if (isMergeTruncated)
    coverage.failed.push({
      label: t('Merged summaries'),
      failure: { kind: 'chunk-truncated', detail: '' },
    });
  return coverage;
}

/** Runs the stages preprocess, plan, map, reduce, answer and verify. Resolves with one outcome; only bugs reject. */
export async function runJob(
  job: Job,
  { model, cache, concurrency, confirm, redactor }: JobDependencies,
  emit: RunEventListener,
  signal: AbortSignal,
): Promise<JobResult> {
  const { task } = job;
  const store = createScopedStore(cache);
  const boundaryCache = createChunkBoundaryCache(store);
  const contextWindowCache = createContextWindowCache(cache, model);
  const requestLog = new RequestLog(model);
  const answerStream = new AnswerStream(emit, job);
  const inputLoader = new InputLoader(task, (promptTokenBudget) =>
    preprocessSources(task, signal, { promptTokenBudget, redactor }),
  );

  if (job.review)
    return runReviewJob(job, job.review, {
      model,
      inputLoader,
      boundaryCache,
      contextWindowCache,
      confirm,
      emit,
      signal,
    });

  const execution = executeWithReplanning(job, inputLoader, {
    model,
    requestLog,
    cache: createSummaryCache(store),
    boundaryCache,
    contextWindowCache,
    executor: new RequestExecutor(model, requestLog, contextWindowCache),
    limiter: new ConcurrencyLimiter(concurrency),
    confirm,
    answerStream,
    emit,
    signal,
  });
  const result = await catchAbort(execution, signal, cancelledResult);
  await answerStream.flush();
  const { text, reasoning } = answerStream;
  const totals = requestLog.computeTotals(result.context !== undefined);

  const coverage = getCoverage(job, inputLoader.inputs, result);
  let { outcome } = result;
  const hasFailedChunk = result.chunkStates?.some(({ error }) => error);
  if (coverage && hasFailedChunk && outcome.kind !== 'cancelled' && outcome.kind !== 'failed') {
    outcome = { kind: 'failed', failure: createFailedChunksError(coverage, outcome.kind) };
  }
  const isComplete = outcome.kind === 'complete';
  if (isComplete) store.releaseEntries();
  // A Continue that changed nothing leaves the earlier result as it was.
  const kept = !isComplete && text === job.partialText ? job.partialResult : undefined;
  const rawText = kept?.rawText ?? answerStream.rawText;
  return {
    outcome,
    text,
    ...(!isComplete && rawText !== text && { rawText }),
    reasoning,
    ...totals,
    coverage: kept?.coverage ?? coverage,
    ...(kept?.citations
      ? { citations: kept.citations, claims: kept.claims, unverifiedNumbers: kept.unverifiedNumbers ?? [] }
      : await verifyJobAnswer(job, inputLoader.inputs, result, answerStream, signal)),
    omittedTurnCount: result.omittedTurnCount ?? 0,
    lengthViolation: await checkLengthLimit(text, task.kind === 'summary' ? task.summaryOptions.limit : task.limit),
  };
}
