/** Parses groups such as "a/b c": the names of each space-separated group get the value `getValue(groupIndex)`. */
const parseGroups = (groups: string, getValue: (groupIndex: number) => number) =>
  groups
    .trim()
    .split(/\s+/)
    .flatMap((names, index) =>
      names.split('/').map((name): [string, number] => [name.replace('_', ' '), getValue(index)]),
    );

export const scaleFactors = new Map([
  ...parseGroups(
    `thousand/thousands/tausend/tsd/mille/тыс/тысяча/тысячи/тысяч
    million/millions/mn/mln/millionen/mio/millón/millones/milhão/milhões/milione/milioni/miljoen/млн/миллион/миллиона/миллионов
    billion/billions/bn/bln/milliard/milliards/milliarde/milliarden/mrd/mil_millones/bilhão/bilhões/miliardo/miliardi/miljard/млрд/миллиард/миллиарда/миллиардов
    trillion/trillions/tn/billionen/billones/трлн/триллион/триллиона/триллионов`,
    (index) => 1000 ** (index + 1),
  ),
  ...parseGroups(
    `hundred/百/백 千/천 万/萬/만 十万/十萬/십만/lakh/lakhs 百万/百萬/백만 千万/千萬/천만/crore/crores 亿/億/억 十亿/十億/십억
    百亿/百億/백억 千亿/千億/천억 万亿/萬億/兆/조`,
    (index) => 10 ** (index + 2),
  ),
]);

const englishValues = new Map([
  ...parseGroups(
    `zero one/first/once two/second/twice/double/doubled three/third/tripled four/fourth five/fifth six/sixth seven/seventh
    eight/eighth nine/ninth ten/tenth/decade eleven/eleventh twelve/twelfth thirteen/thirteenth fourteen/fourteenth
    fifteen/fifteenth sixteen/sixteenth seventeen/seventeenth eighteen/eighteenth nineteen/nineteenth`,
    (index) => index,
  ),
  ...parseGroups('twenty/twentieth thirty forty fifty sixty seventy eighty ninety', (index) => 20 + index * 10),
]);

export const monthNumbers = new Map(
  parseGroups(
    'january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept october/oct november/nov december/dec',
    (index) => index + 1,
  ),
);

const dozen = 12;
const hanDigits = new Map(parseGroups('零/〇 一 二/两/兩 三 四 五 六 七 八 九', (index) => index));

/** Returns a pattern for any of `words`, longest first. */
export const joinAlternatives = (words: Iterable<string>): string =>
  [...words].sort((a, b) => b.length - a.length).join('|');

const englishWord = joinAlternatives([
  ...englishValues.keys(),
  'dozen',
  'hundred',
  'thousand',
  'million',
  'billion',
  'trillion',
]);

export const englishNumberPattern = `(?:${englishWord})(?:(?:[ -]|(?<=hundred|thousand) and )(?:${englishWord})){0,12}(?: point(?: (?:zero|one|two|three|four|five|six|seven|eight|nine)){1,3})?`;
export const hanNumberPattern = `[${[...hanDigits.keys()].join('')}十百千万萬亿億]{1,24}(?:[点點][零一二三四五六七八九]{1,8}[万萬亿億]{0,2})?`;

/** Evaluates a sequence such as "two hundred thousand" or 三亿五千万. A negative element is a scale factor. */
function evaluateWords(wordValues: number[]): number {
  const summands: number[] = [];
  for (const value of wordValues) {
    let multiplier = 0;
    if (value < 0) while ((summands.at(-1) ?? Infinity) < -value) multiplier += summands.pop() ?? 0;
    summands.push(value < 0 ? (multiplier || 1) * -value : value);
  }
  return summands.reduce((sum, summand) => sum + summand, 0);
}

export function parseEnglishNumber(text: string): number {
  const [integerValues = [], fractionDigits = []] = text
    .toLowerCase()
    .split(' point ')
    .map((part) =>
      part.split(/ and |[ -]/).map((word) => englishValues.get(word) ?? -(scaleFactors.get(word) ?? dozen)),
    );
  return evaluateWords(integerValues) + Number(`0.${fractionDigits.join('')}`);
}

export function parseHanNumber(text: string): number {
  const [integerPart = '', fractionPart = ''] = text.split(/[点點]/);
  const toDigits = (run: string) => Array.from(run, (character) => hanDigits.get(character) ?? '').join('');
  if (toDigits(integerPart).length === integerPart.length && !fractionPart) return Number(toDigits(integerPart));
  const values = Array.from(
    integerPart,
    (character) => hanDigits.get(character) ?? -(scaleFactors.get(character) ?? 10),
  );
  // In 两万五, the last digit counts in the next lower unit.
  const [unit = 0, lastDigit = 0] = values.slice(-2);
  const integer = evaluateWords(values) + (unit <= -100 && lastDigit > 0 ? lastDigit * (-unit / 10 - 1) : 0);
  const scale = scaleFactors.get(/[万萬亿億]+$/.exec(fractionPart)?.[0] ?? '') ?? 1;
  return (integer + Number(`0.${toDigits(fractionPart)}`)) * scale;
}
