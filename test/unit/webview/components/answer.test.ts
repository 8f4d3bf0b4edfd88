import { expect, test } from 'vitest';
import { createResult, useAppHarness } from '../appHarness';

const harness = useAppHarness();

const createCitation = (overrides = {}) => ({
  ...{ source: 0, excerpt: 0, start: 0, end: 9, answerOffset: 5, basis: 'match' },
  ...{ label: 'report.md', startLine: 12, endLine: 12 },
  ...overrides,
});
const findRange = (text: string, substring: string) => ({
  start: text.indexOf(substring),
  end: text.indexOf(substring) + substring.length,
});
const getChipLabels = () =>
  harness.page.$$eval('.citation', (chips) => chips.map(({ dataset }) => dataset.fileName + dataset.location));
const sendPreview = (citationIndex: number, text: string) =>
  harness.postToWebview({ type: 'citationPreview', preview: { turnId: 'turn', citationIndex, text } });

test('marks a failed claim, and shows the reason and the nearest evidence on hover and on focus', async () => {
  const { page } = harness;
  const text = 'Fine. It **costs** 9,999 euros.';
  const unverified = [findRange(text, '9,999')];
  const claims = [
    { start: 0, end: 5, status: 'matched', citationIndexes: [0], unverified: [] },
    { start: 6, end: text.length, status: 'unsupported', reason: 'unverified-value', citationIndexes: [1], unverified },
  ];
  const citations = [
    createCitation(),
    createCitation({ basis: 'nearest', answerOffset: text.length, startLine: 4, endLine: 4 }),
  ];
  await harness.showTurns({ text, turnResult: createResult({ claims, citations, unverifiedNumbers: unverified }) });
  expect(await getChipLabels()).toEqual(['L12']);
  expect((await page.locator('.failed-claim').allTextContents()).join('')).toBe('It costs 9,999 euros.');
  expect(await page.locator('mark').allTextContents()).toEqual(['9,999']);

  await page.locator('mark').click();
  await sendPreview(1, 'It costs 4,200 euros.');
  expect(await page.getByRole('tooltip').innerText()).toMatch(
    /claim: 9,999\s+Nearest evidence: report.md, line 4\s+It costs 4,200/,
  );
  expect((await harness.takeMessages()).map(({ type }) => type)).not.toContain('revealCitation');
  await page.mouse.move(0, 0);
  await page.getByRole('tooltip').waitFor({ state: 'hidden' });
  await harness.getButton('Unsupported claim').press('Enter');
  await page.getByRole('tooltip').waitFor();
  expect((await harness.takeMessages()).at(-1)).toEqual({ type: 'revealCitation', turnId: 'turn', citationIndex: 1 });
});

test.each([
  ['an inline formula', 'So $x = 42$ holds.', '42', 'x=42'],
  ['a display formula', 'So\n\n$$\nx = 42\n$$', '42', 'x=42'],
  ['a code block', '```\na = 1\nb = 42\nc = 3\n```', '42', 'b = 42\n'],
])('marks an unverified number inside %s', async (_name, text, value, expected) => {
  await harness.showTurns({ text, turnResult: createResult({ unverifiedNumbers: [findRange(text, value)] }) });
  await expect.poll(() => harness.page.locator('mark').allTextContents()).toEqual([expected]);
});

test('labels a chip with its document location, and follows edits to the source', async () => {
  const citations = [createCitation({ locationLabel: 'p. 7' }), createCitation(), createCitation()];
  await harness.showTurns({ text: 'Fine.', turnResult: createResult({ citations }) });
  expect(await getChipLabels()).toEqual(['p. 7', 'L12', 'L12']);
  const locations = [{ startLine: 12, endLine: 12 }, { startLine: 42, endLine: 43 }, null];
  await harness.postToWebview({ type: 'citationLocations', turnId: 'turn', locations });
  expect(await getChipLabels()).toEqual(['p. 7', 'L42', 'L12']);
  await harness.page.locator('.citation').last().hover();
  expect(await harness.page.getByRole('tooltip').innerText()).toBe('This text is no longer in the file.');
});

test('truncates a long file name in a chip, but not the line number', async () => {
  const citations = [
    createCitation({ label: `src/${'long'.repeat(20)}.ts`, startLine: 1234 }),
    createCitation({ label: 'a', startLine: 1234 }),
  ];
  await harness.page.setViewportSize({ width: 200, height: 600 });
  await harness.showTurns({ text: 'Fine.', turnResult: createResult({ citations }) });
  const [longChip, shortChip] = await harness.page.$$eval('.citation', (chips) =>
    chips.map((chip) => ({
      locationWidth: getComputedStyle(chip, '::after').width,
      right: chip.getBoundingClientRect().right,
    })),
  );
  expect(longChip.locationWidth).toBe(shortChip.locationWidth);
  expect(longChip.right).toBeLessThan(200);
});

