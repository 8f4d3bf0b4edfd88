import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { buildContinuationMessages, endsMidSentence } from '../../../../src/core/llm/streaming/continuation';
import { answers } from './sampleAnswers';
import { runScriptedModel } from './scriptedModel';
import { splitIntoTokens } from './streamBuilders';

vi.mock('node:timers/promises', async (importOriginal) => ({
  ...(await importOriginal()),
  setTimeout: async () => {},
}));

const freshAnswer = 'A regenerated answer.';
const getLastWords = (text: string) => buildContinuationMessages(text)[1].content.split('were:\n')[1];
const getPrefixes = (text: string) =>
  [...text].map((_, index, characters) => characters.slice(0, index).join('')).slice(1);

/** Continues `partialText` with `continuation`, sent whole and character by character, which must give one result. */
async function continueWith(partialText: string, continuation: string) {
  const results = [];
  for (const deltas of [[continuation], [...continuation]]) {
    results.push(await runScriptedModel((text) => [text ? deltas : [freshAnswer]], { partialText }));
  }
  expect(results[1].text).toBe(results[0].text);
  return results[1];
}

describe('a proved continuation is appended', () => {
  test.for([
    ['mid-number', 'The total budget is $1', 'total budget is $1,200,000.', 'The total budget is $1,200,000.'],
    [
      'exactly 16 characters',
      'So the board said it must',
      'ard said it must decide.',
      'So the board said it must decide.',
    ],
    [
      'an overlap that starts with a space',
      'Now the board says yes',
      ' the board says yes to it.',
      'Now the board says yes to it.',
    ],
    ['all of a short text', 'The', 'The cache works.', 'The cache works.'],
    [
      'trailing line breaks',
      'They made three decisions:\n\n',
      'three decisions:\n\n1. Ship.',
      'They made three decisions:\n\n1. Ship.',
    ],
    [
      'Chinese',
      '本文介绍了缓存系统的设计，作者认为缓存应当',
      '介绍了缓存系统的设计，作者认为缓存应当简单。',
      '本文介绍了缓存系统的设计，作者认为缓存应当简单。',
    ],
    [
      'half a marker',
      'Sales rose by a tenth [§1',
      'rose by a tenth [§12]. Costs fell.',
      'Sales rose by a tenth [§12]. Costs fell.',
    ],
    [
      'a reopened fence',
      'Run:\n```js\nconst total = sum(',
      '```js\nconst total = sum(rows);\n```\nDone.',
      'Run:\n```js\nconst total = sum(rows);\n```\nDone.',
    ],
    [
      'a fence around it',
      'Reads are fast, and writes',
      '```text\nare fast, and writes are slow.\n```',
      'Reads are fast, and writes are slow.',
    ],
    [
      'quotes around the repeat',
      'Reads are fast, and writes',
      '"are fast, and writes" are slow.',
      'Reads are fast, and writes are slow.',
    ],
    [
      'quotes around it',
      'Reads are fast, and writes',
      '“are fast, and writes are slow.”',
      'Reads are fast, and writes are slow.',
    ],
    [
      "the text's own quotes",
      'He said "we ship on Monday',
      '"we ship on Monday" and left.',
      'He said "we ship on Monday" and left.',
    ],
    ['a heading', '## Decisions of the board', 'ions of the board\nIt ships.', '## Decisions of the board\nIt ships.'],
    ['a label', '**They made decisions:**', 'made decisions:**\n\nIt ships.', '**They made decisions:**\n\nIt ships.'],
    ['a list item', '- Reads are very fast', 'ds are very fast\n- Writes lag', '- Reads are very fast\n- Writes lag'],
    [
      'reasoning first',
      'Reads are fast, and writes',
      '<think>Go on.</think>\nare fast, and writes lag.',
      'Reads are fast, and writes lag.',
    ],
  ])('%s', async ([, partialText, continuation, expected]) => {
    expect(await continueWith(partialText, continuation)).toMatchObject({
      kind: 'complete',
      text: expected,
      metrics: { regenerations: 0 },
    });
  });

  test.for(answers)('at every offset, when the model repeats the requested words: %s', async (answer) => {
    // A rest without words, or the same first character again, cannot be told from an echo.
    for (const partialText of getPrefixes(answer.replace(/[^\p{L}\p{N}]+$/u, '')).slice(1)) {
      const continuation = getLastWords(partialText) + answer.slice(partialText.length);
      const { text, requests } = await runScriptedModel(() => [splitIntoTokens(continuation)], { partialText });
      expect([text, requests.length]).toEqual([answer, 1]);
    }
  });
});

