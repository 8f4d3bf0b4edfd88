import * as vscode from 'vscode';
import { createShortenRequest } from '../../core/conversation/followUpPrompts';
import { getTaskSources, type Job, type Task } from '../../shared/job';
import { getAvailableActions, type RunAction } from '../../shared/runState';
import { t } from '../../shared/l10n';
import type { JobRunner, OutputSink, RunResult } from '../jobs/outputSink';
import { withErrorReporting } from '../ui/errorReporting';
import { showNotification, type NotificationAction } from '../ui/notifications';
import type { EditQueue } from './editQueue';
import { EditorSink, type RunEnd } from './editorSink';
import { FallbackSink } from './fallbackSink';
import type { RegionState } from './regionState';
import type { RegionChange, SummaryRegion } from './summaryRegion';
import { createSummaryView, type SummaryView } from './summaryView';

export interface InlineSummaryDependencies {
  runJob: JobRunner;
  /** Creates the sink that takes over when the document rejects an edit. */
  createFallbackSink(job: Job): OutputSink;
  /** Returns `task` with the current text of its source. */
  rereadTask(task: Task, region: SummaryRegion): Task;
}

interface FinishedRun {
  job: Job;
  result: RunResult;
}

type State =
  | { kind: 'streaming'; sink: EditorSink; previousRun?: FinishedRun }
  /**
   * `run` is absent when an undo or a reopened file left only part of a run's text.
   * `isErrorOnly`: the run left no text, and the CodeLenses show its error.
   */
  | { kind: 'finished'; revision: number; run?: FinishedRun; isErrorOnly?: boolean }
  | { kind: 'removing'; run?: FinishedRun }
  /** Kept, removed or undone. The region is still tracked, because an undo or a redo can change its text. */
  | { kind: 'inactive' }
  | { kind: 'disposed' };

/** A summary in a document, through any number of runs, undos and redos. */
export class InlineSummary {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  /** Fires when `getView` can return a different value, and last when the summary is disposed. */
  readonly onDidChange = this.changeEmitter.event;
  private state: State = { kind: 'inactive' };
  private readonly runsByRevision = new Map<number, FinishedRun>();
  private readonly keptRevisions = new Set<number>();
  private lastRun?: Promise<RunResult>;

  constructor(
    private readonly region: SummaryRegion,
    private job: Job,
    private readonly dependencies: InlineSummaryDependencies,
  ) {
    region.onDidChange((change) => this.handleRegionChange(change));
  }

  get document(): vscode.TextDocument {
    return this.region.document;
  }

  get stateKind(): State['kind'] {
    return this.state.kind;
  }

  /** Whether the summary has CodeLenses. */
  get isActive(): boolean {
    return this.state.kind !== 'inactive' && this.state.kind !== 'disposed';
  }

  /** Whether the document contains generated text that is not a complete answer, and that the user has not kept. */
  get isIncomplete(): boolean {
    return this.isActive && !this.region.isEmpty && this.getRun()?.result.outcome.kind !== 'complete';
  }

  getView(): SummaryView {
    const sink = this.state.kind === 'streaming' ? this.state.sink : undefined;
    return createSummaryView(this.region, this.getRun()?.result, sink);
  }

  /** Returns Continue, Shorten and Retry, where they apply. */
  getRunActions(): NotificationAction[] {
    const { state } = this;
    if (state.kind !== 'finished') return [];
    const result = state.run?.result;
    const actions: RunAction[] = result ? getAvailableActions({ ...result, outcome: result.outcome.kind }) : ['retry'];
    const titles = { continue: t('Continue'), shorten: t('Shorten'), retry: t('Retry') };
    return (
      actions
        // Both would overwrite the user's edit with the model's text.
        .filter((action) => action === 'retry' || !this.region.isEdited)
        .map((action) => ({
          title: titles[action],
          run: withErrorReporting(() => (this.state === state ? this.rerun(action) : this.notifyStaleAction())),
        }))
    );
  }

  start(job = this.job): Promise<RunResult> {
    const previousRun = this.getRun();
    const previousResult = previousRun?.result;
    const sink = new EditorSink(job, this.region, {
      hasCodeLens: this.isActive,
      previousText: previousResult?.outcome.kind === 'complete' ? previousResult.text : undefined,
      getActions: () => this.getRunActions(),
      resendUnredacted: withErrorReporting(() =>
        this.state.kind === 'finished' ? this.rerun('retry', true) : this.notifyStaleAction(),
      ),
    });
    sink.onDidProgress(() => this.changeEmitter.fire());
    sink.onDidRejectWrite(() => this.dispose());
    sink.onDidEnd((runEnd) => this.handleRunEnd(job, runEnd));
    const fallbackSink = new FallbackSink(sink, () => this.dependencies.createFallbackSink(job), job.partialText);
    this.region.beginRun();
    this.setState({ kind: 'streaming', sink, previousRun });
    return (this.lastRun = this.dependencies.runJob(job, fallbackSink));
  }

  /** Resolves with undefined unless the summary is finished and the document accepts edits. */
  async rerun(action: RunAction, isUnredacted?: boolean): Promise<RunResult | undefined> {
    if (this.state.kind !== 'finished') return undefined;
    const { run } = this.state;
    const { region } = this;
    const isUncommitted = region.replaces && region.state.generated && !region.isCommitted;
    if (isUncommitted && !(await this.removeText(() => region.discard()))) return undefined;
    if (action === 'continue' && run)
      return this.start({ ...run.job, partialText: run.result.text, partialResult: run.result });
    if (action === 'shorten' && run) return this.start(createShortenJob(run));
    // After a commit the source is no longer in the document, so it cannot have changed.
    if (!region.isCommitted) this.job = { ...this.job, task: this.dependencies.rereadTask(this.job.task, region) };
    region.updateRangesToReplace();
    return this.start({ ...this.job, isUnredacted });
  }