test('closes a hover on Escape without stopping the run', async () => {
  const { page } = harness;
  await harness.showTurns(
    { text: 'Fine.', turnResult: createResult({ citations: [createCitation()] }) },
    { id: 'next' },
  );
  await harness.postToWebview({ type: 'focus' });
  await page.locator('.citation').hover();
  await sendPreview(0, 'Evidence');
  await harness.takeMessages();
  await page.keyboard.press('Escape');
  await page.getByRole('tooltip').waitFor({ state: 'hidden' });
  expect(await harness.takeMessages()).toEqual([]);
  await page.keyboard.press('Escape');
  expect(await harness.takeMessages()).toEqual([{ type: 'stop' }]);
});

test('renders each path as one link that opens on click and on Enter', async () => {
  const text = 'See src/a_b.ts and `lib/c.ts`, or [docs/d.md](docs/d.md).';
  const pathLinks = ['src/a_b.ts', 'lib/c.ts', 'docs/d.md'].map((path) => findRange(text, path));
  await harness.showTurns({ text, turnResult: createResult({ pathLinks }) });
  const links = harness.page.getByRole('link');
  expect(await links.allTextContents()).toEqual(['src/a_b.ts', 'lib/c.ts', 'docs/d.md']);
  await links.nth(0).click();
  await links.nth(1).press('Enter');
  expect(await harness.takeMessages()).toEqual(
    [0, 1].map((linkIndex) => ({ type: 'openPath', turnId: 'turn', linkIndex })),
  );
});

test('makes only an overflowing inline formula scrollable and focusable', async () => {
  await harness.page.setViewportSize({ width: 250, height: 600 });
  await harness.showTurns({ text: `So $x_1^2$ and $\\frac{${'abc+'.repeat(20)}d}{2}$.`, turnResult: createResult() });
  const wideFormula = harness.page.locator('.md-math[tabindex]:has(math)');
  await wideFormula.press('ArrowRight');
  await expect.poll(() => wideFormula.evaluate((it) => it.scrollLeft)).toBeGreaterThan(0);
  const { x, width } = await wideFormula.boundingBox();
  expect(x + width).toBeLessThan(250);
});

test(
  'shows 10,000 annotations, and then one underline over all further unsupported claims',
  { timeout: 60_000 },
  async () => {
    const { page } = harness;
    const text = 'Fine. '.repeat(10_001) + 'First error. Between. Costs 99. Last.';
    const citations = Array.from({ length: 10_001 }, (_, index) => createCitation({ answerOffset: index * 6 + 5 }));
    const claims = ['First error.', 'Costs 99.'].map((claimText) => ({
      ...findRange(text, claimText),
      ...{ status: 'unsupported', reason: 'no-evidence', citationIndexes: [], unverified: [] },
    }));
    const unverifiedNumbers = [findRange(text, '99')];
    await harness.showTurns({ text, turnResult: createResult({ claims, citations, unverifiedNumbers }) });
    expect(await page.locator('.citation').count()).toBe(10_000);
    expect(await page.locator('mark, .claim-button').count()).toBe(0);
    expect((await page.locator('.failed-claim').allTextContents()).join('')).toBe('First error. Between. Costs 99.');
    expect(await page.locator('.answer .notice').textContent()).toContain('Only the first 10,000 citations');
    await page.locator('.failed-claim').first().dispatchEvent('pointerover');
    expect(await page.locator('[role=tooltip]').textContent()).toContain('This part has unsupported claims.');
  },
);

test.each([
  [50_000, false],
  [60_000, true],
])('annotates a paragraph of %i characters, with isSplit %s', async (length, isSplit) => {
  const { page } = harness;
  const text = '榨汁机在99月更换。'.repeat(length / 10);
  const starts = Array.from({ length: length / 50 }, (_, index) => index * 50);
  const unverifiedNumbers = starts.map((start) => ({ start: start + 4, end: start + 6 }));
  const citations = starts.map((start) => createCitation({ answerOffset: start + 50 }));
  await harness.showTurns({ text, turnResult: createResult({ citations, unverifiedNumbers }) });
  expect(await page.locator('.md-split').count()).toBe(isSplit ? 1 : 0);
  expect(await page.locator('.answer').textContent()).toBe(text);
  const markTexts = await page.$$eval('mark', (marks) => marks.map((mark) => mark.textContent));
  expect(markTexts).toEqual(starts.map(() => '99'));
  const precedingCharacters = await page.$$eval('.citation', (chips) =>
    chips.map((chip) => chip.previousSibling?.textContent.at(-1)),
  );
  expect(precedingCharacters).toEqual(starts.map(() => '。'));
});
