import { describe, expect, it } from 'vitest';
import { verifyText } from './verifyText';

const ferry = 'The ferry Aurora will be retired in June after its hull cracked.';
const clinic = 'A new dental clinic costs 4.893 billion yuan.';
const school = 'Teachers asked for smaller classes and longer breaks.';
const source = `It rained. ${ferry} Nobody minded.\n\n${school}\n\nThe market moved indoors.\n\n${clinic}\n`;

it('links a supported claim to its sentence, and gives an unsupported one only the nearest evidence', async () => {
  const { views } = await verifyText(
    'Aurora is retiring with a cracked hull. The ferry hosts weddings, concerts and casinos.',
    source,
  );
  expect(views).toMatchObject([
    { status: 'matched', links: [ferry], nearest: [] },
    { status: 'unsupported', reason: 'no-evidence', links: [], nearest: [ferry] },
  ]);
});

it('links a claim to each of the passages that it needs', async () => {
  const { views } = await verifyText(
    'Teachers want smaller classes, while the ferry with the cracked hull retires.',
    source,
  );
  expect(views[0].links.toSorted()).toEqual([school, ferry]);
});

it('cites all lines of a hard-wrapped sentence', async () => {
  const sentence = 'The council voted to close the old\nswimming pool for roof repairs.';
  const { views } = await verifyText(
    'The council voted to close the swimming pool for repairs.',
    `Agenda\n\n${sentence}`,
  );
  expect(views[0].links).toEqual([sentence]);
});

it('matches Chinese by its words', async () => {
  const { views } = await verifyText(
    '上海工厂将在年底前关闭。公司打算收购一家航空企业。',
    '天气很好。董事会决定年底前关闭上海工厂。大家散会了。',
  );
  expect(views).toMatchObject([
    { status: 'matched', links: ['董事会决定年底前关闭上海工厂。'] },
    { status: 'unsupported' },
  ]);
});

it('gives each sentence and table row a status, and none to a code block', async () => {
  const answer = `## Ferry news\nHere is a summary of the text.\n\n1. Aurora retires. Its hull cracked.\n\n| Item | Cost |\n| --- | --- |\n| Dental clinic | 4.893 billion |\n\n\`\`\`js\nrun(99);\n\`\`\`\nThe source does not mention ticket prices.`;
  expect((await verifyText(answer, source)).views.map(({ text, status }) => [text, status])).toEqual([
    ['Ferry news', 'unchecked'],
    ['Here is a summary of the text.', 'unchecked'],
    ['Aurora retires.', 'matched'],
    ['Its hull cracked.', 'matched'],
    ['Item | Cost', 'unchecked'],
    ['Dental clinic | 4.893 billion', 'matched'],
    ['The source does not mention ticket prices.', 'unchecked'],
  ]);
});

it('leaves another language unchecked, but checks its numbers and links by them', async () => {
  expect((await verifyText('渡轮将退役。新诊所耗资48.93亿元。诊所耗资77亿元。', source)).views).toMatchObject([
    { status: 'unchecked', reason: 'other-language', links: [] },
    { status: 'unchecked', reason: 'other-language', links: [clinic] },
    { status: 'unsupported', unverified: ['77亿'] },
  ]);
});

it.each([
  ['French', 'Le navire sera retiré en été après la fissure de sa coque.'],
  ['German', 'Das Schiff wird im Sommer wegen eines Schadens stillgelegt.'],
  ['Russian', 'Паром будет списан летом из-за трещины.'],
])('leaves a short answer in %s unchecked', async (_language, answer) => {
  expect((await verifyText(answer, source)).views).toMatchObject([{ status: 'unchecked', reason: 'other-language' }]);
});

it('leaves an abstraction of code unchecked', async () => {
  const { views } = await verifyText('Sums the values of a list by key.', 'for (const x of xs) acc[x.k] += x.v;', {
    kind: 'code',
  });
  expect(views).toMatchObject([{ status: 'unchecked', reason: 'abstraction' }]);
});

it('neither flags nor matches the number that a truncated answer ends in', async () => {
  const { views } = await verifyText('The clinic costs 77 yuan. The dental clinic costs 4.8', source, {
    isTruncated: true,
  });
  expect(views.map(({ unverified }) => unverified)).toEqual([['77'], []]);
  expect(views[1]).toMatchObject({ status: 'unchecked', links: [] });
});

describe('with the previous answer', () => {
  const verifyRewrite = async (original: string, rewrite: string, isTruncated = false) =>
    (await verifyText(rewrite, source, { previous: await verifyText(original, source), isTruncated })).views;
  const original =
    '- Aurora retires in June.\n- Teachers asked for smaller classes.\n- Penguins adore the opera season.';

  it('a translation keeps the citations and the flags', async () => {
    expect(await verifyRewrite(original, '- 渡轮将退役。\n- 教师要求小班教学。\n- 企鹅喜爱歌剧。')).toMatchObject([
      { status: 'unchecked', links: [ferry] },
      { status: 'unchecked', links: [school] },
      { status: 'unsupported', links: [] },
    ]);
  });

  it('a translation with a wrong number keeps its citation as nearest evidence', async () => {
    expect(await verifyRewrite(clinic, '诊所耗资77亿元。')).toMatchObject([
      { status: 'unsupported', links: [], nearest: [clinic] },
    ]);
  });

  it('a stopped translation keeps the citations of the lines that it has', async () => {
    expect(await verifyRewrite(original, '- 渡轮将于夏天退役。', true)).toMatchObject([{ links: [ferry] }]);
  });

  it('a translation that joins two sentences gets the citations of both', async () => {
    const views = await verifyRewrite(
      'Aurora retires in June. Teachers asked for smaller classes.',
      '渡轮将退役，教师要求小班教学。',
    );
    expect(views).toMatchObject([{ links: [ferry, school] }]);
  });

  it('a shorter version of a translation keeps the citations of the claims that remain', async () => {
    const translation = await verifyText('- 渡轮将退役。\n- 教师要求小班教学和更长的休息。\n- 企鹅喜爱歌剧。', source, {
      previous: await verifyText(original, source),
    });
    expect((await verifyText('教师要求小班教学。', source, { previous: translation })).views).toMatchObject([
      { links: [school] },
    ]);
  });
});
