import type { Outcome, RunEventListener } from '../../shared/events';
import type { Job } from '../../shared/job';
import { buildAnswerPrompt, endsWithNotFound } from './answerPrompts';
import type { AnswerStream } from './answerStream';
import type { Chunk } from './chunks';
import type { SummarizerOptions } from './chunkSummarizer';
import type { ConfirmJob } from './confirmation';
import type { ChunkState } from './coverage';
import { selectRecentTurns } from './planner';
import { addMarkers, type PromptContext } from './promptContext';
import { countPromptTokens } from './requestExecutor';

export interface ExecutionOptions extends SummarizerOptions {
  answerStream: AnswerStream;
  confirm: ConfirmJob;
}

export interface ExecutionResult {
  outcome: Outcome;
  /** What was read: every chunk with its state, or only the results of a search. */
  chunkStates?: ChunkState[];
  searchResults?: Chunk;
  /** The source content of the answer's prompt. Absent if no answer was requested. */
  context?: PromptContext;
  omittedTurnCount?: number;
  /** The answer rests on a merged summary that was cut off. */
  isMergeTruncated?: boolean;
}

export const cancelledResult: ExecutionResult = { outcome: { kind: 'cancelled' } };

/** The answer stage. `wrapListener` can intercept the reply's events before they reach `answerStream`. */
export async function generateAnswer(
  job: Job,
  { context: unmarkedContext, historyTokenBudget }: { context: PromptContext; historyTokenBudget: number },
  { executor, contextWindow, answerStream, confirm, signal }: ExecutionOptions,
  wrapListener = (listener: RunEventListener) => listener,
): Promise<ExecutionResult> {
  const context = await addMarkers(unmarkedContext, job, signal);
  const history = await selectRecentTurns(job, historyTokenBudget, signal);
  const messages = buildAnswerPrompt(job, context, history.turns);
  if (!(await confirm({ tokens: await countPromptTokens(messages, signal), requests: 1 }))) return cancelledResult;
  const listener = wrapListener(answerStream.startRequest(context));
  const partialText = answerStream.rawText || undefined;
  const isPartialTextAtLimit = job.partialResult?.outcome?.kind === 'length';
  const request = {
    messages,
    partialText,
    isPartialTextAtLimit,
    detectsRefusal: job.task.kind === 'summary' || job.task.rewrite !== undefined,
    isWholeReply: endsWithNotFound,
    purpose: 'answer',
    contextWindow,
  } as const;
  const { outcome } = await executor.sendRequest(request, listener, signal);
  return { outcome, context, omittedTurnCount: history.omittedCount };
}

/** Whether the model has answered from the prompt, in this job or in the one that it continues. */
export const hasAnswered = ({ outcome }: ExecutionResult, { answerStream }: ExecutionOptions): boolean =>
  outcome.kind === 'complete' || outcome.kind === 'length' || answerStream.rawText !== '';
