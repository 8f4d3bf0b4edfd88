import * as vscode from 'vscode';
import { raceAbort } from '../../core/util/async';
import { applyDelta } from '../../shared/textDelta';
import type { RunEventListener, RunStatus, Outcome } from '../../shared/events';
import type { RunError, UserError } from '../../shared/errors';
import { getTaskSources, type Job, type JobResult } from '../../shared/job';
import { t } from '../../shared/l10n';
import type { LanguageModel } from '../../shared/languageModel';
import type { JobDependencies } from '../../core/pipeline/runJob';
import { formatLengthViolation, formatStatus, formatUnreadItems, formatCoverage } from '../../shared/statusMessages';
import { createJobConfirmation } from '../../core/pipeline/confirmation';
import { showNotification } from '../ui/notifications';
import { notifyRedactions } from '../privacy/redactionMessages';
import { getRedactionPatterns, getRunOptions } from '../settings/options';
import type { TaskTracker, TaskContext } from './taskTracker';
import type { OutputSink, RunResult, JobRunner } from './outputSink';
import { isCancellation, toUserError, showUserError, withErrorReporting } from '../ui/errorReporting';
import { confirmLargeJob, confirmUnredactedRun } from './confirmationDialogs';
import { formatResultMessage } from './resultMessage';

export interface SelectedModel {
  model: LanguageModel;
  host: string;
  /** Absent for VS Code's models, whose output limit cannot be set. */
  outputLimitSetting?: string;
  formatError: (failure: RunError) => UserError;
}

interface JobRunnerDependencies {
  taskTracker: TaskTracker;
  cache: JobDependencies['cache'];
  /** The active profile's model, after set-up if there is none. Throws a CancellationError if set-up is dismissed. */
  selectModel(): Promise<SelectedModel>;
  /** Asks whether the active profile may receive unredacted text. */
  confirmUnredacted: () => Promise<boolean>;
  onResult(result: RunResult): void;
}

/** The result of a run that ended with an exception or a cancellation in the host. */
export function createErrorResult(error: unknown, text = ''): RunResult {
  const userError = isCancellation(error) ? undefined : toUserError(error);
  const outcome: Outcome = userError
    ? { kind: 'failed', failure: { kind: 'local', detail: userError.message } }
    : { kind: 'cancelled' };
  const metrics = { totalMs: 0, tokens: { input: 0, output: 0 }, estimated: false, retries: 0, resumes: 0 };
  return {
    outcome,
    userError,
    text,
    reasoning: '',
    metrics,
    model: '',
    citations: [],
    unverifiedNumbers: [],
    omittedTurnCount: 0,
  };
}

function notifyResult(result: RunResult, sink: OutputSink, confirmUnredacted: () => Promise<boolean>): void {
  const { outcome, userError, lengthViolation, coverage } = result;
  const actions = sink.actions?.();
  const resendUnredacted = withErrorReporting(async () => (await confirmUnredacted()) && sink.resendUnredacted?.());
  notifyRedactions(result, sink.resendUnredacted && resendUnredacted);
  const message = formatResultMessage(result) ?? '';
  if (userError) showUserError({ ...userError, message }, actions);
  else if (outcome.kind === 'length' || outcome.kind === 'filtered') showNotification('warning', message, actions);
  else if (lengthViolation) showNotification('info', formatLengthViolation(lengthViolation), actions);
  else if (outcome.kind === 'complete' && coverage?.skipped.length) {
    showNotification('info', [formatCoverage(coverage), ...formatUnreadItems(coverage).slice(0, 5)].join('; '));
  }
}

export function createJobRunner(dependencies: JobRunnerDependencies): JobRunner {
  async function executeJob(job: Job, sink: OutputSink, taskContext: TaskContext): Promise<RunResult> {
    const { signal } = taskContext;
    let text = job.partialText ?? '';
    let status: RunStatus = { kind: 'waiting' };
    const emit: RunEventListener = (event) => {
      if (event.type === 'status') taskContext.reportProgress(formatStatus((status = event.status)));
      if (event.type === 'reasoning') taskContext.reportProgress(t('Thinking…'));
      if (event.type === 'text') {
        taskContext.reportProgress(t('Writing…'));
        text = applyDelta(text, event);
      }
      return sink.write(event);
    };
    async function awaitConfirmation(showDialog: () => Promise<boolean>): Promise<boolean> {
      const previousStatus = status;
      await emit({ type: 'status', status: { kind: 'confirming' } });
      const isConfirmed = await raceAbort(showDialog(), signal);
      if (isConfirmed) await emit({ type: 'status', status: previousStatus });
      return isConfirmed;
    }
    try {
      const { concurrency, confirmAboveTokens } = getRunOptions();
      const redactionPatterns = getRedactionPatterns();
      const selected = await raceAbort(dependencies.selectModel(), signal);
      const { model, outputLimitSetting, formatError } = selected;
      // Resend Unredacted is confirmed before its run starts. Its continuation sends the secrets again.
      if (
        job.isUnredacted &&
        job.partialText &&
        !(await awaitConfirmation(() => confirmUnredactedRun(selected, signal)))
      )
        throw new vscode.CancellationError();
      const { runRedactedJob } = await import('../../core/pipeline/redactedJob');
      const jobDependencies: JobDependencies = {
        model,
        cache: dependencies.cache,
        concurrency,
        confirm: createJobConfirmation(
          model,
          confirmAboveTokens,
          (estimate, upstreamHost) => awaitConfirmation(() => confirmLargeJob(estimate, selected, upstreamHost)),
          signal,
        ),
      };
      const result: JobResult = await runRedactedJob(job, { ...jobDependencies, redactionPatterns }, emit, signal);
      const { outcome, sentPrompts } = result;
      const remedy = outputLimitSetting && t('For a longer answer, set a higher {0}.', outputLimitSetting);
      return {
        ...result,
        model: model.name,
        userError: outcome.kind === 'failed' ? formatError(outcome.failure) : undefined,
        remedy: outcome.kind === 'length' ? remedy : undefined,
        isUnsent: outcome.kind === 'cancelled' && !sentPrompts?.length,
        sources: getTaskSources(job.task),
      };
    } catch (error) {
      // After the first request, a cancellation is an outcome of `runRedactedJob` and not an exception.
      return { ...createErrorResult(error, text), isUnsent: isCancellation(error) };
    }
  }

  return (job, sink) =>
    dependencies.taskTracker.track(
      { title: sink.showsStatus ? undefined : t('Summarizing'), stopToken: sink.stopToken },
      async (taskContext) => {
        let result = await executeJob(job, sink, taskContext);
        try {
          result = await sink.end(result);
        } catch (error) {
          // The text was not written, so the run is not complete.
          const { outcome, userError } = createErrorResult(error);
          result = { ...result, outcome, userError };
        }
        dependencies.onResult(result);
        if (!sink.showsStatus) notifyResult(result, sink, dependencies.confirmUnredacted);
        return result;
      },
    );
}
