import { findTimestamp } from '../text/timestamps';
import { yieldToEventLoop } from '../util/async';
import { EntrySelection } from './entrySelection';
import { AnomalyCollector, minRoutineBurstLength } from './logAnomalies';
import { createEntryMatcher } from './logQuery';
import { VariableStatistics } from './logStatistics';
import { visitVariables, type LogTemplate, type TemplateIndex } from './logTemplates';

/** Bounds memory. The entries of templates past this limit are all selected, since their outliers are unknown. */
const maxVariableCount = 20_000;
/** The entries with the same terms of the question are all selected up to this count, and those at its times up to that. */
const [maxTermMatchCount, maxTimeMatchCount] = [500, 2000];
/** A template up to this size is a candidate for being sent whole. */
const maxSmallTemplateSize = 7;
/** Entries in another unit are outliers when their message has this many times as many in its usual unit. */
const usualUnitRatio = 10;
/** Optional entries are selected when they are at most this share of all entries. */
const maxOptionalEntryShare = 0.02;

export interface TemplateSummary {
  variables: VariableStatistics[];
  lastTimestamp?: string;
}

async function visitEntries(
  index: TemplateIndex,
  signal: AbortSignal,
  visit: (text: string, entryIndex: number) => void,
) {
  for (let entryIndex = 0; entryIndex < index.entryCount; entryIndex++) {
    const text = index.getEntryText(entryIndex);
    if (entryIndex % 16 === 0 || text.length > 500) await yieldToEventLoop(signal);
    visit(text, entryIndex);
  }
}

function createStatistics(text: string, start: number, end: number, isInError: boolean): VariableStatistics {
  const label = /(?<![\w.])[A-Za-z]\w*"? ?[=:] ?"?$|(?<![\w.])[A-Za-z]{2,} $/.exec(
    text.slice(Math.max(0, start - 32), start),
  );
  const unit = /^(?: ?(?:[nuµm]?s|sec|min|[kKMGT]i?B|bytes)\b|%|毫秒)/.exec(text.slice(end, end + 8));
  // A number before the first word is a process or thread ID, and one after an address is a port.
  const prefix = text.slice(Math.max(0, start - 64), start);
  const canBeErrorCode = isInError && !unit && /\p{L}/u.test(prefix) && !/\d:$/.test(prefix);
  return new VariableStatistics(label?.[0] ?? '', unit?.[0] ?? '', canBeErrorCode);
}

async function summarizeTemplates(index: TemplateIndex, selection: EntrySelection, signal: AbortSignal) {
  const summaries = new Map<LogTemplate, TemplateSummary>();
  let variableCount = 0;
  await visitEntries(index, signal, (text, entryIndex) => {
    const template = index.getTemplate(entryIndex);
    const timestamp = findTimestamp(text);
    selection.secondsOfDay[entryIndex] = timestamp?.secondOfDay ?? -1;
    if (template?.entryIndexes[0] === entryIndex && !template.isRecord && variableCount < maxVariableCount) {
      summaries.set(template, { variables: [] });
    }
    const summary = template && summaries.get(template);
    if (!summary) {
      selection.add(entryIndex);
      return;
    }
    if (template.entryIndexes.at(-1) === entryIndex) summary.lastTimestamp = timestamp?.text;
    if (template.entryIndexes.length === 1) return;
    visitVariables(text, template, (value, variableIndex, offset) => {
      if (variableIndex === summary.variables.length) variableCount++;
      (summary.variables[variableIndex] ??= createStatistics(
        text,
        offset,
        offset + value.length,
        template.isError,
      )).add(value);
    });
  });
  return summaries;
}

async function selectAnomalies(
  index: TemplateIndex,
  summaries: Map<LogTemplate, TemplateSummary>,
  selection: EntrySelection,
  signal: AbortSignal,
): Promise<void> {
  const collectorsByTemplate = new Map<LogTemplate, (AnomalyCollector | undefined)[]>();
  for (const [template, { variables }] of summaries) {
    await yieldToEventLoop(signal);
    const collectors = variables.map((statistics) => {
      const classify = statistics.createAnomalyDetector();
      return classify && new AnomalyCollector(statistics, classify, selection);
    });
    if (collectors.some(Boolean)) collectorsByTemplate.set(template, collectors);
  }
  if (collectorsByTemplate.size === 0) return;
  await visitEntries(index, signal, (text, entryIndex) => {
    const template = index.getTemplate(entryIndex);
    const collectors = template && collectorsByTemplate.get(template);
    if (!collectors) return;
    visitVariables(text, template, (value, variableIndex) => collectors[variableIndex]?.add(value, entryIndex));
  });
  for (const collector of [...collectorsByTemplate.values()].flat()) {
    await yieldToEventLoop(signal);
    collector?.end();
  }
}

