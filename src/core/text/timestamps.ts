export const secondsPerDay = 86_400;

/** A time without a field name is searched for in this many characters at the start of a line. */
const headerLength = 120;
const maxFieldOffset = 4000;

/** Each alternative captures hours, minutes and, if it has them, seconds. */
const clockPattern = new RegExp(
  [
    String.raw`(?<!\d)([0-2]?\d)[:时時点]([0-5]?\d)[:分]([0-6]?\d)(?!\d)`,
    String.raw`(?<=-\d\d-)([0-2]\d)\.([0-5]\d)\.([0-6]\d)`,
    String.raw`(?<=^\d{6} |\d{8}T)([0-2]\d)([0-5]\d)([0-6]\d)(?!\d)`,
    // Without seconds, only a date or the start of the line distinguishes a time from a duration.
    String.raw`(?<=^\[?|\d[-/.月]\d{1,4}日?,?[ T]|[上下]午 ?)([0-2]?\d):([0-5]\d)(?![\d:])`,
  ].join('|'),
);
const datePattern =
  /(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|\d{8}|\d{6}|\d\d[-/.]\d\d|(?:[A-Z][a-z]{2}|\d\d?月) +\d\d?|\d\d[-/ ]\w{3}[-/ ]\d{4}),?(?:[T :-]| - )(?:[上下]午 ?)?$/;
const timeFieldPattern = /(?<![\w-])(?:@?timestamp|time|ts|@t|asctime|datetime)"?[=:] ?"?/i;
/** Unix time from 2001 to 2033, in seconds or in a finer unit. Also as the audit daemon writes it. */
const unixTimePattern = /^(?:\[|type=\w+ msg=audit\()?(1\d{9})(?:\d{3}){0,3}(?!\d)/;

interface Timestamp {
  /** The date, if there is one, and the time, as the line writes them. */
  text: string;
  hasDate: boolean;
  hasSeconds: boolean;
  /** For Unix time, in UTC. */
  secondOfDay: number;
  /** For Unix time, which has no time zone: the same instant in the user's zone. */
  localSecondOfDay?: number;
}

function parseClockTime(header: string): Timestamp | undefined {
  const match = clockPattern.exec(header);
  if (!match) return undefined;
  const [hours = 0, minutes = 0, seconds] = match.slice(1).filter(Boolean).map(Number);
  const prefix = header.slice(Math.max(0, match.index - 24), match.index);
  const date = datePattern.exec(prefix)?.[0] ?? '';
  const suffix = /^(?:[.,]\d+)?\s?[AP]M\b/i.exec(header.slice(match.index + match[0].length))?.[0] ?? '';
  const meridiem = suffix || /[上下]午 ?$/.exec(prefix)?.[0];
  const hourOfDay = meridiem ? (hours % 12) + (/[p下]/i.test(meridiem) ? 12 : 0) : hours;
  return {
    text: date + match[0] + suffix,
    hasDate: date !== '',
    hasSeconds: seconds !== undefined,
    secondOfDay: hourOfDay * 3600 + minutes * 60 + (seconds ?? 0),
  };
}

function parseUnixTime(header: string): Timestamp | undefined {
  const text = unixTimePattern.exec(header)?.[1];
  if (!text) return undefined;
  const seconds = Number(text);
  const localSeconds = seconds - new Date(seconds * 1000).getTimezoneOffset() * 60;
  return {
    text,
    hasDate: true,
    hasSeconds: true,
    secondOfDay: seconds % secondsPerDay,
    localSecondOfDay: localSeconds % secondsPerDay,
  };
}

function parseTimeField(text: string): Timestamp | undefined {
  const match = timeFieldPattern.exec(text.slice(0, maxFieldOffset));
  if (!match) return undefined;
  const start = match.index + match[0].length;
  const value = text.slice(start, start + 40);
  return parseUnixTime(value) ?? parseClockTime(value);
}

/** Returns the time of a log entry or a record. In JSON the named field has priority, because fields have no order. */
export function findTimestamp(text: string): Timestamp | undefined {
  const header = text.slice(0, headerLength);
  if (text.startsWith('{')) return parseTimeField(text) ?? parseClockTime(text.slice(0, maxFieldOffset));
  return parseClockTime(header) ?? parseUnixTime(header) ?? parseTimeField(text);
}

/** Faster than `findTimestamp` for the usual line. */
export const hasTimestamp = (line: string): boolean =>
  clockPattern.test(line.slice(0, headerLength)) || findTimestamp(line) !== undefined;
