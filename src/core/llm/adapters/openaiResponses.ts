import { asArray, asObject, asString, type JsonObject } from '../../util/json';
import type { ApiAdapter, Decoder, DecoderContext } from './adapter';
import { decodeErrorBody } from './errorClassifier';
import { decodeFinishReason, isCompleteFinish } from './finishReason';
import { parseOpenaiUsage } from './openaiUsage';
import { computePromptCacheKey, toPlainMessages } from './promptCache';
import { isOpenaiHost } from './providers';
import { createContentParts, type ReportedUsage, type StreamPart } from './streamPart';
import { buildOpenaiHeaders, buildOpenaiUrl } from './urls';

const getOutputItems = (response: JsonObject, type: string): JsonObject[] =>
  asArray(response.output)
    .map(asObject)
    .filter((item) => item.type === type);

const getOutputBlocks = (response: JsonObject, type: string): JsonObject[] =>
  getOutputItems(response, type).flatMap((item) => [...asArray(item.summary), ...asArray(item.content)].map(asObject));

const joinBlocks = (blocks: JsonObject[]) => blocks.map((block) => asString(block.text ?? block.refusal)).join('');

class ResponsesDecoder implements Decoder {
  private textLength = 0;
  private hasBlockDeltas = false;
  private hasReasoning = false;

  constructor(private readonly context: DecoderContext) {}

  decodeJson(payload: JsonObject, eventName?: string): StreamPart[] {
    const type = asString(payload.type) || eventName;
    switch (type) {
      case 'response.output_text.delta':
        this.hasBlockDeltas = true;
        return this.decodeTextField(payload.delta);
      case 'response.refusal.delta':
        this.hasBlockDeltas = true;
        return [...this.decodeTextField(payload.delta), { type: 'finish', reason: 'filtered' }];
      case 'response.output_text.done': {
        const parts = this.hasBlockDeltas ? [] : this.decodeTextField(payload.text);
        this.hasBlockDeltas = false;
        return parts;
      }
      case 'response.reasoning_summary_part.added':
        return createContentParts('', this.hasReasoning ? '\n\n' : '');
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        this.hasReasoning = true;
        return createContentParts('', asString(payload.delta));
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
      case 'response.cancelled': {
        const response = asObject(payload.response);
        const status = response.status === 'incomplete' ? 'incomplete' : type.slice('response.'.length);
        return this.decodeFinalResponse(response, status);
      }
      default:
        return payload.output ? this.decodeFinalResponse(payload, asString(payload.status) || 'completed') : [];
    }
  }

  private decodeTextField(value: unknown): StreamPart[] {
    const text = asString(value);
    this.textLength += text.length;
    return createContentParts(text);
  }

  /** The final event repeats the whole reply, which supplies any deltas that were not sent. */
  private decodeFinalResponse(response: JsonObject, status: string): StreamPart[] {
    const blocks = getOutputBlocks(response, 'message');
    const text = joinBlocks(blocks);
    const usage = parseOpenaiUsage(asObject(response.usage));
    const parts = createContentParts('', this.hasReasoning ? '' : joinBlocks(getOutputBlocks(response, 'reasoning')));
    if (text.length > this.textLength) parts.push({ type: 'replace', text });
    if (blocks.some((block) => block.type === 'refusal')) parts.push({ type: 'finish', reason: 'filtered' });
    return [...parts, { type: 'usage', usage }, ...this.decodeStatus(response, status, usage), { type: 'close' }];
  }

  private decodeStatus(response: JsonObject, status: string, usage: ReportedUsage): StreamPart[] {
    if (response.error) return decodeErrorBody(response);
    if (getOutputItems(response, 'function_call').length > 0) return decodeFinishReason('function_call');
    if (status === 'completed') return [{ type: 'finish', reason: this.isAtLimit(usage) ? 'length' : 'complete' }];
    const parts = decodeFinishReason(asString(asObject(response.incomplete_details).reason) || status);
    return parts.some(isCompleteFinish) ? [{ type: 'finish', reason: 'length' }] : parts;
  }

  /** llama.cpp and Ollama send `response.completed` for a truncated reply too, so only the token counts show it. */
  private isAtLimit({ inputTokens = 0, outputTokens = 0 }: ReportedUsage): boolean {
    const { requestBody, contextWindow = Infinity } = this.context;
    return outputTokens === requestBody.max_output_tokens || Math.abs(inputTokens + outputTokens - contextWindow) <= 1;
  }
}

export const openaiResponsesAdapter: ApiAdapter = {
  buildUrl: (baseUrl) => buildOpenaiUrl(baseUrl, '/responses'),
  buildHeaders: buildOpenaiHeaders,
  buildBody: ({ model, messages, temperature, maxOutputTokens, isThinkingDisabled }, baseUrl) => ({
    model,
    input: toPlainMessages(messages),
    stream: true,
    // The provider otherwise retains the user's text.
    store: false,
    prompt_cache_key: isOpenaiHost(baseUrl) ? computePromptCacheKey(messages) : undefined,
    temperature,
    max_output_tokens: maxOutputTokens,
    reasoning: isThinkingDisabled ? { effort: 'none' } : undefined,
  }),
  protectedFields: ['model', 'input'],
  matchesPayload: ({ type, output }) => asString(type).startsWith('response.') || output !== undefined,
  createDecoder: (context) => new ResponsesDecoder(context),
};
