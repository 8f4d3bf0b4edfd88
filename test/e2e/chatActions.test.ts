import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createChatPage, minutes, type ChatPage } from '../support/chatPage';
import { startEditor, type Editor } from '../support/editor';
import { respondWithText, startMockServer, type MockRequest, type MockServer } from '../support/mockServer';
import { createRepository } from '../support/repository';

let server: MockServer;
let editor: Editor;
let chat: ChatPage;
let repository: ReturnType<typeof createRepository>;
let respond: (request: MockRequest) => unknown;

const dredging = 'Dredging costs 4,200 euros a day.';

beforeAll(async () => {
  server = await startMockServer((request) => respond(request));
  editor = await startEditor({
    files: {
      'minutes.md': minutes,
      'plans/north.md': 'The north quay reopens in May.\n',
      'plans/south.md': 'The south quay stays closed until autumn.\n',
      'talk.srt': '1\n00:12:41,000 --> 00:12:44,000\nThe ferry leaves the harbour at dawn.\n',
    },
    prepare(workspace) {
      repository = createRepository(workspace);
      repository.commitFiles();
      repository.runGit('remote', 'add', 'origin', 'git@github.example.invalid:harbour/minutes.git');
    },
    settings: {
      'precis.baseUrl': server.baseUrl,
      'precis.model': 'test-model',
      'precis.api': 'openai',
      'precis.contextTokens': 32_000,
    },
  });
  chat = createChatPage(editor, server);
});
afterAll(async () => {
  await editor?.close();
  await server?.close();
});

const runCommand = (id: string, argument?: unknown) =>
  editor.runInHost((vscode, [id, argument]) => vscode.commands.executeCommand(id, argument), [id, argument] as const);
const getLastPrompt = () => server.requests.at(-1).prompt;

async function clickAndWait(buttonName: string, answer: string) {
  respond = respondWithText(answer);
  await chat.getButton(buttonName).click();
  await chat.waitForText(answer);
  await chat.waitForOutcome('complete');
}

describe('the commands', () => {
  it('ask about a file, follow up by conversationId, and rewrite with only the answer', async () => {
    respond = respondWithText(dredging);
    const first = await runCommand('precis.ask', { question: 'What does it cost?', uris: ['minutes.md'] });
    expect(first).toMatchObject({
      outcome: 'complete',
      claims: [{ status: 'matched', citations: [{ startLine: 4 }] }],
    });
    const { conversationId } = first;
    await chat.startNewChat();

    respond = respondWithText('Mara owns the permit for the crane.');
    expect(await runCommand('precis.ask', { conversationId, question: 'Who signs?' })).toMatchObject({
      conversationId,
    });
    expect(getLastPrompt()).toContain('What does it cost?');

    respond = respondWithText('Mara détient le permis de la grue.');
    const rewritten = await runCommand('precis.rewrite', { conversationId, action: 'translate', language: 'fr' });
    expect(rewritten).toMatchObject({ conversationId, claims: [{ citations: [{ startLine: 5 }] }] });
    expect([getLastPrompt().includes('French'), getLastPrompt().includes('quay wall')]).toEqual([true, false]);
    await chat.waitForText('Translate into French');
    expect(await chat.turns.count()).toBe(3);
  });

  it('continue a truncated answer, and verify its claims', async () => {
    respond = (request) => (request.sendDeltas(`${dredging} Mara owns`), request.finish('length'));
    const { conversationId } = await runCommand('precis.ask', { question: 'Facts?', uris: ['minutes.md'] });
    const text = `${dredging} Mara owns the permit for the crane.`;
    respond = respondWithText(text);
    expect(await runCommand('precis.continue', { conversationId })).toMatchObject({ outcome: 'complete', text });

    respond = (request) => request.fail(400, 'No verdicts today');
    expect(await runCommand('precis.verifyClaims')).toMatchObject({
      outcome: 'failed',
      text,
      conversationId,
      coverage: { lines: { read: 5 } },
    });
    await chat.waitForOutcome('complete');
    await chat.waitForText('No verdicts today');
  });

  it.each([
    ['precis.continue', {}, 'was not cut off'],
    ['precis.ask', { question: 'Why?', conversationId: 'unknown' }, 'no conversation with the id "unknown"'],
    ['precis.rewrite', { action: 'louder' }, 'args.action must be one of shorter, longer, translate'],
  ])('%s rejects %j', async (id, argument, message) => {
    expect(await runCommand(id, argument)).toMatchObject({
      outcome: 'failed',
      error: expect.stringContaining(message),
    });
    await runCommand('notifications.clearAll');
  });
});

