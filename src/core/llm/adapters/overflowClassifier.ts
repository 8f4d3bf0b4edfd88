import type { ContextOverflow, RunError, RunErrorCode } from '../../../shared/errors';
import type { ServerError } from './serverError';

const overflowPattern = new RegExp(
  [
    'context[_ ]?(length|window|size|limit)[_ ]?(has been |is |was )?exceeded',
    'exceed[^.]{0,40}context[_ ](length|window|size|limit)',
    '(longer|greater|larger) than[^.]{0,30}(context|maximum model) (length|window|size)',
    'maximum (context|prompt) length',
    '(prompt|input) (is )?too long',
    'prompt exceeds max length',
    'range of input length',
    'reduce the length of the (messages|prompt|input)',
    'input token count[^.]{0,30}exceeds',
    'trying to keep the first',
    'exceed(ed model|s) token limit',
    'request[_ ]too[_ ]large',
    'inputs` tokens \\+ `max_new_tokens',
    '(超过|超出)[^。]{0,20}(上下文|最大长度|长度限制)|(上下文|输入|prompt)[^。]{0,10}(过长|超长|超过|超出)',
  ].join('|'),
  'i',
);

const tokenLimitPatterns = [
  /(?:context|prompt|model) (?:length|window|size)(?: is| of)?(?: only)?:? \(?(\d+)/i,
  /(\d+) maximum/i,
  /\d+ \+ \d+ > (\d+)/,
  /input length should be \[\d+, ?(\d+)\]/i,
  /(?:tokens allowed|limit(?: of)?|n_ctx|must be <=):? \(?(\d+)/i,
];

/** No list has every server's overflow message, so any message about size is weak evidence. */
const sizePattern = /tokens?\b|too[ _](long|large|big|many)|length|context(?! (deadline|cancel))|n_ctx|长|上下文/i;

function parseTokenLimit(message: string): number | undefined {
  const ungroupedMessage = message.replace(/(?<=\d),(?=\d{3}\b)/g, '');
  return tokenLimitPatterns.map((pattern) => Number(pattern.exec(ungroupedMessage)?.[1])).find((limit) => limit >= 64);
}

/** Returns the number of tokens allowed per minute, if a rate limit message names it. */
export function findPerMinuteLimit(message: string): number | undefined {
  const match =
    /(?:TPM\)?|tokens? per min\w*|input_token_count)[:,]? limit:? ([\d,]+)|([\d,]+) (?:input )?tokens per minute/i.exec(
      message,
    );
  return Number((match?.[1] ?? match?.[2])?.replaceAll(',', '')) || undefined;
}

/** Returns the evidence that a request was rejected for its size. `kind` is the error's code if it was not. */
export function classifyOverflow(error: ServerError, kind: RunErrorCode): ContextOverflow | undefined {
  const { status, codes, message, contextWindow } = error;
  const perMinuteLimit = findPerMinuteLimit(message);
  if (
    perMinuteLimit &&
    (/too large/i.test(message) || Number(/requested:? (\d+)/i.exec(message)?.[1]) > perMinuteLimit)
  ) {
    return { certainty: 'certain', tokenLimit: perMinuteLimit, cause: 'rate-limit' };
  }
  // llama.cpp's slots share one KV cache. A prompt that is too long by itself gets a 400 with another message.
  if (/context size has been exceeded/i.test(message)) return { certainty: 'certain', cause: 'shared-cache' };
  if (status === 413 || overflowPattern.test(`${codes} ${message}`)) {
    return { certainty: 'certain', tokenLimit: contextWindow ?? parseTokenLimit(message) };
  }
  // Azure and DashScope name no limit. One that outlasts the backoff may be below the size of the request.
  if (kind === 'rate-limit' && !perMinuteLimit && /\btokens?\b/i.test(message) && !/per day|daily/i.test(message)) {
    return { certainty: 'possible', cause: 'rate-limit' };
  }
  if (!sizePattern.test(message)) return undefined;
  if (kind === 'bad-request') return { certainty: 'likely' };
  return kind === 'server' ? { certainty: 'possible' } : undefined;
}

/** LM Studio responds to an overflow with an empty stream. */
export const emptyReplyError: RunError = { kind: 'empty', detail: '', overflow: { certainty: 'possible' } };
