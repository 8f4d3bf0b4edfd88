import { randomUUID } from 'node:crypto';
import type { Message } from '../../shared/languageModel';
import { iterateTextBlocks } from '../text/lines';
import { estimateTokens } from '../text/tokenEstimator';
import { yieldToEventLoop } from '../util/async';
import type { ContextWindow } from './contextWindow';
import type { RequestLog } from './requestLog';

interface Prompt {
  messages: readonly Message[];
  /** The estimate. */
  promptTokens: number;
}

const minTokenLimit = 512;
/** Servers reserve or add a few tokens when they truncate a prompt to the context window. */
const toleranceTokens = 5;
/** Some reserve more for the chat template. A count this close to a power of two is checked with a second request. */
const templateToleranceTokens = 16;
/** Half of what `padPrompt` adds in the most efficient tokenizer. */
const minGrowthTokens = 32;

/** Excludes repeated patterns, such as padding and horizontal rules, which a tokenizer may encode in very few tokens. */
async function computeTextStatistics(messages: readonly Message[], signal: AbortSignal) {
  const statistics = { length: 0, tokens: 0, letterCount: 0, wordCount: 0, hanCount: 0, extraUtf8Bytes: 0 };
  for (const { content } of messages) {
    statistics.length += content.length;
    for (const { text } of iterateTextBlocks(content)) {
      await yieldToEventLoop(signal);
      const deduplicated = text.replace(/(.{1,4}?)\1{3,}/gs, '$1');
      statistics.tokens += estimateTokens(deduplicated);
      statistics.letterCount += deduplicated.replace(/[^\p{L}\p{N}]+/gu, '').length;
      statistics.wordCount += deduplicated.match(/\p{L}\s/gu)?.length ?? 0;
      statistics.hanCount += deduplicated.replace(/\P{sc=Han}+/gu, '').length;
      statistics.extraUtf8Bytes += Buffer.byteLength(text) - text.length;
    }
  }
  return statistics;
}

function isNearPowerOfTwo(tokens: number): boolean {
  const distance = 2 ** Math.round(Math.log2(tokens)) - tokens;
  return distance >= -toleranceTokens && distance <= templateToleranceTokens;
}

/** Whether `tokens` looks like a context window. */
function isRoundNumber(tokens: number): boolean {
  if (isNearPowerOfTwo(tokens)) return true;
  const nearestMultiple = tokens < 768 ? 512 : Math.round(tokens / 1024) * 1024;
  return Math.abs(tokens - nearestMultiple) <= toleranceTokens || tokens % 500 === 0;
}

/** `ambiguous`: truncation would give `reportedTokens`, but so could an unusual tokenizer, a prompt cache or chance. */
async function classifyTokenCount(
  reportedTokens: number,
  { messages, promptTokens }: Prompt,
  { knownLimits, source }: ContextWindow,
  signal: AbortSignal,
): Promise<'complete' | 'ambiguous' | 'truncated'> {
  if (reportedTokens < minTokenLimit - toleranceTokens) return 'complete';
  const isAtLimit = knownLimits.some((limit) => Math.abs(reportedTokens - limit) <= toleranceTokens);
  const isRound = isRoundNumber(reportedTokens);
  if (!isAtLimit && !isRound && reportedTokens >= promptTokens * 0.65) return 'complete';
  const statistics = await computeTextStatistics(messages, signal);
  const { length, tokens, letterCount, wordCount, hanCount, extraUtf8Bytes } = statistics;
  // No tokenizer produces this many tokens, so the count does not describe this prompt.
  if (reportedTokens > promptTokens * 1.3 + extraUtf8Bytes) return 'complete';
  // Some gateways report a quarter of the character count in any script.
  const isCharacterBased = Math.abs(reportedTokens / length - 0.25) <= 0.04;
  const minPlausibleTokens = Math.max(Math.min(tokens * 0.4, letterCount / 5), wordCount * 0.9, hanCount * 0.4);
  const isLow = !isCharacterBased && reportedTokens < minPlausibleTokens;
  if (isAtLimit || (isLow && isRound)) return 'truncated';
  // A low count alone is ambiguous: some servers exclude a cached prefix without reporting it.
  // Other round counts occur by chance in 1% of requests, which is not worth a check under a trusted limit.
  const isTrusted = source !== 'default' && source !== 'guess';
  return isLow || (isTrusted ? isNearPowerOfTwo(reportedTokens) : isRound) ? 'ambiguous' : 'complete';
}

/** Adds a random prefix, which no cache holds, and a suffix. The server's count grows unless it truncates the prompt. */
function padPrompt(messages: readonly Message[]): Message[] {
  const padding = Array.from({ length: 64 }, (_, index) => 1000 + index * 37).join(' ');
  return messages.map(({ role, content }, index) => ({
    role,
    content: (index === 0 ? `${randomUUID()}\n` : '') + content + (index === messages.length - 1 ? `\n${padding}` : ''),
  }));
}

/** Detects silent truncation from the server's prompt token count. */
export class TruncationDetector {
  /** The server's largest count for a prompt that was not truncated. */
  private maxReportedTokens = 0;

  constructor(private readonly requestLog: RequestLog) {}

  /** Resolves an ambiguous `reportedTokens` with one more request. */
  async isTruncated(
    reportedTokens: number,
    prompt: Prompt,
    contextWindow: ContextWindow,
    signal: AbortSignal,
  ): Promise<boolean> {
    const verdict = await classifyTokenCount(reportedTokens, prompt, contextWindow, signal);
    if (verdict === 'truncated') return true;
    let acceptedTokens = reportedTokens;
    if (verdict === 'ambiguous' && this.maxReportedTokens - reportedTokens < minGrowthTokens) {
      const request = { messages: padPrompt(prompt.messages), maxOutputTokens: 16, isWholeReply: () => true };
      const { promptTokens: paddedTokens } = await this.requestLog.sendRequest(
        request,
        'probe',
        () => undefined,
        signal,
      );
      signal.throwIfAborted();
      if (paddedTokens !== undefined && paddedTokens - reportedTokens < minGrowthTokens) return true;
      acceptedTokens = paddedTokens ?? reportedTokens;
    }
    this.maxReportedTokens = Math.max(this.maxReportedTokens, acceptedTokens);
    return false;
  }
}
