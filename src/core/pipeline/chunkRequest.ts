import type { RunError } from '../../shared/errors';
import type { RunEventListener } from '../../shared/events';
import type { LanguageModel, Message } from '../../shared/languageModel';
import { applyDelta } from '../../shared/textDelta';
import { computeSummaryKey, type SummaryCache } from '../cache/summaryCache';
import { markerPrefixes, removeMarkers } from '../citations/markers';
import { estimateTokens } from '../text/tokenEstimator';
import { hasChunkEvidence } from '../verification/chunkSummaryCheck';
import {
  buildChunkPrompt,
  buildFallbackChunkPrompt,
  buildRemainderPrompt,
  getInstructionText,
  noRelevantContentReply,
  type ChunkPromptOptions,
} from './chunkPrompts';
import type { Permit } from './concurrencyLimiter';
import type { ContextWindow } from './contextWindow';
import type { PromptContext } from './promptContext';
import { statesAbsence } from './questionScope';
import type { RequestExecutor } from './requestExecutor';
import {
  createCopyDetector,
  findSummaryProgress,
  removeEchoedInstructions,
  removeIncompleteSentence,
} from './summaryLines';

interface ChunkRequestOptions {
  model: Pick<LanguageModel, 'id' | 'maxOutputTokens'>;
  cache: SummaryCache;
  executor: RequestExecutor;
  contextWindow: ContextWindow;
  permit: Permit;
  /** Receives retry statuses. */
  emit: RunEventListener;
  /** Receives the summary so far. */
  onText: (text: string) => void | Promise<void>;
  signal: AbortSignal;
}

/** A summary that covers only part of its chunk has both `text` and `error`. */
interface ChunkReply {
  text?: string;
  error?: RunError;
  /** More than one request was sent. */
  hasFollowUp?: boolean;
}

/** Without `text` and `error`, the reply held no evidence from the chunk. */
type PromptReply = Pick<ChunkReply, 'text' | 'error'> & { isTruncated?: boolean };

/** Sent as the output limit, which includes reasoning. The visible text has a much lower limit, applied here. */
const maxChunkOutputTokens = 4096;
/** Models exceed a word limit, and a word can take two tokens. */
const getTextTokenLimit = (maxWords: number) => Math.max(maxWords * 3 + 60, 256);
const maxRemainderCount = 2;
/** The fallback is a chunk's last request, so a verbose model may finish it. */
const fallbackLimitFactor = 4;

const checkIntervalLength = 64;

const isOverloadError = ({ kind, status }: RunError) => kind === 'rate-limit' || status === 503 || status === 529;

/** Errors that this job's other requests can cause on a server with one slot or one shared KV cache. */
export const isContentionError = ({ kind, overflow }: RunError): boolean =>
  kind === 'first-token-timeout' || kind === 'silent' || overflow?.cause === 'shared-cache';

export const isIrrelevantReply = (text: string): boolean =>
  text.replace(/^\W{0,4}|\W{0,4}$/g, '') === noRelevantContentReply;

const joinSummaries = (...texts: (string | undefined)[]) => texts.filter(Boolean).join('\n') || undefined;

/** Sends one prompt, and closes the connection once the text exceeds `maxTextTokens` or `isCopy` is true of it. */
async function sendBoundedRequest(
  messages: Message[],
  { maxTextTokens, isCopy }: { maxTextTokens: number; isCopy: (text: string) => boolean },
  { model, executor, contextWindow, permit, emit, onText, signal }: ChunkRequestOptions,
): Promise<PromptReply & { text: string }> {
  const controller = new AbortController();
  let [text, checkedLength] = ['', 0];
  let contentionError: RunError | undefined;
  const handleEvent: RunEventListener = (event) => {
    if (event.type === 'text') {
      text = applyDelta(text, event);
      if (Math.abs(text.length - checkedLength) < checkIntervalLength) return onText(text);
      checkedLength = text.length;
      if (estimateTokens(text) <= maxTextTokens && !isCopy(text)) return onText(text);
      controller.abort();
    }
    if (event.type !== 'status' || event.status.kind !== 'retrying') return undefined;
    const { cause } = event.status;
    if (isOverloadError(cause)) permit.reportOverload();
    if (permit.isExclusive || !isContentionError(cause)) return emit(event);
    // A retry would wait in the same server queue.
    contentionError = cause;
    controller.abort();
    return undefined;
  };
  const maxOutputTokens = model.maxOutputTokens ?? Math.max(maxChunkOutputTokens, maxTextTokens);
  const request = {
    messages,
    maxOutputTokens,
    purpose: 'chunk',
    contextWindow,
    isWholeReply: isIrrelevantReply,
    isConcurrent: !permit.isExclusive,
  } as const;
  const response = await executor.sendRequest(request, handleEvent, AbortSignal.any([signal, controller.signal]));
  signal.throwIfAborted();
  const { outcome } = response;
  if (contentionError) return { text: '', error: contentionError };
  if (outcome.kind === 'filtered') return { text: '', error: { kind: 'chunk-filtered', detail: '' } };
  if (outcome.kind === 'failed' && outcome.failure.kind !== 'repetition') return { text: '', error: outcome.failure };
  const tokens = estimateTokens(response.text);
  if (outcome.kind === 'complete' && tokens <= maxTextTokens * 2) return { text: response.text };
  // One network read can hold far more than the limit.
  const keptLength = Math.ceil(response.text.length * Math.min(1, (maxTextTokens * 2) / (tokens || 1)));
  return { text: response.text.slice(0, keptLength), isTruncated: true };
}