  stop(): void {
    if (this.state.kind === 'streaming') this.state.sink.stop();
  }

  /** Writes the text that was received while the document was hidden. */
  flush(): void {
    if (this.state.kind === 'streaming') this.state.sink.flush();
  }

  keep(): void {
    if (this.state.kind !== 'finished') return;
    this.keptRevisions.add(this.region.state.revision);
    this.setState({ kind: 'inactive' });
  }

  async remove(): Promise<void> {
    if (await this.removeText(() => this.region.remove())) this.updateState();
  }

  /** Called when the tab closes or the extension deactivates. Resolves when the run has ended. */
  async detach(): Promise<void> {
    this.region.detach();
    if (this.state.kind === 'streaming') this.state.sink.abortWrites('closed');
    else if (!this.isIncomplete) this.keep();
    await this.lastRun;
  }

  /** Returns the state of this summary in a reopened or renamed document, if that contains its text. */
  findState(document: vscode.TextDocument): RegionState | undefined {
    return this.region.findState(document);
  }

  attach(editQueue: EditQueue, regionState: RegionState): void {
    this.region.attach(editQueue, regionState);
    this.updateState();
  }

  dispose(): void {
    this.region.detach();
    this.setState({ kind: 'disposed' });
    this.changeEmitter.dispose();
  }

  /** A notification cannot be closed by its extension, so its buttons can be pressed after the state has changed. */
  private notifyStaleAction(): undefined {
    let message = t('That summary has changed since the notification. Use the actions above it.');
    if (this.state.kind === 'streaming') message = t('The summary is still being written. Stop it first.');
    else if (!this.isActive) message = t('That summary was already kept or removed. Summarize again for a new one.');
    else if (this.getRun()?.result.outcome.kind === 'complete') message = t('That summary is now complete.');
    showNotification('info', message);
    return undefined;
  }

  /** Returns the run whose text the document contains. */
  private getRun(): FinishedRun | undefined {
    const { state } = this;
    if (state.kind === 'streaming') return state.sink.hasText ? undefined : state.previousRun;
    return 'run' in state ? state.run : undefined;
  }

  private setState(state: State): void {
    if (this.state.kind === 'disposed') return;
    this.state = state;
    this.changeEmitter.fire();
  }

  /** Derives the state from the revision that the document contains. */
  private updateState(): void {
    const { revision } = this.region.state;
    if (this.region.isEmpty || this.keptRevisions.has(revision)) {
      if (this.isActive) this.setState({ kind: 'inactive' });
    } else if (this.state.kind === 'finished' && this.state.revision === revision) this.changeEmitter.fire();
    else this.setState({ kind: 'finished', revision, run: this.runsByRevision.get(revision) });
  }

  private handleRunEnd(job: Job, { result, keepsPreviousText }: RunEnd): void {
    if (this.state.kind !== 'streaming') return;
    const { region } = this;
    const run = keepsPreviousText ? this.state.previousRun : { job, result };
    if (run) this.runsByRevision.set(region.lastWrittenRevision, run);
    if (region.isEmpty && result.outcome.kind !== 'cancelled')
      this.setState({ kind: 'finished', revision: region.state.revision, run: { job, result }, isErrorOnly: true });
    else this.updateState();
  }

  private handleRegionChange({ isConflict, interruptedStep }: RegionChange): void {
    const { state, region } = this;
    // A save, or a write to a hidden tab, splits a run into several undo steps, which are undone and redone together.
    // A replacement that is aborted deletes its own text.
    const isMidRun = !this.runsByRevision.has(region.state.revision) && !this.keptRevisions.has(region.state.revision);
    const isDiscarding = state.kind === 'streaming' && region.replaces;
    const isFocused = vscode.window.activeTextEditor?.document === this.document;
    if (interruptedStep && isMidRun && !region.isEmpty && !isDiscarding && isFocused)
      void vscode.commands.executeCommand(interruptedStep);

    if (state.kind === 'streaming') {
      if (isConflict) state.sink.abortWrites('edited');
      this.changeEmitter.fire();
    } else if (state.kind === 'finished' && state.isErrorOnly && region.isEmpty && !region.isSourceDeleted)
      this.changeEmitter.fire();
    else if (state.kind !== 'removing') this.updateState();
  }

  private async removeText(edit: () => Promise<boolean>): Promise<boolean> {
    const { state } = this;
    if (state.kind !== 'finished') return false;
    this.state = { kind: 'removing', run: state.run };
    try {
      return await edit();
    } finally {
      if (this.stateKind === 'removing') this.state = state;
    }
  }
}

function createShortenJob({ job, result }: FinishedRun): Job {
  const { text, claims = [], citations, coverage, lengthViolation } = result;
  if (!lengthViolation) return job;
  const rewrite = { action: 'shorter' as const, answer: { text, claims, citations }, coverage };
  const request = createShortenRequest(lengthViolation.limit);
  return { format: job.format, task: { ...request, sources: getTaskSources(job.task), history: [], rewrite } };
}
