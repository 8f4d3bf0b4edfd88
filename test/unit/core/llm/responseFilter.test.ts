import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runScriptedModel } from './scriptedModel';

/** Checks the reply sent as single UTF-16 units, and split in two at every offset. */
async function expectFiltered([reply, reasoning, text, content = 'Some text.']: string[]) {
  const splits = Array.from(reply, (_, offset) => [reply.slice(0, offset), reply.slice(offset)]);
  for (const deltas of [reply.split(''), ...splits]) {
    const response = await runScriptedModel(() => [deltas], { messages: [{ role: 'user', content }] });
    expect([response.reasoning, response.text]).toEqual([reasoning, text]);
  }
}

const keepUnchanged = (text: string, prompt?: string) => [text, '', text, prompt];

test.for([
  ['\n <think>\nPlan.\n</think>\n\nAnswer.', 'Plan.\n', 'Answer.'],
  ['<think></think>Answer.', '', 'Answer.'],
  ['<think>a </thin b</think>c </think>\nd', 'a </thin b', 'c </think>\nd'],
  ['<think>Never closed </th', 'Never closed </th', ''],
  ['<think>One. </think>\n<think>Two.</think>Answer.', 'One. Two.', 'Answer.'],
  ...[
    '<thought>Plan.</thought>Answer.',
    '<thinking>Plan.</thinking>\nAnswer.',
    '[THINK]Plan.[/THINK]Answer.',
    '◁think▷Plan.◁/think▷Answer.',
    '<seed:think>Plan.</seed:think>Answer.',
    '<|channel>thought\nPlan.<channel|>Answer.<turn|>',
    '<|channel|>analysis<|message|>Plan.<|end|><|start|>assistant<|channel|>final<|message|>Answer.<|return|>',
    'Plan.<|end|><|start|>assistant<|channel|>final<|message|>Answer.',
    'Plan.assistantfinalAnswer.',
    'Plan.[/THINK]Answer.',
    'Plan.<channel|>Answer.',
    'Plan.</think>Answer.',
    '<Thought>Plan.</Thought>\n<Output>\nAnswer.\n</Output>',
    '<think>Plan.</think>\n<answer>\nAnswer.\n</answer><|eos|>',
    '<think>Plan.</think><response>Answer.</response>',
    '<think>Plan.</think><|begin_of_box|>Answer.<|end_of_box|>',
    '<mm:think>Plan.</mm:think>Answer.',
    '<think>Plan.</think>Answer.[e~[',
    '<think>Plan.</think>Answer.<|im_end|',
    '<think>Plan.</think>Answer.<|im_end',
    '<think>Plan.</think>```summary\nAnswer.\n```',
    '<thinking>Plan.</think>Answer.',
    '<think>Plan.</think>\n</think>\nAnswer.',
    '<|START_THINKING|>Plan.<|END_THINKING|><|START_TEXT|>Answer.<|END_TEXT|>',
    '<|begin_of_thought|>Plan.<|end_of_thought|>\n<|begin_of_solution|>\nAnswer.\n<|end_of_solution|>',
    '<|channel|>analysis<|message|>Plan.<|channel|>final\n<|message|>Answer.',
    '<|im_start|>assistant\n<think>Plan.</think>Answer.',
    'Plan.[BEGIN FINAL RESPONSE]\nAnswer.\n[END FINAL RESPONSE]\n<|end|>',
  ].map((reply) => [reply, 'Plan.', 'Answer.']),
  ['<|channel|>final<|message|>Answer.', '', 'Answer.'],
  ['Plan it.\n</think>\n\nAnswer.', 'Plan it.\n', 'Answer.'],
  ['先想一想。</think>答案。', '先想一想。', '答案。'],
  ['</think>\nAnswer.', '', 'Answer.'],
  ['Only a plan.</think>', 'Only a plan.', ''],
  ['It has `</think>`.\n</think>\nAnswer.', 'It has `</think>`.\n', 'Answer.', 'On </think> tags'],
  ['Plan.<|end|>\n<|start|>assistant<|channel|>final<|message|>Answer.', 'Plan.<|end|>\n<|start|>assistant', 'Answer.'],
  ['<|channel|>final <|constrain|>json<|message|>{}', 'json', '{}'],
  ['Say "yes"</think>Answer.', 'Say "yes"', 'Answer.'],
  ['Use `x`</think>Answer.', 'Use `x`', 'Answer.'],
  ['Plan. </think> Answer.', 'Plan. ', 'Answer.'],
  ['Draft:\n```\nOne\n</think>\n\nAnswer.', 'Draft:\n```\nOne\n', 'Answer.'],
  ['<answer>\nAnswer.\n</answer>', '', 'Answer.', '<answer>\nOld.\n</answer>'],
  ...[
    ['<think>It has `</think>` in it.\n</think>\nAnswer.', 'It has `</think>` in it.\n', 'Answer.'],
    ['<think>文中说<think>和</think>包裹推理。</think>答案。', '文中说<think>和</think>包裹推理。', '答案。'],
    ['<think>plan</think>Answer.', 'plan', 'Answer.'],
    ['It has <think> and </think>.\n</think>\n\nAnswer.', 'It has <think> and </think>.\n', 'Answer.'],
    ['<think>Plan.</think><think> and </think> wrap it.', '', '<think> and </think> wrap it.'],
    ...[
      '<think>标签用于包裹推理。',
      '<think>和</think>之间是推理。',
      '<think>...</think> blocks are removed.',
      'Example:\n\n    <think>\n    Plan.\n    </think>\n\nThat is all.',
    ].map((text) => [text, '', text]),
  ].map((row) => [...row, 'On <think> and </think>']),
  keepUnchanged('It ends with **</think>** always.'),
  keepUnchanged('- Closing tag: </think>\n- Other'),
  keepUnchanged('<output> shows a result.', 'What is <output>?'),
  keepUnchanged('<summary>Adds numbers.</summary>'),
  keepUnchanged('<thinking> is a tag.', 'What is <thinking>?'),
  keepUnchanged('<thi'),
  keepUnchanged('[TH] means Thailand.'),
  keepUnchanged('Models write <think>a plan</think>\nfirst.'),
  keepUnchanged('It ends with </think> as a rule.'),
  keepUnchanged('Look for `</think>` there.'),
  keepUnchanged('```xml\n</think>\n```'),
  keepUnchanged('推理以</think>结尾。', '推理以</think>结尾'),
  keepUnchanged('An owl 🦉 hoots.'),
])('reasoning: %j', expectFiltered);

