import { isFailedClaim, type AnswerRange, type Claim } from '../../shared/claims';
import { t } from '../../shared/l10n';
import type { CitationLocation, LocatedCitation, TurnResult, WebviewToHostMessage } from '../../shared/protocol';
import type { Annotations } from '../markdown/markdownView';
import type { HoverContent } from './hover';

/** What an annotated element does when it is hovered or focused, and when it is activated. */
export interface Interaction {
  hover?: HoverContent;
  message?: WebviewToHostMessage;
}

/** A citation at its current lines. `isDeleted`: its text is no longer in the file. */
type CurrentCitation = LocatedCitation & { isDeleted?: boolean };

/** Each annotation costs about 0.2 ms of style and layout, and the longest reply can have several hundred thousand. */
const maxAnnotationCount = 10_000;

/** Returns the answer offset from which annotations are omitted, or Infinity if there are at most `maxAnnotationCount`. */
function findCutoffOffset({ citations, claims = [], unverifiedNumbers, pathLinks = [] }: TurnResult): number {
  const offsets = [
    ...citations.filter(({ basis }) => basis !== 'nearest').map(({ answerOffset }) => answerOffset),
    ...[...claims.filter(isFailedClaim), ...unverifiedNumbers, ...pathLinks].map(({ start }) => start),
  ];
  return offsets.sort((a, b) => a - b)[maxAnnotationCount] ?? Infinity;
}

const mergeRanges = (first: AnswerRange, second: AnswerRange): AnswerRange => ({
  start: Math.min(first.start, second.start),
  end: Math.max(first.end, second.end),
});

function formatLocation({ label, locationLabel, startLine, endLine }: LocatedCitation): string {
  if (locationLabel) return t('{0}, {1}', label, locationLabel);
  return endLine > startLine
    ? t('{0}, lines {1}–{2}', label, startLine, endLine)
    : t('{0}, line {1}', label, startLine);
}

/** The label is CSS generated content, so that it is not part of copied text. */
function createChip(citation: CurrentCitation, showsFileName: boolean): HTMLElement {
  const chip = document.createElement('button');
  chip.className = citation.isDeleted ? 'citation deleted' : 'citation';
  chip.ariaLabel = t('Show source: {0}', formatLocation(citation));
  const fileName = showsFileName ? (citation.label.split('/').findLast(Boolean) ?? '') : '';
  // "cell 8:3" would read as one number.
  const linePrefix = !fileName ? 'L' : / \d+$/.test(fileName) ? ' L' : ':';
  chip.dataset.fileName = fileName;
  chip.dataset.location = citation.locationLabel
    ? `${fileName && ' · '}${citation.locationLabel}`
    : `${linePrefix}${citation.startLine}`;
  return chip;
}

function formatClaimFailure({ reason, unverified }: Claim, answer: string): string {
  if (reason === 'contradicted') return t('The source contradicts this claim.');
  if (unverified.length === 0) return t('No evidence for this claim was found in the source.');
  const values = new Set(unverified.map(({ start, end }) => answer.slice(start, end)));
  return t('Not found in the evidence for this claim: {0}', [...values].join(' · '));
}

/** Makes a failed claim reachable by keyboard, and marks it by more than color. */
function createClaimButton({ status }: Claim): HTMLElement {
  const button = document.createElement('button');
  button.className = `claim-button codicon codicon-${status === 'contradicted' ? 'error' : 'question'}`;
  button.ariaLabel = status === 'contradicted' ? t('Contradicted claim') : t('Unsupported claim');
  return button;
}

/** Each interactive element has the attribute `data-interaction`, which is an index into `interactions`. */
export function buildAnnotations(
  turnId: string,
  answer: string,
  result: TurnResult,
  locations: CitationLocation[] = [],
) {
  const { claims = [], pathLinks = [], coverage } = result;
  const citations = result.citations.map<CurrentCitation>((citation, index) => ({
    ...citation,
    ...locations[index],
    isDeleted: locations[index] === null,
  }));
  const hasManyFiles = (coverage?.files.total ?? 0) > 1 || citations.some(({ label }) => label !== citations[0]?.label);
  const cutoffOffset = findCutoffOffset(result);
  const isBeforeCutoff = ({ start }: AnswerRange) => start < cutoffOffset;
  const failedClaims = claims.filter(isFailedClaim);
  const interactions: Interaction[] = [];
  const widgets: Annotations['widgets'][number][] = [];
  const ranges: Annotations['ranges'][number][] = [];
  const addInteraction = (interaction: Interaction) => String(interactions.push(interaction) - 1);
  const addEvidenceInteraction = (citationIndex: number, title: string, message?: string) =>
    addInteraction({
      hover: { turnId, message, evidence: { citationIndex, title } },
      message: { type: 'revealCitation', turnId, citationIndex },
    });

  for (const [citationIndex, citation] of citations.entries()) {
    if (citation.basis === 'nearest' || citation.answerOffset >= cutoffOffset) continue;
    const element = createChip(citation, hasManyFiles);
    const message = citation.isDeleted ? t('This text is no longer in the file.') : undefined;
    element.dataset.interaction = addEvidenceInteraction(citationIndex, formatLocation(citation), message);
    widgets.push({ answerOffset: citation.answerOffset, element });
  }

  for (const claim of failedClaims.filter(isBeforeCutoff)) {
    const message = formatClaimFailure(claim, answer);
    const [citationIndex = -1] = claim.citationIndexes;
    const citation = citations[citationIndex];
    const interaction = citation
      ? addEvidenceInteraction(citationIndex, t('Nearest evidence: {0}', formatLocation(citation)), message)
      : addInteraction({ hover: { turnId, message } });
    const element = createClaimButton(claim);
    element.dataset.interaction = interaction;
    widgets.push({ answerOffset: claim.end, element });
    const attrs = { class: 'failed-claim', 'data-interaction': interaction };
    ranges.push({ start: claim.start, end: claim.end, tag: 'span', attrs });
  }

  // An answer that was saved without claims has no claim hover to explain its marks.
  const title = claims.length === 0 && { title: t('This figure was not found in the source.') };
  for (const { start, end } of result.unverifiedNumbers.filter(isBeforeCutoff)) {
    ranges.push({ start, end, tag: 'mark', attrs: { class: 'unverified', ...title } });
  }

  for (const [linkIndex, { start, end }] of pathLinks.entries()) {
    if (start >= cutoffOffset) continue;
    const interaction = addInteraction({ message: { type: 'openPath', turnId, linkIndex } });
    const attrs = { class: 'path-link', role: 'link', tabindex: '0', 'data-interaction': interaction };
    ranges.push({ start, end, tag: 'a', attrs });
  }

  // One range covers all omitted failures, because text without an underline reads as supported.
  const omittedFailures = [...failedClaims, ...result.unverifiedNumbers].filter((range) => !isBeforeCutoff(range));
  if (omittedFailures.length > 0) {
    const message = t('This part has unsupported claims. The answer is too long to mark each of them.');
    const attrs = { class: 'failed-claim', 'data-interaction': addInteraction({ hover: { turnId, message } }) };
    ranges.push({ ...omittedFailures.reduce(mergeRanges), tag: 'span', attrs });
  }
  const limitMessage =
    cutoffOffset < Infinity &&
    t(
      'Only the first {0} citations, marks and links are shown. After them, one underline runs from the first unsupported claim to the last.',
      maxAnnotationCount.toLocaleString('en'),
    );
  return { widgets, ranges, interactions, limitMessage };
}
