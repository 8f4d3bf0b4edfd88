// Only the tail of a streaming text can still change, so only the tail is parsed again. If it starts inside a list,
// quote, table, code block or paragraph, it gets a synthetic prefix that opens the same blocks:
//
//     1. Steps            1. #
//        - one      ->       - three
//        - two
//        - three
import type { Block } from './block';
import { parseBlocks, type ParseResult } from './blockParser';
import { removeAmbiguousLine } from './incompleteSyntax';
import type { LazyRenderers } from './lazyRenderers';
import { splitLongParagraphs } from './paragraphSegments';
import type { References } from './parser';

interface Tail {
  /** Synthetic lines that replace everything before `text`. */
  prefix: string;
  text: string;
  /** The blocks in which `text` starts, outermost first. */
  ancestors: Pick<Block, 'type' | 'attrs' | 'frozenChildCount'>[];
  references: References;
}

export const createTail = (text: string): Tail => ({ prefix: '', text, ancestors: [], references: {} });

interface TailParseResult extends ParseResult {
  /** Whether appended text can extend the last block. */
  isStreaming: boolean;
  /** The tail to parse next, after `root` is rendered. */
  nextTail: Tail;
}

/** Returns undefined if the text changed the type of an ancestor, as a setext underline does to a paragraph. */
export function parseTail(tail: Tail, renderers: LazyRenderers): TailParseResult | undefined {
  const fullText = tail.prefix + tail.text;
  const source = removeAmbiguousLine(fullText);
  const result = parseBlocks(source, tail.references, renderers);
  if (!restoreAncestors(result.root, tail)) return undefined;
  splitLongParagraphs(result.root, source);
  const isStreaming = !/\n\r?\n$/.test(source.slice(-3));

  const path = findResumePath(result.root, source);
  const resumeBlock = path?.pop();
  if (!path || !resumeBlock) return { ...result, isStreaming, nextTail: tail };
  const { references } = tail;
  for (const { label, end } of result.definitions) {
    const reference = result.references[label];
    if (reference && end <= resumeBlock.start) references[label] = reference;
  }
  const ancestors = path.map(({ type, attrs, frozenChildCount, children }, depth) => ({
    type,
    attrs,
    frozenChildCount: frozenChildCount + children.indexOf(path[depth + 1] ?? resumeBlock),
  }));
  const text = fullText.slice(resumeBlock.start);
  return { ...result, isStreaming, nextTail: { prefix: buildPrefix(path, source), text, ancestors, references } };
}

/** Removes the blocks that lie in `prefix`, and restores the attributes of the blocks that it opened. */
function restoreAncestors(root: Block, { prefix, ancestors }: Tail): boolean {
  let block: Block | undefined = root;
  for (const { type, attrs, frozenChildCount } of ancestors) {
    if (block?.type !== type) return false;
    block.attrs = attrs;
    block.frozenChildCount = frozenChildCount;
    block.children = block.children.filter((child) => child.end > prefix.length);
    if (type === 'paragraph') block.content = block.content.slice(1);
    block = block.children[0];
  }
  return true;
}

/** Returns the path from `block` to the last descendant at which parsing can resume. */
function findResumePath(block: Block, source: string): Block[] | undefined {
  for (let index = block.children.length - 1, child; (child = block.children[index]); index--) {
    const childPath = findResumePath(child, source);
    if (childPath) return [block, ...childPath];
    if (index > 0 && !child.dependsOnPrevious && hasFinalType(child, source)) return [block, child];
  }
  return undefined;
}

/** The first characters determine most block types. A formula needs one complete line, and a table needs two. */
function hasFinalType({ type, start }: Block, source: string): boolean {
  if (type === 'table') return /^[^\n]*\n[^\n]*\n/.test(source.slice(start));
  return !type.includes('math') || source.includes('\n', start);
}

const prefixBlockTypes = new Set(['blockquote', 'list_item', 'fence', 'table', 'paragraph']);

function buildPrefix(ancestors: Block[], source: string): string {
  // Blocks that start on the same line share one entry, which the innermost block overwrites.
  const linesByStart = new Map<number, string>();
  for (const [depth, { type, start }] of ancestors.entries()) {
    if (!prefixBlockTypes.has(type)) continue;
    const matchAtStart = (pattern: string) => {
      const stickyPattern = new RegExp(pattern, 'y');
      stickyPattern.lastIndex = start;
      return stickyPattern.exec(source)?.[0] ?? '';
    };
    const markerCount = ancestors
      .slice(0, depth + 1)
      .filter((block) => block.type === 'blockquote' || (block.type === 'list_item' && block.start === start)).length;
    const markers = String.raw`(?:[ \t]*(?:[>*+-]|\d+[.)])){${markerCount}}`;
    if (type === 'fence') linesByStart.set(start, matchAtStart('[^\\n]*\\n'));
    else if (type === 'table') linesByStart.set(start, matchAtStart('[^\\n]*\\n[^\\n]*\\n'));
    else if (type === 'paragraph') linesByStart.set(start, matchAtStart(`${markers}[ \\t]*`) + 'x');
    else {
      // The next line cannot continue an empty heading. The spaces before it set the indentation of a list item.
      const lineStart = matchAtStart(`${markers}(?: {1,4}|\\t)(?=\\S)`) || matchAtStart(markers) + ' ';
      linesByStart.set(start, lineStart + '#\n');
    }
  }
  return [...linesByStart.values()].join('');
}