async function selectMatches(
  index: TemplateIndex,
  question: string,
  selection: EntrySelection,
  signal: AbortSignal,
): Promise<void> {
  const matchEntry = createEntryMatcher(question);
  if (!matchEntry) return;
  const groups = new Map<
    string,
    { seriesByTemplate: Map<LogTemplate | undefined, number[]>; remainingCount: number }
  >();
  await visitEntries(index, signal, (text, entryIndex) => {
    const match = matchEntry(text);
    if (!match) return;
    const key = `${match.intervalIndex} ${match.termIndexes.join()}`;
    let group = groups.get(key);
    if (!group) {
      const remainingCount = match.intervalIndex < 0 ? maxTermMatchCount : maxTimeMatchCount;
      groups.set(key, (group = { seriesByTemplate: new Map(), remainingCount }));
    }
    group.remainingCount--;
    const template = index.getTemplate(entryIndex);
    if (!group.seriesByTemplate.get(template)?.push(entryIndex)) group.seriesByTemplate.set(template, [entryIndex]);
  });
  for (const { seriesByTemplate, remainingCount } of groups.values()) {
    for (const series of seriesByTemplate.values()) {
      await yieldToEventLoop(signal);
      if (remainingCount >= 0) selection.addAll(series);
      else selection.addIncident(series);
    }
  }
}

/** Selects the bounds of each long run of consecutive entries with the same wording. */
async function selectRuns(index: TemplateIndex, selection: EntrySelection, signal: AbortSignal): Promise<void> {
  for (let first = 0, last = 0; last < index.entryCount; last++) {
    if (last % 4096 === 0) await yieldToEventLoop(signal);
    if (index.getTemplate(last + 1)?.wording === index.getTemplate(last)?.wording) continue;
    if (last - first + 1 >= minRoutineBurstLength) selection.add(first, last);
    first = last + 1;
  }
}

/** `1.2s` among values such as `35ms` has its own template, so the statistics of that template cannot find it. */
async function selectUnitOutliers({ templates }: TemplateIndex, selection: EntrySelection, signal: AbortSignal) {
  for (const group of Map.groupBy(templates, ({ unitlessPattern }) => unitlessPattern).values()) {
    await yieldToEventLoop(signal);
    const usualCount = group.reduce((count, { entryIndexes }) => Math.max(count, entryIndexes.length), 0);
    for (const { entryIndexes } of group) {
      if (entryIndexes.length * usualUnitRatio <= usualCount) selection.addOutliers(entryIndexes);
    }
  }
}

/** Adds all entries of small templates and the last entry of the others, if the selection then stays small. */
function selectOptionalEntries({ templates, entryCount }: TemplateIndex, selection: EntrySelection): void {
  const optionalIndexes = templates.flatMap(({ entryIndexes }) => [
    ...entryIndexes.subarray(entryIndexes.length <= maxSmallTemplateSize ? 0 : -1),
  ]);
  if (optionalIndexes.length <= entryCount * maxOptionalEntryShare) selection.addAll(optionalIndexes);
}

/** Selects the first entry of each template, the bounds of bursts, anomalies, and the entries that `question` names. */
export async function selectEntries(index: TemplateIndex, question: string, signal: AbortSignal) {
  const selection = new EntrySelection(index.entryCount);
  const summaries = await summarizeTemplates(index, selection, signal);
  for (const { isError, entryIndexes } of index.templates) {
    await yieldToEventLoop(signal);
    selection.add(entryIndexes[0]);
    if (isError) selection.addErrors(entryIndexes);
  }
  await selectRuns(index, selection, signal);
  await selectAnomalies(index, summaries, selection, signal);
  await selectUnitOutliers(index, selection, signal);
  await selectMatches(index, question, selection, signal);
  selectOptionalEntries(index, selection);
  return { isSelected: selection.flags, summaries };
}
