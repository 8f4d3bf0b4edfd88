import { expect, test } from 'vitest';
import { formatClaimCounts, formatCoverage, formatStatus, formatUnreadItems } from '../../../src/shared/statusMessages';

const coverage = {
  lines: { read: 1800, total: 1800 },
  files: { read: 1, total: 1 },
  chunkCount: 64,
  cachedChunkCount: 0,
  compressedLineCount: 0,
  skipped: [],
  failed: [],
};
const search = { isSearch: true, lines: { read: 90, total: 1800 } };

test.each([
  [{}, 'Read all 1,800 lines'],
  [
    { cachedChunkCount: 48, redactedCount: 3 },
    'Read all 1,800 lines · 75% reused from an earlier run · 3 secrets hidden',
  ],
  [{ lines: { read: 0, total: 0 }, chunkCount: 0, redactedCount: 1 }, '1 secret hidden'],
  [{ lines: { read: 651, total: 799 }, failed: [{}] }, 'Read 651 of 799 lines · 1 section failed'],
  [search, 'Searched 1,800 lines, read 90'],
  [{ ...search, files: { read: 4, total: 65 } }, 'Searched 65 files, read 4 · 90 of 1,800 lines'],
  [{ ...search, files: { read: 2, total: 2 } }, 'Searched 2 files, read passages of each · 90 of 1,800 lines'],
])('formats the coverage %j', (overrides, expected) => {
  expect(formatCoverage({ ...coverage, ...overrides })).toBe(expected);
});

test.each([
  [{ kind: 'dropped' }, 'The connection to the server kept breaking before the reply was finished'],
  [{ kind: 'server', status: 500, detail: 'Busy' }, 'HTTP 500: Busy'],
  [{ kind: 'from-a-later-release' }, 'the request failed'],
])('names the cause of a chunk that failed with %j', (failure, expected) => {
  expect(formatUnreadItems({ ...coverage, failed: [{ label: 'Line 1', failure }] })).toEqual([`Line 1: ${expected}`]);
});

test.each([
  [[], undefined],
  [['matched'], '1 of 1 claim found in the source'],
  [['verified', 'contradicted', 'unsupported'], '1 of 3 claims found in the source'],
  [['matched', 'matched', 'unchecked'], '2 of 2 claims found in the source, 1 not checked'],
  [['unchecked'], 'Claims not checked'],
])('formats the claim statuses %j', (statuses, expected) => {
  expect(formatClaimCounts(statuses.map((status) => ({ status })))).toBe(expected);
});

test.each([
  [undefined, ''],
  [11_000, ' About 15 s left'],
  [58_000, ' About 1 min left'],
  [9_000_000, ' About 2.5 h left'],
])('formats remainingMs %s', (remainingMs, suffix) => {
  expect(formatStatus({ kind: 'reading', done: 1, total: 9, remainingMs })).toBe(
    `Reading: 1 of 9 sections done…${suffix}`,
  );
});
