import type { RunEvent, RunStatus } from '../../shared/events';
import type { Job } from '../../shared/job';
import { t } from '../../shared/l10n';
import type { TurnResult } from '../../shared/protocol';
import { reduceRunEvent } from '../../shared/runState';
import type { Turn } from './turn';

/** An answer that existed before the run, and that the run continues, verifies or fixes. */
export interface Baseline {
  text: string;
  turnResult: TurnResult;
}

/** The state of the one run that is writing to a turn. */
export class TurnRun {
  readonly controller = new AbortController();
  private statusTimeMs = 0;
  /** A continuation appends to the reasoning of the previous run. */
  private readonly reasoningOffset: number;

  constructor(
    readonly turn: Turn,
    readonly job: Job,
    private readonly baseline?: Baseline,
  ) {
    this.reasoningOffset = turn.reasoning.length;
  }

  /** Applies `event` to the turn, and returns it with offsets into the turn. */
  applyEvent(event: RunEvent): RunEvent {
    if (event.type === 'reasoning') event = { ...event, keep: event.keep + this.reasoningOffset };
    if (event.type === 'status') this.statusTimeMs = Date.now();
    Object.assign(this.turn, reduceRunEvent(this.turn, event));
    return event;
  }

  /** A webview that loads during a retry delay gets the remaining `waitMs`. */
  getStatus(): RunStatus | undefined {
    const { status } = this.turn;
    if (!status || !('waitMs' in status)) return status;
    return { ...status, waitMs: Math.max(0, status.waitMs - (Date.now() - this.statusTimeMs)) };
  }

  /** The turn as a restart should find it. */
  getPersistentTurn(): Turn {
    const { turn, baseline } = this;
    if (!baseline) return turn;
    // Text that replaces the baseline is provisional until the run ends.
    if (turn.text === baseline.text || !turn.text.startsWith(baseline.text)) return { ...turn, ...baseline };
    const rawText = baseline.turnResult.rawText?.concat(turn.text.slice(baseline.text.length));
    return { ...turn, turnResult: { ...baseline.turnResult, outcome: 'interrupted', userError: undefined, rawText } };
  }

  /** Combines the job's result with what it left unchanged of the baseline. */
  mergeResult(text: string, result: TurnResult, isUnsent: boolean): Baseline {
    const { baseline, job } = this;
    if (!baseline) return { text: text || (job.partialText ?? ''), turnResult: result };
    if (isUnsent && job.review?.action !== 'fix') return baseline;
    const previous = baseline.turnResult;
    if (job.review?.action === 'verify') {
      const { claims, citations, unverifiedNumbers } = result.claims?.length ? result : previous;
      const turnResult = { ...previous, claims, citations, unverifiedNumbers, verificationError: result.userError };
      return { text: baseline.text, turnResult };
    }
    const isUnchanged = !text || (text === baseline.text && result.outcome !== 'complete');
    if (job.review) return { text: isUnchanged ? '' : text, turnResult: { ...result, coverage: previous.coverage } };
    if (!isUnchanged) return { text, turnResult: result };
    if (result.outcome === 'filtered') {
      const message = t('The provider refused or filtered the continuation, so the earlier text was kept.');
      return { text: baseline.text, turnResult: { ...previous, userError: { message, errorActions: [] } } };
    }
    const { outcome, userError } = result.userError ? result : previous;
    return { text: baseline.text, turnResult: { ...previous, outcome, userError } };
  }
}
