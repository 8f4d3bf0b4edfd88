import { isFailedClaim } from '../../shared/claims';
import type { RunEvent } from '../../shared/events';
import { getTaskSources, type Job } from '../../shared/job';
import type { TranscriptChange, TurnResult, TurnView } from '../../shared/protocol';
import { getAvailableActions } from '../../shared/runState';
import type { Source } from '../../shared/source';
import { diffText } from '../../shared/textDelta';
import {
  createAttachment,
  createTurn,
  getQuestion,
  toTurnView,
  type Attachment,
  type Turn,
  type TurnRequest,
} from './turn';
import { buildJob, getCurrentAttachments, getTurnAttachments, toCheckedAnswer } from './turnJobs';
import { TurnRun } from './turnRun';
import { TurnTree } from './turnTree';
import { addUsage } from './usage';

/** The handle through which one run writes to its turn. */
export interface ActiveTurn {
  turnId: string;
  job: Job;
  signal: AbortSignal;
  write: (event: RunEvent) => void;
  /**
   * Returns the turn's result, which includes what the run kept of the previous one. With `isUnsent`, the run was
   * cancelled before its first request, and an earlier answer stays as it was.
   */
  end: (text: string, turnResult: TurnResult, isUnsent?: boolean) => TurnResult;
}

type ConversationChange = TranscriptChange | { type: 'title' };

const maxTitleLength = 80;

function createTitle(turn: Turn): string {
  const text = getQuestion(turn) ?? turn.attachments[0]?.source.label ?? '';
  const title = text.trimStart().slice(0, maxTitleLength).replace(/\s+/g, ' ');
  return text.length > maxTitleLength ? `${title.replace(/[\ud800-\udbff]$/, '')}…` : title;
}

/**
 * A transcript with at most one running turn. A method that starts a run returns undefined while another is running,
 * and when the action does not apply to the turn. A rewrite or a review of an incomplete answer throws an `InputError`.
 */
export class Conversation {
  /** The selected version of each turn. */
  turns: readonly Turn[];
  private readonly tree: TurnTree;
  private readonly listeners = new Set<(change: ConversationChange) => void>();
  private run?: TurnRun;

  constructor(
    public title = '',
    allTurns: readonly Turn[] = [],
    public updatedAt = Date.now(),
    /** Counts every run, including Verify Claims and retries that left no turn. */
    public usage = addUsage(
      undefined,
      allTurns.map(({ turnResult }) => turnResult?.metrics),
    ),
  ) {
    this.tree = new TurnTree(allTurns);
    this.turns = this.tree.getSelectedPath();
  }

  get isRunning(): boolean {
    return this.run !== undefined;
  }

