import type { RunError, RunErrorCode } from '../../shared/errors';
import type { RunEventListener } from '../../shared/events';
import type { LanguageModel } from '../../shared/languageModel';
import { computeSummaryKey, type SummaryCache } from '../cache/summaryCache';
import { yieldToEventLoop } from '../util/async';
import { buildChunkPrompt, type ChunkPromptOptions } from './chunkPrompts';
import { isContentionError, isIrrelevantReply, requestChunkSummary } from './chunkRequest';
import type { ConcurrencyLimiter } from './concurrencyLimiter';
import type { ContextWindow } from './contextWindow';
import type { PromptContext } from './promptContext';
import type { RequestExecutor } from './requestExecutor';
import { splitSummaryLines, type SummaryLine } from './summaryLines';

/** One summary to generate: of a chunk, or of a group of chunk summaries. */
export interface ChunkTask extends ChunkPromptOptions {
  heading: string;
  /** Whether the summary's lines are linked to their passages, which only a prompt with markers needs. */
  isLinked: boolean;
  /** Called on demand, so that only the chunks in flight are held in memory twice. */
  createContext(): Promise<PromptContext>;
}

/** A summary that covers only part of its chunk has both `summary` and `error`. */
export interface ChunkResult {
  /** `lines` is empty if the chunk holds nothing for the question. */
  summary?: { text: string; lines: SummaryLine[] };
  isCached?: boolean;
  error?: RunError;
}

export interface ChunkResults {
  /** By task index. Undefined for a task that did not finish. */
  results: (ChunkResult | undefined)[];
  /** Set if the remaining tasks were dropped because of an error. */
  fatalError?: RunError;
}

export interface SummarizerOptions {
  model: Pick<LanguageModel, 'id' | 'maxOutputTokens' | 'mayQueueRequests'>;
  cache: SummaryCache;
  executor: RequestExecutor;
  contextWindow: ContextWindow;
  limiter: ConcurrencyLimiter;
  emit: RunEventListener;
  signal: AbortSignal;
}

export interface ChunkObserver {
  onText?(text: string, taskIndex: number): void | Promise<void>;
  /** `remainingMs` estimates the time until all tasks have finished. */
  onResult(result: ChunkResult, taskIndex: number, remainingMs?: number): void | Promise<void>;
}

/** These would recur on every request. */
const fatalErrorCodes: ReadonlySet<RunErrorCode> = new Set([
  'auth',
  'quota',
  'free-tier-quota',
  'sign-in',
  'wrong-path',
  'unknown-model',
  'redirect',
  'refused',
  'dns',
  'certificate',
  'proxy',
  'connect-timeout',
  'html',
] as const);

/** A job that has a summary tolerates more, so that a few bad chunks in a row do not block the rest. */
const maxConsecutiveFailures = { withoutSuccess: 3, afterSuccess: 6 };

async function parseSummary(text: string, task: ChunkTask, { passages }: PromptContext, signal: AbortSignal) {
  if (task.focus?.kind === 'question' && isIrrelevantReply(text)) return { text, lines: [] };
  return { text, lines: await splitSummaryLines(text, task.isLinked ? passages : [], task.heading, signal) };
}

/** Returns the cached result of each task, or undefined. Rejects only with `signal.reason`. */
export async function loadCachedSummaries(
  tasks: readonly ChunkTask[],
  { model, cache, signal }: Pick<SummarizerOptions, 'model' | 'cache' | 'signal'>,
  observer?: ChunkObserver,
): Promise<ChunkResults['results']> {
  const results: ChunkResults['results'] = [];
  for (const [index, task] of tasks.entries()) {
    const context = await task.createContext();
    const text = await cache.get(computeSummaryKey(model.id, buildChunkPrompt(context, task)));
    await yieldToEventLoop(signal);
    const result =
      text === undefined ? undefined : { summary: await parseSummary(text, task, context, signal), isCached: true };
    results.push(result);
    if (result) await observer?.onResult(result, index);
  }
  return results;
}

/**
 * Generates the summaries that `cachedResults` lacks. On abort, returns the results so far. Rejects only with
 * `ContextOverflowError`.
 */
export async function generateSummaries(
  tasks: readonly ChunkTask[],
  cachedResults: ChunkResults['results'],
  options: SummarizerOptions,
  observer: ChunkObserver,
): Promise<ChunkResults> {
  const { model, executor, contextWindow, limiter } = options;
  const results = [...cachedResults];
  const pendingTasks = [...tasks.entries()].filter(([index]) => !cachedResults[index]);
  let fatalError: RunError | undefined;
  let hasSuccess = pendingTasks.length < tasks.length;
  let hadFollowUp = false;
  let [consecutiveFailures, finishedCount, totalDurationMs] = [0, 0, 0];

  // On a server with one slot, a queued request evicts the prefix that a chunk's second request would reuse.
  const isSequential = () =>
    executor.isUnconfirmed(contextWindow) || (model.mayQueueRequests === true && (finishedCount === 0 || hadFollowUp));

  function estimateRemainingMs(): number {
    const remainingCount = pendingTasks.length - finishedCount;
    const concurrency = Math.min(isSequential() ? 1 : limiter.concurrency, remainingCount || 1);
    return ((totalDurationMs / finishedCount) * remainingCount) / concurrency;
  }

  await limiter.runAll(
    pendingTasks,
    async ([index, task], permit, signal) => {
      const startTimeMs = performance.now();
      const context = await task.createContext();
      const onText = (text: string) => observer.onText?.(text, index);
      const { text, error, hasFollowUp } = await requestChunkSummary(context, task, {
        ...options,
        permit,
        onText,
        signal,
      });
      if (error && !permit.isExclusive && (error.kind === 'rate-limit' || isContentionError(error))) {
        if (error.kind === 'rate-limit') permit.reportOverload();
        else permit.reportContention();
        return 'requeue';
      }
      const result = {
        summary: text === undefined ? undefined : await parseSummary(text, task, context, signal),
        error,
      };
      results[index] = result;
      hadFollowUp ||= hasFollowUp === true;
      finishedCount++;
      totalDurationMs += performance.now() - startTimeMs;
      await observer.onResult(result, index, estimateRemainingMs());
      if (!error) permit.reportSuccess();
      // The next level of the reduce stage recovers from a truncated merge.
      if (!error || (result.summary && task.subject === 'summaries')) {
        [hasSuccess, consecutiveFailures] = [true, 0];
        return 'done';
      }
      const maxFailures = hasSuccess ? maxConsecutiveFailures.afterSuccess : maxConsecutiveFailures.withoutSuccess;
      const isBelowLimit = ++consecutiveFailures < maxFailures || finishedCount === pendingTasks.length;
      if (isBelowLimit && !fatalErrorCodes.has(error.kind)) return 'done';
      fatalError ??= error;
      return 'stop';
    },
    isSequential,
    options.signal,
  );
  return { results, fatalError };
}
