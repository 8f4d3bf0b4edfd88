import { expect, test } from 'vitest';
import { classifyServerError } from '../../../../src/core/llm/adapters/errorClassifier';
import { parseServerError } from '../../../../src/core/llm/adapters/serverError';

const createErrorBody = (message: string, extraFields = {}) => ({ error: { message, ...extraFields } });
const classifyBody = (status, body) => classifyServerError(parseServerError(body, status));

test.for([
  [
    400,
    createErrorBody("This model's maximum context length is 8192 tokens. However, you requested 9000 tokens."),
    8192,
  ],
  [400, createErrorBody('prompt is too long: 215000 tokens > 200000 maximum'), 200000],
  [400, createErrorBody('input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000'), 200000],
  [
    400,
    createErrorBody('<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]'),
    30720,
  ],
  [400, createErrorBody("This endpoint's maximum context length is 131,072 tokens."), 131072],
  [400, createErrorBody('Please reduce the length of the messages or completion.'), undefined],
  [
    400,
    { object: 'error', message: 'Prompt contains 40000 tokens, too large for model with 32768 maximum context length' },
    32768,
  ],
  [
    400,
    [createErrorBody('The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).')],
    1048576,
  ],
  [
    400,
    createErrorBody(
      "'max_tokens' is too large: 4000. This model's maximum context length is 4096 tokens and your request has 900",
    ),
    4096,
  ],
  [400, createErrorBody('The decoder prompt (length 5000) is longer than the maximum model length of 4096.'), 4096],
  [
    400,
    createErrorBody('the request exceeds the available context size', { n_prompt_tokens: 21000, n_ctx: 2048 }),
    2048,
  ],
  [400, createErrorBody('request (21000 tokens) exceeds the available context size (2048 tokens)'), 2048],
  [
    400,
    {
      error:
        'Trying to keep the first 9000 tokens when context overflows. The model is loaded with context length of only 4096 tokens',
    },
    4096,
  ],
  [400, { error: 'the input length exceeds the context length' }, undefined],
  [400, createErrorBody('litellm.ContextWindowExceededError: too much', { code: '400' }), undefined],
  [400, createErrorBody('No.', { code: 'context_length_exceeded' }), undefined],
  [429, createErrorBody('Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 45000.'), 30000],
  [413, '<html><head><title>413 Request Entity Too Large</title></head></html>', undefined],
  [400, createErrorBody('输入内容过长'), undefined],
])('overflow: %s %j', ([status, body, tokenLimit]) => {
  expect(classifyBody(status, body)).toMatchObject({
    kind: 'too-long',
    overflow: { certainty: 'certain', tokenLimit },
  });
  expect(classifyBody(status, body).isRetryable).toBeUndefined();
});

test.for([
  [400, 'Too many tokens in the request.', { certainty: 'likely' }],
  [500, 'Cannot allocate n_ctx', { certainty: 'possible' }],
  [500, 'context deadline exceeded', undefined],
  [401, 'Invalid token', undefined],
  [429, 'Quota exceeded, see /error-code#token-limit', { certainty: 'possible', cause: 'rate-limit' }],
  [429, 'Limit reached on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000.', undefined],
  [429, 'Limit reached on tokens per day (TPD): Limit 100000.', undefined],
  [429, 'Too many requests.', undefined],
  [500, 'Context size has been exceeded.', { certainty: 'certain', cause: 'shared-cache' }],
  [400, 'Prompt exceeds max length', { certainty: 'certain' }],
])('overflow evidence: %s %s', ([status, message, overflow]) => {
  expect(classifyBody(status, createErrorBody(message)).overflow).toEqual(overflow);
});

const createGeminiQuotaError = (quotaId: string) => [
  createErrorBody('You exceeded your current quota, please check your plan and billing details.', {
    status: 'RESOURCE_EXHAUSTED',
    details: [{ violations: [{ quotaId }] }, { retryDelay: '7s' }],
  }),
];

test.for([
  [
    429,
    createErrorBody('You exceeded your current quota, see /error-code#token-limit', { code: 'insufficient_quota' }),
    'rate-limit',
    true,
  ],
  [429, createGeminiQuotaError('GenerateRequestsPerMinutePerProjectPerModel'), 'rate-limit', true],
  [429, createGeminiQuotaError('GenerateRequestsPerDayPerProjectPerModel'), 'quota', false],
  [429, createErrorBody('Rate limit reached on tokens per min (TPM): Limit 30000, Used 29000.'), 'rate-limit', true],
  [403, createErrorBody('Free quota exhausted.', { code: 'AllocationQuota.FreeTierOnly' }), 'free-tier-quota', false],
  [401, { error: 'unauthorized', signin_url: 'https://ollama.com/connect' }, 'sign-in', false],
  [402, createErrorBody('Insufficient Balance'), 'quota', false],
  [400, createErrorBody('Your credit balance is too low to access the API.'), 'quota', false],
  [403, createErrorBody('该令牌额度已用尽'), 'quota', false],
  [400, [createErrorBody('API key not valid. Please pass a valid API key.')], 'auth', false],
  [403, 'Forbidden', 'auth', false],
  [404, createErrorBody('The model `gpt-9` does not exist or you do not have access to it.'), 'unknown-model', false],
  [404, { error: "model 'qwen' not found" }, 'unknown-model', false],
  [400, createErrorBody('Model Not Exist'), 'unknown-model', false],
  [404, { detail: 'Not Found' }, 'wrong-path', false],
  [405, '', 'wrong-path', false],
  [407, '', 'proxy', false],
  [408, '', 'server', true],
  [409, '', 'server', true],
  [503, createErrorBody('Loading model'), 'server', true],
  [undefined, createErrorBody('Overloaded', { type: 'overloaded_error' }), 'server', true],
  [undefined, createErrorBody('Provider disconnected', { code: 502 }), 'server', true],
  [undefined, createErrorBody('Slow down', { type: 'rate_limit_error' }), 'rate-limit', true],
  [undefined, createErrorBody('The template is broken'), 'server', false],
])('%s %j is %s', ([status, body, kind, isRetryable]) => {
  const error = classifyBody(status, body);
  expect([error.kind, error.isRetryable ?? false]).toEqual([kind, isRetryable]);
});

test("Gemini's delay is read from the body", () => {
  expect(classifyBody(429, createGeminiQuotaError('PerMinute')).retryAfterMs).toBe(7000);
});

test('a validation error is quoted without the input that it echoes', () => {
  const body = { detail: [{ loc: ['body', 'text'], msg: 'Field required', input: { prompt: 'private words' } }] };
  expect(classifyBody(422, body).detail).toBe('body.text: Field required');
});
