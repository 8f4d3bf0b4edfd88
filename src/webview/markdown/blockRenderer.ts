import { t } from '../../shared/l10n';
import type { Block, Wrapper } from './block';
import { createCodeToolbar } from './controls';
import { renderInline, wrapNode, type RenderContext } from './inlineRenderer';
import { createFormula } from './lazyRenderers';
import { canJoinSegments } from './paragraphSegments';
import { createVirtualElement as h, groupSize, type VirtualElement, type VirtualNode } from './virtualDom';

/** `isStreaming` is true for the last block of a text that is still streaming. */
export function renderContainer(
  block: Block,
  isStreaming: boolean,
  context: RenderContext,
  attrs = block.attrs,
): VirtualElement {
  const lastChild = block.children.at(-1);
  return {
    tag: block.tag,
    attrs,
    children: block.children.map((child) => renderBlock(child, isStreaming && child === lastChild, context)),
    frozenChildCount: block.frozenChildCount,
    groupTag: block.tag === 'p' ? 'span' : 'div',
  };
}

function renderBlock(block: Block, isStreaming: boolean, context: RenderContext): VirtualNode {
  switch (block.type) {
    case 'paragraph':
      if (block.children.length === 0) return h('p', {}, renderContent(block, isStreaming, context));
      return renderContainer(block, isStreaming, context, {
        class: isStreaming || !canJoinSegments(block) ? 'md-segments md-split' : 'md-segments',
      });
    case 'segment':
      return h('span', { class: 'md-segment' }, renderContent(block, isStreaming, context));
    case 'heading':
      if (!block.content) return h('p');
      // Models start at any heading level and skip levels, which would break the document outline.
      return h(block.tag, { class: 'md-heading', 'aria-level': '2' }, renderContent(block, isStreaming, context));
    case 'th':
    case 'td':
      return h(block.content ? block.tag : 'td', block.attrs, renderContent(block, isStreaming, context));
    case 'tr': {
      // The parser pads a row with empty cells, so the streaming cell is not always the last one.
      const streamingCell = isStreaming && block.children.findLast((cell) => cell.content);
      const cells = block.children.map((cell) => renderBlock(cell, cell === streamingCell, context));
      return h('tr', {}, cells);
    }
    case 'bullet_list':
    case 'ordered_list':
      // The explicit role keeps the list semantics when the items are nested in groups.
      return renderContainer(block, isStreaming, context, { ...block.attrs, role: 'list' });
    case 'table':
      return renderTable(block, isStreaming, context);
    case 'fence':
    case 'code_block':
      return h('div', {}, [
        h('div', { class: 'md-code' }, [
          createCodeToolbar(block.language ?? ''),
          h('pre', { tabindex: '0' }, [renderCode(block)]),
        ]),
        ...getWidgets(block),
      ]);
    case 'math_block':
      return h('div', {}, [
        wrapNode(
          createFormula(block.content, true, context.renderers),
          createWrapperSweep(block)(0, block.content.length),
        ),
        ...block.children.map((paragraph) => renderBlock(paragraph, isStreaming, context)),
        ...getWidgets(block),
      ]);
    case 'unclosed_math':
      return h('div', { class: 'md-unclosed' }, isStreaming ? ['…'] : [block.content, ...getWidgets(block)]);
    default:
      return renderContainer(block, isStreaming, context);
  }
}

function renderContent(block: Block, isStreaming: boolean, context: RenderContext): VirtualNode[] {
  const nodes = renderInline(block, isStreaming, context);
  if (block.isChecked === undefined) return nodes;
  const stateAttrs: VirtualElement['attrs'] = block.isChecked
    ? { checked: '', 'aria-label': t('Done') }
    : { 'aria-label': t('Not done') };
  return [h('input', { type: 'checkbox', disabled: '', ...stateAttrs }), ...nodes];
}

/** An annotated range in a code block wraps each line that it overlaps. */
function renderCode(code: Block): VirtualElement {
  const findWrappers = createWrapperSweep(code);
  let lineEnd = 0;
  const children = code.children.map(({ highlightedNodes = [] }) => {
    const line = h('span', { class: 'md-line' }, highlightedNodes);
    if (code.anchors.length === 0) return line;
    const lineStart = lineEnd;
    lineEnd = code.content.indexOf('\n', lineStart) + 1 || code.content.length;
    return wrapNode(line, findWrappers(lineStart, lineEnd));
  });
  return { tag: 'code', attrs: code.attrs, children, frozenChildCount: code.frozenChildCount, groupTag: 'span' };
}

/**
 * Returns a function that finds the wrappers of the ranges that overlap `start` to `end` in the content of `block`,
 * outermost first. Its arguments must not decrease from call to call.
 */
function createWrapperSweep({ anchors }: Block): (start: number, end: number) => Wrapper[] {
  const wrappers = new Set<Wrapper>();
  let [startIndex, endIndex] = [0, 0];
  return (start, end) => {
    for (let anchor; (anchor = anchors[startIndex]) && anchor.offset < end; startIndex++) {
      if (anchor.kind === 'rangeStart') wrappers.add(anchor.wrapper);
    }
    for (let anchor; (anchor = anchors[endIndex]) && anchor.offset <= start; endIndex++) {
      if (anchor.kind === 'rangeEnd') wrappers.delete(anchor.wrapper);
    }
    return [...wrappers];
  };
}

const getWidgets = (block: Block) => block.anchors.flatMap((anchor) => (anchor.kind === 'widget' ? anchor.widget : []));

/** Each new cell causes a layout of the whole table, so a long table has fixed column widths while it streams. */
function renderTable(block: Block, isStreaming: boolean, context: RenderContext): VirtualNode {
  const body = block.children.find((child) => child.type === 'tbody');
  const isFixed = isStreaming && body !== undefined && body.frozenChildCount + body.children.length > groupSize;
  const afterPatch = (table: HTMLElement) => {
    if (isFixed === table.classList.contains('md-fixed')) return;
    if (!isFixed) {
      for (const name of table.getAttributeNames()) table.removeAttribute(name);
      return;
    }
    const widths = [...table.querySelectorAll('thead tr > *')].map((cell) => cell.getBoundingClientRect().width);
    // All widths are 0 in a hidden webview.
    if (!widths[0]) return;
    table.style.setProperty('--md-columns', widths.map((width) => `${width}px`).join(' '));
    table.className = 'md-fixed';
  };
  const table = { ...renderContainer(block, isStreaming, context), afterPatch };
  return h('div', { class: 'md-table', tabindex: '0' }, [table]);
}
