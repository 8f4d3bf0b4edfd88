import { secondsPerDay } from '../text/timestamps';

/** A run of this length is a burst at any gap up to `maxDenseGap`, and is represented by its first and last entry. */
export const minBurstLength = 10;
/** A shorter run of errors is a burst too, if pauses surround it or its gaps are at most `maxShortBurstGap`. */
const [minErrorBurstLength, maxShortBurstGap] = [3, 3];
/** Entries of other templates that may interrupt a dense burst. */
const maxDenseGap = 20;
/** A pause of this many median gaps ends a burst. Among randomly timed events, 1 gap in 1,000 is that long. */
const pauseFactor = 10;
const minPauseSeconds = 60;
const maxMedianSampleSize = 1009;

/** Ascending entry indexes. */
type Series = ArrayLike<number> & Iterable<number>;

/** Calls `visit` with the first and last position of each run. `gaps[index]` separates `index` from `index + 1`. */
function visitRuns(gaps: Int32Array, maxGap: number, visit: (first: number, last: number) => void): void {
  for (let first = 0, last = 0; last <= gaps.length; last++) {
    if ((gaps[last] ?? Infinity) <= maxGap) continue;
    visit(first, last);
    first = last + 1;
  }
}

function measureGaps(series: Series, getDistance = (first: number, second: number) => second - first): Int32Array {
  return new Int32Array(Math.max(0, series.length - 1)).map((_, index) =>
    getDistance(series[index] ?? 0, series[index + 1] ?? 0),
  );
}

/** Of an evenly spaced sample, which bounds the time of the sort. */
function getMedian(gaps: Int32Array): number {
  const sampleSize = Math.min(gaps.length, maxMedianSampleSize);
  const sample = Int32Array.from(
    { length: sampleSize },
    (_, index) => gaps[Math.floor((index * gaps.length) / sampleSize)] ?? 0,
  );
  return sample.sort()[(sampleSize - 1) >> 1] ?? 0;
}

/** One flag per entry: whether it is sent. */
export class EntrySelection {
  readonly flags: Uint8Array;
  /** The time of each entry, or -1 if it has none. */
  readonly secondsOfDay: Int32Array;

  constructor(entryCount: number) {
    this.flags = new Uint8Array(entryCount);
    this.secondsOfDay = new Int32Array(entryCount).fill(-1);
  }

  add(...entryIndexes: (number | undefined)[]): void {
    for (const entryIndex of entryIndexes) if (entryIndex !== undefined) this.flags[entryIndex] = 1;
  }

  addAll(series: Series): void {
    for (const entryIndex of series) this.flags[entryIndex] = 1;
  }

  /** Selects the first and last entry of `series` and of each of its bursts of `minLength` or more entries. */
  addIncident(series: Series, minLength = minBurstLength): void {
    this.add(series[0], series[series.length - 1]);
    const gaps = measureGaps(series);
    this.addRunBounds(series, gaps, pauseFactor * getMedian(gaps), minLength);
    this.addRunBounds(series, gaps, maxDenseGap, minBurstLength);
    this.addRunBounds(series, gaps, 1, Math.max(minLength, minBurstLength / 2));
    this.addTimedBursts(series, minLength);
  }

  /** As `addIncident`, with shorter bursts. Of a few scattered errors, the count and the last time suffice. */
  addErrors(series: Series): void {
    if (series.length >= minBurstLength) this.addIncident(series, minErrorBurstLength);
    else this.addRunBounds(series, measureGaps(series), maxShortBurstGap, minErrorBurstLength);
  }

  /** Selects every entry of `series` except the inner ones of a burst. */
  addOutliers(series: Series): void {
    visitRuns(measureGaps(series), maxDenseGap, (first, last) => {
      if (last - first + 1 < minBurstLength) for (let index = first; index <= last; index++) this.add(series[index]);
    });
    this.addIncident(series);
  }

  /** In a log that has only errors, no entry lies between two bursts, and only time separates them. */
  private addTimedBursts(series: Series, minLength: number): void {
    const gaps = measureGaps(series, (firstIndex, secondIndex) => {
      const [first = -1, second = -1] = [this.secondsOfDay[firstIndex], this.secondsOfDay[secondIndex]];
      const distance = first < 0 || second < 0 ? 0 : Math.abs(second - first);
      return Math.min(distance, secondsPerDay - distance);
    });
    this.addRunBounds(series, gaps, Math.max(minPauseSeconds, pauseFactor * getMedian(gaps)), minLength);
  }

  private addRunBounds(series: Series, gaps: Int32Array, maxGap: number, minLength: number): void {
    visitRuns(gaps, maxGap, (first, last) => {
      if (last - first + 1 >= minLength) this.add(series[first], series[last]);
    });
  }
}
