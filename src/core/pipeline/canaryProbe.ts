import { randomInt } from 'node:crypto';
import type { RunError } from '../../shared/errors';
import type { RunEventListener } from '../../shared/events';
import type { Message } from '../../shared/languageModel';
import { createContextWindow, getPromptTokenBudget, minTokenLimit, type ContextWindow } from './contextWindow';
import type { RequestLog } from './requestLog';

const canaryCount = 8;
/** Above the largest prompt budget, 85%, and below the limit itself, so that a window of exactly that size passes. */
export const probeFillRatio = 0.88;
/** Each is one token in every common tokenizer, so the probe's size does not depend on the estimate. */
const fillerWords = 'the and sun sea sky red day old new way air top big end box car map key set low'.split(' ');
const instruction = 'List every check code in this message, in order, separated by commas. Write nothing else.';
/** Leaves a reasoning model enough tokens to reach its answer. */
const maxProbeOutputTokens = 2048;
/** For a model that cannot list the canaries, a server's token count is believed up to this limit. */
const maxCountedTokenLimit = 4096;

/** The canaries are evenly spaced from the first word to the last, because servers drop the start, middle or end. */
function buildProbePrompt(tokenLimit: number, canaries: readonly string[]): Message[] {
  const length = Math.floor((tokenLimit * probeFillRatio - 150) / (canaries.length - 1));
  const generateFiller = () => Array.from({ length }, () => fillerWords[randomInt(fillerWords.length)]).join(' ');
  const sections = canaries.map((canary, index) => `${index > 0 ? `${generateFiller()}\n` : ''}Check code: ${canary}`);
  return [{ role: 'user', content: [instruction, ...sections, instruction].join('\n') }];
}

/**
 * Finds the largest power of two, up to `targetTokenLimit`, at which the model reads a whole prompt. Returns an error
 * if the server fails for a reason other than size. Rejects only with `signal.reason`.
 */
export async function probeContextWindow(
  current: ContextWindow,
  targetTokenLimit: number,
  requestLog: RequestLog,
  emit: RunEventListener,
  signal: AbortSignal,
): Promise<{ contextWindow: ContextWindow } | { error: RunError }> {
  // The model reports `waiting` at the start of each attempt, which would replace `probing`.
  const forwardStatus: RunEventListener = (event) => {
    if (event.type !== 'status') return undefined;
    return emit(event.status.kind === 'waiting' ? { type: 'status', status: { kind: 'probing' } } : event);
  };
  let isTransient = false;
  let tokenLimit = targetTokenLimit;
  // Without evidence of truncation, a failure may only show that the model cannot do the task.
  let floor = current.tokenLimit;
  let fallbackTokenLimit = current.tokenLimit;
  while (tokenLimit > floor) {
    await emit({ type: 'status', status: { kind: 'probing' } });
    const canaries = Array.from({ length: canaryCount }, () => String(randomInt(10_000, 100_000)));
    const maxOutputTokens = Math.min(maxProbeOutputTokens, Math.floor(tokenLimit * 0.1));
    // A list that is cut can only lack canaries, which leads to a smaller probe.
    const request = { messages: buildProbePrompt(tokenLimit, canaries), maxOutputTokens, isWholeReply: () => true };
    const {
      outcome,
      text,
      reasoning,
      promptTokens = 0,
    } = await requestLog.sendRequest(request, 'probe', forwardStatus, signal);
    signal.throwIfAborted();
    const foundCount = canaries.filter((canary) => text.includes(canary) || reasoning.includes(canary)).length;
    if (foundCount === canaryCount) {
      const isLowerBound = tokenLimit === targetTokenLimit;
      return { contextWindow: { ...createContextWindow({ tokenLimit, source: 'probe', isLowerBound }), isTransient } };
    }
    if (promptTokens > getPromptTokenBudget(maxCountedTokenLimit, undefined)) {
      fallbackTokenLimit = Math.max(fallbackTokenLimit, maxCountedTokenLimit);
    }
    let nextTokenLimit = tokenLimit / 2;
    if (outcome.kind === 'failed') {
      const { overflow, kind } = outcome.failure;
      if (!overflow && kind !== 'bad-request' && kind !== 'repetition') return { error: outcome.failure };
      isTransient ||= overflow?.cause !== undefined || overflow?.certainty !== 'certain';
      if (overflow?.tokenLimit && !overflow.cause) {
        return { contextWindow: createContextWindow({ tokenLimit: overflow.tokenLimit, source: 'error' }) };
      }
    } else if (foundCount === 0) break;
    else if (outcome.kind === 'complete') {
      // With n canaries in it, the part that was read spans fewer than n + 1 gaps.
      const maxReadTokens = (tokenLimit * probeFillRatio * foundCount) / (canaryCount - 1);
      nextTokenLimit = Math.min(nextTokenLimit, 2 ** Math.ceil(Math.log2(maxReadTokens)));
      if (current.source === 'default') floor = minTokenLimit / 2;
    }
    tokenLimit = nextTokenLimit;
  }
  return {
    contextWindow: { ...createContextWindow({ tokenLimit: fallbackTokenLimit, source: 'probe' }), isTransient },
  };
}
