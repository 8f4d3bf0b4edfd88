// Annotations pass through the inline parser as zero-width tokens, because a placeholder character inserted into the
// text could change how it parses.
import type { MarkdownIt, StateInline } from 'markdown-it';
import { computeSourceOffsets, type Anchor, type Block, type Wrapper } from './block';

/** All offsets are in the Markdown text. */
export interface Annotations {
  /** Elements to insert, such as citation chips. */
  widgets: readonly { answerOffset: number; element: Element }[];
  /** Ranges to wrap. Where two overlap, the one that starts later is the inner one. */
  ranges: readonly ({ start: number; end: number } & Wrapper)[];
}

/** Gives each widget to the leaf block that contains or precedes it, and each range to all leaves that it overlaps. */
export function assignAnnotations(root: Block, source: string, { widgets, ranges }: Annotations): void {
  const pendingWidgets = widgets.toSorted((a, b) => a.answerOffset - b.answerOffset);
  const findOverlappingRanges = createRangeSweep(ranges);
  const leaves = getLeaves(root);
  let leafStart = source.length;
  for (let leaf; (leaf = leaves.pop());) {
    const offsets = computeSourceOffsets(leaf.content, source, Math.min(leafStart, leaf.end));
    leafStart = offsets[0] ?? leaf.start;
    const leafEnd = (offsets.at(-1) ?? leafStart) + 1;
    const toContentOffset = (sourceOffset: number) => countValuesBelow(offsets, sourceOffset);
    const rangeStarts: Anchor[] = [];
    const rangeEnds: Anchor[] = [];
    for (const { start, end, tag, attrs } of findOverlappingRanges(leafStart, leafEnd)) {
      const [startOffset, endOffset] = [toContentOffset(start), toContentOffset(end)];
      if (startOffset >= endOffset) continue;
      // The renderer identifies a range by the identity of these objects.
      const wrapper = { tag, attrs: { ...attrs } };
      rangeStarts.push({ kind: 'rangeStart', offset: startOffset, wrapper });
      rangeEnds.push({ kind: 'rangeEnd', offset: endOffset, wrapper });
    }
    const firstIndex =
      leaves.length > 0 ? pendingWidgets.findLastIndex(({ answerOffset }) => answerOffset <= leafStart) + 1 : 0;
    const widgetAnchors = pendingWidgets.splice(firstIndex).map<Anchor>(({ answerOffset, element }) => ({
      kind: 'widget',
      offset: toContentOffset(answerOffset),
      widget: { key: element, createElement: () => element },
    }));
    leaf.anchors = [...rangeEnds, ...widgetAnchors, ...rangeStarts].sort((a, b) => a.offset - b.offset);
  }
}

/**
 * Returns a function that finds the ranges that overlap `start` to `end`, in the order of `ranges`. Its arguments must
 * not increase from call to call, so that each call visits only the ranges near them.
 */
function createRangeSweep(ranges: Annotations['ranges']) {
  const pendingEntries = ranges.map((range, index) => ({ range, index })).sort((a, b) => a.range.end - b.range.end);
  let activeEntries: typeof pendingEntries = [];
  return (start: number, end: number) => {
    for (let entry; (entry = pendingEntries.at(-1)) && entry.range.end > start; pendingEntries.pop()) {
      activeEntries.push(entry);
    }
    activeEntries = activeEntries.filter(({ range }) => range.start < end).sort((a, b) => a.index - b.index);
    return activeEntries.map(({ range }) => range);
  };
}

function countValuesBelow(sortedValues: readonly number[], limit: number): number {
  let [low, high] = [0, sortedValues.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sortedValues[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const getLeaves = (block: Block): Block[] =>
  block.content && block.children[0]?.type !== 'segment'
    ? [block]
    : block.children.flatMap((child) => getLeaves(child));

/** Emits an `anchor` token for each of `env.anchorStack`, and pops it. */
export function installAnchorRule(md: MarkdownIt): void {
  const [textRule] = md.inline.ruler.getRules('');
  md.inline.ruler.at('text', (state, silent) => {
    const anchorStack = state.env.anchorStack as Anchor[];
    const { posMax } = state;
    if (!silent) {
      pushReachedAnchors(state, anchorStack);
      state.posMax = Math.min(posMax, anchorStack.at(-1)?.offset ?? posMax);
    }
    const isMatch = textRule?.(state, silent) ?? false;
    state.posMax = posMax;
    return isMatch;
  });
}

function pushReachedAnchors(state: StateInline, anchorStack: Anchor[]): void {
  for (let anchor; (anchor = anchorStack.at(-1)) && anchor.offset <= state.pos; anchorStack.pop()) {
    state.push('anchor', '', 0).meta = { anchor };
  }
}
