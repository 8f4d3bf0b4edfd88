import { describe, expect, it } from 'vitest';
import { Conversation } from '../../../../src/core/conversation/conversation';
import { createChangesSource } from '../../../../src/core/conversation/sourceChanges';
import { createAttachment, createInterruptedResult } from '../../../../src/core/conversation/turn';
import { askQuestion, createSource, finishTurn, getAnswers, startSummary } from '../../../support/conversationBuilder';

const source = createSource('The quay is repaired in March.\n');
const userError = { message: 'No key.', errorActions: ['setApiKey'] };
const citations = [
  {
    source: 0,
    excerpt: 0,
    start: 0,
    end: 8,
    answerOffset: 9,
    basis: 'match',
    label: 'notes.md',
    startLine: 1,
    endLine: 1,
  },
];
const coverage = { lines: { read: 18, total: 18 }, failed: [] };
const createClaims = (status: string) => [{ start: 0, end: 9, status, citationIndexes: [0], unverified: [] }];

function createSummary(outcome: 'complete' | 'length' = 'complete', fields = {}) {
  const conversation = new Conversation();
  const result = { citations, coverage, claims: createClaims('unsupported'), ...fields };
  finishTurn(startSummary(conversation, source), 'The quay.', outcome, result);
  return { conversation, turnId: conversation.turns[0].id };
}

describe('Continue', () => {
  const createTruncatedSummary = () => createSummary('length', { rawText: 'The quay. [§1]' });

  it('passes the raw text, citations, coverage and outcome to the job', () => {
    const { conversation, turnId } = createTruncatedSummary();
    expect(conversation.continue(turnId).job).toMatchObject({
      partialText: 'The quay.',
      partialResult: { rawText: 'The quay. [§1]', citations, coverage, outcome: { kind: 'length' } },
    });
  });

  it.each([
    ['failed', { userError }, 'failed'],
    ['cancelled', {}, 'length'],
  ] as const)('keeps them when it ends %s with no new text', (outcome, fields, expectedOutcome) => {
    const { conversation, turnId } = createTruncatedSummary();
    finishTurn(conversation.continue(turnId), 'The quay.', outcome, fields);
    expect(conversation.turns[0].turnResult).toMatchObject({
      outcome: expectedOutcome,
      rawText: 'The quay. [§1]',
      citations,
      coverage,
      ...fields,
    });
  });

  it.each([
    [
      'appended',
      { keep: 9, delta: ' It is' },
      { text: 'The quay. It is', outcome: 'interrupted', rawText: 'The quay. [§1] It is' },
    ],
    ['replaced', { keep: 0, delta: 'A' }, { text: 'The quay.', outcome: 'length', rawText: 'The quay. [§1]' }],
  ])('keeps them for a restart while text is being %s', (_, change, { text, ...expected }) => {
    const { conversation, turnId } = createTruncatedSummary();
    conversation.continue(turnId).write({ type: 'text', ...change });
    expect(conversation.getPersistentTurns()).toMatchObject([
      { text, turnResult: { ...expected, citations, coverage } },
    ]);
  });
});

it('explains a Continue that was filtered, and still offers it', () => {
  const { conversation, turnId } = createSummary('length');
  finishTurn(conversation.continue(turnId), 'The quay.', 'filtered');
  expect(conversation.turns[0].turnResult).toMatchObject({
    outcome: 'length',
    userError: { message: 'The provider refused or filtered the continuation, so the earlier text was kept.' },
  });
});

describe('a run that is cancelled before its first request', () => {
  const unsentResult = { ...createInterruptedResult(), outcome: 'cancelled', userError } as const;

  it.each([
    ['Retry', 'complete', (conversation, turnId) => conversation.retry(turnId)],
    ['Verify Claims', 'complete', (conversation, turnId) => conversation.review(turnId, 'verify')],
    ['Fix', 'complete', (conversation, turnId) => conversation.review(turnId, 'fix')],
    ['Continue', 'length', (conversation, turnId) => conversation.continue(turnId)],
  ] as const)('changes nothing for %s', (_, outcome, startTurn) => {
    const { conversation, turnId } = createSummary(outcome);
    const expectedViews = structuredClone(conversation.getTurnViews());
    startTurn(conversation, turnId).end('', unsentResult, true);
    expect(conversation.getTurnViews()).toEqual(expectedViews);
  });

  it('keeps an edited question for Try Again', () => {
    const { conversation } = createSummary();
    finishTurn(askQuestion(conversation, 'When?'), 'March.');
    conversation.retry(conversation.turns[1].id, { question: 'Who?' }).end('', unsentResult, true);
    expect(conversation.turns[1]).toMatchObject({ text: 'March.', failedRetry: { question: 'Who?' } });
  });
});