const report = 'The council met on Monday to discuss the harbour. It approved a budget for dredging, and';
const rewordedReport = 'On Monday, the harbour was before the council, which approved dredging and its budget.';
const chineseReport = '委员会周一开会讨论了港口的疏浚预算，批准了码头岸壁的维修方案，并且';

test.for([
  ['restarts at once', report, ` ${report} more.`],
  ['restarts a short text at once', 'Reads are', 'Reads are fast.'],
  ['restarts a short text after its sentence', 'Reads are', ' fast. In full: Reads are fast. Writes lag.'],
  ['restarts after a preamble', 'Once upon a time, in a village between', '\n\nHere is the story:\n\nLong ago.'],
  ['restarts in other words at once', report, ` ${rewordedReport}`],
  ['restarts in other words after the cut sentence', report, ` adjourned.\n\n${rewordedReport}`],
  ['restarts in other words after a whole sentence', `${report} adjourned.`, ` ${rewordedReport}`],
  ['restarts in Chinese', chineseReport, `散会。完整内容如下：${chineseReport}散会。`],
  ['restarts in other Chinese words', chineseReport, '散会。港口疏浚的预算和码头维修方案，已由委员会讨论并批准。'],
  ['repeats a heading', '## Results\n\nSales rose by a', ' tenth.\n\n## Results\n\nRevenue grew.'],
  [
    'starts a table again',
    `${report} adjourned.\n\n| Team | Budget |\n| --- | --- |\n| Sales | 40 |\n| Support | 2`,
    '5 |\n\n| Team | Budget |\n| --- | --- |\n| Sales | 40 |',
  ],
  [
    'repeats the table header',
    '| Item | n |\n| --- | --- |\n| Cider | 4 |',
    '\n| Item | n |\n| --- | --- |\n| Pears | 2 |',
  ],
  ['offers to continue', 'The press is replaced.', ' Let me know if you would like me to continue.'],
  ['says that it has ended', 'The press is replaced.', ' That was the end of my previous reply.'],
  ['apologizes in German', 'Die Presse wird ersetzt.', ' Entschuldigung, ich kann nicht fortfahren.'],
  ['apologizes', 'They made three decisions:\n\n', "I'm sorry, I cannot continue."],
  ['apologizes after the cut sentence', report, ' adjourned. 抱歉，我无法继续。'],
])('a continuation that repeats the last words and then %s is regenerated', async ([, partialText, newText]) => {
  expect(await continueWith(partialText, getLastWords(partialText) + newText)).toMatchObject({
    kind: 'complete',
    text: freshAnswer,
    metrics: { regenerations: 1 },
  });
});

test('a restart that is itself cut is found when the next continuation ends', async () => {
  const newTexts = [' adjourned. On Monday, the', rewordedReport.slice('On Monday, the'.length)];
  const { text, requests } = await runScriptedModel(
    (partialText, index) =>
      partialText
        ? [[getLastWords(partialText) + newTexts[index]], index === 0 ? 'drop' : 'complete']
        : [[freshAnswer]],
    { partialText: report },
  );
  expect([text, requests.length]).toEqual([freshAnswer, 3]);
});

const table = '| Team | Budget |\n| --- | --- |\n| Sales | 40 |\n| Support | 2';

