/** A variable with more distinct values than this is an identifier or a measurement, not a category. */
const maxCategoryCount = 12;
/** Up to this many values of a variable in an error may be codes, which make errors distinct. */
const maxErrorVariantCount = 64;
/** With fewer values, a variable has no distribution from which one could deviate. */
const minSampleSize = 8;
const maxListedValueCount = 4;
/** A category is rare when the most common one occurs this many times as often. */
const rareCategoryRatio = 4;
const bucketsPerOctave = 2;
/** Outliers are separated from the other values by at least this many empty buckets: a factor of about 3. */
const minGapBucketCount = 3;
const maxOutlierShare = 0.4;
/** Without such a gap, outliers are more than this many buckets above `tailQuantile`: a factor of about 4. */
const minTailBucketCount = 4;
const tailQuantile = 0.95;
/** In a sample below `minSampleSize`, an outlier is this many times the minimum. */
const smallSampleOutlierRatio = 10;

/** The form of an error code, a status or a line number. IDs and addresses are longer. */
const codePattern = /^(?:-?\d{1,6}|0x[\da-f]{1,8}|(?=.*[g-z])\w{1,8})$/i;
const numberPattern = /^-?\d{1,15}(\.\d+)?$/;

function increment<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/**
 * `outlier`: a number far from the others. `rare`: an uncommon category, or text among numbers.
 * `variant`: one of several codes of an error. `majority`: the most common category. `minority`: any other category.
 */
export interface Anomaly {
  kind: 'outlier' | 'rare' | 'variant' | 'minority' | 'majority';
  /** Equal for the values of one variable that belong to the same incident. */
  key: string;
}

/** The distribution of the values of one variable of a template. */
export class VariableStatistics {
  private count = 0;
  private numberCount = 0;
  private min = Infinity;
  private max = -Infinity;
  /** Makes the last decimal of the first number a unit, so that 0.02 and 0.9 seconds fall in distant buckets. */
  private scale = 1;
  /** Undefined once there are too many to be categories or variants of an error. */
  private categoryCounts: Map<string, number> | undefined = new Map();
  /** A histogram of the numbers, on a logarithmic scale. */
  private readonly bucketCounts = new Map<number, number>();

  /** `label` is the text before the variable, such as `status=`, and `unit` the text after it. */
  constructor(
    private readonly label: string,
    private readonly unit: string,
    /** Stays true while all values match `codePattern`. */
    private isErrorCode: boolean,
  ) {}

  add(value: string): void {
    this.count++;
    if (this.categoryCounts) {
      increment(this.categoryCounts, value);
      this.isErrorCode &&= codePattern.test(value);
      const maxSize = this.isErrorCode ? maxErrorVariantCount : maxCategoryCount;
      if (this.categoryCounts.size > maxSize) this.categoryCounts = undefined;
    }
    if (!numberPattern.test(value)) return;
    const number = Number(value);
    if (this.numberCount++ === 0) this.scale = 10 ** Math.min(3, value.split('.')[1]?.length ?? 0);
    this.min = Math.min(this.min, number);
    this.max = Math.max(this.max, number);
    increment(this.bucketCounts, this.toBucket(number));
  }

