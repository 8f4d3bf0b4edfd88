import type { Token } from 'markdown-it';
import { t } from '../../shared/l10n';
import type { Anchor, Block, Wrapper } from './block';
import { createFormula, type LazyRenderers } from './lazyRenderers';
import { tokenizeInline, type References } from './parser';
import { createVirtualElement as h, isElement, type VirtualElement, type VirtualNode } from './virtualDom';

export interface RenderContext {
  references: References;
  renderers: LazyRenderers;
}

/** Markdown does not limit the nesting of emphasis, but the browser limits the depth of the DOM. */
const maxNestingDepth = 20;

/** `wrappers` is ordered from outermost to innermost. */
export const wrapNode = (node: VirtualNode, wrappers: Wrapper[]): VirtualNode =>
  wrappers.reduceRight<VirtualNode>((child, wrapper) => ({ ...wrapper, children: [child] }), node);

export function renderInline(block: Block, isStreaming: boolean, context: RenderContext): VirtualNode[] {
  const rootNodes: VirtualNode[] = [];
  const ancestorSiblings: VirtualNode[][] = [];
  let siblings = rootNodes;
  /** The siblings of the open link, if there is one. */
  let linkSiblings: VirtualNode[] | undefined;
  /** The wrapper of each open range, outermost first, and whether it has wrapped a node. */
  const openRanges = new Map<Wrapper, boolean>();

  function appendNode(node: VirtualNode): void {
    if (openRanges.size > 0) node = wrapNode(node, [...openRanges.keys()]);
    for (const wrapper of openRanges.keys()) openRanges.set(wrapper, true);
    appendMerged(siblings, node);
  }

  function openElement(tag: string, attrs?: VirtualElement['attrs']): void {
    if (ancestorSiblings.push(siblings) > maxNestingDepth) return;
    const children: VirtualNode[] = [];
    siblings.push(h(tag, attrs, children));
    siblings = children;
  }

  function closeElement(): void {
    siblings = ancestorSiblings.pop() ?? rootNodes;
    if (siblings === linkSiblings) linkSiblings = undefined;
  }

  function openLink(url: string): void {
    if (linkSiblings) {
      openElement('span');
      return;
    }
    linkSiblings = siblings;
    // The click handler reads the URL from `title`, so the tooltip always shows the URL that opens.
    if (isHttpUrl(url)) openElement('a', { class: 'md-link', role: 'link', tabindex: '0', title: url });
    else openElement('span', url ? { title: url } : { class: 'md-link' });
  }

  function appendAnchor(anchor: Anchor): void {
    if (anchor.kind === 'widget') (linkSiblings ?? siblings).push(anchor.widget);
    else if (anchor.kind === 'rangeStart') openRanges.set(anchor.wrapper, false);
    else {
      // Both anchors of a range inside a code span or a formula follow that token, so the range wraps all of it.
      const atomicNode = !openRanges.get(anchor.wrapper) && typeof siblings.at(-1) === 'object' && siblings.pop();
      if (atomicNode) siblings.push(wrapNode(atomicNode, [anchor.wrapper]));
      openRanges.delete(anchor.wrapper);
    }
  }

  function appendToken(token: Token): void {
    if (token.type === 'link_open') openLink(String(token.attrGet('href') ?? ''));
    else if (token.nesting > 0) openElement(token.tag);
    else if (token.nesting < 0) closeElement();
    else if (token.type === 'anchor') appendAnchor(token.meta?.anchor as Anchor);
    else if (token.type === 'code_inline') appendNode(h('code', {}, [token.content]));
    else if (token.type.endsWith('math')) {
      appendNode(createFormula(token.content, token.type === 'display_math', context.renderers));
    } else if (token.tag === 'br') siblings.push(h('br'));
    else if (token.type === 'image') {
      const url = String(token.attrGet('src') ?? '');
      openLink(url);
      if (token.content.trim()) token.children?.forEach(appendToken);
      else appendNode(isHttpUrl(url) ? url : t('Image'));
      closeElement();
    } else if (block.type === 'td' || block.type === 'th') {
      // A table cell cannot contain a newline, so models write <br>.
      for (const [index, text] of token.content.split(/<br ?\/?>/i).entries()) {
        if (index > 0) siblings.push(h('br'));
        if (text) appendNode(text);
      }
    } else if (token.content) appendNode(token.content);
  }

  const anchorStack = block.anchors.toReversed();
  tokenizeInline(block.content, { references: context.references, isStreaming, anchorStack }).forEach(appendToken);
  // The parser leaves the anchors at the end of the content on the stack.
  anchorStack.reverse().forEach(appendAnchor);
  return rootNodes;
}

/** Merges adjacent texts, and adjacent wrappers of the same range, so that a path with `_` is one link. */
function appendMerged(siblings: VirtualNode[], node: VirtualNode): void {
  const lastNode = siblings.at(-1);
  if (typeof node === 'string' && typeof lastNode === 'string') siblings[siblings.length - 1] = lastNode + node;
  else if (lastNode && isElement(lastNode) && isElement(node) && lastNode.attrs === node.attrs) {
    for (const child of node.children) appendMerged(lastNode.children as VirtualNode[], child);
  } else siblings.push(node);
}

const isHttpUrl = (url: string) => /^https?:\/\/[^/?#]/i.test(url);
