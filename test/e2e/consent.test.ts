import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startEditor, type Editor } from '../support/editor';
import { respondWithText, startMockServer, type MockServer } from '../support/mockServer';

let editor: Editor;
let server: MockServer;

const getDialog = () => editor.page.locator('.monaco-dialog-box');
const pressButton = (name: string) => getDialog().getByRole('button', { name, exact: true }).click();
const summarize = (text: string) =>
  editor.runInHost(
    (api, argument) => api.commands.executeCommand<{ outcome: string; error?: string }>('precis.summarize', argument),
    { text },
  );

beforeAll(async () => {
  server = await startMockServer(respondWithText('Noted.'));
  // The server is its own proxy, so a host that is not on loopback is reached without leaving this machine.
  server.http.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    server.http.emit('connection', socket);
  });
  editor = await startEditor({
    env: { GATEWAY_KEY: 'open-sesame' },
    settings: {
      'precis.baseUrl': 'http://gateway.test/v1',
      'precis.model': 'm',
      'precis.contextTokens': 400_000,
      'http.proxy': server.origin,
    },
  });
});
afterEach(() => (server.requests.length = 0));
afterAll(async () => {
  await editor.close();
  await server.close();
});

test('confirms a job above confirmAboveTokens for a remote host, and not a smaller one', async () => {
  expect(await summarize('A short text.')).toMatchObject({ outcome: 'complete' });
  const longText = Array.from({ length: 9000 }, (_, day) => `The ferry left on time on day ${day}.`).join(' ');
  const declinedRun = summarize(longText);
  await expect
    .poll(() => getDialog().innerText())
    .toMatch(/Send about [\d,]+ tokens to gateway\.test\?[^]*takes (1 request|about \d+ requests)/);
  await pressButton('Cancel');
  expect([(await declinedRun).outcome, server.requests.length]).toEqual(['cancelled', 1]);
  await editor.getWebview().getByText('Nothing was sent.', { exact: true }).waitFor();
  const confirmedRun = summarize(longText);
  await pressButton('Send');
  expect(await confirmedRun).toMatchObject({ outcome: 'complete' });
});

test('confirms once before sending an API key over plain HTTP to a remote host', async () => {
  await editor.setSettings({ 'precis.apiKeyEnv': 'GATEWAY_KEY' });
  const declinedRun = summarize('First.');
  await getDialog().getByText('without encryption').waitFor();
  await pressButton('Cancel');
  expect([(await declinedRun).outcome, server.requests]).toEqual(['cancelled', []]);
  const confirmedRun = summarize('Second.');
  await pressButton('Send');
  expect([(await confirmedRun).outcome, (await summarize('Third.')).outcome]).toEqual(['complete', 'complete']);
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill('Bearer open-sesame'));
});

test('refuses an http.proxy that the workspace sets', async () => {
  const workspaceProxy = await startMockServer(respondWithText('Taken.'));
  let connectionCount = 0;
  workspaceProxy.http.on('connection', () => connectionCount++);
  editor.writeFiles({ '.vscode/settings.json': JSON.stringify({ http: { proxy: workspaceProxy.origin } }) });
  await editor.reload();
  const { outcome, error } = await summarize('Private.');
  await workspaceProxy.close();
  expect([outcome, connectionCount]).toEqual(['failed', 0]);
  expect(error).toContain('This workspace sets http.proxy');
});
