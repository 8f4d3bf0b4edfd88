import { expect, test, vi } from 'vitest';
import * as vscode from 'vscode';
import { createEmptyProfile } from '../../../../src/host/settings/profiles';
import { testConnection } from '../../../../src/host/setup/testConnection';

vi.mock('vscode', () => {
  const showMessage = vi.fn(async () => undefined);
  return {
    env: {},
    window: { showInformationMessage: showMessage, showWarningMessage: showMessage, showErrorMessage: showMessage },
  };
});

/** Returns the notification for a model that emits one text event. No request is sent. */
async function getTestMessage(baseUrl: string, outcome: object, outputTokens = 0): Promise<string> {
  const generate = async (_, emit) => {
    emit({ type: 'text', keep: 0, delta: '1, 2' });
    return { outcome, metrics: { totalMs: 2000, tokens: { input: 20, output: outputTokens } } };
  };
  const modelFactory = { createModel: async () => ({ name: 'm', generate }), clearCapabilityCache: async () => {} };
  await testConnection({ ...createEmptyProfile(''), baseUrl, model: 'm' }, modelFactory, new AbortController().signal);
  return vi.mocked(vscode.window.showInformationMessage).mock.lastCall[0];
}

test.for([
  ['https://name.openai.azure.com', 100, 'Asynchronous Filter'],
  ['https://name.services.ai.azure.com/api/projects/p', 100, 'Asynchronous Filter'],
  ['https://gateway.test/openai/deployments/d', 100, 'Asynchronous Filter'],
  ['https://gateway.test/v1', 100, 'nginx'],
  ['https://name.openai.azure.com', 1, undefined],
])('the advice for %s with %i tokens in one burst is %s', async ([baseUrl, outputTokens, advice]) => {
  const message = await getTestMessage(baseUrl, { kind: 'complete' }, outputTokens);
  expect(message.match(/Asynchronous Filter|nginx/g)).toEqual(advice ? [advice] : null);
});

test.for(['free-tier-quota', 'sign-in'])('%s names the account, and not the key', async (kind) => {
  const message = await getTestMessage('https://gateway.test/v1', { kind: 'failed', failure: { kind, detail: '' } });
  expect(message).toContain('checking the account');
  expect(message).not.toMatch(/\bkey\b/);
});
