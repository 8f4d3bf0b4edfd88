import { findFloorIndex } from '../text/offsetMap';
import { normalizeDigits, parseNumbers, scaleValue, type ParsedNumber } from './numberParser';
import { scaleFactors } from '../text/numberWords';

/** A note such as "in thousands" or 单位：万元, which applies to the numbers after it. */
const scaleDeclarationPattern =
  /(?:\bin |[(（] ?(?:[A-Z]{0,3}[$€£¥]? ?))(thousands?|millions?|billions?)\b(?! of (?!\S{0,5} ?(?:dollar|euro|pound|yuan|yen|USD|EUR|RMB)))|(?:[单單単]位|단위)[^\n\d]{0,12}?(百[万萬]|[千万萬亿億]|백만|[천만억])|[(（](?:人民币)?(百[万萬]|[千万萬亿億])[^\d\s()（）]{0,3}[)）]|[$€£'’]'?(000)s?\b(?![,.]\d)|[(（][$€£]([kmb])n?[)）]|(?:\(|, |в )(тыс|млн|млрд)/gi;
/** In characters. */
const maxDeclarationDistance = 20_000;

/** A column header may make a percentage of a number without a unit. */
const percentHeaderPattern = /(?<!\d ?)(?:[%％]|percent|per cent)|pct|po?u?r ?ci?ent|百分[比点點率]|[占比]率|占比/i;

const abbreviatedFactors: Record<string, number> = { '000': 1e3, k: 1e3, m: 1e6, b: 1e9 };

/** Returns a function that gives the scale factors declared for an offset of `text`. */
function findScaleDeclarations(text: string): (offset: number) => number[] {
  const offsets: number[] = [];
  const factorLists: number[][] = [];
  for (const match of text.matchAll(scaleDeclarationPattern)) {
    const name = match.slice(1).join('').toLowerCase();
    const factor = abbreviatedFactors[name] ?? scaleFactors.get(name) ?? 1;
    // The columns of one header row may have different scales.
    const previousOffset = offsets.at(-1) ?? -Infinity;
    const isSameLine = match.index - previousOffset < 200 && !text.slice(previousOffset, match.index).includes('\n');
    factorLists.push([...new Set([factor, ...(isSameLine ? (factorLists.at(-1) ?? []) : [])])]);
    offsets.push(match.index);
  }
  return (offset) => {
    const index = findFloorIndex(offsets, offset);
    return offset - (offsets[index] ?? -Infinity) < maxDeclarationDistance ? (factorLists[index] ?? []) : [];
  };
}

/** What the surrounding text says about numbers that have no scale or unit of their own. */
export interface Notation {
  getScaleFactors(offset: number): number[];
  allowsPercent: boolean;
}

export const notationBlockLength = 32_768;

/** Returns the notation for ranges that start in block `blockIndex`. It reads only nearby text, so it never blocks. */
export function findNotation(documentText: string, blockIndex: number): Notation {
  const start = Math.max(0, blockIndex * notationBlockLength - maxDeclarationDistance);
  const text = documentText.slice(start, (blockIndex + 1.5) * notationBlockLength);
  const getFactors = findScaleDeclarations(text);
  return {
    getScaleFactors: (offset) => getFactors(offset - start),
    // The first line is the header of a CSV file of any length.
    allowsPercent: percentHeaderPattern.test(text) || percentHeaderPattern.test(documentText.slice(0, 1000)),
  };
}

/** The index and the time range of a subtitle cue, which are not part of what was said. */
const subtitleCuePattern = /^(?:\d+\r?\n)?[\d:.,]+ --> [\d:.,]+/gm;

/** Returns the numbers of "a,100,200,b" or of "05.03.2024", which `parseNumbers` takes for one. */
function splitCells(number: ParsedNumber, text: string): ParsedNumber[] {
  if (number.end - number.start < 3) return [];
  const written = text.slice(number.start, number.end);
  const isGrouped = /^\d{1,3}(,\d{3})+(?![\d,])/.test(written) && text[number.start - 1] !== ',';
  if (number.form !== 'dotted' && (number.form !== 'digits' || isGrouped || !/[, ]\d/.test(written))) return [];
  const cells = written.split(/,| (?=\d)/).flatMap((cell) => (/\..*\./.test(cell) ? cell.split('.') : cell));
  return cells.flatMap((cell) => parseNumbers(cell)).map((cell) => ({ ...cell, start: number.start, end: number.end }));
}

/**
 * Returns the numbers in the range from `start` to `end` of a source, with every interpretation that the source
 * allows. Their offsets are relative to `start`.
 */
export function parseSourceNumbers(
  documentText: string,
  { start, end }: { start: number; end: number },
  notation: Notation,
): ParsedNumber[] {
  // The next line shows whether the range is the index of a cue.
  const text = normalizeDigits(documentText.slice(start, end + 40))
    .replace(subtitleCuePattern, (cue) => ' '.repeat(cue.length))
    .slice(0, end - start);
  return parseNumbers(text)
    .flatMap((number) => [number, ...splitCells(number, text)])
    .map((number) => {
      if (number.form !== 'digits' || number.isScaled) return number;
      const scalableValues = number.values.filter(({ unit }) => unit?.dimension !== 'percent');
      const scaledValues = notation
        .getScaleFactors(start + number.start)
        .flatMap((factor) => scalableValues.map((value) => scaleValue(value, factor)));
      return scaledValues.length > 0 ? { ...number, values: [...number.values, ...scaledValues] } : number;
    });
}
