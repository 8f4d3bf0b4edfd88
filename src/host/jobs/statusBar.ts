import * as vscode from 'vscode';
import { t } from '../../shared/l10n';
import { formatDuration, formatMetrics, formatOutcome } from '../../shared/statusMessages';
import { escapeUiText } from '../ui/notifications';
import { getEndpointLabel } from '../settings/profiles';
import type { RunResult } from './outputSink';

function createItem(id: string, name: string, command: string, priority: number): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Right, priority);
  return Object.assign(item, { name, command });
}

function formatTooltip({ outcome, model, metrics }: RunResult): string {
  const formatTime = (label: string, ms: number | undefined) => ms !== undefined && `${label} ${formatDuration(ms)}`;
  return [
    model,
    outcome.kind !== 'complete' && formatOutcome(outcome.kind),
    formatTime(t('first byte'), metrics.firstByteMs),
    ...formatMetrics(metrics),
    formatTime(t('last token'), metrics.lastTokenMs),
    formatTime(t('in all'), metrics.totalMs),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Shows the active endpoint, and Stop while a task runs or otherwise the last run's metrics. */
export class StatusBar implements vscode.Disposable {
  private readonly endpointItem = createItem('endpoint', t('Precis Endpoint'), 'precis.switchProfile', 2);
  private readonly activityItem = createItem('activity', t('Precis Activity'), 'precis.showLog', 1);
  private readonly subscription = vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration('precis')) this.showEndpoint();
  });
  private lastResult: RunResult | undefined;

  constructor() {
    this.showEndpoint();
  }

  recordResult(result: RunResult): void {
    if (result.model && !result.isUnsent) this.lastResult = result;
  }

  showRunningCount(runningCount: number): void {
    const { activityItem, lastResult } = this;
    if (runningCount > 0) {
      activityItem.text = `$(loading~spin) ${runningCount > 1 ? t('Stop {0} runs', runningCount) : t('Stop')}`;
      activityItem.tooltip = t('Stop everything that Precis is running');
      activityItem.command = 'precis.stop';
    } else if (lastResult) {
      const summary = formatMetrics(lastResult.metrics).slice(0, 2).join(' · ');
      activityItem.text =
        lastResult.outcome.kind === 'complete' ? summary : `$(warning) ${formatOutcome(lastResult.outcome.kind)}`;
      activityItem.tooltip = formatTooltip(lastResult);
      activityItem.command = 'precis.showLog';
    }
    if (runningCount > 0 || lastResult) activityItem.show();
    else activityItem.hide();
  }

  dispose(): void {
    vscode.Disposable.from(this.endpointItem, this.activityItem, this.subscription).dispose();
  }

  private showEndpoint(): void {
    this.endpointItem.text = `$(list-selection) ${escapeUiText(getEndpointLabel() ?? t('Set Up Precis'))}`;
    this.endpointItem.tooltip = t('Precis: switch profile');
    this.endpointItem.show();
  }
}
