import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { createVscodeModel, listVscodeModels } from '../../../../src/host/models/vscodeModel';

vi.mock('vscode', () => ({
  lm: { selectChatModels: vi.fn() },
  LanguageModelError: class extends Error {},
  LanguageModelChatMessage: { User: (content) => content },
  CancellationTokenSource: class {
    cancel() {}
    dispose() {}
  },
}));
vi.mock('node:timers/promises', async (importOriginal) => ({
  ...(await importOriginal()),
  setTimeout: async () => {},
}));

const { signal } = new AbortController();

test('lists no model of the vendors that answer only their own chat sessions', async () => {
  const chatModels = ['copilotcli', 'copilot', 'claude-code', 'ollama'].map((vendor) => ({ vendor }));
  vi.mocked(vscode.lm.selectChatModels).mockResolvedValue(chatModels);
  expect(await listVscodeModels()).toEqual([{ vendor: 'copilot' }, { vendor: 'ollama' }]);
});

test.for([
  [{ code: 'Blocked' }, 'rate-limit', 9],
  [{ name: 'ChatRateLimited' }, 'rate-limit', 9],
  [{ name: 'ChatQuotaExceeded' }, 'quota', 1],
  [{ code: 'NoPermissions' }, 'model-permission', 1],
])('an error with %j is %s after %i requests, in any display language', async ([fields, kind, requestCount]) => {
  const sendRequest = vi.fn().mockRejectedValue(Object.assign(new vscode.LanguageModelError('请稍后。'), fields));
  const request = { messages: [{ role: 'user', content: 'Text.' }] };
  const { outcome } = await createVscodeModel({ sendRequest }).generate(request, () => undefined, signal);
  expect([outcome.failure.kind, sendRequest.mock.calls.length]).toEqual([kind, requestCount]);
});

test('a model of the editor is remote, and metered by request', async () => {
  const model = createVscodeModel({});
  expect([await model.fetchDestination(signal), model.isMeteredByRequest]).toEqual([{ isLocal: false }, true]);
});
