/** What a job assumes about the model's context window, in the units of `estimateTokens`. */
export interface ContextWindow {
  readonly tokenLimit: number;
  /**
   * `setting`, `server`: stated by the user or the server. `error`: named by an overflow error or a truncated count.
   * `guess`: below a prompt that overflowed. `provider`: unknown, but the provider rejects an oversized prompt.
   * `probe`: tested with canaries. `default`: nothing is known.
   */
  readonly source: 'setting' | 'server' | 'error' | 'guess' | 'provider' | 'probe' | 'default';
  /** The real limit may be higher, and a probe may raise `tokenLimit`. */
  readonly isLowerBound?: boolean;
  /** The limit rests on an error that may be transient or have another cause, so it must not be cached. */
  readonly isTransient?: boolean;
  /** Every limit that was stated or named. The server may truncate prompts at any of them. */
  readonly knownLimits: readonly number[];
  readonly guessCount: number;
}

/** A prompt that did not fit. */
export interface PromptOverflow {
  promptTokens: number;
  /** The limit, if the server's error or token count revealed it. */
  tokenLimit?: number;
  /** The server sent only an empty reply or an internal error, which also have other causes. */
  isSpeculative?: boolean;
  /** The limit is a per-minute quota or a cache that other requests share, not the model's context window. */
  isTransient?: boolean;
}

/** Assumed until a larger limit is stated or proved: the smallest default of a server that truncates silently. */
export const defaultTokenLimit = 2048;
/** Assumed for a provider that rejects an oversized prompt. */
export const providerTokenLimit = 131_072;
/** Keeps one request small enough to build and send without blocking. */
const maxTokenLimit = 1_048_576;
export const minTokenLimit = 512;
/** An empty reply or an internal server error is never attributed to a smaller context window. */
export const minSpeculativeTokenLimit = 2048;

/** Whether `tokenLimit` is the limit itself, as opposed to an assumption or a size that was proved to fit. */
const isUpperBound = ({ source }: Pick<ContextWindow, 'source'>) => !['provider', 'probe', 'default'].includes(source);

export function createContextWindow(
  limit: Pick<ContextWindow, 'tokenLimit' | 'source' | 'isLowerBound'>,
): ContextWindow {
  const { tokenLimit, source, isLowerBound } = limit;
  const knownLimits = isUpperBound(limit) && source !== 'guess' ? [tokenLimit] : [];
  return { tokenLimit, source, isLowerBound, knownLimits, guessCount: 0 };
}

/** The maximum prompt size. The rest of `tokenLimit` is reserved for the reply and for the error of the estimate. */
export function getPromptTokenBudget(tokenLimit: number, maxOutputTokens: number | undefined): number {
  const limit = Math.min(tokenLimit, maxTokenLimit);
  const replyTokens = maxOutputTokens
    ? Math.min(maxOutputTokens, limit * 0.35) + limit * 0.05
    : Math.min(limit / 4, 4096);
  return Math.floor(limit - Math.max(replyTokens, limit * 0.15));
}

/** A lower output limit for one request. Many servers reject `promptTokens + maxOutputTokens` above the window. */
export function getOutputTokenCap(
  contextWindow: ContextWindow,
  promptTokens: number,
  maxOutputTokens: number | undefined,
): number | undefined {
  const remainingTokens = Math.floor(contextWindow.tokenLimit * 0.95 - promptTokens);
  if (!isUpperBound(contextWindow) || remainingTokens < contextWindow.tokenLimit * 0.09) return undefined;
  return (maxOutputTokens ?? 0) > remainingTokens ? remainingTokens : undefined;
}

/** Returns the context window to plan for after `overflow`, or undefined if no smaller one is plausible. */
export function shrinkContextWindow(
  contextWindow: ContextWindow,
  { promptTokens, tokenLimit: namedLimit, isSpeculative, isTransient }: PromptOverflow,
  { maxOutputTokens, requestedOutputTokens }: { maxOutputTokens?: number; requestedOutputTokens?: number },
): ContextWindow | undefined {
  const isExcludedBy = (tokenLimit: number) => promptTokens > getPromptTokenBudget(tokenLimit, maxOutputTokens);
  let { knownLimits, guessCount } = contextWindow;
  let upperBound = isUpperBound(contextWindow) ? contextWindow.tokenLimit : Infinity;
  if (namedLimit !== undefined && namedLimit < upperBound && !knownLimits.includes(namedLimit)) {
    knownLimits = [...knownLimits, namedLimit];
    upperBound = namedLimit;
    const named = { tokenLimit: namedLimit, source: 'error', knownLimits, guessCount, isTransient } as const;
    if (isExcludedBy(namedLimit) || getOutputTokenCap(named, promptTokens, requestedOutputTokens)) return named;
  }
  // A power of two, so that a later job gets the same chunks and finds their cached summaries.
  const scale = guessCount++ > 0 && namedLimit === undefined ? 0.5 : 1;
  let tokenLimit = 2 ** Math.floor(Math.log2(promptTokens * scale));
  if (isSpeculative) tokenLimit = Math.max(tokenLimit, minSpeculativeTokenLimit);
  else if (isExcludedBy(minTokenLimit)) tokenLimit = Math.max(tokenLimit, minTokenLimit);
  if (
    tokenLimit < minTokenLimit ||
    tokenLimit >= Math.min(upperBound, contextWindow.tokenLimit) ||
    !isExcludedBy(tokenLimit)
  )
    return undefined;
  return { tokenLimit, source: 'guess', knownLimits, guessCount, isTransient: isTransient || isSpeculative };
}
