import { countClaims, type Claim } from './claims';
import { formatChunkError } from './errorMessages';
import type { CoverageReport, LineRange, LengthLimit, JobResult } from './job';
import type { SkipReason } from './source';
import type { Outcome, RunStatus } from './events';
import { t } from './l10n';
import type { RequestMetrics, Usage } from './languageModel';
import type { TurnResult } from './protocol';
import { formatRedactedCount } from './redaction';
import { formatCost } from './usage';

/** Rounds up coarsely, because `remainingMs` is an estimate. */
function appendRemainingTime(text: string, remainingMs: number | undefined): string {
  if (!remainingMs) return text;
  const seconds = Math.ceil(remainingMs / 5000) * 5;
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return t('{0} About {1} s left', text, seconds);
  if (minutes < 100) return t('{0} About {1} min left', text, minutes);
  return t('{0} About {1} h left', text, (minutes / 60).toFixed(1));
}

export function formatStatus(status: RunStatus): string {
  switch (status.kind) {
    case 'waiting':
      return t('Waiting for the model…');
    case 'confirming':
      return t('Waiting for your confirmation…');
    case 'probing':
      return t('Checking how much text the model can read…');
    case 'searching':
      return t('Searching the source…');
    case 'retrying':
      return t('Retrying in {0} s ({1} of {2})…', Math.ceil(status.waitMs / 1000), status.attempt, status.of);
    case 'resuming':
      return t('The reply broke off. Resuming ({0} of {1})…', status.attempt, status.of);
    case 'regenerating':
      return t('The reply could not be continued. Writing it again…');
    case 'reading':
      return appendRemainingTime(
        t('Reading: {0} of {1} sections done…', status.done, status.total),
        status.remainingMs,
      );
    case 'merging':
      return appendRemainingTime(
        t('Combining summaries: {0} of {1} done…', status.done, status.total),
        status.remainingMs,
      );
  }
}

/** The label of an outcome other than `complete`. */
export function formatOutcome(kind: Exclude<Outcome['kind'], 'complete'>): string {
  return {
    length: t('Cut off at the output limit'),
    filtered: t('Refused or filtered by the provider'),
    cancelled: t('Stopped before the end'),
    failed: t('Not finished: the run failed'),
  }[kind];
}

export function formatLength({ count, unit }: LengthLimit): string {
  return unit === 'words' ? t('{0} words', count) : t('{0} characters', count);
}

export function formatLengthViolation({ limit, length }: NonNullable<JobResult['lengthViolation']>): string {
  return t('This has {0}; you asked for at most {1}.', formatLength({ ...limit, count: length }), limit.count);
}

export const formatDuration = (ms: number): string =>
  ms < 1000 ? t('{0} ms', Math.round(ms)) : t('{0} s', (ms / 1000).toFixed(1));

export const formatTokenUsage = ({ input, output }: Usage): string =>
  t('{0} in, {1} out', formatNumber(input), formatNumber(output));

/** Returns one item per metric. A `~` marks an estimate. */
export function formatMetrics(metrics: RequestMetrics): string[] {
  const { firstTokenMs, tokensPerSecond, tokens, retries, resumes, regenerations = 0, cost } = metrics;
  const formatTokenCount = (value: number) => (metrics.estimated ? '~' : '') + Math.round(value).toLocaleString('en');
  return [
    firstTokenMs !== undefined && t('first token {0}', formatDuration(firstTokenMs)),
    tokensPerSecond !== undefined && t('{0} tokens/s', formatTokenCount(tokensPerSecond)),
    tokens.input + tokens.output > 0 &&
      t('{0} in, {1} out', formatTokenCount(tokens.input), formatTokenCount(tokens.output)),
    tokens.cachedInput !== undefined && t('{0} cached', formatTokenCount(tokens.cachedInput)),
    cost !== undefined && (metrics.estimated ? '~' : '') + formatCost(cost),
    retries > 0 && t('retried {0}×', retries),
    resumes > 0 && t('resumed {0}×', resumes),
    regenerations > 0 && t('regenerated {0}×', regenerations),
  ].filter((item) => item !== false);
}

/** `interrupted` is a reply that was saved without an outcome, for example before a crash. */
export function formatIncompleteOutcome(kind: Parameters<typeof formatOutcome>[0] | 'interrupted'): string {
  return kind === 'interrupted' ? t('Cut off: saved before the reply had ended') : formatOutcome(kind);
}

/** Why an answer is incomplete, as a title. Undefined if it is complete. */
export function formatIncompleteResult(result: TurnResult & { text?: string }): string | undefined {
  const { outcome, coverage, userError, text } = result;
  if (outcome === 'complete') return undefined;
  if (outcome === 'failed' && coverage?.failed.length) return t('Not complete: some sections were not read');
  // Without text, a cancelled run has a message only if it sent nothing.
  return outcome === 'cancelled' && userError && !text ? t('Cancelled') : formatIncompleteOutcome(outcome);
}

