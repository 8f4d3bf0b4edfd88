import { t } from '../../shared/l10n';
import { formatIncompleteOutcome, formatUnreadItems, formatCoverage } from '../../shared/statusMessages';
import type { Conversation } from '../conversation/conversation';
import { escapeMarkdown, FootnoteWriter, type FootnoteOptions } from '../conversation/footnotes';
import { formatRequestLabel, getQuestion, type Turn } from '../conversation/turn';
import { closeOpenFence } from '../text/codeFences';

function formatTurn(turn: Turn, answer: string, isOutdated: boolean): (string | false | undefined)[] {
  const { outcome = 'interrupted', model, userError, coverage } = turn.turnResult ?? {};
  const sources = turn.attachments.map(({ source }) => source);
  const chunkSummaries = sources.some((source) => source.summarizeEachFile) ? [...turn.chunkSummaries.values()] : [];
  // The id of a chunk is its index in the source, and concurrent requests respond in any order.
  chunkSummaries.sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
  const outcomeLabel = outcome !== 'complete' && formatIncompleteOutcome(outcome);
  return [
    `## ${t('You')}`,
    closeOpenFence(getQuestion(turn) ?? escapeMarkdown(formatRequestLabel(turn.request) ?? '')),
    ...sources.map(({ label }) => t('Source: {0}', escapeMarkdown(label))),
    `## ${model ? `Precis (${escapeMarkdown(model)})` : 'Precis'}`,
    answer,
    outcomeLabel && `> **${outcomeLabel}**${userError ? ` ${escapeMarkdown(userError.message)}` : ''}`,
    isOutdated && `> **${t('Based on an older version of the files')}**`,
    ...chunkSummaries.flatMap(({ label, text }) => [`### ${escapeMarkdown(label)}`, closeOpenFence(text)]),
    coverage && `_${formatCoverage(coverage)}_`,
    coverage &&
      formatUnreadItems(coverage)
        .map((item) => `- ${escapeMarkdown(item)}`)
        .join('\n'),
  ];
}

export async function toMarkdown(
  conversation: Conversation,
  options: FootnoteOptions,
  outdatedTurnIds: readonly string[] = [],
): Promise<string> {
  const { title, turns } = conversation;
  const footnotes = new FootnoteWriter(
    turns.map(({ text }) => text),
    options,
  );
  const blocks: (string | false | undefined)[] = [`# ${escapeMarkdown(title)}`];
  for (const turn of turns) {
    const answer = await footnotes.annotateAnswer(turn, conversation.getSources(turn));
    blocks.push(...formatTurn(turn, answer, outdatedTurnIds.includes(turn.id)));
  }
  return `${[...blocks, footnotes.formatDefinitions()].filter(Boolean).join('\n\n')}\n`;
}
