import type { Api, Endpoint } from '../../../shared/endpoint';
import { computeHash } from '../../util/hash';

/** What responses have shown about one server and model. Stored as JSON. */
export interface EndpointCapabilities {
  /** When the entry was created, as `Date.now()`. */
  createdAt?: number;
  /** The API that `auto` resolved to. */
  api?: Api;
  contextWindow?: number;
  isContextWindowFromError?: boolean;
  /** The server forwards this model's requests to another host. */
  isRemoteModel?: boolean;
  /** The server was probed for its context window and reported none. */
  hasProbedContextWindow?: boolean;
  rejectedParameters?: string[];
  /** The server requires `max_completion_tokens` in place of `max_tokens`. */
  usesMaxCompletionTokens?: boolean;
  /** The highest output limit that the server is not known to reject. */
  maxOutputTokens?: number;
  rejectsSystemRole?: boolean;
  rejectsCacheControl?: boolean;
  /** A response has had a finish reason, so one without it was interrupted. Stored in an entry of its own. */
  hasSentFinishReason?: boolean;
}

export interface CapabilityCache {
  get(key: string): EndpointCapabilities | undefined;
  set(key: string, capabilities: EndpointCapabilities): void;
}

export interface CapabilityScope {
  endpoint: Endpoint;
  capabilityCache: CapabilityCache;
}

/** Entries expire because a server may be restarted with another model or context window. */
const timeToLiveMs = 24 * 60 * 60 * 1000;
/** Without this entry, a reply that breaks at the end of a sentence looks complete, so it must outlast a holiday. */
const finishReasonTimeToLiveMs = 90 * timeToLiveMs;

/** A hash, because the URL may contain a secret. */
const computeCacheKey = ({ baseUrl, api, model, extraBody, contextTokens }: Endpoint) =>
  computeHash(JSON.stringify([baseUrl.href, api, model, extraBody, contextTokens]));

const computeFinishReasonKey = ({ baseUrl, api, model }: Endpoint) =>
  computeHash('finish-reason', baseUrl.href, api, model);

export const isFinishReasonEntry = ({ hasSentFinishReason }: EndpointCapabilities): boolean =>
  hasSentFinishReason !== undefined;

export const isFresh = (entry: EndpointCapabilities): boolean =>
  Date.now() - (entry.createdAt ?? 0) < (isFinishReasonEntry(entry) ? finishReasonTimeToLiveMs : timeToLiveMs);

/** Records whether a response had a finish reason. Returns whether it should have had one. */
export function recordFinishReason({ endpoint, capabilityCache }: CapabilityScope, hasFinishReason: boolean): boolean {
  const key = computeFinishReasonKey(endpoint);
  const entry = capabilityCache.get(key) ?? {};
  if (!hasFinishReason && isFresh(entry) && entry.hasSentFinishReason) return true;
  // At most one write a day renews the entry.
  if (entry.hasSentFinishReason !== hasFinishReason || !isFresh({ createdAt: entry.createdAt })) {
    capabilityCache.set(key, { createdAt: Date.now(), hasSentFinishReason: hasFinishReason });
  }
  return hasFinishReason;
}

export function getCapabilities(scope: CapabilityScope): EndpointCapabilities {
  const capabilities = scope.capabilityCache.get(computeCacheKey(scope.endpoint));
  return capabilities && isFresh(capabilities) ? capabilities : {};
}

/** Merges `update` into the entry. `rejectedParameters` accumulate, because concurrent requests may each add one. */
export function updateCapabilities(scope: CapabilityScope, update: EndpointCapabilities): void {
  const current = getCapabilities(scope);
  const rejectedParameters = [
    ...new Set([...(current.rejectedParameters ?? []), ...(update.rejectedParameters ?? [])]),
  ];
  scope.capabilityCache.set(computeCacheKey(scope.endpoint), {
    createdAt: Date.now(),
    ...current,
    ...update,
    rejectedParameters,
  });
}

/** Returns the lower of `precis.contextTokens` and the context window that the server reported. */
export function getContextWindow(scope: CapabilityScope): number | undefined {
  const [reported, configured] = [getCapabilities(scope).contextWindow, scope.endpoint.contextTokens];
  return reported && configured ? Math.min(reported, configured) : (reported ?? configured);
}
