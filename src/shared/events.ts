import type { RunError } from './errors';
import type { TextDelta } from './textDelta';

export type Outcome =
  { kind: 'complete' | 'length' | 'filtered' | 'cancelled' } | { kind: 'failed'; failure: RunError };

/** What a run is doing while no text arrives. The next text or reasoning event ends it. */
export type RunStatus =
  | { kind: 'waiting' | 'confirming' | 'regenerating' | 'probing' | 'searching' }
  | { kind: 'retrying' | 'resuming'; attempt: number; of: number; waitMs: number; cause: RunError }
  | { kind: 'reading' | 'merging'; done: number; total: number; remainingMs?: number };

/** The summary of one chunk of a long source, or of one file of many. A later one with the same `id` replaces it. */
export interface ChunkSummary {
  id: string;
  label: string;
  text: string;
  failed: boolean;
  /** The text is still arriving. A later event with the same `id` ends this state, also after Stop. */
  isStreaming?: boolean;
  /** Set on a directory summary of a repository overview: the directory's path, with no trailing slash. */
  directory?: string;
}

export type RunEvent =
  | ({ type: 'text' | 'reasoning' } & TextDelta)
  | { type: 'status'; status: RunStatus }
  | { type: 'chunkSummary'; chunkSummary: ChunkSummary }
  /** The plan changed, so the chunk summaries so far are invalid. */
  | { type: 'replanned' };

/** Called once per network read, not per token. Reading pauses until a returned promise settles. */
export type RunEventListener = (event: RunEvent) => void | Promise<void>;
