import { matchAtOffset } from '../text/stickyMatch';
import type { OffsetRange } from '../text/offsetMap';
import {
  englishNumberPattern,
  hanNumberPattern,
  joinAlternatives,
  monthNumbers,
  parseEnglishNumber,
  parseHanNumber,
  scaleFactors,
} from '../text/numberWords';
import { findUnit, unitPattern, type Unit } from './units';

/** One interpretation of a written number. */
export interface NumericValue {
  /** Never negative: numberSign.ts compares signs. A time of day is in seconds. */
  amount: number;
  /** The value of the last written digit. */
  precision: number;
  unit?: Unit;
}

export interface ParsedNumber extends OffsetRange {
  /** The most likely interpretation is first. Empty for a `dotted` number. */
  values: NumericValue[];
  /** `dotted` is a version, an IP address or a row of cells. */
  form: 'digits' | 'words' | 'month' | 'dotted' | 'clock';
  /** Whether it has its own scale, such as "million". */
  isScaled?: boolean;
}

type Groups = Record<string, string | undefined>;

const clockUnit: Unit = { dimension: 'clock', factors: [1] };
const percentUnit = findUnit('%');

const wordEnd = String.raw`(?![a-zà-ÿа-я])`;
const scalePattern = `(?:${joinAlternatives(scaleFactors.keys())})${wordEnd}(?![瓦克米])`;
const groupSeparator = String.raw`(?:[ '’]|\{,\}|\\,)`;
const numeralPattern = String.raw`\d{1,3}(?:${groupSeparator}\d{3})+(?:[.,]\d{1,2}(?!\d))?(?![\d.,]\d|\d)|\d{1,30}(?:[.,]\d{1,30}){0,8}`;
const exponentPattern = String.raw`e(?<exponent>[+-]?\d{1,3})(?!\w)| ?(?:[×x*·]|\\times) ?10(?:\^\{?(?<power>[+-]?\d{1,3})\}?|(?<superscript>⁻?[⁰¹²³⁴-⁹]{1,3}))`;
const meridiemPattern = String.raw`[ap]\.?m\b`;

const numberPattern = new RegExp(
  [
    String.raw`(?<![\d:.])(?<hour>[01]?\d|2[0-4])(?::(?<minute>[0-5]\d)(?::(?<second>[0-5]\d))?(?:[.,]\d{3,9})?(?!\d)|(?:\.(?<dotMinute>[0-5]\d))?(?= ?${meridiemPattern})|[点點时時](?![\d.]+[%万亿])(?:(?<hanMinute>[0-5]?\d)分?|(?<half>半))?)(?: ?(?<meridiem>${meridiemPattern}))?`,
    String.raw`(?<hundredths>百分之)?(?<digits>${numeralPattern})(?:${exponentPattern})?(?:[ -]?[多余]?(?<scale>${scalePattern})|(?<letter>[kmbt])(?![a-z\d]))?`,
    String.raw`\b(?<english>${englishNumberPattern})\b`,
    String.raw`\b(?<month>${joinAlternatives(monthNumbers.keys())})\b`,
    `(?<hanHundredths>百分之)?(?<han>${hanNumberPattern})(?<tenths>成)?`,
  ].join('|'),
  'gi',
);

const rangeRemainder = String.raw` ?(?:[-–~至到]|to|and) ?[$€£]?[\d.,]{1,20}`;
/** "3–5 million" gives its scale to the 3 too. */
const sharedScalePattern = new RegExp(`${rangeRemainder} ?(${scalePattern})`, 'iy');
const unitSuffixPattern = new RegExp(String.raw`[ -]?[多余]?\\?(${unitPattern})${wordEnd}`, 'iy');
/** "12–15%" gives its unit to the 12 too. */
const sharedUnitPattern = new RegExp(`${rangeRemainder} ?(${unitPattern})${wordEnd}`, 'iy');

/** Converts digits, spaces and signs to ASCII. The length is unchanged, so offsets stay valid. */
export function normalizeDigits(text: string): string {
  return (
    text
      // An ASCII comma between digits of different widths separates two cells.
      .replace(/(?<=\d),(?=[０-９])|(?<=[０-９]),(?=\d)/g, ';')
      .replace(/[０-９％＄－]|(?<=[０-９])[．，：](?=[０-９])|[\u00a0\u2007\u2009\u202f]/g, (character) =>
        character.normalize('NFKC'),
      )
      .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
  );
}

function parseDecimal(text: string): NumericValue {
  const pointIndex = text.indexOf('.');
  return { amount: Number(text), precision: pointIndex < 0 ? 1 : 10 ** (pointIndex + 1 - text.length) };
}

