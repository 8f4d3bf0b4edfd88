import { expect, test } from 'vitest';
import { createCoverage, createResult, useAppHarness } from '../appHarness';

const harness = useAppHarness();
const getRowText = async () => (await harness.page.locator('.footer-summary').last().innerText()).trim();
const toggleDetails = () => harness.page.locator('.footer-summary').last().click();
const createClaim = (status: string) => ({ start: 0, end: 4, status, citationIndexes: [], unverified: [] });
const metrics = { totalMs: 900, firstTokenMs: 300, tokens: { input: 1200, output: 40 }, retries: 0, resumes: 0 };

test('is one row at a width of 300 px, with the coverage and the metrics in its details', async () => {
  const claims = [createClaim('matched'), createClaim('matched')];
  const turnResult = createResult({ claims, coverage: createCoverage({ chunkCount: 64 }), metrics });
  await harness.page.setViewportSize({ width: 300, height: 600 });
  await harness.showTurns({ text: 'Done.', turnResult });
  expect(await getRowText()).toBe('2 of 2 claims found in the source');
  expect((await harness.page.locator('.turn-footer').boundingBox()).height).toBeLessThan(30);
  await toggleDetails();
  const detailsText = await harness.page.locator('.turn-details').innerText();
  expect(detailsText).toMatch(/2 matched.*Read all 18 lines\n.*test-model.*first token 300 ms.*1,200 in, 40 out/s);
  await harness.getButton('Verify Claims').click();
  expect(await harness.takeMessages()).toEqual([{ type: 'verifyClaims', turnId: 'turn' }]);
});

test('shows every limitation without overflow at a width of 200 px', async () => {
  const coverage = createCoverage({
    isSearch: true,
    lines: { read: 90, total: 9000 },
    files: { read: 4, total: 65 },
    skipped: [{ label: 'logo.png', reason: 'binary' }],
    redactedCount: 3,
  });
  const claims = [createClaim('matched'), createClaim('unsupported')];
  await harness.page.setViewportSize({ width: 200, height: 600 });
  await harness.showTurns({
    text: 'Done.',
    version: { index: 1, count: 3 },
    turnResult: createResult({ coverage, claims }),
  });
  await harness.postToWebview({ type: 'sourceChanges', changedFileCount: 15, outdatedTurnIds: ['turn'] });
  expect(await getRowText()).toMatch(/1 of 2 claims.*Searched 65 files, read 4.*1 skipped.*3 secrets hidden.*older/s);
  const clippedButtons = await harness.page.$$eval('button', (buttons) =>
    buttons
      .filter((button) => button.getBoundingClientRect().left < 0 || button.getBoundingClientRect().right > innerWidth)
      .map((button) => button.ariaLabel ?? button.textContent),
  );
  expect(clippedButtons).toEqual([]);
  await harness.page.getByText('15 files changed').waitFor();
  for (const name of ['Read All', 'Fix', 'Refresh', 'Summarize What Changed']) await harness.getButton(name).click();
  expect((await harness.takeMessages()).map(({ type }) => type)).toEqual([
    'readAll',
    'fixClaims',
    'refreshSources',
    'summarizeSourceChanges',
  ]);
});

test('lists the locations of hidden secrets, with Show What Was Sent and Resend Unredacted', async () => {
  const redactions = [
    { placeholder: '[REDACTED_1]' },
    { placeholder: '[REDACTED_2]', location: { label: 'a.ts', line: 7 } },
  ];
  const coverage = createCoverage({ lines: { read: 0, total: 0 }, redactedCount: 2, redactions });
  await harness.showTurns({ text: 'Done.', turnResult: createResult({ coverage, hasSentPrompts: true }) });
  expect(await getRowText()).toBe('2 secrets hidden');
  await toggleDetails();
  for (const name of [/^a\.ts:7/, 'Show What Was Sent', 'Resend Unredacted']) await harness.getButton(name).click();
  expect(await harness.takeMessages()).toEqual([
    { type: 'revealRedaction', turnId: 'turn', redactionIndex: 1 },
    { type: 'showSentPrompts', turnId: 'turn' },
    { type: 'resendUnredacted', turnId: 'turn' },
  ]);
});

test('switches versions with the keyboard, and keeps the focus on the switch', async () => {
  const showVersion = (index: number) =>
    harness.showTurns({ id: `v${index}`, text: 'Done.', version: { index, count: 3 }, turnResult: createResult() });
  await showVersion(1);
  await harness.page.getByText('2 of 3').waitFor();
  await harness.getButton('Previous Version').press('Enter');
  await showVersion(0);
  await harness.getButton('Previous Version').and(harness.page.locator(':focus')).waitFor();
  await harness.page.keyboard.press('Enter');
  expect(await harness.takeMessages()).toEqual([{ type: 'selectVersion', turnId: 'v1', versionIndex: 0 }]);
});

test('shows the cached tokens and the cost of the reply and of the conversation', async () => {
  const tokens = { input: 1200, output: 40, cachedInput: 1000 };
  const turnResult = createResult({ metrics: { ...metrics, tokens, cost: { amount: 0.02, currency: 'USD' } } });
  await harness.showTurns({ text: 'Done.', turnResult });
  const usage = { tokens: { input: 5000, output: 300 }, costs: [{ amount: 0.15, currency: 'USD' }] };
  await harness.postToWebview({ type: 'conversationUsage', usage });
  await toggleDetails();
  expect(await harness.page.locator('.turn-details').innerText()).toMatch(
    /1,000 cached.*\$0\.02.*Whole conversation: 5,000 in, 300 out.*\$0\.15/s,
  );
});

test('offers no review and no rewrite of an incomplete answer', async () => {
  const lengthViolation = { limit: { count: 5, unit: 'words' }, length: 13 } as const;
  const turnResult = createResult({ outcome: 'length', claims: [createClaim('unsupported')], lengthViolation });
  await harness.showTurns({ text: 'Half of', turnResult });
  await toggleDetails();
  expect(await harness.getButton(/^(Short|Long|Fix|Verify|Continue)/).allTextContents()).toEqual(['Continue']);
});

test.each([
  ['length', 'Continue'],
  ['failed', 'Retry'],
] as const)('has the primary button for the outcome %s: %s', async (outcome, expectedLabel) => {
  await harness.showTurns({ text: 'Half of', turnResult: createResult({ outcome }) });
  expect(await harness.page.locator('.notice button.primary').allTextContents()).toEqual([expectedLabel]);
});

test('names the request, and does not offer Shorter beside Shorten', async () => {
  const lengthViolation = { limit: { count: 5, unit: 'words' }, length: 13 } as const;
  await harness.showTurns({
    requestLabel: 'Key Points, 5 words',
    text: 'Done.',
    turnResult: createResult({ lengthViolation }),
  });
  await harness.page.getByText('Key Points, 5 words').waitFor();
  expect(await harness.getButton(/^(Short|Long)/).allTextContents()).toEqual(['Shorten', 'Longer']);
});