describe('a summary', () => {
  it('is copied with a permalink, and keeps each version with its follow-ups', async () => {
    respond = respondWithText(dredging);
    await chat.summarizeFile('minutes.md');
    await chat.waitForOutcome('complete');
    await chat.showDetails();
    await chat.getButton('Copy with Sources').click();
    const permalink = `https://github.example.invalid/harbour/minutes/blob/${repository.runGit('rev-parse', 'HEAD').trim()}/minutes.md?plain=1#L4`;
    await expect
      .poll(chat.readClipboard)
      .toBe(`${dredging}[^1]\n\n[^1]: [minutes.md, line 4](${permalink}): “${dredging}”`);

    await clickAndWait('Retry', 'The quay wall will be repaired in March.');
    await chat.waitForText('2 of 2');
    await chat.getButton('Previous Version').click();
    await chat.waitForText(/Dredging.*1 of 2/s);
  });

  it('follows its file when it changes on disk, and is refreshed', async () => {
    repository.writeFiles({ 'minutes.md': `Draft\n\n${minutes.replace('March', 'June')}` });
    await chat.frame.getByText('1 file changed').waitFor();
    await chat.getButton(/^Show source: minutes.md, line 6/).waitFor();
    await chat.waitForText('Based on an older version of the files');

    await clickAndWait('Summarize What Changed', 'Repaired in June.');
    expect(getLastPrompt()).toMatch(
      /-The quay wall will be repaired in March.*\+The quay wall will be repaired in June/s,
    );
    await expect.poll(chat.getCitationLabels).toEqual(['L5']);
    await chat.citations.first().click();
    const readDiffEditor = () =>
      editor.runInHost(async ({ window, workspace }) => {
        const { original } = window.tabGroups.activeTabGroup.activeTab.input;
        const originalText = original && (await workspace.openTextDocument(original)).getText();
        return [originalText, window.activeTextEditor?.selection.end.line];
      });
    await expect.poll(readDiffEditor).toEqual([minutes, 4]);
    await clickAndWait('Refresh', 'The quay wall will be repaired in June.');
    expect([getLastPrompt().includes('June'), getLastPrompt().includes('March')]).toEqual([true, false]);
    await chat.sourceChanges.waitFor({ state: 'hidden' });
  });

  it('is exported with a mark on the answer from the older snapshot', async () => {
    await runCommand('precis.exportChat');
    const answers = (await chat.getActiveEditor()).text.split('## Precis').slice(1);
    expect(answers.map((answer) => answer.includes('Based on an older version'))).toEqual([true, false, false]);
    await runCommand('workbench.action.revertAndCloseActiveEditor');
  });

  it('has its unsupported claim corrected by Fix, in a new version', async () => {
    await clickAndWait('Retry', 'Dredging costs 9,900 euros a day.');
    respond = respondWithText(`1. ${dredging}`);
    await chat.getButton('Fix').click();
    await chat.waitForText(/4,200 euros.*3 of 3/s);
    expect(await chat.failedClaims.count()).toBe(0);
  });
});

describe('asking without a summary', () => {
  it('attaches a directory with the paper clip and a file with #, opens a path, and notices an added file', async () => {
    await chat.startNewChat();
    await chat.getButton('Attach…').click();
    await editor.quickInput.box.fill('plans');
    await editor.quickInput.selectItem('plans');
    await chat.getButton('plans').waitFor();
    await chat.welcome.getByText('Ask a Question').waitFor();
    await chat.input.pressSequentially('When? #minu');
    await chat.fileCompletions.filter({ hasText: 'minutes.md' }).click();
    respond = respondWithText('See plans/south.md for the date.');
    await chat.input.press('Enter');
    await chat.waitForOutcome('complete');
    expect(getLastPrompt()).toMatch(/north quay.*south quay.*Dredging.*When\? minutes\.md$/s);

    await chat.lastTurn.locator('.answer').getByText('plans/south.md').click();
    await expect.poll(chat.getActiveEditor).toMatchObject({ uri: expect.stringMatching(/plans\/south\.md$/) });
    repository.writeFiles({
      'plans/east.md': 'The east quay is new.\n',
      'plans/north.md': 'The north quay reopens in July.\n',
    });
    await chat.frame.getByText('2 files changed').waitFor();
  });

  it('compares two files', async () => {
    respond = respondWithText('They name different quays.');
    await editor.runInHost((vscode) => {
      const uris = ['north', 'south'].map((name) =>
        vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, `plans/${name}.md`),
      );
      return vscode.commands.executeCommand('precis.compareFiles', uris[0], uris);
    });
    expect(getLastPrompt()).toMatch(/north quay.*south quay.*Compare plans\/north\.md with plans\/south\.md/s);
  });

  it("restores a draft's attachment and a citation into extracted text after a reload", async () => {
    respond = respondWithText('The ferry leaves the harbour at dawn.');
    await runCommand('precis.ask', { question: 'Ferry?', uris: ['talk.srt'] });
    await editor.runInHost((vscode) =>
      vscode.commands.executeCommand(
        'precis.askAbout',
        vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'plans/south.md'),
      ),
    );
    await editor.waitForStoredState(/"precis.chat":\{[^}]*draftId/);
    await editor.reload();
    await chat.startCommand('precis.openChat');
    await chat.getButton('plans/south.md').waitFor();
    // A quick pick closes when the panel takes the focus after it has opened.
    await expect.poll(() => chat.input.evaluate((input) => document.hasFocus() && input.matches(':focus'))).toBe(true);

    await chat.startCommand('precis.showHistory');
    await editor.quickInput.selectItem('Ferry?');
    await chat.getButton(/^Show source: talk.srt, 12:41/).click();
    await expect.poll(chat.getActiveEditor).toMatchObject({
      uri: expect.stringMatching(/^precis-source:\/talk\.srt\.md/),
      selected: expect.stringContaining('The ferry leaves'),
    });
    await editor.page.locator('.codelens-decoration').waitFor();
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Open Original' }).click();
    await expect.poll(chat.getActiveEditor).toMatchObject({ text: expect.stringContaining('00:12:41,000 -->') });
  });
});
