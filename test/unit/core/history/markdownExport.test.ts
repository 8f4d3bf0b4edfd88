import { describe, expect, it } from 'vitest';
import { Conversation } from '../../../../src/core/conversation/conversation';
import { toMarkdown } from '../../../../src/core/history/markdownExport';
import { askQuestion, createSource, finishTurn, startSummary } from '../../../support/conversationBuilder';

describe('toMarkdown', () => {
  it('marks a truncated answer and closes its code block', async () => {
    const conversation = new Conversation();
    finishTurn(startSummary(conversation, createSource('text', '[a]_b.md')), '````js\n```\ncut', 'length');
    finishTurn(askQuestion(conversation, 'More?'), 'No.');
    expect((await toMarkdown(conversation, { resolvePermalink: async () => undefined })).split('\n\n')).toEqual([
      '# \\[a\\]\\_b.md',
      '## You',
      'Summarize',
      'Source: \\[a\\]\\_b.md',
      '## Precis (test-model)',
      '````js\n```\ncut\n````',
      '> **Cut off at the output limit**',
      '## You',
      'More?',
      '## Precis (test-model)',
      'No.\n',
    ]);
  });

  it('lists file summaries in source order', async () => {
    const conversation = new Conversation();
    finishTurn(startSummary(conversation, { ...createSource('text'), summarizeEachFile: true }), 'Done.');
    for (const id of ['10', '2', '0'])
      conversation.turns[0].chunkSummaries.set(id, { id, label: id, text: 'Text.', failed: false });
    const markdown = await toMarkdown(conversation, { resolvePermalink: async () => undefined });
    expect(markdown.match(/(?<=### )\d+/g)).toEqual(['0', '2', '10']);
  });

  it('numbers the footnotes of all answers in one list', async () => {
    const conversation = new Conversation();
    const cite = (start: number, end: number, line: number) => ({
      citations: [
        {
          source: 0,
          excerpt: 0,
          start,
          end,
          answerOffset: 4,
          basis: 'match',
          label: 'notes.md',
          startLine: line,
          endLine: line,
        },
      ],
    });
    finishTurn(startSummary(conversation, createSource('First\nSecond')), 'One.', 'complete', cite(0, 5, 1));
    finishTurn(askQuestion(conversation, 'More?'), 'Two.', 'complete', cite(6, 12, 2));
    const blocks = (await toMarkdown(conversation, { resolvePermalink: async () => undefined })).split('\n\n');
    expect(blocks.filter((block) => block.includes('[^'))).toEqual([
      'One.[^1]',
      'Two.[^2]',
      '[^1]: notes.md, line 1: “First”\n[^2]: notes.md, line 2: “Second”\n',
    ]);
  });
});