export function formatSkipReason(reason: SkipReason): string {
  return {
    ignored: t('ignored'),
    binary: t('not text'),
    'lock-file': t('lock file'),
    secret: t('may hold secrets'),
    link: t('links outside the folder'),
    undecodable: t('not in the encoding set by files.encoding'),
    unreadable: t('could not be read'),
    empty: t('empty'),
    outputs: t('outputs and metadata are not read'),
    embedded: t('pictures and other data in base64 are not read'),
    excluded: t('hidden by files.exclude'),
    generated: t('generated or third-party code'),
    minified: t('minified'),
    submodule: t('changes inside a submodule or nested repository are not read'),
    'invalid-bytes': t('some characters are invalid in the encoding set by files.encoding'),
    images: t('images are not read'),
    charts: t('charts and diagrams are not read'),
    objects: t('equations and embedded objects without text are not read'),
    'no-text': t('no text layer'),
    encrypted: t('protected by a password'),
    damaged: t('damaged, or not in the format that its extension names'),
    'legacy-format': t('old binary Office format'),
    'names-only': t('only the names of the files are read'),
    'too-large': t('too large to extract'),
  }[reason];
}

const formatNumber = (value: number) => value.toLocaleString('en');

/** States how much of the source was read, such as "Read all 18 lines" or "Searched 65 files, read 4". */
export function formatReadCoverage({ lines, files, skipped, isSearch }: CoverageReport): string {
  const [readLines, totalLines] = [formatNumber(lines.read), formatNumber(lines.total)];
  const [readFiles, totalFiles] = [formatNumber(files.read), formatNumber(files.total)];
  if (isSearch && files.total > 1) {
    // Passages from every file are still not all of the text.
    return files.read < files.total
      ? t('Searched {0} files, read {1}', totalFiles, readFiles)
      : t('Searched {0} files, read passages of each', totalFiles);
  }
  if (isSearch) return t('Searched {0} lines, read {1}', totalLines, readLines);
  if (lines.read < lines.total) return t('Read {0} of {1} lines', readLines, totalLines);
  if (lines.total === 1) return t('Read 1 line');
  // The lines of a skipped file are not in the total.
  return skipped.length > 0 ? t('Read {0} lines', totalLines) : t('Read all {0} lines', totalLines);
}

export const formatUnreadCounts = ({ skipped, failed }: CoverageReport): string[] =>
  [
    skipped.length > 0 && t('{0} skipped', formatNumber(skipped.length)),
    failed.length === 1 && t('1 section failed'),
    failed.length > 1 && t('{0} sections failed', formatNumber(failed.length)),
  ].filter((item) => item !== false);

function formatCoverageScope({ lines, files, isSearch }: CoverageReport): string | false {
  if (files.total <= 1) return false;
  if (isSearch) return t('{0} of {1} lines', formatNumber(lines.read), formatNumber(lines.total));
  if (files.read < files.total) return t('{0} of {1} files', formatNumber(files.read), formatNumber(files.total));
  return t('{0} files', formatNumber(files.total));
}

/** Formats all of `coverage` as one line. */
export function formatCoverage(coverage: CoverageReport): string {
  const { lines, chunkCount, cachedChunkCount, compressedLineCount, redactedCount = 0 } = coverage;
  const cachedPercentage = Math.min(100, Math.round((100 * cachedChunkCount) / chunkCount));
  return [
    lines.total > 0 && formatReadCoverage(coverage),
    formatCoverageScope(coverage),
    cachedPercentage > 0 && t('{0}% reused from an earlier run', cachedPercentage),
    compressedLineCount > 0 && t('{0} repeated lines folded', formatNumber(compressedLineCount)),
    ...formatUnreadCounts(coverage),
    redactedCount > 0 && formatRedactedCount(redactedCount),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Such as "7 of 8 claims found in the source". Undefined if the answer asserts nothing. */
export function formatClaimCounts(claims: readonly Claim[]): string | undefined {
  const { supportedCount, checkedCount, uncheckedCount } = countClaims(claims);
  if (checkedCount === 0) return uncheckedCount > 0 ? t('Claims not checked') : undefined;
  const text =
    checkedCount === 1
      ? t('{0} of 1 claim found in the source', supportedCount)
      : t('{0} of {1} claims found in the source', supportedCount, checkedCount);
  return uncheckedCount > 0 ? t('{0}, {1} not checked', text, uncheckedCount) : text;
}

/** Returns one line per failed chunk or skipped file, with the reason. */
export function formatUnreadItems({ failed, skipped }: CoverageReport): string[] {
  return [
    ...failed.map(({ label, failure }) => `${label}: ${formatChunkError(failure)}`),
    ...skipped.map(({ label, reason }) => `${label}: ${formatSkipReason(reason)}`),
  ];
}

function formatLineRange({ label, startLine, endLine, isWholeExcerpt }: LineRange): string {
  if (label && isWholeExcerpt) return label;
  const lines = startLine === endLine ? t('Line {0}', startLine) : t('Lines {0}–{1}', startLine, endLine);
  return label ? `${label} · ${lines}` : lines;
}

/** The label of a chunk: its first and its last range. */
export function formatLineRanges(ranges: readonly LineRange[]): string {
  const outerRanges = ranges.filter((_, index) => index === 0 || index === ranges.length - 1);
  return outerRanges.map(formatLineRange).join(ranges.length > 2 ? ' … ' : ', ');
}
