import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startEditor, type Editor } from '../support/editor';
import { respondWithText, startMockServer, type MockRequest, type MockServer } from '../support/mockServer';

const prose = 'The river rose overnight.\n\nThe town stayed dry.\n';
const code =
  'export class Cart {\n  total(items) {\n    return items.reduce((sum, item) => sum + item.price, 0);\n  }\n}\n';

let server: MockServer;
let editor: Editor;

beforeAll(async () => {
  server = await startMockServer();
  editor = await startEditor({
    settings: { 'precis.baseUrl': server.baseUrl, 'precis.model': 'test-model', 'editor.quickSuggestions': false },
    files: {
      'typing.txt': prose,
      'end.txt': 'End',
      'keys.txt': prose,
      'saved.txt': prose,
      'cart.js': code,
      'windows.txt': prose.replaceAll('\n', '\r\n'),
      'plan.md': '# Launch plan\n\nThe launch moves to May. It costs 100 dollars.\n',
      'reload.txt': prose,
      'complete.txt': prose,
      'kept.txt': prose,
      'partial.txt': prose,
    },
  });
});

afterAll(async () => {
  await editor?.close();
  await server?.close();
});

const pressKeys = async (...keys: string[]) => {
  for (const key of keys) await editor.page.keyboard.press(key);
};
const findLens = (title: string) => editor.editor.locator('.codelens-decoration').getByText(title, { exact: true });
const expectEditorText = () => expect.poll(editor.getEditorText, { timeout: 30_000 });

async function summarize(file: string, ...keys: string[]) {
  await editor.openFile(file);
  await pressKeys(...keys);
  await editor.runPaletteCommand('Precis: Summarize Selection into Editor');
  return server.waitForRequest();
}

/** Sends a delta every 25 ms until the client disconnects or the returned function is called, which returns the text. */
function startStreaming(request: MockRequest, getWord: (index: number) => string) {
  const words: string[] = [];
  const timer = setInterval(() => {
    words.push(getWord(words.length));
    request.sendDeltas(words.at(-1));
  }, 25);
  void request.closed.then(() => clearInterval(timer));
  return () => (clearInterval(timer), words.join(''));
}

async function keepAndSave(file: string) {
  await findLens('Keep').click();
  await findLens('Keep').waitFor({ state: 'detached' });
  await pressKeys('Control+s');
  return expect.poll(() => editor.readFile(file), { timeout: 30_000 });
}

