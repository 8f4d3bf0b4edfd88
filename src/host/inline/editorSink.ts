import * as vscode from 'vscode';
import type { RunEvent, RunStatus } from '../../shared/events';
import type { Job } from '../../shared/job';
import { t } from '../../shared/l10n';
import { containsPlaceholder } from '../../shared/redaction';
import { createRunState, reduceRunEvent, type RunState } from '../../shared/runState';
import type { OutputSink, RunResult } from '../jobs/outputSink';
import { showNotification, type NotificationAction } from '../ui/notifications';
import { refreshRenderedCell } from '../workspace/notebookCells';
import { CodeLensRefreshThrottle } from './codeLensRefreshThrottle';
import type { SummaryRegion } from './summaryRegion';

/** The number of unwritten characters above which reading from the network pauses. */
const maxBacklogLength = 256 * 1024;

/** Why no more text is written. `discarded`: a replacement did not complete. */
type AbortReason = 'edited' | 'closed' | 'discarded' | 'readOnly';

interface EditorSinkOptions {
  hasCodeLens: boolean;
  /** The complete answer that this run overwrites. */
  previousText?: string;
  getActions(): NotificationAction[];
  resendUnredacted(): unknown;
}

export interface RunEnd {
  result: RunResult;
  /** The document contains the text of the previous run, and none of `result.text`. */
  keepsPreviousText: boolean;
}

/** Writes one run into a region. One edit is in flight at a time, and it contains all text received since the last. */
export class EditorSink implements OutputSink {
  readonly showsStatus = false;
  private readonly stopSource = new vscode.CancellationTokenSource();
  readonly stopToken = this.stopSource.token;
  private readonly progressEmitter = new vscode.EventEmitter<void>();
  /** Fires after each edit and each change of `status`. */
  readonly onDidProgress = this.progressEmitter.event;
  private readonly rejectEmitter = new vscode.EventEmitter<void>();
  readonly onDidRejectWrite = this.rejectEmitter.event;
  private readonly endEmitter = new vscode.EventEmitter<RunEnd>();
  readonly onDidEnd = this.endEmitter.event;

  /** Whether this run has produced text. Until then, the region keeps the text of the previous run. */
  hasText = false;
  private readonly throttle = new CodeLensRefreshThrottle();
  private runState: RunState;
  /** The number of characters received since the last edit. Undefined when the document is up to date. */
  private backlogLength?: number;
  private pendingWrite?: Promise<void>;
  private isEnding = false;
  /** Continue is generating the whole answer again. */
  private isRegenerating = false;
  private abortReason?: AbortReason;

  constructor(
    private readonly job: Job,
    private readonly region: SummaryRegion,
    private readonly options: EditorSinkOptions,
  ) {
    this.runState = createRunState(job.partialText);
    this.throttle.requestRefresh(options.hasCodeLens ? 'update' : 'create');
  }

  /** Omits `waiting`, which would cost a CodeLens refresh in every run. */
  get status(): RunStatus | undefined {
    const { status } = this.runState;
    return status?.kind === 'waiting' ? undefined : status;
  }

  /** A regenerated answer replaces the truncated one only when the run ends, since it can fail too. */
  private get isWithholding(): boolean {
    return this.isRegenerating && !this.isEnding;
  }

  stop(): void {
    this.throttle.cancel();
    this.stopSource.cancel();
  }

  /** Stops the run, and discards the text that is not yet in the document. */
  abortWrites(reason: 'edited' | 'closed'): void {
    if (this.abortReason !== 'closed') this.abortReason = reason;
    this.stop();
  }

