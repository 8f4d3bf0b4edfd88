import { afterAll, beforeAll, expect, test } from 'vitest';
import { createChatPage } from '../support/chatPage';
import { startEditor, type Editor } from '../support/editor';
import { respondWithText, startMockServer, type MockServer } from '../support/mockServer';
import { createSampleCredentials } from '../support/sampleCredentials';

const samples = createSampleCredentials();
const [token, password] = ['GitHub token', 'JSON'].map((name) => samples.find(({ format }) => format === name).value);
const sentence = 'The quay wall will be repaired in March.';

let editor: Editor;
let server: MockServer;
let chat: ReturnType<typeof createChatPage>;

const getLastPrompt = () => server.requests.at(-1).prompt;
const runCommand = (...args: [id: string, argument?: unknown]) =>
  editor.runInHost((api, [id, argument]) => api.commands.executeCommand(id, argument), args);

beforeAll(async () => {
  server = await startMockServer(respondWithText(sentence));
  editor = await startEditor({
    files: {
      'deploy.md': `Push with ${token} today.\npassword: ${password}\nBadge ACME-1234\n\n${sentence}\n`,
      ...Object.fromEntries(samples.map(({ text }, index) => [`samples/${index}.txt`, `${sentence}\n${text}\n`])),
    },
    settings: {
      'precis.baseUrl': server.baseUrl,
      'precis.model': 'm',
      'precis.contextTokens': 128_000,
      'precis.redactPatterns': ['ACME-(\\d+)'],
    },
  });
  chat = createChatPage(editor, server);
});
afterAll(() => Promise.all([editor.close(), server.close()]));

test('hides secrets, says where, and still cites the right line', async () => {
  await editor.openFile('deploy.md');
  const { coverage, claims } = await runCommand('precis.summarize');
  expect(getLastPrompt()).toContain('Push with [REDACTED_1] today.\npassword: [REDACTED_2]\nBadge ACME-[REDACTED_3]');
  expect([coverage.redactedCount, claims[0].citations[0].startLine]).toEqual([3, 5]);
  await chat.waitForText('3 secrets hidden');
  await chat.showDetails();
  await chat.waitForText('deploy.md:2');
});

test('Show What Was Sent opens the exact prompt', async () => {
  await chat.getButton('Show What Was Sent').click();
  await expect
    .poll(() => editor.runInHost((api) => api.window.activeTextEditor?.document.getText()))
    .toContain(server.requests.at(-1).body.messages.at(-1).content);
});

test('Resend Unredacted changes nothing until it is confirmed', async () => {
  const [expectedText, requestCount] = [await chat.lastTurn.innerText(), server.requests.length];
  const cancelButton = editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Cancel' });
  await chat.getButton('Resend Unredacted').click();
  await cancelButton.waitFor();
  expect(await chat.lastTurn.innerText()).toBe(expectedText);
  await cancelButton.click();
  expect([await chat.lastTurn.innerText(), server.requests.length]).toEqual([expectedText, requestCount]);
});

test('Resend Unredacted sends one run as it is, and the next question is redacted again', async () => {
  await chat.getButton('Resend Unredacted').click();
  await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Send Unredacted' }).click();
  await expect.poll(getLastPrompt).toContain(token);
  await chat.waitForOutcome('complete');
  await chat.input.fill(`Does ${password} still work?`);
  await chat.input.press('Enter');
  await expect.poll(getLastPrompt).toContain('Does [REDACTED_2] still work?');
  expect(getLastPrompt()).not.toContain(token);
});

test('no credential in a directory reaches the server', async () => {
  const firstRequestIndex = server.requests.length;
  const { outcome } = await editor.runInHost((api) =>
    api.commands.executeCommand(
      'precis.summarizeFiles',
      api.Uri.joinPath(api.workspace.workspaceFolders[0].uri, 'samples'),
    ),
  );
  const sentText = server.requests
    .slice(firstRequestIndex)
    .map(({ prompt }) => prompt)
    .join('\n');
  expect([outcome, samples.filter(({ value }) => sentText.includes(value))]).toEqual(['complete', []]);
  expect(sentText).toContain('client-key-data: [REDACTED_');
});

test('an output without a coverage line gets a notification', async () => {
  await runCommand('precis.summarize', { to: 'document', text: `Use ${token}.` });
  await editor.waitForNotification('1 secret hidden');
});

test('an invalid pattern stops the run before anything is sent', async () => {
  await editor.setSettings({ 'precis.redactPatterns': ['('] });
  const requestCount = server.requests.length;
  const { error } = await runCommand('precis.summarize', { text: sentence });
  expect([error, server.requests.length]).toEqual([
    'The setting precis.redactPatterns.0 must be a valid regular expression.',
    requestCount,
  ]);
});