/** "1.000" is one in English and a thousand in German. */
function parseDigits(writtenDigits: string): NumericValue[] {
  if (/^\d+$/.test(writtenDigits)) return [parseDecimal(writtenDigits)];
  const digits = writtenDigits.replaceAll('{,}', ',').replace(/\\,|[ '’]/g, '');
  const values: NumericValue[] = [];
  if (/^(\d+|\d{1,3}(,\d{2,3})*,\d{3})(\.\d+)?$/.test(digits)) values.push(parseDecimal(digits.replaceAll(',', '')));
  if (/^(\d+,\d+|\d{1,3}(\.\d{3})+(,\d+)?)$/.test(digits)) {
    values.push(parseDecimal(digits.replaceAll('.', '').replace(',', '.')));
  }
  return values;
}

export const scaleValue = (value: NumericValue, factor: number): NumericValue => ({
  ...value,
  amount: value.amount * factor,
  precision: value.precision * factor,
});

function parseClock(groups: Groups, textBefore: string): NumericValue[] {
  const { hour = '', second, half } = groups;
  const minute = groups.minute ?? groups.dotMinute ?? groups.hanMinute ?? (half && '30');
  const meridiem = groups.meridiem ?? /(?:[上下]午|[早晚]上|凌晨|傍晚|午[前後]) ?$/.exec(textBefore)?.[0];
  const hourValue = Number(hour);
  const isAmbiguous = !hour.startsWith('0') && hourValue < 12 && second === undefined;
  let hours = isAmbiguous ? [hourValue, hourValue + 12] : [hourValue];
  if (meridiem && hourValue <= 12) hours = [(hourValue % 12) + (/^p|下|晚|後/i.test(meridiem) ? 12 : 0)];
  const secondsInHour = Number(minute ?? 0) * 60 + Number(second ?? 0);
  const precision = second === undefined ? 60 : 1;
  const values = hours.map((value): NumericValue => ({
    amount: value * 3600 + secondsInHour,
    precision,
    unit: clockUnit,
  }));
  // "At 9" is 9:00, and 3点 may be three points.
  return secondsInHour === 0 && second === undefined ? [...values, { amount: hourValue, precision: 1 }] : values;
}

function parseWords({ english, han = '', tenths }: Groups): NumericValue[] {
  const amount = english ? parseEnglishNumber(english) : parseHanNumber(han);
  const value = { amount, precision: Number.isInteger(amount) ? 1 : 0.01 };
  return tenths ? [{ ...scaleValue(value, 10), unit: percentUnit }, value] : [value];
}

function parseScaledDigits(groups: Groups, sharedScale: string | undefined, hasCurrency: boolean): NumericValue[] {
  const { digits = '', scale, letter } = groups;
  if (!scale && !letter && !sharedScale && !groups.exponent && !groups.power && !groups.superscript)
    return parseDigits(digits);
  const exponent = groups.exponent ?? groups.power ?? groups.superscript?.normalize('NFKC').replace('−', '-') ?? 0;
  // An English scale word rules out the German interpretation.
  const interpretationCount = /^(?:thousand|billion|trillion|[万亿]|million$)/.test(scale ?? '') ? 1 : undefined;
  const values = parseDigits(digits)
    .slice(0, interpretationCount)
    .map((value) => scaleValue(value, 10 ** Number(exponent)));
  const scaleAll = (factor = 1) => values.map((value) => scaleValue(value, factor));
  if (scale) return scaleAll(scaleFactors.get(scale.toLowerCase()));
  if (!letter) return sharedScale ? [...scaleAll(scaleFactors.get(sharedScale.toLowerCase())), ...values] : values;
  // Without a currency, the letter may be a unit instead.
  const unitNames = hasCurrency
    ? []
    : { m: ['meters', 'minutes'], M: ['mb'], B: ['bytes'], K: ['kb'], t: ['tons'], T: ['tb'] }[letter];
  const unitValues = (unitNames ?? []).flatMap((name) => values.map((value) => ({ ...value, unit: findUnit(name) })));
  return [...scaleAll(1000 ** ('kmbt'.indexOf(letter.toLowerCase()) + 1)), ...unitValues];
}

/** Returns every number in `writtenText`: in digits, in English or Chinese words, as a month or as a time of day. */
export function parseNumbers(writtenText: string): ParsedNumber[] {
  const text = normalizeDigits(writtenText);
  const numbers: ParsedNumber[] = [];
  // `matchAll` would copy this large pattern on each call.
  for (let match = matchAtOffset(numberPattern, text, 0); match; match = numberPattern.exec(text)) {
    const { 0: matchedText, groups = {}, index: start } = match;
    const end = start + matchedText.length;
    const textBefore = text.slice(Math.max(0, start - 4), start);
    if (groups.hour) {
      numbers.push({ start, end, form: 'clock', values: parseClock(groups, textBefore) });
      continue;
    }
    if (groups.month) {
      const amount = monthNumbers.get(groups.month.toLowerCase()) ?? 0;
      numbers.push({ start, end, form: 'month', values: [{ amount, precision: 1 }] });
      continue;
    }
    const currencySign = /([$€£¥]) ?-?$/.exec(textBefore)?.[1];
    const unitSuffix = matchAtOffset(unitSuffixPattern, text, end);
    const isPercent = groups.hundredths ?? groups.hanHundredths;
    const unit = isPercent
      ? percentUnit
      : (findUnit((unitSuffix ?? matchAtOffset(sharedUnitPattern, text, end))?.[1]) ?? findUnit(currencySign));
    const parsedValues = groups.digits
      ? parseScaledDigits(groups, matchAtOffset(sharedScalePattern, text, end)?.[1], currencySign !== undefined)
      : parseWords(groups);
    const values = parsedValues.map((value) => ({
      amount: value.amount,
      precision: value.precision,
      unit: value.unit ?? unit,
    }));
    const endWithPercent = end + (unitSuffix && unit === percentUnit ? unitSuffix[0].length : 0);
    const previous = numbers.at(-1);
    const [larger, smaller] = [previous?.values[0], values[0]];
    // 1亿2000万 and 3억 5천만 are one number each.
    const isContinuation = previous?.isScaled && /^[^\p{sc=Latin}] ?$/u.test(text.slice(previous.end - 1, start));
    if (isContinuation && larger && smaller && smaller.amount < larger.precision) {
      previous.values = [{ ...smaller, amount: larger.amount + smaller.amount }];
      previous.end = endWithPercent;
      continue;
    }
    const form = groups.digits ? (values.length > 0 ? 'digits' : 'dotted') : 'words';
    const isScaled = (groups.scale ?? groups.letter) !== undefined;
    numbers.push({ start, end: endWithPercent, values, form, isScaled });
  }
  return numbers;
}
