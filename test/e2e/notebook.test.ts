import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startEditor, type Editor } from '../support/editor';
import { startMockServer, type MockServer } from '../support/mockServer';
import { createChatPage, readHistoryText, type ChatPage } from '../support/chatPage';

const claim = 'The northern region led the autumn sales.';
const createCodeCell = (source: string, outputs = []) => ({ cell_type: 'code', metadata: {}, source, outputs });
const cells = [
  createCodeCell('key = "first"', [{ output_type: 'stream', name: 'stdout', text: 'HIDDEN' }]),
  { cell_type: 'markdown', metadata: {}, source: `# Sales\n\n${claim}` },
  createCodeCell('total = 2'),
];

let server: MockServer;
let editor: Editor;
let chat: ChatPage;

const openNotebook = () =>
  editor.runInHost(async ({ Uri, window, workspace }) => {
    const uri = Uri.joinPath(workspace.workspaceFolders[0].uri, 'sales.ipynb');
    await window.showNotebookDocument(await workspace.openNotebookDocument(uri));
  });

const getEditorState = () =>
  editor.runInHost(({ window: { activeNotebookEditor, activeTextEditor, tabGroups } }) => ({
    tabs: tabGroups.all.flatMap(({ tabs }) => tabs.map(({ label }) => label)),
    cell: activeNotebookEditor?.selection.start,
    selected: activeTextEditor?.document.getText(activeTextEditor.selection),
  }));

async function expectCitationToOpen(cell: number) {
  await chat.citations.first().click();
  await expect.poll(getEditorState, { timeout: 20_000 }).toEqual({ tabs: ['sales.ipynb'], cell, selected: claim });
}

beforeAll(async () => {
  server = await startMockServer();
  editor = await startEditor({
    files: { 'sales.ipynb': JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }) },
    settings: { 'precis.baseUrl': server.baseUrl, 'precis.model': 'test-model' },
  });
  // A notebook has its own webview.
  const view = editor.page.frameLocator('iframe.webview[src*="extensionId=precis"]').frameLocator('#active-frame');
  chat = createChatPage(editor, server, view);
  await openNotebook();
});
afterAll(() => Promise.all([editor.close(), server.close()]));

test('on a rendered cell, the previously focused cell is neither sent nor edited', async () => {
  await editor.page.locator('.notebookOverlay .view-line', { hasText: 'total' }).click();
  await editor.page.keyboard.press('Escape');
  await editor.page.keyboard.press('ArrowUp');
  await expect.poll(getEditorState).toMatchObject({ cell: 1 });
  for (const command of ['precis.summarize', 'precis.summarizeInEditor']) {
    const result = await editor.runInHost((vscode, id) => vscode.commands.executeCommand(id), command);
    expect(result).toMatchObject({ outcome: 'failed', error: expect.stringContaining('Open the cell for editing') });
  }
  expect(server.requests).toEqual([]);
  await chat.startCommand('notifications.clearAll');
});

test('the coverage counts one file and names the outputs, and a citation opens a rendered cell', async () => {
  await chat.startCommand('precis.summarizeNotebook');
  const { prompt } = await chat.respondWith(claim);
  expect(prompt).toContain('sales.ipynb, cell 2');
  await chat.waitForText('1 skipped');
  await chat.showDetails();
  await chat.waitForText('Read 5 lines');
  await chat.waitForText('sales.ipynb: outputs and metadata are not read');
  await expectCitationToOpen(1);
  await sleep(1000);
  expect(await editor.getNotifications()).toEqual([]);
});

test('a citation finds its cell after cells have moved and the notebook was closed and the window reloaded', async () => {
  await editor.runInHost(async ({ commands, window, workspace, NotebookCellData, NotebookEdit, WorkspaceEdit }) => {
    const { notebook } = window.activeNotebookEditor;
    const edit = new WorkspaceEdit();
    edit.set(notebook.uri, [NotebookEdit.insertCells(0, [new NotebookCellData(2, 'added = 1', 'python')])]);
    await workspace.applyEdit(edit);
    await notebook.save();
    await commands.executeCommand('workbench.action.closeAllEditors');
  });
  await expect.poll(() => readHistoryText(editor)).toContain('"complete"');
  await editor.reload();
  await chat.startCommand('precis.showHistory');
  await editor.quickInput.selectItem('sales.ipynb');
  await expectCitationToOpen(2);
});

test('a cell that is rendered while its summary streams shows the complete text', async () => {
  await chat.startCommand('precis.summarizeInEditor');
  const request = await server.waitForRequest();
  request.sendDeltas('The start');
  await editor.page.locator('.notebookOverlay .view-line', { hasText: 'start' }).waitFor();
  await chat.startCommand('notebook.cell.quitEdit');
  const getRenderedTexts = () =>
    Promise.all(
      editor.page.frames().map((frame) => frame.locator('.preview').getByText('The start').allTextContents()),
    );
  await expect.poll(async () => (await getRenderedTexts()).flat()).toEqual(['The start']);
  request.sendDeltas(' and the end.');
  await sleep(500);
  request.finish();
  await expect
    .poll(() => editor.runInHost(({ window }) => window.activeNotebookEditor.notebook.cellAt(2).document.getText()))
    .toContain('The start and the end.');
  await expect.poll(async () => (await getRenderedTexts()).flat()).toEqual(['The start and the end.']);
});
