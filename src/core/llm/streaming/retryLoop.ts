import { setTimeout as sleep } from 'node:timers/promises';
import type { RunError } from '../../../shared/errors';
import type { Outcome, RunEvent, RunEventListener, RunStatus } from '../../../shared/events';
import type { ModelRequest, ModelResponse } from '../../../shared/languageModel';
import { isRefusal } from '../../text/refusal';
import { catchAbort, raceAbort } from '../../util/async';
import { createLimitError, limits } from '../adapters/limits';
import { emptyReplyError } from '../adapters/overflowClassifier';
import type { FinishReason, RequestError, ResponseContent, ResponseState, StreamPart } from '../adapters/streamPart';
import { type AttemptRequest, droppedError, type ModelBackend, runAttempt } from './attempt';
import { Backoff } from './backoff';
import { endsMidSentence } from './continuation';
import { estimateTokensFromSamples, MetricsCollector } from './metrics';
import { ResponseAccumulator } from './responseAccumulator';

const maxCorrectionCount = 8;

function toRunError({ kind, detail, status, params, overflow }: RequestError): RunError {
  return { kind, detail, ...(status && { status }), ...(params && { params }), ...(overflow && { overflow }) };
}

/** One reply: retries before any text, continues or regenerates after some, and ends with one outcome. */
class RetryLoop {
  private readonly accumulator: ResponseAccumulator;
  private readonly metrics: MetricsCollector;
  private readonly backoff = new Backoff();
  private readonly counts = { retries: 0, resumes: 0, regenerations: 0 };
  private correctionCount = 0;

  constructor(
    private readonly backend: ModelBackend,
    private readonly request: ModelRequest,
    private readonly emit: RunEventListener,
    private readonly signal: AbortSignal,
  ) {
    this.accumulator = new ResponseAccumulator(request);
    this.metrics = new MetricsCollector(backend.prices);
  }

  async run(): Promise<ModelResponse> {
    await this.emitStatus({ kind: 'waiting' });
    let outcome: Outcome | undefined;
    while (!outcome) outcome = this.signal.aborted ? { kind: 'cancelled' } : await this.sendAttempt();
    await this.emitEvents(this.accumulator.takeEvents(true));
    const { text, reasoning } = this.accumulator;
    const isEmpty = outcome.kind === 'complete' && !text;
    return {
      outcome: isEmpty ? { kind: 'failed', failure: emptyReplyError } : outcome,
      text,
      reasoning,
      ...this.metrics.buildReport(this.counts),
    };
  }

  /** Resolves with the outcome, or with undefined when another attempt should follow. */
  private async sendAttempt(): Promise<Outcome | undefined> {
    const { accumulator, backend, request, signal } = this;
    const isRegeneration = this.counts.regenerations > 0;
    const attemptRequest: AttemptRequest = {
      messages: accumulator.beginResponse(isRegeneration),
      maxOutputTokens: request.maxOutputTokens,
      ...(isRegeneration &&
        request.isPartialTextAtLimit && { exhaustedOutputTokens: estimateTokensFromSamples(accumulator.text) }),
    };
    const state = await runAttempt(backend, attemptRequest, (...batch) => this.handleContent(...batch), signal);
    const isCancelled = signal.aborted;
    const error = state.error ?? (this.isUnconfirmedFinish(state) ? droppedError : undefined);
    const finishReason = isCancelled || error ? undefined : this.reviewFinishReason(state.finishReason);
    this.metrics.recordRequest(attemptRequest.messages, state.usage, finishReason !== undefined);
    accumulator.endResponse(finishReason);
    await this.emitEvents(accumulator.takeEvents());
    if (isCancelled) return { kind: 'cancelled' };

    // A continuation has a longer prompt, which may overflow where the original one did not.
    const isOverflow = error?.overflow !== undefined && !error.isRetryable && !error.overflow.cause;
    const hasEndedUnjoined = accumulator.isUnjoined && (isOverflow || state.isFinishInferred);
    if (accumulator.isUnproved || hasEndedUnjoined) return this.startRegeneration();
    if (!finishReason) return this.recoverFromError(error ?? droppedError);
    if (accumulator.candidateText) return { kind: finishReason };
    if (finishReason === 'complete') return { kind: 'failed', failure: emptyReplyError };
    if (finishReason === 'filtered' || !backend.adaptToReasoning?.(attemptRequest)) return { kind: finishReason };
    this.counts.retries++;
    await this.restartResponse();
    return undefined;
  }