  /** Returns a function that classifies one of the added values, or `undefined` if none of them is anomalous. */
  createAnomalyDetector(): ((value: string) => Anomaly | undefined) | undefined {
    const variantCount = this.isErrorCode ? (this.categoryCounts?.size ?? 0) : 0;
    if (variantCount > 1) return (value) => ({ kind: 'variant', key: value });
    const isNumeric = this.numberCount >= this.count * 0.98;
    if (this.count < minSampleSize) {
      const threshold = Math.max(this.min, 1 / this.scale) * smallSampleOutlierRatio;
      if (!isNumeric || this.max < threshold) return undefined;
      return (value) => (Number(value) >= threshold ? { kind: 'outlier', key: '' } : undefined);
    }
    const categories = this.getCategories();
    const [majorityValue, highestCount = 0] = categories[0] ?? [];
    const { low, high, gapBuckets } = this.findTypicalBuckets();
    const hasOutliers = isNumeric && (low > -Infinity || high < Infinity);
    const hasText = isNumeric && this.numberCount < this.count;
    if (categories.length < 2 && !hasText && !hasOutliers) return undefined;
    return (value) => {
      const isNumber = numberPattern.test(value);
      const bucket = this.toBucket(Number(value));
      const isRare = categories.length < 2 || this.getFrequency(value).count * rareCategoryRatio <= highestCount;
      if (isRare && hasOutliers && isNumber && (bucket < low || bucket > high)) {
        // Each order of magnitude is a series, so that a burst of slow requests does not hide a far slower one.
        return {
          kind: 'outlier',
          key: `${bucket < low ? '<' : '>'}${gapBuckets.findLastIndex((gap) => gap < bucket)}`,
        };
      }
      if (categories.length < 2) return hasText && !isNumber ? { kind: 'rare', key: '' } : undefined;
      if (isRare) return { kind: 'rare', key: value };
      return { kind: value === majorityValue ? 'majority' : 'minority', key: value };
    };
  }

  getFrequency(category: string): { count: number; share: number } {
    const count = this.categoryCounts?.get(category) ?? 0;
    return { count, share: count / this.count };
  }

  /** Whether `value` is the largest number. */
  isMaximum(value: string): boolean {
    return Number(value) === this.max;
  }

  /** Returns the counts of the categories or the range of the numbers, or `undefined` if neither is informative. */
  format(): string | undefined {
    const categories = this.getCategories();
    if (categories.length === 1 || (this.label === '' && this.unit === '')) return undefined;
    if (categories.length > 1 && categories.length <= maxListedValueCount) {
      return this.label + categories.map(([value, count]) => `${value}${this.unit} ×${count}`).join(', ');
    }
    return this.numberCount >= this.count * 0.98 ? `${this.label}${this.min} to ${this.max}${this.unit}` : undefined;
  }

  private toBucket(value: number): number {
    return Math.sign(value) * Math.ceil(Math.log2(1 + Math.abs(value) * this.scale) * bucketsPerOctave);
  }

  /** In descending order of count. Empty when the values rarely repeat. */
  private getCategories(): [value: string, count: number][] {
    const categories = [...(this.categoryCounts ?? [])].sort(([, a], [, b]) => b - a);
    return categories.length * 3 <= this.count || categories.length === 1 ? categories : [];
  }

  /**
   * Returns the bounds of the buckets around the median that no wide gap divides, and the bucket below each wide gap.
   * A bound is infinite if nothing is past it.
   */
  private findTypicalBuckets(): { low: number; high: number; gapBuckets: number[] } {
    const gapBuckets: number[] = [];
    const buckets = [...this.bucketCounts].sort(([a], [b]) => a - b);
    let [low, high] = [-Infinity, Infinity];
    let countBelow = 0;
    for (const [index, [bucket, count]] of buckets.entries()) {
      countBelow += count;
      const nextBucket = buckets[index + 1]?.[0] ?? bucket;
      const tailBucket = bucket + minTailBucketCount;
      if (countBelow >= this.numberCount * tailQuantile && tailBucket < this.toBucket(this.max))
        high = Math.min(high, tailBucket);
      if (nextBucket - bucket <= minGapBucketCount) continue;
      gapBuckets.push(bucket);
      if (countBelow <= this.numberCount * maxOutlierShare) low = nextBucket;
      else if (countBelow >= this.numberCount * (1 - maxOutlierShare)) high = Math.min(high, bucket);
    }
    // Uniformly distributed identifiers also have sparse small values, so a low outlier needs a narrow typical range.
    const highestBucket = Math.min(high, buckets.at(-1)?.[0] ?? 0);
    return { low: highestBucket - low <= 4 * bucketsPerOctave ? low : -Infinity, high, gapBuckets };
  }
}
