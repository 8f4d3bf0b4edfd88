import { applyDelta, type TextDelta } from '../../shared/textDelta';
import { assignAnnotations, type Annotations } from './annotations';
import { parseBlocks, type ParseResult } from './blockParser';
import { renderContainer } from './blockRenderer';
import { createTail, parseTail } from './incrementalParser';
import type { LazyRenderers } from './lazyRenderers';
import { maxJoinedLength, splitLongParagraphs } from './paragraphSegments';
import { appendPlainText } from './plainTextAppender';
import { saveSelection } from './selection';
import { patchChildren, type MountedNode } from './virtualDom';

/** Keeps the children of `root` in sync with a Markdown text. */
export class IncrementalRenderer {
  private readonly mountedRoot: MountedNode;
  private text = '';
  private tail = createTail('');
  /** False while the DOM may differ from what `renderPartial` renders for `tail`. */
  private isTailRendered = true;

  constructor(
    private readonly root: HTMLElement,
    private readonly renderers: LazyRenderers,
  ) {
    this.mountedRoot = { domNode: root, virtualNode: '', children: [] };
  }

  /** The number of characters that the next `renderPartial` parses again. */
  get tailLength(): number {
    return this.tail.text.length;
  }

  /** Makes the next `renderPartial` parse the whole text. */
  invalidate(): void {
    this.tail = createTail(this.text);
    this.isTailRendered = false;
  }

  /** Renders a text that is still streaming. The cost of an append does not depend on the length of the text. */
  renderPartial(change: TextDelta): void {
    const isAppend = change.keep >= this.text.length;
    this.text = applyDelta(this.text, change);
    const isAppended =
      isAppend && this.isTailRendered && appendPlainText(this.mountedRoot, this.tail.text, change.delta);
    if (isAppend) this.tail.text += change.delta;
    else this.invalidate();
    if (isAppended) return;
    this.isTailRendered = true;
    const result = parseTail(this.tail, this.renderers) ?? parseTail(createTail(this.text), this.renderers);
    if (!result) return;
    this.patchDom(result, result.isStreaming);
    this.tail = result.nextTail;
  }

  /** Renders from one parse of the whole text. DOM nodes that are already correct are not modified. */
  renderComplete(change: TextDelta, annotations?: Annotations): void {
    this.text = applyDelta(this.text, change);
    this.invalidate();
    const result = parseBlocks(this.text, {}, this.renderers);
    splitLongParagraphs(result.root, this.text, maxJoinedLength);
    if (annotations) assignAnnotations(result.root, this.text, annotations);
    this.patchDom(result, false);
  }

  private patchDom({ root, references }: ParseResult, isStreaming: boolean): void {
    const restoreSelection = saveSelection(this.root);
    patchChildren(this.mountedRoot, renderContainer(root, isStreaming, { references, renderers: this.renderers }));
    restoreSelection?.();
  }
}
