const source =
  'The cider press will be replaced in October.\nFrost destroyed 14 rows of pear trees.\n榨汁机将在十月更换。\n';

/** With `index`, the sentence has a number that the source lacks. */
const createEnglish = (index?: number) =>
  `The press ${index === undefined ? '' : `number ${index} `}is replaced in October.`;
const createChinese = (index?: number) => `${index === undefined ? '' : `${index}号`}榨汁机将在十月更换。`;

/** A reply is `prefix`, followed by the units for increasing indexes. */
const shapes = {
  'one paragraph': { prefix: '', createUnit: (index?: number) => `${createEnglish(index)} ` },
  'one Chinese paragraph': { prefix: '', createUnit: createChinese },
  'one paragraph with markup': { prefix: '', createUnit: (index?: number) => `**Press**: ${createEnglish(index)}\n` },
  'short paragraphs': { prefix: '', createUnit: (index?: number) => `${createEnglish(index)}\n\n` },
  'one list': { prefix: '', createUnit: (index?: number) => `- ${createEnglish(index)}\n` },
  'one numbered list': { prefix: '', createUnit: (index?: number) => `1. ${createEnglish(index)}\n` },
  'one table': {
    prefix: '| Item | Plan |\n|-|-|\n',
    createUnit: (index?: number) => `| Press | ${createEnglish(index)} |\n`,
  },
  'one code block': { prefix: '```js\n', createUnit: (index?: number) => `print('${createEnglish(index)}');\n` },
};

export type ShapeName = keyof typeof shapes;

/** Returns a reply of `length` characters and its source. Without `hasUnverifiedNumbers`, the source supports it. */
export function generateLongReply(shapeName: ShapeName, length: number, hasUnverifiedNumbers: boolean) {
  const { prefix, createUnit } = shapes[shapeName];
  let answer = prefix;
  for (let index = 100; answer.length < length; index++) answer += createUnit(hasUnverifiedNumbers ? index : undefined);
  return { source, answer: answer.slice(0, length) };
}
