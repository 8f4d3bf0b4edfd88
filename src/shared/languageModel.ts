import type { RunEventListener, Outcome } from './events';

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
  /**
   * Later prompts start with the earlier messages and this many characters of `content`. Set it only where reuse is
   * likely: Anthropic bills a cache write above the normal input price.
   */
  cachePrefixLength?: number;
}

export interface Usage {
  input: number;
  output: number;
  /** The part of `input` that the server read from its prompt cache. */
  cachedInput?: number;
}

export interface Cost {
  amount: number;
  /** An ISO 4217 code. */
  currency: string;
}

/** Times are milliseconds from the start, and absent when the event did not occur. */
export interface RequestMetrics {
  firstByteMs?: number;
  firstTokenMs?: number;
  lastTokenMs?: number;
  totalMs: number;
  /** Over all requests, text received before a drop included. */
  tokens: Usage;
  /** Whether any of `tokens` is an estimate rather than the server's count. */
  estimated: boolean;
  tokensPerSecond?: number;
  retries: number;
  resumes: number;
  /** How often the reply was generated again, because a continuation could not be joined. */
  regenerations?: number;
  /** As the server reported it, or computed from the profile's prices. */
  cost?: Cost;
}

export interface ModelRequest {
  messages: readonly Message[];
  /** The raw text of an incomplete reply to continue. Events and `ModelResponse.text` treat it as already emitted. */
  partialText?: string;
  /** `partialText` ended at an output limit, so a regenerated reply needs a higher one. */
  isPartialTextAtLimit?: boolean;
  /** When false, a continuation that cannot be joined ends the reply as `length`. Defaults to true. */
  allowRegeneration?: boolean;
  /** The output limit of this request. The user's limit applies where it is lower. */
  maxOutputTokens?: number;
  /** A reply that only refuses the task ends as `filtered`. Off by default, since it is a valid answer to a question. */
  detectsRefusal?: boolean;
  /** Recognizes a whole reply that is not a sentence, for a server that sends no finish reason. */
  isWholeReply?: (text: string) => boolean;
}

export interface ModelResponse {
  outcome: Outcome;
  text: string;
  reasoning: string;
  /** As the server reported it. */
  usage?: Usage;
  /** The server's count of the last request's whole prompt, cached tokens included. It reveals silent truncation. */
  promptTokens?: number;
  metrics: RequestMetrics;
}

/**
 * `setting`: the user set it. `server`: the server states it. `error`: an overflow error named it. `provider`: the
 * provider documents that it rejects an oversized prompt, so the limit is enforced even when it is unknown.
 */
export type ContextWindowSource = 'setting' | 'server' | 'error' | 'provider';

/** Where a model's requests end up. */
export interface Destination {
  /** The server is on loopback, and is not known or suspected to forward the model's requests. */
  isLocal: boolean;
  /** The host to which the server forwards them. */
  upstreamHost?: string;
}

/** One model at one endpoint. */
export interface LanguageModel {
  /** A cache key for the endpoint, the model and the settings that affect replies. Contains no secret. */
  readonly id: string;
  readonly name: string;
  /** The provider counts requests, not tokens, against the user's quota. */
  readonly isMeteredByRequest?: boolean;
  /** The server processes one request at a time by default, and caches only the last prompt. */
  readonly mayQueueRequests?: boolean;
  /** The user's limit on a reply, which a plan must leave room for. */
  readonly maxOutputTokens?: number;
  /** The context window as configured or cached. Sends no request. */
  getContextWindow(): number | undefined;
  /** Undefined when nothing shows that the server rejects an oversized prompt. */
  getContextWindowSource?(): ContextWindowSource | undefined;
  /** Like `getContextWindow`, but probes the server once if the context window is unknown. */
  fetchContextWindow(signal: AbortSignal): Promise<number | undefined>;
  /** May query the server, with none of the user's text. */
  fetchDestination(signal: AbortSignal): Promise<Destination>;
  /** Retries and continues by itself. Ends once, with an outcome; only bugs reject. */
  generate(request: ModelRequest, emit: RunEventListener, signal: AbortSignal): Promise<ModelResponse>;
}
