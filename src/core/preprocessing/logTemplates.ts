import { isRecord, removeColorCodes } from '../text/logFormat';
import { yieldToEventLoop } from '../util/async';
import { iterateLogEntries } from './logEntries';

const month = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const date = String.raw`(?:\d{4}[-/]?\d\d[-/]?\d\d[T -]|\d\d[-/.]\d\d(?:/\d\d)? |\d\d/${month}/\d{4}:|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?${month} [ \d]?\d )`;
const time = String.raw`(?:${date}?\d\d?:\d\d?:\d\d?|\d{4}-\d\d-\d\d-\d\d\.\d\d\.\d\d)(?:[.,:]\d+)?(?:Z|[+-]\d\d:?\d\d)?`;
const uuid = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`;
/** The unit stays in the template, so that 31s and 31ms are not compared. */
const quantity = String.raw`\d+(?:\.\d+)?(?=(?:[nuµm]?s|sec|min|[mh]|[kKMGT]i?B|[kKMGT])\b)`;
const hexAddress = String.raw`[\da-fA-F]{1,4}(?::[\da-fA-F]{0,4}){4,8}(?![A-Za-z\d])`;
const base64 = String.raw`(?=[\w+-]{16})(?=[\w+-]{0,40}\d)(?=[\w+-]{0,40}[a-z][A-Z])[\w+-]+`;
const hostAndPort = String.raw`(?<![.-])[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,6}:\d{2,5}\b`;
const duration = String.raw`\d\d:\d\d\b`;
const nodeName = String.raw`[A-Z]\d+(?:[-:][A-Z\d]{1,4}){2,6}\b`;
const alphanumeric = String.raw`[A-Za-z]*\d[A-Za-z\d]*(?:\.\d[A-Za-z\d]*)*|[a-f]{6,}\b`;
/** What distinguishes one error from another, although it contains digits: `Http2Exception`, `E1042`, `sda1`, `errno=28`. */
const errorIdentifier = String.raw`[A-Za-z\d]{1,60}(?:Error|Exception)\b|(?=[a-f]{0,12}[g-z])[a-z]{2,12}\d{1,2}\b|[A-Z]{1,8}-?\d{3,6}\b(?![-:.]\w)|(?:[cC]ode|errno|[sS]tatus|signal|[eE]rror)[ =:"#]{1,3}-?\d{1,6}\b(?![-:./]\d)`;

const createVariablePattern = (constant: string, otherVariable: string) =>
  new RegExp(
    String.raw`(?<![A-Za-z\d])(?:(${constant})|${hexAddress}|(${time})|${uuid}|${otherVariable}|${nodeName}|${duration}|${quantity}|(?:(?<![\w)])-|(?<=_)-)?(?:${alphanumeric}))`,
    'g',
  );

// In both patterns, group 1 is text that stays in the template, and group 2 is a timestamp.
const routineVariablePattern = createVariablePattern('(?!)', `${hostAndPort}|${base64}`);
const errorVariablePattern = createVariablePattern(errorIdentifier, `(?![\\w+-]*(?:Error|Exception))${base64}`);

const errorPattern = new RegExp(
  [
    String.raw`\b(?:WARN(?:ING)?|WRN|ERR(?:OR)?|FATAL|FTL|SEVERE|CRIT(?:ICAL)?|ALERT|EMERG|PANIC|FAIL(?:ED|URE)?)\b`,
    String.raw`\b(?:[Ww]arn(?:ing)?|[Ee]rr(?:or)?|[Ff]atal|[Ff]ail(?:ed|ure)?|emerg|panic|denied|refused|timed out)\b|\b[Cc]rit(?:ical)?[\]:"\t]`,
    String.raw`\b(?:[Cc]annot|[Cc]an't|[Cc]ould not|[Uu]nable to|[Ee]xception|Traceback)\b|[a-z\d](?:Exception|Error)\b`,
    // The levels of logcat, glog and pino, and HTTP status codes.
    String.raw`\d [WEF][ /]|^[WEF]\d{4} |"level":[456]0\b|" [45]\d\d |status"?[=:] ?[45]\d\d\b`,
    '错误|异常|失败|警告|严重|致命|超时|无法|錯誤|異常|失敗',
  ].join('|'),
);

/** Longer entries are never compressed. */
const maxEntryLength = 32_000;
/** Bounds memory. Entries of further templates are never compressed. */
const maxTemplateCount = 50_000;
/** A word is a name, and not part of the message, when this many templates differ only in it. */
const minNameCount = 24;
/** Templates with fewer entries in all are not merged: little would be saved, and the words may be the incident. */
const minClusterEntryCount = 100;
const wordPattern = /\p{L}+/gu;
const valueWildcard = '\0';
const nameWildcard = '\u0001';
/** Units below a millisecond are absent, because a rare small value is no incident. */
const unitPattern = new RegExp(
  `(?<=${valueWildcard})(?:,${valueWildcard}(?= ?[a-z毫])| ?(?:m?s|sec|min|[mh]|[kKMGT]i?B|毫秒|秒)(?![A-Za-z]))`,
  'g',
);

/** The entries that differ only in the values of their variables. */
export interface LogTemplate {
  isError: boolean;
  /** Its entries are data, such as transactions that a log quotes, and are all sent. */
  isRecord: boolean;
  /** The template's words. Equal for templates that differ only in punctuation and in the number of variables. */
  wording: string;
  /** Equal for templates that differ only in the units of their values or in thousands separators. */
  unitlessPattern: string;
  /** Ascending. */
  entryIndexes: Int32Array;
}

interface TemplateCount {
  /** The entry with a wildcard for each variable. */
  pattern: string;
  isError: boolean;
  isRecord: boolean;
  count: number;
}

const getVariablePattern = (isError: boolean) => (isError ? errorVariablePattern : routineVariablePattern);

/** Calls `visit` for each variable of `text` that is not a timestamp. All entries of a template have equally many. */
export function visitVariables(
  text: string,
  { isError }: LogTemplate,
  visit: (value: string, index: number, offset: number) => void,
): void {
  const pattern = getVariablePattern(isError);
  for (let index = 0, match; (match = pattern.exec(text));) {
    if (match[1] === undefined && match[2] === undefined) visit(match[0], index++, match.index);
  }
}

function maskVariables(text: string, isError: boolean): string {
  return text
    .replace(getVariablePattern(isError), (_, constant?: string, timestamp?: string) => {
      return constant ?? (timestamp === undefined ? valueWildcard : '\u0002');
    })
    .replace(/ {2,}|\r/g, ' ');
}

/** Masks up to two words that are rare across templates, in a `pattern` whose other words are common. */
function maskNames(pattern: string, wordCounts: Map<string, number>): string | undefined {
  const counts = (pattern.match(wordPattern) ?? []).map((word) => wordCounts.get(word) ?? 1).sort((a, b) => a - b);
  const medianCount = counts[counts.length >> 1] ?? 0;
  let nameCount = 0;
  const masked = pattern.replace(wordPattern, (word) => {
    if ((wordCounts.get(word) ?? 1) * minNameCount > medianCount) return word;
    nameCount++;
    return nameWildcard;
  });
  return nameCount > 0 && nameCount <= 2 ? masked : undefined;
}

/**
 * Returns, for each template, the index of the one into which it is merged because they differ only in names.
 * Errors are never merged, nor is a template whose count is far from the others'.
 */
async function clusterTemplates(templates: TemplateCount[], signal: AbortSignal): Promise<number[]> {
  const routineTemplates = [...templates.entries()].filter(([, { isError }]) => !isError);
  const wordCounts = new Map<string, number>();
  for (const [, { pattern }] of routineTemplates) {
    await yieldToEventLoop(signal);
    for (const word of pattern.match(wordPattern) ?? []) {
      const count = wordCounts.get(word) ?? 0;
      if (count > 0 || wordCounts.size < maxTemplateCount * 2) wordCounts.set(word, count + 1);
    }
  }
  const clusters = new Map<string, { index: number; count: number }[]>();
  for (const [index, { pattern, count }] of routineTemplates) {
    await yieldToEventLoop(signal);
    const masked = maskNames(pattern, wordCounts);
    if (masked !== undefined && !clusters.get(masked)?.push({ index, count })) clusters.set(masked, [{ index, count }]);
  }
  const targetIndexes = templates.map((_, index) => index);
  for (const members of clusters.values()) {
    const entryCount = members.reduce((sum, { count }) => sum + count, 0);
    if (members.length < minNameCount || entryCount < minClusterEntryCount) continue;
    const meanCount = entryCount / members.length;
    const typicalMembers = members.filter(({ count }) => count * 8 > meanCount && count < meanCount * 8);
    for (const { index } of typicalMembers) targetIndexes[index] = typicalMembers[0]?.index ?? index;
  }
  return targetIndexes;
}

export interface TemplateIndex {
  templates: LogTemplate[];
  entryCount: number;
  /** Without color codes. */
  getEntryText(entryIndex: number): string;
  /** Returns `undefined` for an entry that cannot be compressed. */
  getTemplate(entryIndex: number): LogTemplate | undefined;
}

/** `lineCount` is an upper bound of the number of entries in `log`. */
export async function findTemplates(log: string, lineCount: number, signal: AbortSignal): Promise<TemplateIndex> {
  const templateIds = new Int32Array(lineCount).fill(-1);
  const [entryStarts, entryEnds] = [new Int32Array(lineCount), new Int32Array(lineCount)];
  const idByPattern = new Map<string, number>();
  const counts: TemplateCount[] = [];
  let entryCount = 0;
  for (const entry of iterateLogEntries(log)) {
    const text = removeColorCodes(entry.text);
    const entryIndex = entryCount++;
    entryStarts[entryIndex] = entry.start;
    entryEnds[entryIndex] = entry.start + entry.text.length;
    if (entryIndex % 16 === 0 || text.length > 500) await yieldToEventLoop(signal);
    if (text.length > maxEntryLength) continue;
    const isError = errorPattern.test(text);
    const pattern = maskVariables(text, isError) + (isError ? '!' : '.');
    if (!idByPattern.has(pattern) && counts.length < maxTemplateCount) {
      idByPattern.set(pattern, counts.push({ pattern, isError, isRecord: isRecord(text), count: 0 }) - 1);
    }
    const id = idByPattern.get(pattern) ?? -1;
    templateIds[entryIndex] = id;
    const template = counts[id];
    if (template) template.count++;
  }

  const targetIds = await clusterTemplates(counts, signal);
  const mergedCounts = counts.map(() => 0);
  targetIds.forEach(
    (targetId, id) => (mergedCounts[targetId] = (mergedCounts[targetId] ?? 0) + (counts[id]?.count ?? 0)),
  );
  const templates: LogTemplate[] = [];
  for (const [id, { isError, isRecord, pattern }] of counts.entries()) {
    await yieldToEventLoop(signal);
    const wording = pattern.replace(/\P{L}+/gu, '');
    templates.push({
      isError,
      isRecord,
      wording,
      unitlessPattern: pattern.replace(unitPattern, ''),
      entryIndexes: new Int32Array(mergedCounts[id] ?? 0),
    });
  }
  const getTargetId = (entryIndex: number) => targetIds[templateIds[entryIndex] ?? -1] ?? -1;
  const filledCounts = counts.map(() => 0);
  for (let entryIndex = 0; entryIndex < entryCount; entryIndex++) {
    if (entryIndex % 4096 === 0) await yieldToEventLoop(signal);
    const id = getTargetId(entryIndex);
    const template = templates[id];
    if (!template) continue;
    const filledCount = filledCounts[id] ?? 0;
    template.entryIndexes[filledCount] = entryIndex;
    filledCounts[id] = filledCount + 1;
  }
  return {
    templates: templates.filter(({ entryIndexes }) => entryIndexes.length > 0),
    entryCount,
    getEntryText: (entryIndex) => removeColorCodes(log.slice(entryStarts[entryIndex], entryEnds[entryIndex])),
    getTemplate: (entryIndex) => templates[getTargetId(entryIndex)],
  };
}
