import { findSplicePoint } from '../../src/core/llm/streaming/continuation';
import { containsRestart } from '../../src/core/llm/streaming/restartDetector';
import { readFaithBench } from './datasets';
import { Metric } from './report';

const cutFractions = [0.05, 0.2, 0.4, 0.6, 0.8, 0.95];

const isRegenerated = (partialText: string, newText: string) =>
  findSplicePoint(partialText, partialText.slice(-48) + newText, true) === 'unproved' ||
  containsRestart(partialText + newText, partialText.length);

/** Cuts each summary, and continues it with its own remainder or with another model's summary of the same source. */
export function evaluateRestarts(dataDirectory: string): Metric[] {
  const remainder = new Metric('FaithBench: true continuations regenerated');
  const atJoint = new Metric('FaithBench: reworded restarts found, in a new paragraph at the joint');
  const afterSentence = new Metric('FaithBench: reworded restarts found, after the cut sentence');
  for (const samples of Map.groupBy(readFaithBench(dataDirectory), ({ source }) => source).values()) {
    for (const [index, { summary, half }] of samples.length > 1 ? samples.entries() : []) {
      const text = summary.trim();
      const restart = `\n\n${samples[(index + 1) % samples.length].summary.trim()}`;
      for (const cutOffset of cutFractions.map((fraction) => Math.ceil(text.length * fraction))) {
        const [partialText, rest] = [text.slice(0, cutOffset), text.slice(cutOffset)];
        remainder.add(isRegenerated(partialText, rest), half);
        atJoint.add(isRegenerated(partialText, restart), half);
        afterSentence.add(isRegenerated(partialText, /^[^.]*\.?/.exec(rest)[0] + restart), half);
      }
    }
  }
  return [remainder, atJoint, afterSentence];
}
