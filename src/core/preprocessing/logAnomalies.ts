import { minBurstLength, type EntrySelection } from './entrySelection';
import type { Anomaly, VariableStatistics } from './logStatistics';

/** Entries that are not errors form a burst only in a run of this length. */
export const minRoutineBurstLength = 20;
/** An absence of a common value is an incident when chance would produce it in fewer than this share of logs. */
const significanceLevel = 0.01;
/** Values such as thread IDs come in short clusters, which are not incidents. */
const minAbsenceLength = 50;

/** Each entry with a rare value is selected if they are this few, or at most 10 and this share of their template. */
const [minWholeSeriesLength, maxOutlierShare] = [3, 0.01];

/** The latest occurrence of a common value. `ordinal` counts the entries of the template. */
interface Occurrence {
  entryIndex?: number;
  ordinal: number;
  maxAbsenceLength: number;
}

/** Selects the entries in which one variable has an anomalous value. */
export class AnomalyCollector {
  private readonly outlierSeries = new Map<string, number[]>();
  private readonly rareSeries = new Map<string, number[]>();
  private readonly variantSeries = new Map<string, number[]>();
  private readonly occurrences = new Map<string, Occurrence>();
  /** Consecutive entries of the template with the same `minority` value. */
  private run = { key: '', first: 0, last: 0, length: 0 };
  private ordinal = 0;
  private hasMaximum = false;

  constructor(
    private readonly statistics: VariableStatistics,
    private readonly classify: (value: string) => Anomaly | undefined,
    private readonly selection: EntrySelection,
  ) {}

  add(value: string, entryIndex: number): void {
    const anomaly = this.classify(value);
    this.ordinal++;
    if (anomaly?.key !== this.run.key) this.endRun();
    if (!anomaly) return;
    const { kind, key } = anomaly;
    if (kind === 'majority' || kind === 'minority') {
      this.addOccurrence(key, entryIndex);
      const { first, length } = this.run;
      if (kind === 'minority')
        this.run = { key, first: length ? first : entryIndex, last: entryIndex, length: length + 1 };
      return;
    }
    const seriesByKey =
      kind === 'rare' ? this.rareSeries : kind === 'variant' ? this.variantSeries : this.outlierSeries;
    if (!seriesByKey.get(key)?.push(entryIndex)) seriesByKey.set(key, [entryIndex]);
    if (this.hasMaximum || !this.statistics.isMaximum(value)) return;
    this.hasMaximum = true;
    this.selection.add(entryIndex);
  }

  end(): void {
    this.endRun();
    for (const { entryIndex, ordinal, maxAbsenceLength } of this.occurrences.values()) {
      if (this.ordinal - ordinal > maxAbsenceLength) this.selection.add(entryIndex);
    }
    for (const series of this.outlierSeries.values()) this.selection.addOutliers(series);
    for (const series of this.variantSeries.values()) {
      this.selection.add(series[0]);
      this.selection.addErrors(series);
    }
    for (const series of this.rareSeries.values()) {
      const maxLength = Math.max(minWholeSeriesLength, Math.min(minBurstLength, this.ordinal * maxOutlierShare));
      if (series.length <= maxLength) this.selection.addAll(series);
      else this.selection.addIncident(series);
    }
  }

  /** A burst may be most of the log. Its bounds are where its value stops being absent, and is absent again. */
  private addOccurrence(value: string, entryIndex: number): void {
    let previous = this.occurrences.get(value);
    if (!previous) {
      const { count, share } = this.statistics.getFrequency(value);
      const maxAbsenceLength = Math.max(minAbsenceLength, Math.log(significanceLevel / count) / Math.log(1 - share));
      this.occurrences.set(value, (previous = { ordinal: 0, maxAbsenceLength }));
    }
    if (this.ordinal - previous.ordinal - 1 > previous.maxAbsenceLength)
      this.selection.add(previous.entryIndex, entryIndex);
    previous.entryIndex = entryIndex;
    previous.ordinal = this.ordinal;
  }

  private endRun(): void {
    if (this.run.length >= minRoutineBurstLength) this.selection.add(this.run.first, this.run.last);
    this.run.length = 0;
  }
}
