import { asArray, asNonNegativeInteger, asObject, asString } from '../../util/json';
import type { ApiAdapter, Decoder } from './adapter';
import { completeAndCloseParts, decodeFinishReason, inferredFinishPart } from './finishReason';
import { addCacheBreakpoints } from './promptCache';
import { isAzureHost } from './providers';
import { createContentParts, type StreamPart } from './streamPart';
import { getApiRoot, getNormalizedPath, replacePath } from './urls';

/** Anthropic's SDKs append `/v1`, so gateways publish their base URL without it. */
export function buildAnthropicUrl(baseUrl: URL, route: string): URL {
  // Foundry serves this API at one path, whichever address of the resource the portal showed.
  if (isAzureHost(baseUrl)) return replacePath(baseUrl, `/anthropic/v1${route}`);
  const root = getApiRoot(baseUrl);
  const isFullRoot = /\/v\d+$/.test(root) || getNormalizedPath(baseUrl).endsWith('/messages');
  return replacePath(baseUrl, `${root}${isFullRoot ? '' : '/v1'}${route}`);
}

function decodeBlock(block: unknown): StreamPart[] {
  const { text, thinking } = asObject(block);
  return createContentParts(asString(text), asString(thinking));
}

function createDecoder(): Decoder {
  const counts = { input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };

  /** `input_tokens` excludes cached tokens. Some gateways repeat the counts as zeros in `message_delta`. */
  function decodeUsage(value: unknown): StreamPart {
    const usage = asObject(value);
    for (const field of Object.keys(counts) as (keyof typeof counts)[]) {
      counts[field] = Math.max(counts[field], asNonNegativeInteger(usage[field]) ?? 0);
    }
    const {
      input_tokens,
      cache_read_input_tokens: cacheReadTokens,
      cache_creation_input_tokens: cacheWriteTokens,
    } = counts;
    const inputTokens = input_tokens + cacheReadTokens + cacheWriteTokens;
    const outputTokens = asNonNegativeInteger(usage.output_tokens);
    return { type: 'usage', usage: { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } };
  }

  return {
    decodeJson(payload, eventName) {
      switch (asString(payload.type ?? eventName)) {
        case 'content_block_delta':
          return decodeBlock(payload.delta);
        case 'content_block_start':
          return decodeBlock(payload.content_block);
        case 'message_start':
          return [decodeUsage(asObject(payload.message).usage)];
        case 'message_delta':
          return [decodeUsage(payload.usage), ...decodeFinishReason(asString(asObject(payload.delta).stop_reason))];
        case 'message_stop':
          return [inferredFinishPart, { type: 'close' }];
        case 'message':
          return [
            ...asArray(payload.content).flatMap(decodeBlock),
            decodeUsage(payload.usage),
            ...decodeFinishReason(asString(payload.stop_reason)),
            ...completeAndCloseParts,
          ];
        default:
          return [];
      }
    },
  };
}

export const anthropicAdapter: ApiAdapter = {
  buildUrl: (baseUrl) => buildAnthropicUrl(baseUrl, '/messages'),
  buildHeaders: (_, apiKey) => ({ 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) }),
  buildBody({ model, messages, temperature, maxOutputTokens, isThinkingDisabled }) {
    const wireMessages = addCacheBreakpoints(messages);
    const systemContents = wireMessages.filter(({ role }) => role === 'system').map(({ content }) => content);
    return {
      model,
      system: systemContents.every((content) => typeof content === 'string')
        ? systemContents.join('\n\n') || undefined
        : systemContents.flatMap((content) =>
            typeof content === 'string' ? [{ type: 'text', text: content }] : content,
          ),
      messages: wireMessages.filter(({ role }) => role !== 'system'),
      stream: true,
      temperature,
      max_tokens: maxOutputTokens,
      thinking: isThinkingDisabled ? { type: 'disabled' } : undefined,
    };
  },
  protectedFields: ['model', 'system', 'messages'],
  defaultOutputTokens: 8192,
  matchesPayload: ({ type }) => /^(message|content_block)/.test(asString(type)),
  createDecoder,
};
