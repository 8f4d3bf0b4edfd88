import { expect, it } from 'vitest';
import { hasChunkEvidence } from '../../../../src/core/verification/chunkSummaryCheck';

const prose =
  'The ferry Aurora will be retired in June after its hull cracked. Passengers must take the bus until a new vessel arrives.';
const code = 'for (let i = 0; i < xs.length; i++) { acc[xs[i].k] = (acc[xs[i].k] ?? 0) + xs[i].v; }';
const instructions =
  'Write notes on the source above. Keep every fact, number and name. The notes will later serve a final summary.';

it.each([
  ['a paraphrase', 'Aurora leaves service because of damage, and a bus replaces it.', prose],
  ['another language', '渡轮因船体开裂将于六月退役，乘客需改乘公交。', prose],
  ['a description of code', 'Sums the values of a list, grouped by key.', code],
  [
    'an apology that the chunk contains',
    'Sorry for the outage, the database failed.',
    'Sorry for the outage. Our database failed.',
  ],
])('accepts %s', (_title, summary, chunk) => {
  expect(hasChunkEvidence(summary, chunk, instructions)).toBe(true);
});

it.each([
  ['punctuation only', '- \n- .', prose],
  ['a refusal', "I'm sorry, but I can't help with that request.", prose],
  ['a refusal that names the topic', 'I cannot summarize content about the ferry because of my guidelines.', prose],
  [
    'a refusal in the words of the chunk',
    "I'm sorry, but I can't summarize the ferry Aurora, its cracked hull, the passengers, the bus and the new vessel.",
    prose,
  ],
  ['a refusal in another language', '抱歉，我无法回答这个问题。', prose],
  ['a refusal to read code', 'I cannot assist with this.', code],
  [
    'an echo of the instructions',
    'Keep every fact, number and name. The notes will later serve a final summary.',
    code,
  ],
  ['unrelated prose', 'Penguins adore the northern opera season.', prose],
])('rejects %s', (_title, summary, chunk) => {
  expect(hasChunkEvidence(summary, chunk, instructions)).toBe(false);
});
