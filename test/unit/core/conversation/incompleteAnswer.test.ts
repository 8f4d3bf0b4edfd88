import { describe, expect, it } from 'vitest';
import { Conversation } from '../../../../src/core/conversation/conversation';
import { formatAnswerWithSources } from '../../../../src/core/conversation/footnotes';
import { appendIncompleteNote } from '../../../../src/core/conversation/incompleteAnswer';
import { getAvailableActions } from '../../../../src/shared/runState';
import { askQuestion, createSource, finishTurn, startSummary } from '../../../support/conversationBuilder';

const text = 'The new press costs $1';
const claims = [{ start: 0, end: text.length, status: 'unsupported', citationIndexes: [], unverified: [] }];

function createSummary(outcome, failed = []) {
  const conversation = new Conversation();
  const activeTurn = startSummary(conversation, createSource('The new press costs $1,200.'));
  finishTurn(activeTurn, text, outcome, { claims, coverage: { failed } });
  return { conversation, turn: conversation.turns[0] };
}

describe.each([
  ['length', [], 'Cut off at the output limit', 'Continue or Retry'],
  ['cancelled', [], 'Stopped before the end', 'Continue or Retry'],
  ['interrupted', [], 'Cut off: saved before the reply had ended', 'Continue or Retry'],
  ['filtered', [], 'Refused or filtered by the provider', 'Retry'],
  ['failed', [], 'Not finished: the run failed', 'Continue or Retry'],
  ['failed', [{}], 'Not complete: some sections were not read', 'Retry Failed Sections'],
] as const)('an answer with the outcome %s and the failed chunks %j', (outcome, failed, cause, remedy) => {
  it('is not reviewed or rewritten', () => {
    const { conversation, turn } = createSummary(outcome, [...failed]);
    const expectedViews = structuredClone(conversation.getTurnViews());
    for (const startTurn of [
      () => conversation.review(turn.id, 'fix'),
      () => conversation.review(turn.id, 'verify'),
      () => conversation.ask({ kind: 'rewrite', action: 'shorter' }),
      () => conversation.ask({ kind: 'rewrite', action: 'longer' }),
      () => conversation.ask({ kind: 'rewrite', action: 'translate', language: 'French' }),
    ])
      expect(startTurn).toThrow(`${cause}. This action needs a complete answer. Use ${remedy} first.`);
    expect([conversation.isRunning, conversation.getTurnViews()]).toEqual([false, expectedViews]);
    const lengthViolation = { limit: { count: 2, unit: 'words' }, length: 5 } as const;
    expect(getAvailableActions({ outcome, text, lengthViolation })).not.toContain('shorten');
  });

  it('is marked when it is copied, and in the history of a question', async () => {
    const { conversation, turn } = createSummary(outcome, [...failed]);
    expect(appendIncompleteNote(text, turn)).toBe(`${text}\n\n> **${cause}**`);
    expect(await formatAnswerWithSources(turn, [], { resolvePermalink: async () => undefined })).toBe(
      `${text}[^1]\n\n> **${cause}**\n\n[^1]: Not found in the source.`,
    );
    expect(askQuestion(conversation, 'How much?').job.task).toMatchObject({
      history: [{ answer: expect.stringContaining(`${text}\n\n[This answer is incomplete`) }],
    });
  });
});

it('adds no note to a complete answer', () => {
  expect(appendIncompleteNote(text, createSummary('complete').turn)).toBe(text);
});

it('adds the note after the open code block of a running turn', () => {
  expect(appendIncompleteNote('```js\nlet a', { text: '```js\nlet a' })).toBe(
    '```js\nlet a\n```\n\n> **Not finished: still being written**',
  );
});

it('generates an interrupted answer again, in place of continuing it, if one of its chunks failed', () => {
  const conversation = new Conversation();
  const activeTurn = startSummary(conversation, createSource('Text.'));
  activeTurn.write({ type: 'chunkSummary', chunkSummary: { id: '0', label: 'Line 1', text: '', failed: true } });
  finishTurn(activeTurn, text, 'interrupted');
  expect(conversation.continue(activeTurn.turnId).job.partialText).toBeUndefined();
});