test.for([
  ['no overlap in a number', 'The total budget is $1', '1,200,000.'],
  ['no overlap between words', 'The board said that it must', 'decide.'],
  ['an overlap of 15 characters', 'So the board said it must', 'rd said it must decide.'],
  ...['The budget rises to $', 'The budget rises to $4.', 'They made three decisions:\n\n', 'बैठक में यह तय हुआ कि'].map(
    (text) => ['an empty reply', text, ''],
  ),
  ['only the last words', 'Reads are fast, and writes', 'are fast, and writes'],
  ['only the last words and an ellipsis', 'Reads are fast, and writes', 'are fast, and writes...'],
  ['only the last words and a period', 'The budget for the year rises to', 'the year rises to.'],
  ['only the quoted last words and a period', 'The budget for the year rises to', '"the year rises to."'],
  [
    'only the last words and a Chinese period',
    '委员会周一开会讨论了港口的疏浚预算，并且',
    '会周一开会讨论了港口的疏浚预算，并且。',
  ],
  ['an ellipsis in place of the rest', 'Reads are fast, and writes', 'are fast, and writes... That is all.'],
  ['a new paragraph in place of the rest', 'Reads are fast, and writes', 'are fast, and writes\n\nIn short, it lags.'],
  ['a paragraph after a cut list item', '- Reads are fast, and writes', 'are fast, and writes\n\nHere it is in full.'],
  ['only a marker', 'Depot D1050 shipped 3', 'pot D1050 shipped 3 [§3].'],
  ['only the same marker again', 'Sales rose by a tenth. [§1]', 'rose by a tenth. [§1] [§1]'],
  ['only the end of a marker', 'Sales rose by a tenth [§', 'rose by a tenth [§1]'],
  ['only a closing fence', 'Run:\n```sh\npress --new --cost 12', 'press --new --cost 12\n```'],
  ['only a list number', 'They made three decisions:\n\n', 'three decisions:\n\n1.'],
  ['only a remark in brackets', 'The new press costs $1', 'new press costs $1 [continued]'],
  ['only a remark in parentheses', 'The new press costs $1', 'new press costs $1 (the text ends here).'],
  ['only a rule', 'The press is replaced.', 'press is replaced.\n\n---'],
  ['a space inside a number', 'The new press costs $1', 'new press costs $1 ,200,000 in total.'],
  ['a number that starts again', 'The new press costs $1', 'new press costs $1 $1,200,000 in total.'],
  ['a word that starts again', 'It needs the export lic', 'needs the export lic licence for Norway.'],
  ['only the quoted last words', 'Reads are fast, and writes', '"are fast, and writes"'],
  ['only the fenced last words', 'Run:\n```js\nconst total = sum(', '```js\nconst total = sum(\n```'],
  ['only the last words and a stop token', 'Reads are fast, and writes', 'are fast, and writes<|im_end|>'],
  ['an apology', 'Reads are fast, and writes', "I'm sorry, I cannot continue."],
  ['a repeated marker', 'Sales rose by a tenth [§12]', '[§12]. Costs fell.'],
  ['a repeat without its marker', 'Sales rose by a tenth [§12]. Costs', 'Sales rose by a tenth. Costs fell.'],
  ['a reworded restart', 'The report finds three problems. First,', 'Three problems are found in the report.'],
  ['a restart whose start equals the end', 'The cache keeps rows. The cache keeps ', 'The cache keeps data for a day.'],
  ['a repeated table header', table, '| Team | Budget |\n| --- | --- |\n| Support | 25 |'],
  ['an ambiguous overlap', `So ${'ha. '.repeat(20)}`, `${'ha. '.repeat(8)}Done.`],
])('regenerates after %s: %j', async ([, partialText, continuation]) => {
  const { kind, textSnapshots, requests } = await continueWith(partialText, continuation);
  expect([kind, textSnapshots]).toEqual(['complete', [partialText, freshAnswer]]);
  expect(requests.map(({ messages }) => messages.length)).toEqual([3, 1]);
});

describe('a regeneration that does not succeed keeps the old text', () => {
  const partialText = 'Reads are fast, and writes';
  test.for([
    ['is empty', [[], 'complete'], 'failed'],
    ['is filtered', [['I cannot help with that request at all.'], 'filtered'], 'filtered'],
    ['is a refusal', [["I'm sorry, but I can't continue with that."], 'complete'], 'filtered'],
    ['is cut earlier', [['Reads'], 'length'], 'length'],
    ['keeps dropping', [['A much longer text than the old one, which'], 'drop'], 'failed'],
  ])('when it %s', async ([, response, kind]) => {
    const result = await runScriptedModel((text) => (text ? [['Sorry.']] : response), { partialText });
    expect(result).toMatchObject({ kind, textSnapshots: [partialText] });
  });

  test('and none is sent without allowRegeneration', async () => {
    const result = await runScriptedModel(() => [['Sorry.']], { partialText, allowRegeneration: false });
    expect([result.kind, result.text, result.requests.length]).toEqual(['length', partialText, 1]);
  });
});

test('stops reading a continuation as soon as it cannot be joined', async () => {
  let deltaCount = 0;
  function* generateRestart() {
    for (; deltaCount < 100; deltaCount++) yield 'Here is a new summary. ';
  }
  await runScriptedModel((text) => [text ? generateRestart() : [freshAnswer]], { partialText: 'Reads are fast, and' });
  expect(deltaCount).toBe(0);
});

test('waits for the closing tag in the continuation of a model whose reasoning has no opening tag', async () => {
  const { text, reasoning } = await runScriptedModel((partialText) =>
    partialText ? [['Go on.', '</think>\n', 'Reads are fast.']] : [['Hm.</think>Reads are fa'], 'drop'],
  );
  expect([text, reasoning]).toEqual(['Reads are fast.', 'Hm.\n\nGo on.']);
});

