import { secondsPerDay } from '../text/timestamps';
import { parseHanNumber } from '../text/numberWords';

/** In seconds of the day. It may extend past midnight. */
interface TimeInterval {
  start: number;
  duration: number;
}

const hanNumber = '[零〇一二两兩三四五六七八九十]{1,3}';
const number = String.raw`(?:\d\d?|${hanNumber})`;
const timePattern = new RegExp(
  String.raw`(?:(?<period>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|今晚|昨晚|夜里) ?)?(?<!\d|\d[:.])(?:` +
    [
      String.raw`(?<hours>\d\d?)[:h](?<minutes>\d\d)(?::(?<seconds>\d\d)(?:[.,]\d+)?)?(?:(?<=:\d\d:[\d.,]+)(?:Z|\+\d\d:?\d\d))?(?!\d)`,
      String.raw`(?<hanHours>${number}) ?[点點时時](?: ?(?<fraction>半|[一三]刻|[钟鐘整])| ?(?<hanMinutes>${number})(?: ?分(?: ?(?<hanSeconds>${number}) ?秒)?)?)?`,
      // A dot is also a decimal point, so it needs a preposition or a suffix.
      String.raw`(?:(?<=\b(?:at|around|um) )|(?=[\d.]+ ?(?:[ap]\.?m|Uhr)\b))(?<dotHours>\d\d?)\.(?<dotMinutes>\d\d)(?!\.?\d)`,
      String.raw`(?<namedTime>\b(?:noon|midnight)\b|(?:[中正]午|午夜)(?! ?${number}))`,
      String.raw`(?<bareHours>\d\d?)(?= ?(?:[ap]\.?m|o['’]clock|Uhr)\b)`,
    ].join('|') +
    String.raw`)(?: ?(?<meridiem>[ap])\.?m\b\.?)?`,
  'gi',
);
const rangeSeparatorPattern = /^\s*(?:and|to|until|till|through|[-–—~到至和])\s*$/i;
const minutesByFraction: Record<string, number> = { 半: 30, 一刻: 15, 三刻: 45 };

const parseNumber = (text = '0'): number => (/^\d/.test(text) ? Number(text) : parseHanNumber(text));

/** Returns each hour of the day that `hoursText` can mean: `2:32` alone is before or after noon. */
function resolveHours(hoursText: string, period = ''): number[] {
  const hours = parseNumber(hoursText);
  if (hours > 12) return [hours];
  if (/^a|凌晨|早|上午/i.test(period)) return [hours % 12];
  if (/^p|下午|傍晚/i.test(period)) return [(hours % 12) + 12];
  return hoursText.startsWith('0') && !period ? [hours] : [hours % 12, (hours % 12) + 12];
}

/** Returns the readings of one match of `timePattern`. `14:30` is that whole minute, and `2 pm` that whole hour. */
function parseTime(groups: Partial<Record<string, string>>): TimeInterval[] {
  const { period, meridiem, fraction, namedTime } = groups;
  if (namedTime) return [{ start: /night|夜/i.test(namedTime) ? 0 : secondsPerDay / 2, duration: 60 }];
  const hours = groups.hours ?? groups.hanHours ?? groups.dotHours ?? groups.bareHours ?? '';
  const minutes =
    groups.minutes ?? groups.hanMinutes ?? groups.dotMinutes ?? minutesByFraction[fraction ?? '']?.toString();
  const seconds = groups.seconds ?? groups.hanSeconds;
  // 一点 alone means "a little".
  const isWord = !/^\d/.test(hours) && !period && !fraction && !minutes;
  if (isWord || parseNumber(hours) > 24 || parseNumber(minutes) > 59) return [];
  return resolveHours(hours, meridiem ?? period).map((hourOfDay) => ({
    start: hourOfDay * 3600 + parseNumber(minutes) * 60 + parseNumber(seconds),
    duration: seconds ? 1 : minutes ? 60 : 3600,
  }));
}

const getSecondsBetween = (start: number, end: number): number => (end - start + secondsPerDay) % secondsPerDay;

/** Takes the shortest readings, so that "2:31 to 2:33 pm" is in the afternoon. */
function createRanges(firstReadings: TimeInterval[], lastReadings: TimeInterval[]): TimeInterval[] {
  const ranges = firstReadings.flatMap(({ start }) =>
    lastReadings.map((last) => ({ start, duration: getSecondsBetween(start, last.start) })),
  );
  const minDuration = Math.min(...ranges.map(({ duration }) => duration));
  return ranges.filter(({ duration }) => duration === minDuration);
}

export const containsSecond = ({ start, duration }: TimeInterval, secondOfDay: number): boolean =>
  getSecondsBetween(start, secondOfDay) < duration;

/** Returns the times that `question` names, shortest first, and the question without them. */
export function extractTimeIntervals(question: string): { intervals: TimeInterval[]; remainingText: string } {
  const intervals: TimeInterval[] = [];
  let previousReadings: TimeInterval[] = [];
  let [remainingText, previousEnd] = ['', 0];
  for (const match of question.matchAll(timePattern)) {
    const readings = parseTime(match.groups ?? {});
    if (readings.length === 0) continue;
    const separator = question.slice(previousEnd, match.index);
    if (rangeSeparatorPattern.test(separator)) intervals.push(...createRanges(previousReadings, readings));
    intervals.push(...readings);
    remainingText += `${separator} `;
    previousReadings = readings;
    previousEnd = match.index + match[0].length;
  }
  return {
    intervals: intervals.sort((a, b) => a.duration - b.duration),
    remainingText: remainingText + question.slice(previousEnd),
  };
}
