import { InputError } from '../../shared/errors';
import { t } from '../../shared/l10n';
import { getAvailableActions } from '../../shared/runState';
import { formatIncompleteResult } from '../../shared/statusMessages';
import { closeOpenFence } from '../text/codeFences';
import type { Turn } from './turn';

type Answer = Pick<Turn, 'text' | 'turnResult'>;

/** Throws an `InputError` that names the cause and the remedy if the turn ended with an outcome other than `complete`. */
export function assertCompleteAnswer({ text, turnResult }: Answer): void {
  const cause = turnResult && formatIncompleteResult({ ...turnResult, text });
  if (!cause) return;
  const retryTitle = turnResult.coverage?.failed.length ? t('Retry Failed Sections') : t('Retry');
  const remedy = getAvailableActions({ ...turnResult, text }).includes('continue')
    ? t('Use Continue or Retry first.')
    : t('Use {0} first.', retryTitle);
  throw new InputError(t('{0}. This action needs a complete answer. {1}', cause, remedy));
}

/** Returns `markdown`, a rendering of the answer for use outside the panel, with a note if the answer is incomplete. */
export function appendIncompleteNote(markdown: string, { text, turnResult }: Answer): string {
  const cause = turnResult ? formatIncompleteResult({ ...turnResult, text }) : t('Not finished: still being written');
  return cause && markdown ? `${closeOpenFence(markdown).trimEnd()}\n\n> **${cause}**` : markdown;
}

/** The answer as a later prompt shows it. The note is for the model, so it is not localized. */
export const formatPastAnswer = ({ text, turnResult }: Answer): string =>
  turnResult?.outcome === 'complete'
    ? text
    : `${text}\n\n[This answer is incomplete: it was cut off, or part of the source was not read.]`;