test('finds an unmatched closing tag after a long line with many code spans and quoted tags', async () => {
  for (let length = 0; length < 20; length++) {
    const reasoning = `${'Check `</think>` now. '.repeat(60)}${'x'.repeat(length)}.`;
    expect(await runScriptedModel(() => [[reasoning, '</think>Answer.']])).toMatchObject({
      reasoning,
      text: 'Answer.',
    });
  }
});

test.for([
  ...[
    '<|im_end|>',
    '<|eot_id|>\n',
    '<end_of_turn>',
    '</s>',
    '<｜end▁of▁sentence｜>',
    '<|im_end|><|endoftext|>',
    '<|observation|>',
    '<｜hy_place▁holder▁no▁2｜>',
    '[|endofturn|]',
    '\n</end_of_turn>',
    '\n<|im_start|>user\nMore?',
    '<|endoftext|>Human: write a poem',
    '<|eot_id|>assistant\n\nMore.',
    '<|im_end|> <|im_start|>user',
    '</s> [INST] More?',
    '<|im_end|>\nMore?\nPlan.\n</think>\n\nAnother answer.',
    '<|end|><|start|>user<|message|>More?',
    '<|im_end|>\n<|im_start|>user\nMore?',
  ].map((suffix) => [`Answer.${suffix}`, '', 'Answer.']),
  ['Answer.<|im_end|>', '', 'Answer.', 'On <|im_end|>'],
  keepUnchanged('A turn ends with `<|im_end|>`, always.'),
  keepUnchanged('A turn ends with <|im_end|>', 'On <|im_end|>'),
  keepUnchanged('Tokens:\n<|im_end|>\nand others.'),
  keepUnchanged('```jinja\n{{ text }}<|im_end|>\n```'),
  ['It is <|begin_of_box|>42<|end_of_box|> now.', '', 'It is 42 now.'],
  ['One.<|unknown|>\nTwo.', '', 'One.\nTwo.'],
  ['<s> Answer.</s>', '', 'Answer.'],
  keepUnchanged('ChatML 的结束符是<|im_end|>', 'On <|im_end|>'),
  keepUnchanged('- Qwen：<|im_end|>\n- Llama：<|eot_id|>'),
  keepUnchanged('1. <|im_end|>\n2. <|eot_id|>\n\nBoth end a turn.'),
  keepUnchanged('Mistral uses `[INST] x [/INST] y</s><s>` there.'),
  keepUnchanged('有两个标记。<|im_end|>表示结束。'),
  keepUnchanged('Haskell has a <|> b, and F# has f <|x|> g.'),
  keepUnchanged('It was <s>ten</s>'),
  keepUnchanged('So a <b, and c <'),
])('stop token: %j', expectFiltered);