  /** Returns the function that removes `listener`. */
  onChange(listener: (change: ConversationChange) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  getTurnViews(startIndex = 0): TurnView[] {
    return this.turns.slice(startIndex).map((turn) => {
      const versions = this.tree.getVersions(turn);
      const version = versions.length > 1 ? { index: versions.indexOf(turn), count: versions.length } : undefined;
      return { ...toTurnView(turn), status: turn === this.run?.turn ? this.run.getStatus() : undefined, version };
    });
  }

  /** Every version of every turn, as a restart should find it. */
  getPersistentTurns(): Turn[] {
    return this.tree.getAllTurns().map((turn) => (turn === this.run?.turn ? this.run.getPersistentTurn() : turn));
  }

  findTurn(turnId: string): Turn | undefined {
    return this.turns.find(({ id }) => id === turnId);
  }

  /** The attachments that `turn` reads or, without `turn`, that the next question would read. */
  getAttachments(turn?: Turn): Attachment[] {
    return turn ? getTurnAttachments(turn, this.getTurnsBefore(turn)) : getCurrentAttachments(this.turns);
  }

  getSources(turn?: Turn): Source[] {
    return this.getAttachments(turn).map(({ source }) => source);
  }

  rename(title: string): void {
    this.title = title;
    this.emitChange({ type: 'title' });
  }

  stop(): void {
    this.run?.controller.abort();
  }

  /** Starts the first turn of an empty conversation from a command's job. */
  startJob(job: Job): ActiveTurn {
    const { task } = job;
    const request: TurnRequest =
      task.kind === 'summary'
        ? { kind: 'summary', summaryOptions: task.summaryOptions }
        : { kind: 'question', question: task.question, limit: task.limit, readAll: task.readAll };
    const turn = { ...createTurn(request, getTaskSources(task).map(createAttachment)), text: job.partialText ?? '' };
    return this.addTurn(new TurnRun(turn, job));
  }

  ask(request: TurnRequest, attachments: Attachment[] = []): ActiveTurn | undefined {
    if (this.run || (request.kind === 'rewrite' && !this.turns.some(({ text }) => text))) return undefined;
    const turn = createTurn(request, attachments, this.turns.at(-1)?.id);
    return this.addTurn(new TurnRun(turn, buildJob(turn, this.turns)));
  }

  /** Adds a version of a turn. `question` and `readAll` apply only if the turn is a question. */
  retry(
    turnId: string,
    changes: { question?: string; readAll?: boolean; isUnredacted?: boolean } = {},
  ): ActiveTurn | undefined {
    const previous = this.findTurn(turnId);
    if (this.run || !previous) return undefined;
    let { request } = previous;
    const isEdited = changes.question !== undefined && changes.question !== getQuestion(previous);
    if (request.kind === 'question') {
      const { question = request.question, readAll = request.readAll } = changes;
      request = isEdited ? { kind: 'question', question } : { ...request, readAll };
    }
    const turn = {
      ...createTurn(request, previous.attachments, previous.parentId),
      isUnredacted: changes.isUnredacted,
    };
    const job = { ...buildJob(turn, this.getTurnsBefore(previous)), isUnredacted: turn.isUnredacted };
    const hasContent = Boolean(previous.text) || this.tree.hasChildren(previous);
    if (!hasContent && !isEdited) this.tree.remove(previous);
    return this.addTurn(new TurnRun(turn, job), hasContent ? previous : undefined);
  }

  /** Continues a truncated answer in the same turn. */
  continue(turnId: string): ActiveTurn | undefined {
    const turn = this.findTurn(turnId);
    if (this.run || !turn?.turnResult) return undefined;
    const { text, turnResult } = turn;
    if (!getAvailableActions({ ...turnResult, text }).includes('continue')) return undefined;
    // A turn that was saved while running has no coverage, so only its chunk summaries show that the text has a gap.
    if (!turnResult.coverage && [...turn.chunkSummaries.values()].some(({ failed }) => failed))
      return this.retry(turnId);
    const partialResult = { ...turnResult, outcome: { kind: turnResult.outcome } };
    const job = {
      ...buildJob(turn, this.getTurnsBefore(turn)),
      partialText: text,
      partialResult,
      isUnredacted: turn.isUnredacted,
    };
    return this.rerunTurn(new TurnRun(turn, job, { text, turnResult }));
  }

  /** `verify` updates the claims of a turn. `fix` adds a version in which its failed claims are rewritten. */
  review(turnId: string, action: 'verify' | 'fix'): ActiveTurn | undefined {
    const turn = this.findTurn(turnId);
    if (this.run || !turn?.turnResult || !turn.text || this.getAttachments(turn).length === 0) return undefined;
    const baseline = { text: turn.text, turnResult: turn.turnResult };
    const answer = toCheckedAnswer(turn);
    const job = { ...buildJob(turn, this.getTurnsBefore(turn)), review: { action, answer } };
    if (action === 'verify') return this.rerunTurn(new TurnRun(turn, job, baseline));
    if (!answer.claims.some(isFailedClaim)) return undefined;
    const version = {
      ...createTurn(turn.request, turn.attachments, turn.parentId),
      chunkSummaries: new Map(turn.chunkSummaries),
    };
    return this.addTurn(new TurnRun(version, job, baseline), turn);
  }

  /** Repeats the summary, or else the latest question, on newer snapshots. `sources` is keyed by attachment id. */
  refresh(sources: ReadonlyMap<string, Source>): ActiveTurn | undefined {
    const currentAttachments = this.getAttachments();
    const attachments = currentAttachments.flatMap(({ id }) => {
      const source = sources.get(id);
      return source ? { ...createAttachment(source), replacedId: id } : [];
    });
    const [firstTurn] = this.turns;
    const isSummaryOutdated = firstTurn?.request.kind === 'summary' && sources.has(currentAttachments[0]?.id ?? '');
    const turn = isSummaryOutdated ? firstTurn : this.turns.findLast(({ request }) => request.kind === 'question');
    return turn && attachments.length > 0 ? this.ask(turn.request, attachments) : undefined;
  }

  selectVersion(turnId: string, versionIndex: number): void {
    const turn = this.findTurn(turnId);
    const version = turn && this.tree.getVersions(turn)[versionIndex];
    if (version) this.revealTurn(version);
  }

  /** Selects the versions that lead to `turn`, one of `getPersistentTurns`. */
  revealTurn(turn: Turn): void {
    if (!this.run && !this.turns.includes(turn)) this.selectTurn(turn);
  }

  /** `fallback` is selected again if the run produces no text. */
  private addTurn(run: TurnRun, fallback?: Turn): ActiveTurn {
    const activeTurn = this.startRun(run, fallback);
    this.tree.add(run.turn);
    this.selectTurn(run.turn);
    if (!this.title) this.rename(createTitle(run.turn));
    return activeTurn;
  }

  private rerunTurn(run: TurnRun): ActiveTurn {
    const activeTurn = this.startRun(run);
    run.turn.turnResult = run.turn.failedRetry = undefined;
    this.emitChange({ type: 'turnResult', turnId: run.turn.id });
    return activeTurn;
  }

  private startRun(run: TurnRun, fallback?: Turn): ActiveTurn {
    const { turn, job } = (this.run = run);
    this.updatedAt = Date.now();
    const write = (event: RunEvent) =>
      this.emitChange({ type: 'events', turnId: turn.id, events: [run.applyEvent(event)] });
    const end = (resultText: string, result: TurnResult, isUnsent = false) => {
      const { text, turnResult } = run.mergeResult(resultText, result, isUnsent);
      if (text !== turn.text) write({ type: 'text', ...diffText(turn.text, text) });
      this.run = turn.status = undefined;
      this.updatedAt = Date.now();
      this.usage = addUsage(this.usage, [result.metrics]);
      turn.turnResult = turnResult;
      this.emitChange({ type: 'turnResult', turnId: turn.id, turnResult });
      if (text || !fallback) return turnResult;
      const question = getQuestion(turn);
      // Only `failedRetry` preserves an edited question.
      if (!isUnsent || question !== getQuestion(fallback))
        fallback.failedRetry = { question, userError: turnResult.userError };
      this.tree.remove(turn);
      this.selectTurn(fallback);
      return turnResult;
    };
    return { turnId: turn.id, job, signal: run.controller.signal, write, end };
  }

  private getTurnsBefore(turn: Turn): Turn[] {
    return this.turns.slice(0, this.turns.indexOf(turn));
  }

  private selectTurn(turn: Turn): void {
    const previousTurns = this.turns;
    this.tree.select(turn);
    this.turns = this.tree.getSelectedPath();
    const startIndex = this.turns.findIndex(
      (selected, index) => selected === turn || selected !== previousTurns[index],
    );
    this.emitChange({ type: 'turns', startIndex, turns: this.getTurnViews(startIndex) });
  }

  private emitChange(change: ConversationChange): void {
    for (const listener of this.listeners) listener(change);
  }
}