describe('Verify Claims', () => {
  it('updates the claims and keeps the rest of the result', () => {
    const { conversation, turnId } = createSummary();
    const activeTurn = conversation.review(turnId, 'verify');
    expect(activeTurn.job.review).toEqual({
      action: 'verify',
      answer: { text: 'The quay.', citations, claims: createClaims('unsupported') },
    });
    finishTurn(activeTurn, 'The quay.', 'complete', { citations, claims: createClaims('verified') });
    expect(conversation.getPersistentTurns()).toMatchObject([
      { turnResult: { outcome: 'complete', coverage, claims: createClaims('verified') } },
    ]);
  });

  it('leaves a complete answer complete when it fails', () => {
    const { conversation, turnId } = createSummary();
    finishTurn(conversation.review(turnId, 'verify'), '', 'failed', { userError });
    expect(conversation.turns).toMatchObject([
      {
        text: 'The quay.',
        turnResult: {
          outcome: 'complete',
          citations,
          claims: createClaims('unsupported'),
          verificationError: userError,
        },
      },
    ]);
  });
});

describe('Fix', () => {
  it('adds a version with the coverage of the original', () => {
    const { conversation, turnId } = createSummary();
    finishTurn(conversation.review(turnId, 'fix'), 'The wall.');
    expect(conversation.getTurnViews()).toMatchObject([
      { text: 'The wall.', version: { index: 1, count: 2 }, turnResult: { coverage } },
    ]);
  });

  it('adds no version when it fails', () => {
    const { conversation, turnId } = createSummary();
    finishTurn(conversation.review(turnId, 'fix'), 'The quay.', 'failed', { userError });
    expect(conversation.getPersistentTurns()).toMatchObject([{ id: turnId, failedRetry: { userError } }]);
  });

  it('does not run without a failed claim', () => {
    const { conversation, turnId } = createSummary('complete', { claims: createClaims('matched') });
    expect(conversation.review(turnId, 'fix')).toBeUndefined();
  });
});

describe('a rewrite', () => {
  it('gets the latest answer that has text, with its sources and citations and no history', () => {
    const { conversation } = createSummary();
    finishTurn(
      conversation.ask({ kind: 'question', question: 'Lost?' }, [createAttachment(createSource('Other'))]),
      '',
      'failed',
    );
    expect(conversation.ask({ kind: 'rewrite', action: 'translate', language: 'French' }).job.task).toMatchObject({
      sources: [source],
      history: [],
      rewrite: { action: 'translate', language: 'French', answer: { text: 'The quay.', citations }, coverage },
    });
    expect(conversation.getTurnViews().at(-1)).toMatchObject({
      question: undefined,
      requestLabel: 'Translate into French',
    });
  });

  it('does not run without an answer', () => {
    expect(new Conversation().ask({ kind: 'rewrite', action: 'shorter' })).toBeUndefined();
  });
});

it('keeps Read All for a retry of the question, and drops it when the question is edited', () => {
  const { conversation } = createSummary();
  finishTurn(askQuestion(conversation, 'When?'), 'March.');
  const retry = (changes) => {
    const activeTurn = conversation.retry(conversation.turns[1].id, changes);
    finishTurn(activeTurn, 'In March.');
    return activeTurn.job.task.readAll;
  };
  expect([{ readAll: true }, {}, { question: 'Who?' }].map(retry)).toEqual([true, true, undefined]);
});

