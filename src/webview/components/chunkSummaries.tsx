import { useComputed } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { t } from '../../shared/l10n';
import { stripMarkdown } from '../../shared/plainText';
import { buildDirectoryTree, type DirectoryNode } from '../state/directoryTree';
import type { TurnStore } from '../state/turnStore';
import { Collapsible, Icon } from './controls';
import { Markdown } from './markdown';
import { useAutoScroll } from './useAutoScroll';

/** The browser skips the layout of a group that is outside the viewport. */
const rowsPerGroup = 50;
const maxPreviewSourceLength = 400;

interface RowProps {
  turn: TurnStore;
  id: string;
  /** Replaces the label of the summary. */
  name?: string;
  isOpenByDefault?: boolean;
  children?: ComponentChildren;
}

/** Expanded while it streams, and afterwards collapsed to a preview of two lines. */
function ChunkSummaryRow({ turn, id, name, isOpenByDefault, children }: RowProps) {
  const summary = useComputed(() => turn.runState.value.chunkSummaries.get(id));
  const text = useComputed(() => summary.value?.text ?? '');
  if (!summary.value) return null;
  const { label, failed } = summary.value;
  const isStreaming = summary.value.isStreaming && !turn.result.value;
  const title = (
    <span class="chunk-title">
      <span class="chunk-label ellipsis" title={label}>
        {failed && <Icon name="error" />}
        {failed ? t('{0} (failed)', name ?? label) : (name ?? label)}
      </span>
      <span class="chunk-preview">{!isStreaming && stripMarkdown(text.value.slice(0, maxPreviewSourceLength))}</span>
    </span>
  );
  return (
    <Collapsible className="chunk-summary" title={title} isOpenByDefault={isOpenByDefault ?? isStreaming}>
      <Markdown text={text} isStreaming={isStreaming} />
      {children}
    </Collapsible>
  );
}

function ChunkSummaryGroup({ turn, ids }: { turn: TurnStore; ids: string[] }) {
  return useMemo(
    () => (
      <div class="chunk-group">
        {ids.map((id) => (
          <ChunkSummaryRow key={id} turn={turn} id={id} />
        ))}
      </div>
    ),
    [ids.join()],
  );
}

function ChunkSummaryList({ turn, ids }: { turn: TurnStore; ids: string[] }) {
  const scrollerRef = useRef<HTMLDivElement>(null);
  useAutoScroll(scrollerRef, !turn.result.peek());
  return (
    <div class="chunk-list" ref={scrollerRef}>
      <div>
        {Array.from({ length: Math.ceil(ids.length / rowsPerGroup) }, (_, index) => (
          <ChunkSummaryGroup
            key={index}
            turn={turn}
            ids={ids.slice(index * rowsPerGroup, (index + 1) * rowsPerGroup)}
          />
        ))}
      </div>
    </div>
  );
}

/** The id of a chunk is its index in the source. Other ids sort first, and keep their order. */
const parseChunkIndex = (id: string) => (/^\d+$/.test(id) ? Number(id) : -1);

/** The summaries of sections or files, above the answer. They collapse when the answer starts. */
export function ChunkSummaries({ turn }: { turn: TurnStore }) {
  const hasText = turn.hasText.value;
  // Until the answer starts, this list also shows the directory summaries.
  const ids = turn.chunkSummaryKeys.value
    .flatMap(({ id, directory }) => (hasText && directory !== undefined ? [] : id))
    // Concurrent requests respond in any order, and history stores that order.
    .sort((a, b) => parseChunkIndex(a) - parseChunkIndex(b));
  if (ids.length === 0) return null;
  const isPerFile = turn.metadata.attachments.some(({ summarizeEachFile }) => summarizeEachFile);
  const title = isPerFile ? t('File summaries ({0})', ids.length) : t('Section summaries ({0})', ids.length);
  return (
    <Collapsible className="chunk-summaries" title={title} isOpenByDefault={!hasText}>
      <ChunkSummaryList turn={turn} ids={ids} />
    </Collapsible>
  );
}

function DirectoryRows({ turn, nodes }: { turn: TurnStore; nodes: DirectoryNode[] }) {
  return nodes.map(({ name, summaryIds, children }) => {
    const childRows = <DirectoryRows turn={turn} nodes={children} />;
    const isOnlyParent = nodes.length === 1 && children.length > 0;
    const [firstId] = summaryIds;
    if (summaryIds.length === 1 && firstId !== undefined) {
      return (
        <ChunkSummaryRow key={name} turn={turn} id={firstId} name={`${name}/`} isOpenByDefault={isOnlyParent}>
          {childRows}
        </ChunkSummaryRow>
      );
    }
    return (
      <Collapsible
        key={name}
        className="chunk-summary"
        title={<span class="chunk-label ellipsis">{name}/</span>}
        isOpenByDefault={isOnlyParent}
      >
        {summaryIds.map((id) => (
          <ChunkSummaryRow key={id} turn={turn} id={id} />
        ))}
        {childRows}
      </Collapsible>
    );
  });
}

/** The directory summaries of a repository overview, below the answer. */
export function DirectoryTree({ turn }: { turn: TurnStore }) {
  const keys = turn.chunkSummaryKeys.value;
  const nodes = useMemo(() => buildDirectoryTree(keys), [keys]);
  if (nodes.length === 0 || !turn.hasText.value) return null;
  return (
    <Collapsible className="directory-tree" title={t('Directory summaries')} isOpenByDefault={!!turn.result.value}>
      <div>
        <DirectoryRows turn={turn} nodes={nodes} />
      </div>
    </Collapsible>
  );
}
