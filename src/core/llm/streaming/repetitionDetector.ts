import { applyDelta, type TextDelta } from '../../../shared/textDelta';

/** A loop is at least this long and has at least this many repeats, so that tables and refrains do not count. */
const minLoopLength = 4096;
const minRepeatCount = 8;
const maxPeriod = 4096;
const probeLength = 64;
const maxCandidateCount = 32;
const checkInterval = 2048;
const maxTailLength = maxPeriod * (minRepeatCount + 2);

/** Sentences that recur with other numbers or in another order are weaker evidence than an exact period. */
const minRecurringLength = 16_384;
const sentenceEndPattern = /[.!?] |[\n。！？\]】]/g;
/** The number of a list item, a heading, a table row or a citation marker, which a looping model keeps incrementing. */
const counterPattern = /^[\s#*>|(（第-]*\d+(?=\.(?!\d)|[)、）点条]| ?\|)|[[【][^\w\s]\d+(?=[\]】]$)/g;

/** Returns the length of the loop at the end of `text`, without its first repeat. */
function findLoopLength(text: string): number | undefined {
  const probe = text.slice(-probeLength);
  let index = text.length - probeLength;
  for (let count = 0; count < maxCandidateCount && index > 0; count++) {
    index = text.lastIndexOf(probe, index - 1);
    const period = text.length - probeLength - index;
    if (index < 0 || period > maxPeriod) return undefined;
    let start = index;
    while (start > 0 && text[start - 1] === text[start - 1 + period]) start--;
    const length = text.length - start;
    if (length < Math.max(minLoopLength, period * minRepeatCount)) continue;
    // The first repeat must not end inside a surrogate pair.
    return length - period + (/[\udc00-\udfff]/.test(text.charAt(start + period)) ? 1 : 0);
  }
  return undefined;
}

/** Finds a long run of sentences that have all occurred before. */
class RecurrenceDetector {
  private readonly sentences = new Set<string>();
  private incompleteSentence = '';
  /** The distinct sentences since the last new one, and their total length. */
  private run = { sentences: new Set<string>(), distinctLength: 0, length: 0 };

  /** Returns the length of the loop at the end of the text, after `delta` is appended to it. */
  findLoopLength(delta: string): number | undefined {
    const text = this.incompleteSentence + delta;
    let start = 0;
    for (const { 0: terminator, index } of text.matchAll(sentenceEndPattern)) {
      this.addSentence(text.slice(start, index + terminator.length));
      start = index + terminator.length;
    }
    this.incompleteSentence = text.slice(start);
    if (this.incompleteSentence.length > maxPeriod) {
      this.addSentence(this.incompleteSentence);
      this.incompleteSentence = '';
    }
    const { length, distinctLength } = this.run;
    const isLoop = length >= Math.max(minRecurringLength, distinctLength * (minRepeatCount - 1));
    return isLoop ? length + this.incompleteSentence.length : undefined;
  }

  private addSentence(text: string): void {
    const { run } = this;
    const sentence = text.replace(counterPattern, '');
    if (!this.sentences.has(sentence)) {
      this.sentences.add(sentence);
      if (run.length > 0) this.run = { sentences: new Set(), distinctLength: 0, length: 0 };
      return;
    }
    if (!run.sentences.has(sentence)) run.distinctLength += text.length;
    run.sentences.add(sentence);
    run.length += text.length;
  }
}

/** Detects a text that only repeats itself, in time that is linear in the text's length. */
export class RepetitionDetector {
  private tail = '';
  private tailStart = 0;
  private uncheckedLength = 0;
  private recurrenceDetector = new RecurrenceDetector();

  /** Returns the length of the text up to the end of the loop's first repeat, if the text ends in a loop. */
  findLoop({ keep, delta }: TextDelta): number | undefined {
    if (keep < this.tailStart + this.tail.length) {
      this.recurrenceDetector = new RecurrenceDetector();
      this.uncheckedLength = 0;
    }
    this.tail = applyDelta(this.tail, { keep: Math.max(0, keep - this.tailStart), delta });
    this.tailStart = Math.min(this.tailStart, keep);
    this.uncheckedLength += delta.length;
    if (this.uncheckedLength < checkInterval) return undefined;
    const { tail, tailStart } = this;
    const loopLength =
      findLoopLength(tail) ?? this.recurrenceDetector.findLoopLength(tail.slice(-this.uncheckedLength));
    this.uncheckedLength = 0;
    this.tail = tail.slice(-maxTailLength);
    this.tailStart += tail.length - this.tail.length;
    return loopLength === undefined ? undefined : tailStart + tail.length - loopLength;
  }
}
