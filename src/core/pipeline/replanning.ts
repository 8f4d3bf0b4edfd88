import type { RunError } from '../../shared/errors';
import type { Job } from '../../shared/job';
import type { LanguageModel } from '../../shared/languageModel';
import type { ChunkBoundaryCache } from '../cache/chunkBoundaryCache';
import type { ContextWindowCache } from '../cache/contextWindowCache';
import type { PreprocessedExcerpt } from '../preprocessing/preprocess';
import { cancelledResult, type ExecutionOptions, type ExecutionResult } from './answerGenerator';
import { probeContextWindow } from './canaryProbe';
import {
  defaultTokenLimit,
  getPromptTokenBudget,
  providerTokenLimit,
  shrinkContextWindow,
  type ContextWindow,
} from './contextWindow';
import { getProbeTokenLimit, resolveContextWindow } from './contextWindowResolver';
import type { InputLoader } from './inputLoader';
import { executePlan } from './planExecutor';
import { countJobTokens, createPlan, isSearchJob } from './planner';
import { ContextOverflowError } from './requestExecutor';
import type { RequestLog } from './requestLog';

interface ReplanningOptions extends Omit<ExecutionOptions, 'contextWindow'> {
  model: LanguageModel;
  requestLog: RequestLog;
  boundaryCache: ChunkBoundaryCache;
  contextWindowCache: ContextWindowCache;
}

/** Returns the context window for the first plan, after a probe if the job needs more than is known to fit. */
async function establishContextWindow(
  job: Job,
  inputs: readonly PreprocessedExcerpt[],
  { model, requestLog, contextWindowCache, confirm, emit, signal }: ReplanningOptions,
): Promise<{ contextWindow: ContextWindow } | { result: ExecutionResult }> {
  const smallPromptTokens = getPromptTokenBudget(defaultTokenLimit, model.maxOutputTokens);
  const isSmallJob = (await countJobTokens(job, inputs, smallPromptTokens, signal)) <= smallPromptTokens;
  const known = await resolveContextWindow(model, contextWindowCache, isSmallJob, signal);
  const isSplittable = inputs.length > 0 && !(job.task.kind === 'question' && job.task.rewrite);
  const getTokenLimit = (promptTokens: number) =>
    getProbeTokenLimit(known, { promptTokens, isSplittable }, model.maxOutputTokens);
  if (isSmallJob || !getTokenLimit(Infinity)) return { contextWindow: known };
  const jobTokens = await countJobTokens(job, inputs, Infinity, signal);
  const tokenLimit = getTokenLimit(jobTokens);
  if (!tokenLimit) return { contextWindow: known };

  const tokens = isSearchJob(job) ? Math.min(jobTokens, tokenLimit) : jobTokens;
  const requests = 1 + Math.ceil(tokens / getPromptTokenBudget(tokenLimit, model.maxOutputTokens));
  if (!(await confirm({ tokens: tokens + tokenLimit, requests }))) return { result: cancelledResult };
  const probed = await probeContextWindow(known, tokenLimit, requestLog, emit, signal);
  if ('error' in probed) return { result: { outcome: { kind: 'failed', failure: probed.error } } };
  const { contextWindow } = probed;
  const source = contextWindow.source === 'error' ? 'error' : 'probe';
  if (!contextWindow.isTransient) await contextWindowCache.set({ ...contextWindow, source });
  await emit({ type: 'status', status: { kind: 'waiting' } });
  return probed;
}

/**
 * Plans and executes the job. Plans again with a smaller context window after an overflow, and for reading everything
 * after a search that found no answer. Rejects only with `signal.reason`.
 */
export async function executeWithReplanning(
  job: Job,
  inputLoader: InputLoader,
  options: ReplanningOptions,
): Promise<ExecutionResult> {
  const { model, boundaryCache, contextWindowCache, answerStream, emit, signal } = options;
  const { maxOutputTokens } = model;
  const loadInputs = (tokenLimit: number) => inputLoader.load(getPromptTokenBudget(tokenLimit, maxOutputTokens));
  const initialInputs = await loadInputs(model.getContextWindow() ?? providerTokenLimit);
  const established = await establishContextWindow(job, initialInputs, options);
  if ('result' in established) return established.result;
  let { contextWindow } = established;
  let failure: RunError = { kind: 'too-long', detail: '' };
  for (;;) {
    const inputs = await loadInputs(contextWindow.tokenLimit);
    const plan = await createPlan(job, inputs, { contextWindow, maxOutputTokens, boundaryCache, signal });
    if (!plan) break;
    try {
      const result = await executePlan(job, plan, inputs, { ...options, contextWindow });
      if (result !== 'not-found') return result;
      await answerStream.reset();
      if (job.task.kind === 'question') job = { ...job, task: { ...job.task, readAll: true } };
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ContextOverflowError)) throw error;
      const { runError, overflow, requestedOutputTokens } = error;
      failure = runError;
      await answerStream.reset();
      const smallerWindow = shrinkContextWindow(contextWindow, overflow, { maxOutputTokens, requestedOutputTokens });
      if (!smallerWindow) break;
      contextWindow = smallerWindow;
      if (contextWindow.source === 'error' && !contextWindow.isTransient) {
        await contextWindowCache.set({ tokenLimit: contextWindow.tokenLimit, source: 'error' });
      }
      if (plan.kind === 'map-reduce') await emit({ type: 'replanned' });
    }
  }
  return { outcome: { kind: 'failed', failure } };
}