test.for([
  ['```text\nReturns the area.\n```', '', 'Returns the area.'],
  ['```\r\nOne.\r\n\r\nTwo.\r\n```\r\n', '', 'One.\r\n\r\nTwo.'],
  ['~~~md\n- One [§1].\n~~~', '', '- One [§1].'],
  ['<think>Plan.</think>\n```markdown\n# Title\n```<|im_end|>', 'Plan.', '# Title'],
  ['```markdown\nRun:\n```sh\nmake\n```\nDone.\n```', '', 'Run:\n```sh\nmake\n```\nDone.'],
  ['```markdown\nNever closed.', '', 'Never closed.'],
  ['```markdown\nAnswer.```', '', 'Answer.'],
  ...[
    'Fix the parser (again)\n\nIt broke.',
    'feat(ui): add a button',
    'Revenue = 4,200 in March.',
    'Summary\n───────\nAll is well.',
    '会议决定迁移\n- 预算 4 万',
    'Run this:\n```sh\nmake\n```\nDone.',
  ].map((text) => [`\`\`\`\n${text}\n\`\`\``, '', text]),
  ...['npm install\nnpm test', 'SELECT *\nFROM users;', 'name: ci\non: push', '<p>Hi</p>', 'x = 1  # 计数'].map(
    (code) => keepUnchanged(`\`\`\`\n${code}\n\`\`\``),
  ),
  keepUnchanged('```text\nsrc/\n├── a.ts\n└── b.ts\n```'),
  keepUnchanged('```markdown\n# A\n```\nRun:\n```sh\nmake\n```'),
  keepUnchanged('```python\nprint(1)\n```'),
  keepUnchanged('```\nif (a) {\n  run();\n}\n```'),
  keepUnchanged('```text\nERROR 7\n```\nThis line is the cause.'),
  keepUnchanged('```markdown\n# Title\n```\nThis is a heading.'),
  keepUnchanged('```\none\n```\nand\n```\ntwo\n```'),
  keepUnchanged('`make` builds it.'),
])('outer fence: %j', expectFiltered);

test('a stop token or an outer fence is never emitted while the reply streams', async () => {
  const { textSnapshots } = await runScriptedModel(() => ['```text\nOne.\nTwo.\n```<|im_end|>'.split('')]);
  expect(textSnapshots.filter((text) => !'One.\nTwo.'.startsWith(text))).toEqual([]);
});

