import { t } from '../../shared/l10n';
import { formatOutcome, formatUnreadCounts } from '../../shared/statusMessages';
import type { RunResult } from './outputSink';

/** Why a run is incomplete, for an output that has no outcome notice. Undefined if the run is complete. */
export function formatResultMessage(result: RunResult): string | undefined {
  const { outcome, userError, outputNote, remedy, coverage, text } = result;
  if (outcome.kind === 'complete') return undefined;
  // Only `chunks-failed` names the failed chunks in its own message.
  const hasUnreportedChunks =
    coverage?.failed.length && text && !(outcome.kind === 'failed' && outcome.failure.kind === 'chunks-failed');
  return [
    userError?.message ?? t('{0}.', formatOutcome(outcome.kind)),
    hasUnreportedChunks && t('{0}.', formatUnreadCounts({ ...coverage, skipped: [] }).join()),
    outputNote,
    remedy,
  ]
    .filter(Boolean)
    .join(' ');
}
