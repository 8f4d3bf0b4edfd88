import type * as vscode from 'vscode';
import type { UserError } from '../../shared/errors';
import type { RunEventListener } from '../../shared/events';
import type { Job, JobResult } from '../../shared/job';
import type { Source } from '../../shared/source';
import type { NotificationAction } from '../ui/notifications';

export interface RunResult extends JobResult {
  /** The model's name. Empty when the run ended before a model was selected. */
  model: string;
  /** With a `failed` outcome: the message for the user. */
  userError?: UserError;
  /** With a `length` outcome: the setting that raises the limit, as a sentence. */
  remedy?: string;
  /** The run was cancelled before its first request. */
  isUnsent?: boolean;
  /** Set by a sink that discarded an incomplete text: what the document holds instead, as a sentence. */
  outputNote?: string;
  /** The sources that `citations` point into. */
  sources?: Source[];
  /** Set by a sink that shows the run in a conversation. */
  conversationId?: string;
}

/** Receives the events and the result of one run. */
export interface OutputSink {
  /** Cancelled by the sink's own Stop, or when the sink is closed. */
  readonly stopToken: vscode.CancellationToken;
  /** Whether the sink shows progress and errors itself. Otherwise they appear as notifications. */
  readonly showsStatus: boolean;
  readonly write: RunEventListener;
  /**
   * Called exactly once, last. Resolves with the final result when the text is written: a sink that could not write
   * all of a `complete` text changes the outcome.
   */
  end(result: RunResult): Promise<RunResult>;
  /** The buttons on the notification of a truncated, failed or overlong result. Called after `end`. */
  actions?(): NotificationAction[];
  /** Runs the job again with `isUnredacted`. Called after the user has confirmed. */
  resendUnredacted?(): unknown;
}

/** The one path that every run takes. Never rejects. */
export type JobRunner = (job: Job, sink: OutputSink) => Promise<RunResult>;
