import { afterEach, expect, test, vi } from 'vitest';
import { createHttpModel } from '../../../../src/core/llm/client/httpModel';
import { sendTestRequest } from '../../../../src/core/llm/client/connectionTest';
import {
  clearCapabilities,
  createCapabilityCache,
  createConnectionTestCache,
} from '../../../../src/host/models/capabilityStore';
import { formatChunk } from '../../../support/mockServer';
import { createTestConfig, generateResponse, startTestServer } from '../../../support/modelClient';

const dayMs = 24 * 60 * 60 * 1000;
afterEach(() => vi.useRealTimers());

async function startGateway() {
  const values = new Map();
  const globalState = {
    get: (key, fallback) => values.get(key) ?? fallback,
    update: async (key, value) => void values.set(key, value),
  };
  const gateway = { sendsFinishReason: true };
  const server = await startTestServer((request) => {
    const content = request.prompt.startsWith('Count') ? '1, 2, 39, 40' : 'One.';
    request.response.end(`${formatChunk({ content }, gateway.sendsFinishReason ? 'stop' : null)}data: [DONE]\n\n`);
  });
  return Object.assign(gateway, {
    async testConnection() {
      const capabilityCache = createConnectionTestCache(globalState);
      const model = createHttpModel(createTestConfig(server.baseUrl, { capabilityCache }));
      const { kind } = await sendTestRequest(model, 'end', new AbortController().signal);
      await clearCapabilities(globalState);
      return kind;
    },
    /** Stops at the first resumption, so a reply that counts as dropped is `cancelled`. */
    async getOutcome(settings = {}) {
      const controller = new AbortController();
      const { kind } = await generateResponse(server.baseUrl, {
        ...settings,
        capabilityCache: createCapabilityCache(globalState),
        signal: controller.signal,
        onEvent: ({ status }) => void (status?.kind === 'resuming' && controller.abort()),
      });
      return kind;
    },
  });
}

test.for([
  [30, 'cancelled'],
  [91, 'complete'],
])(
  '%i days after the last finish reason, a reply without one is %s, whatever the settings',
  async ([dayCount, expected]) => {
    const gateway = await startGateway();
    await gateway.getOutcome();
    gateway.sendsFinishReason = false;
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + dayCount * dayMs });
    expect(await gateway.getOutcome({ contextTokens: 8192 })).toBe(expected);
  },
);

test('a connection test records that the server sends finish reasons, or that it has stopped', async () => {
  const gateway = await startGateway();
  expect(await gateway.testConnection()).toBe('answered');
  gateway.sendsFinishReason = false;
  expect(await gateway.getOutcome()).toBe('cancelled');
  expect(await gateway.testConnection()).toBe('answered');
  expect(await gateway.getOutcome()).toBe('complete');
});
