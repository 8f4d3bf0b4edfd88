import type { ChunkSummary, Outcome, RunEvent, RunStatus } from './events';
import type { JobResult } from './job';
import { applyDelta } from './textDelta';

/** What a run's events add up to. */
export interface RunState {
  text: string;
  reasoning: string;
  chunkSummaries: Map<string, ChunkSummary>;
  /** Absent while text or reasoning arrives. */
  status?: RunStatus;
}

export const createRunState = (text = ''): RunState => ({ text, reasoning: '', chunkSummaries: new Map() });

/**
 * Returns the state after `event`. The `chunkSummaries` map is updated in place, because copying it for each of
 * thousands of files would be quadratic.
 */
export function reduceRunEvent(state: RunState, event: RunEvent): RunState {
  switch (event.type) {
    case 'status':
      return { ...state, status: event.status };
    case 'chunkSummary':
      return { ...state, chunkSummaries: state.chunkSummaries.set(event.chunkSummary.id, event.chunkSummary) };
    case 'replanned':
      return { ...state, chunkSummaries: new Map() };
    case 'text':
      return { ...state, text: applyDelta(state.text, event), status: event.delta ? undefined : state.status };
    case 'reasoning':
      return {
        ...state,
        reasoning: applyDelta(state.reasoning, event),
        status: event.delta ? undefined : state.status,
      };
  }
}

export type RunAction = 'continue' | 'shorten' | 'retry';

export interface FinishedRun extends Pick<JobResult, 'text' | 'coverage' | 'lengthViolation'> {
  /** `interrupted`: the reply was saved while it was still streaming. */
  outcome: Outcome['kind'] | 'interrupted';
}

/** The actions that every output offers on a finished run, in display order. */
export function getAvailableActions({ outcome, text, coverage, lengthViolation }: FinishedRun): RunAction[] {
  const actions: RunAction[] = [];
  // An answer that lacks a failed chunk is incomplete in the middle, so appending to it cannot complete it.
  const isTruncated = outcome !== 'complete' && outcome !== 'filtered' && !coverage?.failed.length;
  if (isTruncated && text) actions.push('continue');
  // A rewrite of an incomplete answer would be reported as complete.
  if (lengthViolation && outcome === 'complete') actions.push('shorten');
  return [...actions, 'retry'];
}
