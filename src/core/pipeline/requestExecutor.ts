import type { RunError } from '../../shared/errors';
import type { RunEventListener } from '../../shared/events';
import type { LanguageModel, Message, ModelRequest, ModelResponse } from '../../shared/languageModel';
import type { ContextWindowCache } from '../cache/contextWindowCache';
import { countTokens } from '../text/tokenEstimator';
import { probeFillRatio } from './canaryProbe';
import {
  defaultTokenLimit,
  getOutputTokenCap,
  getPromptTokenBudget,
  minSpeculativeTokenLimit,
  type ContextWindow,
  type PromptOverflow,
} from './contextWindow';
import type { RequestLog, RequestPurpose } from './requestLog';
import { TruncationDetector } from './truncationDetector';

/** A prompt did not fit. `runJob` catches this and plans again for a smaller context window. */
export class ContextOverflowError extends Error {
  constructor(
    readonly runError: RunError,
    readonly overflow: PromptOverflow,
    /** The output limit that the request had. */
    readonly requestedOutputTokens: number | undefined,
  ) {
    super(`A prompt of ${overflow.promptTokens} tokens exceeded the context window.`);
  }
}

const smallPromptTokens = getPromptTokenBudget(defaultTokenLimit, undefined);
const messageOverheadTokens = 5;

export async function countPromptTokens(messages: readonly Message[], signal: AbortSignal): Promise<number> {
  let tokens = 0;
  for (const { content } of messages) tokens += messageOverheadTokens + (await countTokens(content, signal));
  return tokens;
}

interface PipelineRequest extends ModelRequest {
  purpose: RequestPurpose;
  contextWindow: ContextWindow;
  /** Other requests of this job may be in flight. An overflow of a shared cache is then returned, not thrown. */
  isConcurrent?: boolean;
}

/** Sends the requests of one job, and throws `ContextOverflowError` for a prompt that was rejected or truncated. */
export class RequestExecutor {
  private readonly truncationDetector: TruncationDetector;
  private maxAcceptedPromptTokens = 0;
  /** The context window under which a request last succeeded. */
  private confirmedWindow: ContextWindow | undefined;
  /** The last request that overflowed. It is not sent again unless a new plan makes it smaller. */
  private lastOverflowError: ContextOverflowError | undefined;

  constructor(
    private readonly model: LanguageModel,
    private readonly requestLog: RequestLog,
    private readonly contextWindowCache: ContextWindowCache,
  ) {
    this.truncationDetector = new TruncationDetector(requestLog);
  }

  /** Whether `contextWindow` is a guess of this job under which no request has succeeded yet. */
  isUnconfirmed(contextWindow: ContextWindow): boolean {
    return contextWindow.source === 'guess' && contextWindow.guessCount > 0 && contextWindow !== this.confirmedWindow;
  }

  async sendRequest(
    { purpose, contextWindow, isConcurrent, ...request }: PipelineRequest,
    emit: RunEventListener,
    signal: AbortSignal,
  ): Promise<ModelResponse> {
    const { messages, partialText = '' } = request;
    const promptTokens = (await countPromptTokens(messages, signal)) + (await countTokens(partialText, signal));
    const outputLimit = request.maxOutputTokens ?? this.model.maxOutputTokens;
    const isFirstSmallRequest = this.requestLog.isEmpty && purpose === 'answer' && promptTokens <= smallPromptTokens;
    const outputCap = isFirstSmallRequest ? undefined : getOutputTokenCap(contextWindow, promptTokens, outputLimit);
    const requestedOutputTokens = outputCap ?? outputLimit;
    // The server may truncate this prompt without any sign.
    if (contextWindow.source === 'probe' && promptTokens > contextWindow.tokenLimit * probeFillRatio) {
      throw new ContextOverflowError(
        { kind: 'too-long', detail: '' },
        { promptTokens, isTransient: true },
        requestedOutputTokens,
      );
    }
    const { lastOverflowError } = this;
    if (lastOverflowError && promptTokens >= lastOverflowError.overflow.promptTokens) {
      if (requestedOutputTokens === lastOverflowError.requestedOutputTokens) throw lastOverflowError;
    }
    const maxOutputTokens = outputCap ?? request.maxOutputTokens;
    const response = await this.requestLog.sendRequest({ ...request, maxOutputTokens }, purpose, emit, signal);
    const { outcome } = response;
    if (outcome.kind === 'cancelled') return response;
    if (isConcurrent && outcome.kind === 'failed' && outcome.failure.overflow?.cause === 'shared-cache')
      return response;

    const evidence =
      this.findRejection(response, promptTokens, partialText) ??
      (await this.findTruncation(response, { messages, promptTokens }, contextWindow, signal));
    if (evidence) {
      const { failure, ...overflow } = evidence;
      throw (this.lastOverflowError = new ContextOverflowError(
        failure,
        { ...overflow, promptTokens },
        requestedOutputTokens,
      ));
    }
    if (outcome.kind !== 'failed') {
      this.maxAcceptedPromptTokens = Math.max(this.maxAcceptedPromptTokens, promptTokens);
      const isNewlyConfirmed = this.isUnconfirmed(contextWindow) && !contextWindow.isTransient;
      this.confirmedWindow = contextWindow;
      if (isNewlyConfirmed)
        await this.contextWindowCache.set({ tokenLimit: contextWindow.tokenLimit, source: 'guess' });
    }
    return response;
  }

  /** An ambiguous error counts as an overflow only if nothing was generated and no prompt of this size has succeeded. */
  private findRejection({ outcome, text, reasoning }: ModelResponse, promptTokens: number, partialText: string) {
    if (outcome.kind !== 'failed' || !outcome.failure.overflow) return undefined;
    const { certainty, tokenLimit, cause } = outcome.failure.overflow;
    const isSpeculative = certainty === 'possible';
    const minPromptTokens = isSpeculative ? minSpeculativeTokenLimit : smallPromptTokens;
    const isUntriedSize = promptTokens > Math.max(minPromptTokens, this.maxAcceptedPromptTokens * 1.1);
    if (certainty !== 'certain' && !(isUntriedSize && !reasoning && text === partialText)) return undefined;
    return { failure: outcome.failure, tokenLimit, isSpeculative, isTransient: cause !== undefined };
  }

  private async findTruncation(
    { promptTokens: reportedTokens }: ModelResponse,
    prompt: { messages: readonly Message[]; promptTokens: number },
    contextWindow: ContextWindow,
    signal: AbortSignal,
  ) {
    if (reportedTokens === undefined) return undefined;
    if (!(await this.truncationDetector.isTruncated(reportedTokens, prompt, contextWindow, signal))) return undefined;
    const params = { reportedTokens, promptTokens: prompt.promptTokens };
    return { failure: { kind: 'prompt-truncated', detail: '', params } as const, tokenLimit: reportedTokens };
  }
}
