import type { Claim } from './claims';
import type { RunError } from './errors';
import type { Message, ModelResponse } from './languageModel';
import type { SkippedFile, Source } from './source';

export interface LengthLimit {
  count: number;
  unit: 'words' | 'characters';
}

export interface SummaryOptions {
  /** The preset's request to the model, such as "List the key points." */
  instructions: string;
  /** Names the request in the chat and the history. Never sent to the model. */
  presetTitle?: string;
  /** Absent: the source's own language. */
  language?: string;
  limit?: LengthLimit;
}

export interface PastTurn {
  question: string;
  answer: string;
}

/** A change to an earlier answer. The prompt holds that answer, and not the source or the history. */
export interface Rewrite {
  /** `shorter` uses the task's `limit` if it has one. `longer` also sends the cited passages. */
  action: 'shorter' | 'longer' | 'translate';
  /** With `translate`: the name of the target language. */
  language?: string;
  answer: CheckedAnswer;
  /** The coverage of `answer`, which the result reports again. */
  coverage?: CoverageReport;
}

export type Task =
  | { kind: 'summary'; source: Source; summaryOptions: SummaryOptions }
  /** A follow-up or, with no sources, free chat. */
  | {
      kind: 'question';
      sources: Source[];
      history: PastTurn[];
      question: string;
      limit?: LengthLimit;
      /** Reads all of a source that exceeds the context window, instead of searching it. */
      readAll?: boolean;
      /** If set, `question` and `history` are not sent. */
      rewrite?: Rewrite;
    };

/** What Continue needs of the result whose `text` is a job's `partialText`. A `JobResult` is assignable to it. */
export type PartialResult = Partial<
  Pick<JobResult, 'rawText' | 'citations' | 'claims' | 'unverifiedNumbers' | 'coverage'>
> & {
  outcome?: { kind: string };
};

export interface Job {
  task: Task;
  /** `cited` is Markdown with citations, for the panel; `plain` is for code comments and plain text. */
  format: 'cited' | 'markdown' | 'plain';
  /** A truncated answer to continue. Events and the result's text count it as already written. */
  partialText?: string;
  /** Skips credential redaction for this run. The caller asks the user first; for Continue, the job runner does. */
  isUnredacted?: boolean;
  /** With `partialText`. Its citations and coverage are returned again if the job adds no text. */
  partialResult?: PartialResult;
  /** Runs Verify Claims or Fix on `answer`, an earlier result of `task`, instead of running `task`. */
  review?: { action: 'verify' | 'fix'; answer: CheckedAnswer };
}

/** A range of a job's input: which source (0 for a summary), which excerpt, and offsets into that excerpt's text. */
export interface SourceRange {
  source: number;
  excerpt: number;
  start: number;
  end: number;
}

export interface Citation extends SourceRange {
  /** Offset in the answer of the end of the claim that this supports. */
  answerOffset: number;
  /**
   * `model`: named by the model and checked by code. `match`: found by shared terms.
   * `nearest`: the closest text to a claim that it does not prove. Never shown as a link.
   */
  basis: 'model' | 'match' | 'nearest';
}

/** An answer with the result of its verification. */
export interface CheckedAnswer {
  text: string;
  claims: Claim[];
  citations: Citation[];
}

/** Lines of one excerpt's document: 1-based and inclusive. */
export interface LineRange {
  /** The excerpt's label. Empty when all input is from one document. */
  label: string;
  startLine: number;
  endLine: number;
  isWholeExcerpt: boolean;
}

/** One occurrence of a credential that was replaced by a placeholder. Never contains the value. */
export interface Redaction {
  /** The text that the model received, such as `[REDACTED_1]`. */
  placeholder: string;
  /** Absent when the credential was in a question, an instruction, a label or an earlier turn. */
  location?: { label: string; /** 1-based. */ line: number; range: SourceRange };
}

export interface CoverageReport {
  /** The number of distinct credentials that were hidden. */
  redactedCount?: number;
  /** The first 100 occurrences. */
  redactions?: Redaction[];
  /** `read` counts what the model received in a successful request. */
  lines: { read: number; total: number };
  files: { read: number; total: number };
  /** The source was searched, and only the best passages were read. */
  isSearch?: boolean;
  chunkCount: number;
  /** Chunks whose summaries came from the cache. */
  cachedChunkCount: number;
  /** Log lines that were compressed into templates with counts. */
  compressedLineCount: number;
  skipped: SkippedFile[];
  /** `label` is the formatted `lineRanges`, which are not stored. */
  failed: { label: string; lineRanges?: LineRange[]; failure: RunError }[];
}

/** Neither `text` nor the events contain citation markers. */
export interface JobResult extends ModelResponse {
  /** The messages of each request, in order, as they were sent. Never stored on disk. */
  sentPrompts?: (readonly Message[])[];
  /** The reply with its citation markers, for Continue. Absent if it is complete or equal to `text`. */
  rawText?: string;
  coverage?: CoverageReport;
  citations: Citation[];
  /** Absent or empty when the job has no source. */
  claims?: Claim[];
  /** Ranges of the answer that contain a number or a name which the evidence lacks. */
  unverifiedNumbers: { start: number; end: number }[];
  /** How many of the oldest turns did not fit the context window. */
  omittedTurnCount: number;
  /** Set when the answer is longer than the limit that was asked for. */
  lengthViolation?: { limit: LengthLimit; length: number };
}

export const getTaskSources = (task: Task): Source[] => (task.kind === 'summary' ? [task.source] : task.sources);
