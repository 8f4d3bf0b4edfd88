import type { Api } from '../../../shared/endpoint';
import type { Destination } from '../../../shared/languageModel';
import type { JsonObject } from '../../util/json';
import { isModerationError } from '../adapters/errorClassifier';
import { findPerMinuteLimit } from '../adapters/overflowClassifier';
import { adapters } from '../adapters/registry';
import type { ServerError } from '../adapters/serverError';
import type { RequestError, StreamPart } from '../adapters/streamPart';
import { ApiDetector } from '../discovery/apiDetector';
import { probeDestination } from '../discovery/destinationProbe';
import {
  type EndpointCapabilities,
  getCapabilities,
  getContextWindow,
  recordFinishReason,
  updateCapabilities,
} from '../http/capabilityCache';
import type { HttpClientConfig } from '../http/httpClient';
import type { AttemptRequest } from '../streaming/attempt';
import { estimatePromptTokens } from '../streaming/metrics';
import { inferCapabilities } from './capabilityInference';
import type { RequestAdjustments } from './outputLimit';
import { buildRequestBody } from './requestBody';

/** A request body, and the state that it was built from. */
export interface PreparedRequest {
  request: AttemptRequest;
  api: Api;
  body: JsonObject;
  capabilities: EndpointCapabilities;
  adjustments: RequestAdjustments;
}

const minAffordableTokens = 256;
/** Well below the credit, because each request spends some, and concurrent ones reserve it. */
const maxAffordableTokens = 8192;

/** Builds the requests of one job, and adapts later ones to what the responses show. */
export class EndpointSession {
  readonly apiDetector: ApiDetector;
  private adjustments: RequestAdjustments = {};
  private readonly preparedRequests = new WeakMap<AttemptRequest, PreparedRequest>();

  constructor(readonly config: HttpClientConfig) {
    this.apiDetector = new ApiDetector(config);
  }

  fetchDestination(signal: AbortSignal): Promise<Destination> {
    return probeDestination(this.config, this.apiDetector.getKnownApi(), signal);
  }

  async prepareRequest(request: AttemptRequest, signal: AbortSignal): Promise<PreparedRequest> {
    const api = await this.apiDetector.detectApi(signal);
    const { config, adjustments } = this;
    const body = buildRequestBody(config, adapters[api], request, adjustments);
    const prepared = { request, api, body, capabilities: getCapabilities(config), adjustments };
    this.preparedRequests.set(request, prepared);
    return prepared;
  }

  /** Applies the first adjustment that changes the body of `request`. Returns false if none does. */
  adaptToReasoning(request: AttemptRequest): boolean {
    const prepared = this.preparedRequests.get(request);
    if (!prepared) return false;
    // Ollama's default context window leaves no room for a larger budget.
    const candidates: RequestAdjustments[] = [{ hasReasoningBudget: true }, { isThinkingDisabled: true }];
    if (prepared.api === 'ollama') candidates.reverse();
    const serializeBody = (adjustments: RequestAdjustments) =>
      JSON.stringify(buildRequestBody(this.config, adapters[prepared.api], request, adjustments));
    const adjustment = candidates.find(
      (candidate) => serializeBody({ ...prepared.adjustments, ...candidate }) !== serializeBody(prepared.adjustments),
    );
    this.adjustments = { ...this.adjustments, ...adjustment };
    return adjustment !== undefined;
  }

  /** Returns the parts for an HTTP error response. */
  async handleRejection(
    prepared: PreparedRequest,
    serverError: ServerError,
    error: RequestError,
    signal: AbortSignal,
  ): Promise<StreamPart[]> {
    if (isModerationError(serverError)) return [{ type: 'finish', reason: 'filtered' }];
    // Ollama's /v1 routes drop `signin_url` from the error, and keep only its message.
    const mayRequireSignIn = error.kind === 'auth' && /^unauthorized$/i.test(serverError.message);
    if (mayRequireSignIn && (await this.fetchDestination(signal)).upstreamHost) {
      return [{ type: 'error', error: { ...error, kind: 'sign-in' } }];
    }
    const isCorrected = this.correctCapabilities(prepared, serverError, error);
    return [{ type: 'error', error: { ...error, isCorrected } }];
  }

  /** Caches what `part` shows about the server. Returns the parts that take its place. */
  reviewPart(prepared: PreparedRequest, part: StreamPart): StreamPart[] {
    const { config } = this;
    if (part.type === 'finish') {
      const isFinishReasonExpected = recordFinishReason(config, !part.isInferred);
      // From a server that sends finish reasons, a terminator without one follows a broken upstream stream.
      if (part.isInferred && isFinishReasonExpected) return [];
    }
    if (part.type !== 'error') return [part];
    if (this.limitToCredit(prepared, part.error)) return [{ ...part, error: { ...part.error, isCorrected: true } }];
    const { kind, detail, status, overflow } = part.error;
    const perMinuteLimit = kind === 'rate-limit' ? findPerMinuteLimit(detail) : undefined;
    if (perMinuteLimit && estimatePromptTokens(prepared.request.messages) > perMinuteLimit) {
      const rateOverflow = { certainty: 'certain', tokenLimit: perMinuteLimit, cause: 'rate-limit' } as const;
      return [{ type: 'error', error: { kind: 'too-long', detail, status, overflow: rateOverflow } }];
    }
    if (overflow?.tokenLimit && !overflow.cause && overflow.tokenLimit < (getContextWindow(config) ?? Infinity)) {
      updateCapabilities(config, { contextWindow: overflow.tokenLimit, isContextWindowFromError: true });
    }
    return [part];
  }

  /** OpenRouter reserves credit for the model's maximum output unless the request has a lower limit. */
  private limitToCredit({ adjustments }: PreparedRequest, { kind, detail }: RequestError): boolean {
    const creditTokens = kind === 'quota' ? Number(/can only afford (\d+)/.exec(detail)?.[1]) : NaN;
    const affordableOutputTokens = Math.min(maxAffordableTokens, Math.floor(creditTokens * 0.9));
    const isLower = affordableOutputTokens < (adjustments.affordableOutputTokens ?? Infinity);
    if (!isLower || affordableOutputTokens < minAffordableTokens) return false;
    this.adjustments = { ...this.adjustments, affordableOutputTokens };
    return true;
  }

  private correctCapabilities(prepared: PreparedRequest, serverError: ServerError, error: RequestError): boolean {
    const { api, body, capabilities } = prepared;
    const fallbackApi = this.apiDetector.getFallbackApi(api, error.kind, serverError);
    const isBodyRejected = error.kind === 'bad-request' && (error.status === 400 || error.status === 422);
    const update = isBodyRejected
      ? inferCapabilities(serverError, body, adapters[api], capabilities)
      : fallbackApi && { api: fallbackApi };
    if (update) updateCapabilities(this.config, update);
    return update !== undefined;
  }
}
