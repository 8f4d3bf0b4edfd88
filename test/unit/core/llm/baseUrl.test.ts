import { expect, test } from 'vitest';
import { isLoopback, parseBaseUrl } from '../../../../src/core/llm/http/baseUrl';
import { adapters } from '../../../../src/core/llm/adapters/registry';
import { InputError } from '../../../../src/shared/errors';

const chat = '/chat/completions';

test.for([
  ['openai', '  https://api.example.com/v1/ \n', `https://api.example.com/v1${chat}`],
  ['openai', `"https://api.example.com/v1${chat}/"`, `https://api.example.com/v1${chat}`],
  ['openai', 'api.example.com', `https://api.example.com/v1${chat}`],
  ['openai', 'example.com:8443/llm/v2#top', `https://example.com:8443/llm/v2${chat}`],
  ['openai', 'localhost:8000', `http://localhost:8000/v1${chat}`],
  ['openai', '192.168.1.5', `http://192.168.1.5/v1${chat}`],
  ['openai', '[::1]:8000/v1/models', `http://[::1]:8000/v1${chat}`],
  ['openai', 'ｈｔｔｐ：／／gpu-box：8000//v1', `http://gpu-box:8000/v1${chat}`],
  ['openai', `https://example.com${chat}`, `https://example.com${chat}`],
  ['openai', 'https://example.com/v1?team=a', `https://example.com/v1${chat}?team=a`],
  ['openai', 'openrouter.ai/api', `https://openrouter.ai/api/v1${chat}`],
  ['openai', 'dashscope-intl.aliyuncs.com', `https://dashscope-intl.aliyuncs.com/compatible-mode/v1${chat}`],
  ['openai', 'https://name.openai.azure.com/', `https://name.openai.azure.com/openai/v1${chat}`],
  [
    'openai',
    'name.openai.azure.com/openai/deployments/d',
    `https://name.openai.azure.com/openai/deployments/d${chat}?api-version=2024-10-21`,
  ],
  [
    'openai',
    `https://gw.example/openai/deployments/d${chat}?api-version=1`,
    `https://gw.example/openai/deployments/d${chat}?api-version=1`,
  ],
  [
    'openai',
    'n.services.ai.azure.com/api/projects/p/',
    `https://n.services.ai.azure.com/api/projects/p/openai/v1${chat}`,
  ],
  [
    'responses',
    'n.services.ai.azure.com/api/projects/p/openai/v1/responses',
    'https://n.services.ai.azure.com/api/projects/p/openai/v1/responses',
  ],
  ['anthropic', 'n.services.ai.azure.com/api/projects/p', 'https://n.services.ai.azure.com/anthropic/v1/messages'],
  ['anthropic', 'n.services.ai.azure.com/anthropic', 'https://n.services.ai.azure.com/anthropic/v1/messages'],
  ['openai', 'n.services.ai.azure.com/models', `https://n.services.ai.azure.com/openai/v1${chat}`],
  [
    'openai',
    'n.services.ai.azure.com/models?api-version=1',
    `https://n.services.ai.azure.com/models${chat}?api-version=1`,
  ],
  ['responses', `https://example.com/v1${chat}`, 'https://example.com/v1/responses'],
  [
    'responses',
    'https://name.openai.azure.com/openai/responses?api-version=1',
    'https://name.openai.azure.com/openai/responses?api-version=1',
  ],
  ['anthropic', 'api.anthropic.com', 'https://api.anthropic.com/v1/messages'],
  ['anthropic', 'https://api.anthropic.com/v1/messages', 'https://api.anthropic.com/v1/messages'],
  ['anthropic', 'https://example.com/anthropic', 'https://example.com/anthropic/v1/messages'],
  ['ollama', `localhost:11434/v1${chat}`, 'http://localhost:11434/api/chat'],
  ['ollama', 'localhost:11434/api', 'http://localhost:11434/api/chat'],
  ['ollama', 'https://example.com/ollama/api/chat', 'https://example.com/ollama/api/chat'],
  ['text', 'localhost:8000', 'http://localhost:8000/'],
  ['text', 'http://localhost:8000/stream/?a=1', 'http://localhost:8000/stream/?a=1'],
])('%s at %j', ([api, input, url]) => {
  expect(adapters[api].buildUrl(parseBaseUrl(input)).href).toBe(url);
});

test.for([
  '',
  '  ',
  'ftp://example.com',
  'file:///etc',
  'http://',
  'two words',
  'http//example.com',
  'https://me:pw@example.com',
])('%j is refused', (input) => {
  expect(() => parseBaseUrl(input)).toThrow(InputError);
});

test('only this machine is loopback', () => {
  const hosts = [
    'localhost',
    '127.0.0.1',
    '127.1',
    '[::1]',
    'localhost.example.com',
    '127.0.0.1.example.com',
    '10.0.0.1',
  ];
  expect(hosts.filter((host) => isLoopback(parseBaseUrl(host)))).toEqual(hosts.slice(0, 4));
});

test.for([
  ['openai', 'api.groq.com/openai/v1', 'k', { authorization: 'Bearer k' }],
  ['openai', 'localhost', undefined, {}],
  ['openai', 'name.openai.azure.com', 'k', { 'api-key': 'k' }],
  ['responses', 'gw.example/openai/deployments/d', 'k', { 'api-key': 'k' }],
  ['openai', 'name.openai.azure.com', 'eyJ.token', { authorization: 'Bearer eyJ.token' }],
  ['anthropic', 'api.anthropic.com', 'k', { 'x-api-key': 'k', 'anthropic-version': '2023-06-01' }],
])('the key header of %s at %s', ([api, input, key, headers]) => {
  expect(adapters[api].buildHeaders(parseBaseUrl(input), key)).toEqual(headers);
});