it('sends only one version and its continuation unredacted', () => {
  const { conversation, turnId } = createSummary();
  const getLastId = () => conversation.turns.at(-1).id;
  const flags = [
    () => conversation.retry(turnId, { isUnredacted: true }),
    () => conversation.continue(getLastId()),
    () => conversation.review(getLastId(), 'verify'),
    () => conversation.retry(getLastId()),
    () => askQuestion(conversation, 'Why?'),
  ].map((startTurn, index) => {
    const activeTurn = startTurn();
    finishTurn(activeTurn, 'Half', index === 0 ? 'length' : 'complete');
    return activeTurn.job.isUnredacted;
  });
  expect(flags).toEqual([true, true, undefined, undefined, undefined]);
});

it('adds up the tokens and cost of every run, including one that left no turn', () => {
  const metrics = { tokens: { input: 100, output: 10 }, cost: { amount: 0.25, currency: 'USD' } };
  const { conversation, turnId } = createSummary('complete', { metrics });
  finishTurn(conversation.review(turnId, 'verify'), 'The quay.', 'complete', { metrics });
  finishTurn(conversation.retry(turnId), '', 'failed', { metrics });
  expect(conversation.usage).toEqual({
    tokens: { input: 300, output: 30 },
    costs: [{ amount: 0.75, currency: 'USD' }],
  });
});

it('names the preset, language and limit of a summary', () => {
  const conversation = new Conversation();
  const summaryOptions = {
    instructions: 'List.',
    presetTitle: 'Key Points',
    language: 'French',
    limit: { count: 50, unit: 'words' },
  } as const;
  conversation.startJob({ task: { kind: 'summary', source, summaryOptions }, format: 'cited' });
  expect(conversation.getTurnViews()[0].requestLabel).toBe('Key Points · French · at most 50 words');
});

describe('a changed source', () => {
  const newSource = createSource('The quay is repaired in May.\n');
  const getChange = (conversation: Conversation, index = 0) =>
    new Map([[conversation.getAttachments()[index].id, newSource]]);

  it('is summarized again by Refresh, and replaces the old snapshot for later turns only', () => {
    const { conversation } = createSummary();
    finishTurn(askQuestion(conversation, 'When?'), 'March.');
    const activeTurn = conversation.refresh(getChange(conversation));
    expect(activeTurn.job.task).toMatchObject({ kind: 'summary', source: newSource });
    finishTurn(activeTurn, 'May.');
    finishTurn(askQuestion(conversation, 'When?'), 'In May.');
    expect(getAnswers(conversation)).toEqual(['The quay.', 'March.', 'May.', 'In May.']);
    expect(conversation.turns.map((turn) => conversation.getSources(turn))).toEqual([
      [source],
      [source],
      [newSource],
      [newSource],
    ]);
  });

  it('repeats the latest question if it was attached to a question', () => {
    const { conversation } = createSummary();
    finishTurn(
      conversation.ask({ kind: 'question', question: 'And this?' }, [createAttachment(createSource('Old'))]),
      'Old.',
    );
    expect(conversation.refresh(getChange(conversation, 1)).job.task).toMatchObject({
      question: 'And this?',
      sources: [source, newSource],
    });
  });

  it('becomes a diff of its edited, added and deleted files', async () => {
    const createDirectory = (files: Record<string, string>) => ({
      ...source,
      excerpts: Object.entries(files).flatMap(([label, text]) => createSource(text, label).excerpts),
    });
    const attachment = createAttachment(
      createDirectory({ 'same.md': 'a\r\nb\r\n', 'edited.md': 'a\nb\n', 'deleted.md': 'a\n' }),
    );
    const current = createDirectory({ 'same.md': 'a\nb\n', 'edited.md': 'a\nc\n', 'added.md': 'a\n' });
    const { excerpts } = await createChangesSource([attachment], new Map([[attachment.id, current]]));
    expect(excerpts.map(({ text }) => text)).toEqual([
      '--- a/edited.md\n+++ b/edited.md\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n',
      '--- a/deleted.md\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-a\n',
      '--- /dev/null\n+++ b/added.md\n@@ -0,0 +1,1 @@\n+a\n',
    ]);
  });
});