test('the text and the reasoning do not depend on how the reply is split', async () => {
  const fragments = [
    ...['<think>', '</think>', '</thinking>', '<answer>', '</answer>', '<|im_end|>', '<|other|>', '<|begin_of_box|>'],
    ...['<', '`', '```', '\n', '\n\n', ' ', '.', ':', 'word', '答案'],
  ];
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...fragments), { minLength: 1, maxLength: 12 }),
      fc.constantFrom('Some text.', 'On <think> and <|im_end|>'),
      async (parts, content) => {
        const generate = async (deltas: string[]) => {
          const { text, reasoning } = await runScriptedModel(() => [deltas], { messages: [{ role: 'user', content }] });
          return { text, reasoning };
        };
        const reply = parts.join('');
        expect(await generate(reply.split(''))).toEqual(await generate([reply]));
      },
    ),
    { seed: 5, numRuns: 1000 },
  );
});

describe('repetition', () => {
  const opening = 'The library lent 4,200 books.\n';
  const paragraph = Array.from({ length: 60 }, (_, index) => `Room ${index} was painted again. `).join('');

  function* generateLoop(prefix: string, getUnit: (index: number) => string) {
    yield prefix;
    for (let index = 1; ; index++) yield getUnit(index);
  }

  test.for([
    ['a sentence', () => 'The roof was repaired. '],
    ['one character', () => '好'],
    ['a paragraph', () => paragraph],
    ['an item with a new marker', (index) => `- The roof was repaired [§${index}].\n`],
    ['markers', (index) => `[§${index}]`],
    ['a numbered heading', (index) => `### ${index}. Roof\nIt was repaired.\n`],
    ['a numbered row', (index) => `| ${index} | The roof was repaired |\n`],
    ['a Chinese item', (index) => `第${index}点：屋顶已修好。`],
    ['a numbered item', (index) => `${index}. The roof was repaired.\n`],
  ])('of %s fails, and the text keeps one repeat', async ([, getUnit]) => {
    const { outcome, text, textSnapshots } = await runScriptedModel(() => [generateLoop(opening, getUnit)]);
    expect(outcome.failure.kind).toBe('repetition');
    expect((opening + getUnit(1)).startsWith(text)).toBe(true);
    expect(text.length).toBeGreaterThanOrEqual(opening.length - 2);
    expect(textSnapshots.at(-2).length).toBeLessThan(20_000);
  });

  test('of a long passage fails, and the text keeps one repeat', async () => {
    const passage = Array.from({ length: 200 }, (_, index) => `Room ${index} was painted again.\n`).join('');
    const { outcome, text } = await runScriptedModel(() => [generateLoop(opening, () => passage)]);
    expect([outcome.failure.kind, text]).toEqual(['repetition', opening + passage]);
  });

  test('of sentences in a changing order fails', async () => {
    const sentences = ['The roof was repaired. ', 'The staff were thanked. '];
    const getUnit = (index: number) => sentences[index.toString(2).replaceAll('0', '').length % 2];
    const { outcome, text } = await runScriptedModel(() => [generateLoop(opening, getUnit)]);
    expect([outcome.failure.kind, text]).toEqual(['repetition', opening + [1, 2, 3].map(getUnit).join('')]);
  });

  test('in reasoning fails too', async () => {
    const { outcome, text } = await runScriptedModel(() => [generateLoop('<think>', () => 'Wait, let me check. ')]);
    expect([outcome.failure.kind, text]).toEqual(['repetition', '']);
  });

  test('does not include similar table rows, or a refrain', async () => {
    const rows = Array.from({ length: 2000 }, (_, index) => `| host-${index} | healthy | no action is needed |\n`);
    const deltas = [...rows, ...Array(7).fill(paragraph)];
    expect(await runScriptedModel(() => [deltas])).toMatchObject({ kind: 'complete', text: deltas.join('') });
  });
});