describe('writing into the editor', () => {
  it('loses no keystroke and no delta when they interleave', async () => {
    const request = await summarize('typing.txt', 'Shift+End');
    await pressKeys('End');
    const stopStreaming = startStreaming(request, (index) => `${index} `);
    await editor.page.keyboard.type(' Typed at the edge.', { delay: 30 });
    await pressKeys('Control+End');
    await editor.page.keyboard.type('Typed below.\n第二行', { delay: 30 });
    const answer = stopStreaming();
    request.finish();
    await (
      await keepAndSave('typing.txt')
    ).toBe(`The river rose overnight. Typed at the edge.\n\n${answer}\n\nThe town stayed dry.\nTyped below.\n第二行`);
  });

  it('keeps keystrokes in order at the insertion point', async () => {
    const request = await summarize('end.txt', 'Control+End');
    await editor.page.keyboard.type(' of');
    await expectEditorText().toBe('End of');
    const stopStreaming = startStreaming(request, () => '.');
    await editor.page.keyboard.type(' the whole long story', { delay: 30 });
    const answer = stopStreaming();
    request.finish();
    await (await keepAndSave('end.txt')).toBe(`End of the whole long story\n\n${answer}\n`);
  });

  it('writes two summaries into a CRLF file while tabs are switched and keys are typed', async () => {
    const first = await summarize('windows.txt', 'Shift+End');
    const stopFirstStream = startStreaming(first, (index) => (index === 1 ? '\n' : 'a'));
    await expectEditorText().toContain('aa');
    const second = await summarize('windows.txt', 'Control+End', 'ArrowUp', 'Shift+End');
    const stopSecondStream = startStreaming(second, (index) => (index === 1 ? '\r\n' : '河'));
    await editor.openFile('keys.txt');
    await editor.openFile('windows.txt');
    await pressKeys('Control+Home');
    await editor.page.keyboard.type('Typed.\n', { delay: 30 });
    const expected = `Typed.\nThe river rose overnight.\n\n${stopFirstStream()}\n\nThe town stayed dry.\n\n${stopSecondStream()}\n`;
    first.finish();
    second.finish();
    await expect.poll(() => findLens('Keep').count(), { timeout: 30_000 }).toBe(2);
    await pressKeys('Control+s');
    await expect
      .poll(() => editor.readFile('windows.txt'), { timeout: 30_000 })
      .toBe(expected.replace(/\r?\n/g, '\r\n'));
  });

  it('stops on Escape, the notification and the CodeLens, and Remove deletes the text', async () => {
    const stopActions = [
      () => pressKeys('Escape'),
      () => editor.waitForNotification('Summarizing', 'Cancel'),
      () => findLens('Stop').click(),
    ];
    for (const stop of stopActions) {
      const request = await summarize('keys.txt', 'Control+Home', 'Shift+End');
      startStreaming(request, () => '.');
      await expectEditorText().toContain('...');
      await stop();
      await request.closed;
      await findLens('Stopped before the end').waitFor();
      await findLens('Remove').click();
      await expectEditorText().toBe(prose);
      await findLens('Remove').waitFor({ state: 'detached' });
    }
  });

  it('marks a truncated comment and continues it, with one undo step for each run', async () => {
    const request = await summarize('cart.js', 'ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowDown');
    request.sendDeltas('Adds up the prices\nof the ite');
    request.finish('length');
    const truncatedCode = code.replace('  total', '  // Adds up the prices\n  // of the ite\n  total');
    await findLens('Cut off at the output limit').waitFor();
    await expectEditorText().toBe(truncatedCode);
    await findLens('Continue').click();
    const continuation = await server.waitForRequest();
    continuation.sendDeltas('Adds up the prices\nof the items.');
    continuation.finish();
    await findLens('Cut off at the output limit').waitFor({ state: 'detached' });
    await expectEditorText().toBe(truncatedCode.replace('the ite', 'the items.'));
    await editor.waitForNotification('set a higher precis.maxOutputTokens', 'Continue');
    await editor.waitForNotification('That summary is now complete.');
    await editor.editor.locator('.view-line').last().click();
    await pressKeys('Control+z');
    await expectEditorText().toBe(truncatedCode);
    await pressKeys('Control+z');
    await expectEditorText().toBe(code);
  });

  it('keeps a TL;DR current, and asks before it replaces an edited one', async () => {
    await editor.openFile('plan.md');
    await editor.runPaletteCommand('Precis: Update TL;DR');
    respondWithText('The launch moves to May. Tickets sold out in 14 cities.')(await server.waitForRequest());
    await findLens('1 unsupported claim').click();
    await editor.page
      .locator('.monaco-hover')
      .getByText(/Not\sfound\sin\sthe\ssource/)
      .waitFor();
    await editor.page.keyboard.type('Mine.');
    await pressKeys('Control+End');
    await editor.page.keyboard.type('More.');
    await findLens('Out of date').waitFor();
    await findLens('Update').click();
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Replace' }).click();
    respondWithText('It costs 100 dollars.')(await server.waitForRequest());
    await expectEditorText().toContain('**TL;DR:** It costs 100 dollars.');
    await findLens('Out of date').waitFor({ state: 'detached' });
    await pressKeys('Control+z');
    await expectEditorText().toContain('**TL;DR:** The launch moves to May. Mine.');
  });

  it('Summarize With applies typed instructions to another source', async () => {
    await editor.runInHost((api) => api.env.clipboard.writeText('The ferry is late.'));
    await editor.runPaletteCommand('Precis: Summarize With…');
    await editor.quickInput.waitForText('The main point, then the facts that matter most');
    await editor.quickInput.selectItem('Source…');
    await editor.quickInput.selectItem('Clipboard');
    await editor.quickInput.selectItem('Send To…');
    await editor.quickInput.selectItem('New document');
    await editor.quickInput.waitForText('type your own instructions');
    await editor.quickInput.submit('List who is affected');
    const request = await server.waitForRequest();
    expect(request.prompt).toMatch(/The ferry is late\.[^]*List who is affected/);
    respondWithText('Passengers.')(request);
    await editor.page.locator('.view-line', { hasText: 'Passengers.' }).waitFor();
    await editor.runInHost((api) => api.commands.executeCommand('workbench.action.focusSecondEditorGroup'));
    await editor.runInHost((api) => api.commands.executeCommand('workbench.action.revertAndCloseActiveEditor'));
  });

  it('continues streaming when Auto Save trims whitespace', async () => {
    await editor.setSettings({
      'files.autoSave': 'afterDelay',
      'files.autoSaveDelay': 100,
      'files.trimTrailingWhitespace': true,
      'files.trimFinalNewlines': true,
      'files.insertFinalNewline': true,
    });
    const request = await summarize('saved.txt', 'Control+Home');
    const expectFileText = () => expect.poll(() => editor.readFile('saved.txt'), { timeout: 30_000 });
    request.sendDeltas('One ');
    await expectFileText().toBe(`${prose}\nOne\n`);
    request.sendDeltas('two \n\n\n');
    await expectFileText().toBe(`${prose}\nOne two\n`);
    request.sendDeltas('three.');
    request.finish();
    await expectFileText().toBe(`${prose}\nOne two\n\n\nthree.\n`);
    await findLens('Remove').click();
    await expectFileText().toBe(prose);
  });

  it('has the original on disk and on screen after a reload in the middle of a replacement', async () => {
    await editor.setSettings({ 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 100 });
    await editor.openFile('reload.txt');
    await pressKeys('Shift+End');
    await editor.runInHost((api) => void api.commands.executeCommand('precis.summarize', { to: 'replace' }));
    const request = await server.waitForRequest();
    request.sendDeltas('A flood');
    await expect.poll(() => editor.readFile('reload.txt'), { timeout: 30_000 }).toBe(`A flood\n${prose}`);
    await editor.waitForStoredState(/unfinishedSummaries.*reload\.txt/);
    await editor.reload();
    await request.closed;
    await editor.openFile('reload.txt');
    await expectEditorText().toContain(prose);
    expect(editor.readFile('reload.txt')).toContain(prose);
  });

  it('reports each summary that a reload left incomplete exactly once', async () => {
    const completeRequest = await summarize('complete.txt');
    await editor.waitForNotification('The summary at line 1 of reload.txt was not finished');
    completeRequest.sendDeltas('All of it.');
    completeRequest.finish();
    await findLens('Keep').waitFor();

    (await summarize('kept.txt')).sendDeltas('Enough');
    await expectEditorText().toContain('Enough');
    await pressKeys('Escape');
    await findLens('Keep').click();

    (await summarize('partial.txt', 'Shift+End')).sendDeltas('A flo');
    await expect.poll(() => editor.readFile('partial.txt'), { timeout: 30_000 }).toContain('A flo');
    await findLens('Stop').waitFor();
    await editor.waitForStoredState(/unfinishedSummaries.*partial\.txt/);
    await editor.reload();
    await editor.openFile('complete.txt');
    await editor.runInHost((api) => api.commands.executeCommand('precis.stop'));
    await editor.waitForNotification('partial.txt');
    expect(await editor.getNotifications()).toEqual([
      'The summary at line 3 of partial.txt was not finished when the window closed. Remove it, or summarize again.',
    ]);
    await editor.waitForNotification('partial.txt', 'Show');
    const getLineAtCaret = () =>
      editor.runInHost(
        ({ window: { activeTextEditor: activeEditor } }) =>
          activeEditor?.document.lineAt(activeEditor.selection.start).text,
      );
    await expect.poll(getLineAtCaret, { timeout: 30_000 }).toBe('A flo');
  });
});
