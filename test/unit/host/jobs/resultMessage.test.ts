import { expect, test } from 'vitest';
import { formatResultMessage } from '../../../../src/host/jobs/resultMessage';

const createFailure = (kind: string) => ({
  outcome: { kind: 'failed', failure: { kind } },
  userError: { message: 'It failed.' },
  coverage: { failed: [{}, {}] },
});

test.each([
  [{ outcome: { kind: 'complete' } }, undefined],
  [
    { outcome: { kind: 'length' }, outputNote: 'The original text was kept.', remedy: 'Raise the limit.' },
    'Cut off at the output limit. The original text was kept. Raise the limit.',
  ],
  [createFailure('dropped'), 'It failed. 2 sections failed.'],
  [createFailure('chunks-failed'), 'It failed.'],
])('formats the result %j', (result, expected) => {
  expect(formatResultMessage({ text: 'Half of', ...result })).toBe(expected);
});
