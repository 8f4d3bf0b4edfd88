import { expect, test } from 'vitest';
import { createResult, useAppHarness } from '../appHarness';

const harness = useAppHarness();

test('streams a section summary, then collapses it to a preview without Markdown', async () => {
  const sendSummary = (text: string, isStreaming: boolean) =>
    harness.postToWebview({
      type: 'events',
      turnId: 'turn',
      events: [
        { type: 'chunkSummary', chunkSummary: { id: '0', label: 'Lines 1–9', text, failed: false, isStreaming } },
        { type: 'status', status: { kind: 'reading', done: 0, total: 4, remainingMs: 170_000 } },
      ],
    });
  const getRowText = async () => (await harness.page.locator('.chunk-summary').innerText()).replace(/\s+/g, ' ').trim();
  await harness.showTurns({});
  await sendSummary('- The **quay', true);
  await expect.poll(getRowText).toBe('Lines 1–9 The quay');
  await sendSummary('- The **quay** is [open](https://example.com)', true);
  await harness.page.getByRole('link', { name: 'open' }).waitFor();
  await sendSummary('- The **quay** is [open](https://example.com).', false);
  expect(await harness.page.locator('.chunk-preview').innerText()).toBe('The quay is open.');
  await harness.page.getByText('Reading: 0 of 4 sections done… About 3 min left').waitFor();
});

test('nests the directory summaries below the answer', async () => {
  const chunkSummaries = ['src/core/llm', 'src', '.', 'docs/a', 'docs/b'].map((directory) => ({
    id: directory,
    label: directory,
    text: `About ${directory}`,
    failed: false,
    directory,
  }));
  await harness.showTurns({ text: 'An overview.', chunkSummaries, turnResult: createResult() });
  const labels = harness.page.locator('.answer ~ .directory-tree .chunk-label');
  expect(await labels.allTextContents()).toEqual(['./', 'docs/', 'src/']);
  await labels.last().click();
  await labels.nth(1).click();
  expect(await labels.allTextContents()).toEqual(['./', 'docs/', 'a/', 'b/', 'src/', 'core/llm/']);
  expect(await harness.page.locator('.chunk-summaries').count()).toBe(0);
});

test('lists section summaries in source order, while they arrive and after a reload', async () => {
  const chunkSummaries = [10, 0, 3, 2].map((index) => ({
    id: `${index}`,
    label: `Part ${index}`,
    text: 'Text',
    failed: false,
  }));
  const labels = harness.page.locator('.chunk-label');
  const expectedLabels = ['Part 0', 'Part 2', 'Part 3', 'Part 10'];
  await harness.showTurns({});
  for (const chunkSummary of chunkSummaries) {
    await harness.postToWebview({ type: 'events', turnId: 'turn', events: [{ type: 'chunkSummary', chunkSummary }] });
  }
  expect(await labels.allTextContents()).toEqual(expectedLabels);
  await harness.showTurns({ id: 'reloaded', chunkSummaries, turnResult: createResult() });
  expect(await labels.allTextContents()).toEqual(expectedLabels);
});
