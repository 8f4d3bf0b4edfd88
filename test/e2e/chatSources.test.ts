import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { startEditor, type Editor } from '../support/editor';
import { respondWithText, startMockServer, type MockRequest, type MockServer } from '../support/mockServer';
import { createChatPage, minutes, type ChatPage } from '../support/chatPage';

let server: MockServer;
let editor: Editor;
let chat: ChatPage;
let respond: (request: MockRequest) => unknown;

const chapters = Array.from(
  { length: 12 },
  (_, n) =>
    `## Chapter ${n + 1}\n\n${`Barge ${n + 1} carried gravel up the river and came back empty.\n`.repeat(70)}\n`,
).join('');

const report = `${`${'The tide comes in and goes out again. '.repeat(8)}\n\n`.repeat(8)}${minutes}`;

beforeAll(async () => {
  server = await startMockServer((request) => respond(request));
  editor = await startEditor({
    files: { 'minutes.md': minutes, 'report.md': report, 'barges.md': chapters },
    settings: {
      'precis.baseUrl': server.baseUrl,
      'precis.model': 'test-model',
      'precis.api': 'openai',
      'precis.contextTokens': 2048,
    },
  });
  chat = createChatPage(editor, server);
});
afterEach(() => chat.startCommand('workbench.action.revertAndCloseActiveEditor'));
afterAll(async () => {
  await editor?.close();
  await server?.close();
});

async function sendQuestion(question: string) {
  const turns = await chat.turns.count();
  await chat.input.fill(question);
  await chat.input.press('Enter');
  await chat.turns.nth(turns).waitFor();
  await chat.waitForOutcome('complete');
}

describe('a summary in the chat', () => {
  it('links a claim to its lines, also after an edit, and marks an unverified number', async () => {
    const answer = '- Dredging costs 4200 euros a day.\n- The quay wall will be repaired for 9,999.';
    respond = respondWithText(answer);
    await chat.summarizeFile('report.md');
    await chat.waitForOutcome('complete');
    await chat.waitForText(/Read all \d+ lines/);
    expect(await chat.unverifiedValues.allTextContents()).toEqual(['9,999']);
    await chat.getButton('Copy as Markdown').click();
    await expect.poll(chat.readClipboard).toBe(answer);

    const citation = chat.getButton(/^Show source: report.md, line/);
    await citation.hover();
    await chat.hover.filter({ hasText: 'Dredging costs 4,200 euros a day.' }).waitFor();
    await chat.expectAccessible();
    await citation.click();
    await expect.poll(async () => (await chat.getActiveEditor()).selected).toContain('Dredging costs');
    const { selected } = await chat.getActiveEditor();

    await editor.runInHost(async ({ window: { activeTextEditor: textEditor }, Position, Selection }) => {
      await textEditor.edit((edit) => edit.insert(new Position(0, 0), 'A new line.\n'.repeat(30)));
      textEditor.selection = new Selection(0, 0, 0, 0);
    });
    await chat.getButton('Show source: report.md, line 50').waitFor();
    await citation.press('Enter');
    await expect
      .poll(chat.getActiveEditor)
      .toMatchObject({ uri: expect.stringMatching(/^file:|^vscode-remote:/), selected });

    await editor.runInHost(({ window: { activeTextEditor: textEditor }, Range }) =>
      textEditor.edit((edit) => edit.replace(new Range(0, 0, 99, 0), 'All gone.')),
    );
    await chat.citations.and(chat.frame.locator('.deleted')).hover();
    await chat.hover.filter({ hasText: 'This text is no longer in the file.' }).waitFor();
    await chat.citations.click();
    await expect.poll(chat.getActiveEditor).toMatchObject({ uri: expect.stringMatching(/^precis-source:/), selected });
    await chat.startCommand('workbench.action.closeActiveEditor');
  });

  it('opens the source from its attachment, after the file was closed', async () => {
    respond = respondWithText('Work starts soon.');
    await chat.summarizeFile('minutes.md');
    await chat.waitForOutcome('complete');
    await chat.startCommand('workbench.action.revertAndCloseActiveEditor');
    await chat.getButton('minutes.md').click();
    await expect
      .poll(chat.getActiveEditor)
      .toMatchObject({ uri: expect.stringMatching(/minutes.md$/), selected: minutes });
  });

  it('shows chunk summaries as they finish, and retries only the one that failed', async () => {
    let release: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const isChunkRequest = (request: MockRequest) => request.prompt.includes('came back empty');
    const isFailingChunk = (request: MockRequest) => request.prompt.includes('## Chapter 3');
    const answer = (request: MockRequest) =>
      respondWithText(isChunkRequest(request) ? '- A barge carried gravel up the river.' : 'Barges moved gravel.')(
        request,
      );
    respond = (request) =>
      isFailingChunk(request) ? released.then(() => request.fail(400, 'No barges today')) : answer(request);
    await chat.summarizeFile('barges.md');
    await chat.waitForText(/A barge carried gravel.*Reading: (?:[89]|\d\d) of \d+ sections/s);
    const chunkSummaries = chat.chunkSummaries;
    await expect
      .poll(() =>
        chunkSummaries.evaluate(
          (list) => list.scrollTop > 0 && list.scrollHeight - list.scrollTop - list.clientHeight < 2,
        ),
      )
      .toBe(true);
    await chat.expectAccessible();
    release();
    await chat.waitForOutcome('failed');
    await chat.waitForText(/some sections were not read.*Read \d+ of \d+ lines.*1 section failed.*No barges today/s);
    await chat.expectAccessible();

    const before = server.requests.length;
    respond = answer;
    await chat.getButton('Retry Failed Sections').click();
    await chat.waitForOutcome('complete');
    await chat.showDetails();
    await chat.waitForText(/Barges moved gravel.*Read all \d+ lines.*reused/s);
    expect(server.requests.slice(before).filter(isChunkRequest).map(isFailingChunk)).toEqual([true]);
  });

  it('reports a length violation, and shortens the answer', async () => {
    await editor.setSettings({ 'precis.lengthLimit': '5 words' });
    respond = respondWithText('The quay wall will be repaired in March, and Mara owns the permit.');
    await chat.summarizeFile('minutes.md');
    await chat.waitForText('This has 13 words; you asked for at most 5.');
    await editor.setSettings({ 'precis.lengthLimit': undefined });
    respond = respondWithText('Quay repaired in March.');
    await chat.getButton('Shorten').click();
    await chat.waitForText('Quay repaired in March.');
    await chat.waitForOutcome('complete');
    expect(server.requests.at(-1).prompt).toContain('at most 5 words');
    expect(await chat.notices.count()).toBe(0);
  });

  it('reports the turns that exceed the context window', async () => {
    await chat.startNewChat();
    respond = respondWithText('The tide comes in and the tide goes out again. '.repeat(80));
    for (const question of ['First?', 'Second?', 'Third?', 'Fourth?']) await sendQuestion(question);
    await chat.showDetails();
    await chat.waitForText(/The first (turn was|\d turns were) left out/);
    expect(server.requests.at(-1).prompt).not.toContain('First?');
  });
});