/**
 * Summarizes one chunk, and caches a complete summary. The chunk is read only if a reply ends by itself or reaches the last
 * passage. Later requests share the prefix of the first: they ask for the remainder while truncated replies advance, and
 * use a simpler prompt when those stall or a reply has no evidence.
 */
export async function requestChunkSummary(
  context: PromptContext,
  promptOptions: ChunkPromptOptions,
  options: ChunkRequestOptions,
): Promise<ChunkReply> {
  const { model, cache, signal } = options;
  const { passages } = context;
  const isQuestion = promptOptions.focus?.kind === 'question';
  const instructionText = getInstructionText(context, promptOptions);
  const chunkText = passages.map(({ heading, text }) => (heading ? `\n${heading}\n${text}` : text)).join('');
  const markerPrefix = markerPrefixes.find((prefix) => !chunkText.includes(prefix));
  // Quoting the chunk is a valid answer to a question.
  const isCopy = isQuestion ? () => false : createCopyDetector(chunkText);
  const textTokenLimit = getTextTokenLimit(promptOptions.maxWords);
  const truncationError = { kind: 'chunk-truncated', detail: '' } as const;

  async function sendPrompt(
    messages: Message[],
    textBefore?: string,
    maxTextTokens = textTokenLimit,
  ): Promise<PromptReply> {
    const onText = (text: string) => options.onText(joinSummaries(textBefore, text) ?? '');
    const reply = await sendBoundedRequest(messages, { maxTextTokens, isCopy }, { ...options, onText });
    const { isTruncated } = reply;
    // Reasoning used the whole output limit, which another prompt would not change.
    if (reply.error || (isTruncated && !reply.text)) return { error: reply.error ?? truncationError };
    if (isCopy(reply.text)) return {};
    const cleanText = removeEchoedInstructions(removeMarkers(reply.text, markerPrefix, Infinity).text, instructionText);
    const text = isTruncated ? removeIncompleteSentence(cleanText) : cleanText.trim();
    if (isQuestion && isIrrelevantReply(text)) return { text: noRelevantContentReply };
    if (hasChunkEvidence(text, chunkText, instructionText)) return { text, isTruncated };
    return isQuestion && statesAbsence(text) ? { text: noRelevantContentReply } : { isTruncated };
  }

  /** Asks for three sentences on the whole chunk, which follow any `truncatedText` of earlier replies. */
  async function requestFallback(truncatedText: string | undefined): Promise<ChunkReply> {
    const messages = buildFallbackChunkPrompt(context, promptOptions);
    const key = computeSummaryKey(model.id, messages);
    const cachedText = await cache.get(key);
    const reply: PromptReply =
      cachedText === undefined
        ? await sendPrompt(messages, truncatedText, textTokenLimit * fallbackLimitFactor)
        : { text: cachedText };
    const text = joinSummaries(truncatedText, reply.text);
    if (reply.text === undefined || reply.isTruncated) {
      const kind = truncatedText !== undefined || reply.isTruncated ? 'chunk-truncated' : 'chunk-unsupported';
      return { text, error: reply.error ?? { kind, detail: '' }, hasFollowUp: true };
    }
    if (cachedText === undefined) await cache.set(key, reply.text);
    return { text, hasFollowUp: cachedText === undefined || truncatedText !== undefined };
  }

  const messages = buildChunkPrompt(context, promptOptions);
  let reply = await sendPrompt(messages);
  if (reply.error) return { error: reply.error };
  if (reply.text === undefined) return requestFallback(undefined);

  let { text } = reply;
  let [remainderCount, resumeIndex] = [0, -1];
  while (reply.text === undefined || reply.isTruncated) {
    const progress = await findSummaryProgress(reply.text ?? '', passages, signal);
    // A list that answers a question must be exhaustive, also within the last passage.
    if (progress.isAtEnd && !isQuestion) break;
    if (progress.resumeIndex <= resumeIndex || remainderCount === maxRemainderCount) {
      // Three sentences can stand in for neither a list nor merged summaries.
      const mustBeExhaustive = isQuestion || promptOptions.subject === 'summaries';
      return mustBeExhaustive ? { text, error: truncationError, hasFollowUp: true } : requestFallback(text);
    }
    ({ resumeIndex } = progress);
    remainderCount++;
    const lastCoveredText = (passages[resumeIndex]?.text ?? '').trim().slice(0, 80).toWellFormed();
    reply = await sendPrompt(buildRemainderPrompt(context, promptOptions, lastCoveredText), text);
    if (reply.error) return { text, error: reply.error, hasFollowUp: true };
    if (reply.text !== undefined && reply.text !== noRelevantContentReply) text += `\n${reply.text}`;
  }
  await cache.set(computeSummaryKey(model.id, messages), text);
  return { text, hasFollowUp: remainderCount > 0 };
}