  readonly write = (event: RunEvent): void | Promise<void> => {
    const previousStatus = this.status;
    this.runState = reduceRunEvent(this.runState, event);
    if (this.status !== previousStatus) {
      this.throttle.requestRefresh('update');
      this.progressEmitter.fire();
    }
    if (event.type !== 'text') return undefined;
    this.isRegenerating ||= event.keep < (this.job.partialText?.length ?? 0);
    if (this.isRegenerating) return undefined;
    this.hasText ||= event.delta !== '';
    this.backlogLength = (this.backlogLength ?? 0) + event.delta.length;
    this.flush();
    return this.backlogLength > maxBacklogLength ? this.pendingWrite : undefined;
  };

  /** Each edit to a hidden document is an undo step, so it is written only when it is shown or the run ends. */
  flush(): void {
    if (this.pendingWrite || this.backlogLength === undefined || !this.hasText || this.abortReason) return;
    if (this.isWithholding || (!this.isEnding && !this.region.isVisible)) return;
    this.pendingWrite = this.writePendingText().finally(() => {
      this.pendingWrite = undefined;
      this.flush();
    });
  }

  async end(result: RunResult): Promise<RunResult> {
    const { region } = this;
    const { kind } = result.outcome;
    const { previousText } = this.options;
    this.isEnding = true;
    this.throttle.cancel();
    if (region.replaces && kind !== 'complete') this.abortReason ??= 'discarded';
    // A failed run must not cost the user the complete summary that it has started to overwrite.
    const restoredText = (kind === 'failed' || kind === 'filtered') && !this.abortReason ? previousText : undefined;
    if (restoredText === undefined)
      this.hasText ||= kind === 'complete' || (result.text !== '' && result.text !== this.job.partialText);
    this.runState = createRunState(restoredText ?? result.text);
    this.backlogLength = 0;
    const runEnd: RunEnd = { result, keepsPreviousText: restoredText !== undefined || !this.hasText };
    try {
      this.flush();
      while (this.pendingWrite) await this.pendingWrite;
      const isWritten = region.replaces ? await this.finishReplacement(result) : !this.abortReason;
      if (region.replaces) runEnd.keepsPreviousText = !isWritten;
      // A user edit can abort the writes after the last byte has arrived.
      if (kind === 'complete' && !isWritten) runEnd.result = { ...result, outcome: { kind: 'cancelled' } };
      else if (region.replaces && !isWritten)
        runEnd.result = { ...result, outputNote: t('The original text was kept.') };
      // The last edit may have gone through the editor of a cell that had just been rendered.
      if (!region.isVisible) await refreshRenderedCell(region.document);
      return runEnd.result;
    } finally {
      this.endEmitter.fire(runEnd);
      vscode.Disposable.from(this.stopSource, this.progressEmitter, this.rejectEmitter, this.endEmitter).dispose();
    }
  }

  actions(): NotificationAction[] {
    return this.options.getActions();
  }

  resendUnredacted(): void {
    this.options.resendUnredacted();
  }

  private async writePendingText(): Promise<void> {
    await this.throttle.waitForRefresh();
    const takeText = () => {
      if (this.abortReason || this.isWithholding) return undefined;
      this.backlogLength = undefined;
      return this.runState.text;
    };
    const isWritable = await this.region.write(takeText, () => this.abortReason !== undefined);
    this.throttle.recordEdit();
    if (!isWritable) this.abortReason = 'readOnly';
    (isWritable ? this.progressEmitter : this.rejectEmitter).fire();
  }

  /** Deletes either the replaced text or the generated text. Returns whether the generated text stays. */
  private async finishReplacement({ text, coverage }: RunResult): Promise<boolean> {
    if (!this.abortReason && coverage?.redactedCount && containsPlaceholder(text)) {
      showNotification(
        'warning',
        t(
          'The summary has a placeholder for a hidden secret, so the selection was not deleted. Enter the value, then delete the selection.',
        ),
      );
      return true;
    }
    if (!this.abortReason && (await this.region.commit())) return true;
    if (this.abortReason === 'closed') await this.region.discardInFile();
    else if (this.abortReason !== 'readOnly') await this.region.discard();
    return false;
  }
}