  /** Returns the parts that end the attempt early, if any. */
  private async handleContent(content: ResponseContent, state: ResponseState): Promise<StreamPart[]> {
    const { accumulator } = this;
    this.metrics.recordRead(content);
    accumulator.addContent(content, !state.finishReason);
    const events = accumulator.takeEvents();
    await this.emitEvents(events);
    // A reasoning event ends the status, and the regenerated text emits no event.
    if (events.length > 0 && accumulator.mode === 'regeneration') await this.emitStatus({ kind: 'regenerating' });
    if (accumulator.totalLength > limits.replyLength)
      return [{ type: 'error', error: createLimitError('replyLength') }];
    if (accumulator.isLooping) return [{ type: 'error', error: { kind: 'repetition', detail: '' } }];
    if (accumulator.hasStopToken) return [{ type: 'finish', reason: 'complete' }, { type: 'close' }];
    return accumulator.isUnproved ? [{ type: 'close' }] : [];
  }

  /** Most servers give a refusal the normal finish reason. It must not replace a selection or an earlier text. */
  private reviewFinishReason(finishReason: FinishReason | undefined): FinishReason | undefined {
    const { accumulator, request } = this;
    if (finishReason !== 'complete' || !(request.detectsRefusal || accumulator.mode === 'regeneration'))
      return finishReason;
    return isRefusal(
      accumulator.candidateText,
      request.messages.map(({ content }) => content),
    )
      ? 'filtered'
      : finishReason;
  }

  /** Gateways append `[DONE]` after their upstream broke, so without a finish reason it confirms no partial sentence. */
  private isUnconfirmedFinish({ isFinishInferred }: ResponseState): boolean {
    const { candidateText } = this.accumulator;
    if (!isFinishInferred || candidateText === '') return false;
    return endsMidSentence(candidateText) && !this.request.isWholeReply?.(candidateText);
  }

  private async startRegeneration(): Promise<Outcome | undefined> {
    if (this.request.allowRegeneration === false && this.request.partialText) return { kind: 'length' };
    this.counts.regenerations++;
    await this.restartResponse();
    return undefined;
  }

  private async restartResponse(): Promise<void> {
    this.accumulator.clearReasoning();
    await this.emitEvents(this.accumulator.takeEvents());
    await this.emitStatus({ kind: this.counts.regenerations > 0 ? 'regenerating' : 'waiting' });
  }

  private async recoverFromError(error: RequestError): Promise<Outcome | undefined> {
    if (error.isCorrected && this.correctionCount++ < maxCorrectionCount) return undefined;
    const cause = toRunError(error);
    const hasNewText = this.accumulator.text !== (this.request.partialText ?? '');
    const kind = hasNewText ? 'resuming' : 'retrying';
    // A server that refuses connections just after it dropped one is probably restarting.
    const schedule =
      error.isRetryable || (hasNewText && error.kind === 'refused')
        ? this.backoff.scheduleAttempt(error.kind === 'rate-limit' ? 'rateLimited' : kind, error)
        : undefined;
    if (!schedule) return { kind: 'failed', failure: cause };
    this.counts[hasNewText ? 'resumes' : 'retries']++;
    await this.emitStatus({ kind, ...schedule, cause });
    await sleep(schedule.waitMs, undefined, { signal: this.signal }).catch(() => undefined);
    if (!this.signal.aborted && (!hasNewText || this.counts.regenerations > 0)) await this.restartResponse();
    return undefined;
  }

  private emitStatus(status: RunStatus): Promise<void> {
    return this.emitEvents([{ type: 'status', status }]);
  }

  private async emitEvents(events: RunEvent[]): Promise<void> {
    for (const event of events) {
      const pending = this.emit(event);
      if (pending) await catchAbort(raceAbort(pending, this.signal), this.signal);
    }
  }
}

export const generateWithRetry = (
  backend: ModelBackend,
  request: ModelRequest,
  emit: RunEventListener,
  signal: AbortSignal,
): Promise<ModelResponse> => new RetryLoop(backend, request, emit, signal).run();