test('a complete text is always one whole answer, for any cut points and misbehaving continuations', async () => {
  const behaviors = {
    comply: (answer, text) => getLastWords(text) + answer.slice(text.length),
    repeatPart: (answer, text, size) => [...text].slice(-size).join('') + answer.slice(text.length),
    prefill: (answer, text) => answer.slice(text.length),
    trimPrefill: (answer, text) => answer.slice(text.length).trimStart(),
    restart: (answer) => answer,
    reword: (_, __, size) => `In short: ${answers[size % answers.length]}`,
    empty: () => '',
    echo: (_, text) => getLastWords(text),
    apologize: () => "I'm sorry, but I can't continue that.",
    comment: (answer, text) => `Sure! Here is the rest:\n\n${getLastWords(text)}${answer.slice(text.length)}`,
    quote: (answer, text) => `"${getLastWords(text)}"${answer.slice(text.length)}`,
    think: (answer, text) => `<think>${text}</think>${getLastWords(text)}${answer.slice(text.length)}`,
    echoWithPeriod: (answer, text) => `${getLastWords(text)}${answer.startsWith(`${text}.`) ? '' : '.'}`,
    echoWithRemark: (_, text, size) => getLastWords(text) + [' [§3].', ' [continued]', '\n\n---'][size % 3],
    repeatAndRestart: (answer, text) => getLastWords(text) + answer,
    repeatAndApologize: (_, text) => `${getLastWords(text)} I'm sorry, but I can't continue that.`,
    skipAhead: (answer, text, size) => `… ${[...answer.slice(text.length)].slice(size).join('')}`,
  };
  const step = fc.record({
    behavior: fc.constantFrom(...Object.keys(behaviors)),
    size: fc.integer({ min: 1, max: 40 }),
    answer: fc.constantFrom(...answers),
    cutIndex: fc.option(fc.nat(), { freq: 2 }),
    deltaLength: fc.integer({ min: 1, max: 30 }),
  });
  const counts = { joined: 0, regenerated: 0, incomplete: 0 };
  await fc.assert(
    fc.asyncProperty(fc.nat(), fc.array(step, { minLength: 8, maxLength: 8 }), async (firstCutIndex, steps) => {
      // What the model was writing, which includes a restart or an apology that was cut before it could be recognized.
      const drafts = [steps[0].answer, ...answers];
      const { kind, text, metrics } = await runScriptedModel((partialText, index) => {
        const { behavior, size, answer, deltaLength } = steps[index];
        const cutIndex = index === 0 ? firstCutIndex : steps[index].cutIndex;
        const currentAnswer = drafts.find((candidate) => candidate.startsWith(partialText));
        const characters = [...(partialText ? behaviors[behavior](currentAnswer, partialText, size) : answer)];
        if (partialText && behavior.startsWith('repeatAnd'))
          drafts.push(partialText + characters.join('').slice(getLastWords(partialText).length));
        const sent = cutIndex === null ? characters : characters.slice(0, cutIndex % (characters.length + 1));
        const deltas = sent.join('').match(new RegExp(`[^]{1,${deltaLength}}`, 'g')) ?? [];
        return [deltas, cutIndex === null ? 'complete' : 'drop'];
      });
      if (kind === 'complete') expect(answers).toContain(text);
      else expect(drafts.filter((draft) => draft.startsWith(text))).not.toEqual([]);
      counts[kind !== 'complete' ? 'incomplete' : metrics.regenerations ? 'regenerated' : 'joined']++;
    }),
    { seed: 3, numRuns: 2000 },
  );
  for (const count of Object.values(counts)) expect(count).toBeGreaterThan(100);
});

test.for([
  ...[
    'It rose to $',
    'It rose to $4.',
    'It was approved by Dr.',
    'Three decisions:\n\n',
    'Steps:\n1. Ship.\n2.',
    '会议决定，',
    'यह तय हुआ कि',
    'Run:\n```\nmake.',
    'It rose [§1',
  ].map((text) => [text, true]),
  ...[
    'It rose.',
    'It rose in 2024.',
    'It rose. [§1]',
    'It rose [§1].\n',
    '**“Yes!”**',
    '会议结束。',
    'यह तय हुआ।',
    '| a | b |',
    '```\nmake\n```',
  ].map((text) => [text, false]),
])('endsMidSentence(%j) is %s', ([text, expected]) => {
  expect(endsMidSentence(text)).toBe(expected);
});
