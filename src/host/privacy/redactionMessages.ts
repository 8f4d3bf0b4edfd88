import * as vscode from 'vscode';
import type { JobResult } from '../../shared/job';
import { t } from '../../shared/l10n';
import { formatRedactedCount, formatRedaction } from '../../shared/redaction';
import { showNotification } from '../ui/notifications';

const maxListedCount = 5;

/** Says what was hidden, for an output that has no coverage line. */
export function notifyRedactions({ coverage, sentPrompts }: JobResult, resendUnredacted?: () => unknown): void {
  if (!coverage?.redactedCount) return;
  const locations = (coverage.redactions ?? []).map(formatRedaction);
  const listed = locations.length > maxListedCount ? [...locations.slice(0, maxListedCount), '…'] : locations;
  showNotification('info', `${formatRedactedCount(coverage.redactedCount)}: ${listed.join(', ')}`, [
    {
      title: t('Show What Was Sent'),
      run: () => vscode.commands.executeCommand('precis.showWhatWasSent', sentPrompts),
    },
    ...(resendUnredacted ? [{ title: t('Resend Unredacted'), run: resendUnredacted }] : []),
  ]);
}
