import { isFailedClaim } from '../../shared/claims';
import { t } from '../../shared/l10n';
import type { LocatedCitation } from '../../shared/protocol';
import type { Excerpt, Source } from '../../shared/source';
import { getCitedExcerpt } from '../citations/citationLocator';
import { findSecrets } from '../secrets/secretDetector';
import { closeOpenFence, findProseLines } from '../text/codeFences';
import { applyReplacements } from '../text/offsetMap';
import { appendIncompleteNote } from './incompleteAnswer';
import type { Turn } from './turn';

export interface FootnoteOptions {
  /** Resolves with the URL of the cited lines at a commit, if there is one. */
  resolvePermalink: (excerpt: Excerpt, citation: LocatedCitation) => Promise<string | undefined>;
  /** The user's patterns, which apply in addition to the built-in rules. */
  redactionPatterns?: readonly RegExp[];
}

/** Makes one line of literal text. Titles, labels, quotations and server messages are not Markdown. */
export const escapeMarkdown = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#|~&$]/g, '\\$&');

const maxQuotationLength = 160;
/** A credential is often recognized by the text around it, such as the header of a private key. */
const redactionContextLength = 8192;

function formatLocation({ label, locationLabel, startLine, endLine }: LocatedCitation): string {
  if (locationLabel) return t('{0}, {1}', label, locationLabel);
  return endLine > startLine
    ? t('{0}, lines {1}–{2}', label, startLine, endLine)
    : t('{0}, line {1}', label, startLine);
}

/** Footnotes are pasted into other places, so a quotation must not reveal what the prompt hid. */
async function redactCitedText({ text }: Excerpt, citation: LocatedCitation, patterns?: readonly RegExp[]) {
  const from = Math.max(0, citation.start - redactionContextLength);
  const context = text.slice(from, citation.start + redactionContextLength);
  const [start, end] = [citation.start - from, citation.end - from];
  const replacements = (await findSecrets(context, patterns))
    .filter((secret) => secret.start < end && start < secret.end)
    .map((secret) => ({
      start: Math.max(start, secret.start) - start,
      end: Math.min(end, secret.end) - start,
      text: 'REDACTED',
    }));
  return applyReplacements(context.slice(start, end), replacements).text;
}

function formatQuotation(citedText: string): string {
  const text = citedText.replace(/\s+/g, ' ').trim();
  const isTruncated = text.length > maxQuotationLength;
  return escapeMarkdown(isTruncated ? `${text.slice(0, maxQuotationLength).replace(/[\ud800-\udbff]$/, '')}…` : text);
}

/** A reference renders only in prose: not in a code block, and not after the last cell of a table row. */
function findReferenceOffset(lines: readonly { text: string; start: number }[], offset: number): number | undefined {
  const line = lines.findLast(({ start }) => start < offset);
  if (!line || offset > line.start + line.text.length) return undefined;
  const prefix = line.text.slice(0, offset - line.start);
  return line.start + (prefix.endsWith('|') ? prefix.slice(0, -1).trimEnd() : prefix).length;
}

/** Numbers the footnotes of one Markdown document, which may hold several answers. */
export class FootnoteWriter {
  private readonly numbersByDefinition = new Map<string, number>();
  private readonly firstNumber: number;

  /** `texts` may contain footnotes of their own, whose numbers are not reused. */
  constructor(
    texts: readonly string[],
    private readonly options: FootnoteOptions,
  ) {
    const usedNumbers = texts.flatMap((text) => text.match(/(?<=\[\^)\d{1,6}(?=\])/g) ?? []);
    this.firstNumber = usedNumbers.reduce((max, number) => Math.max(max, Number(number)), 0) + 1;
  }

  /** Returns the answer with a reference after each cited claim and each failed claim. */
  async annotateAnswer({ text, turnResult }: Turn, sources: readonly Source[]): Promise<string> {
    const footnotes: { offset: number; definition: string }[] = [];
    for (const citation of turnResult?.citations ?? []) {
      const excerpt = citation.basis !== 'nearest' && getCitedExcerpt(sources, citation);
      if (excerpt)
        footnotes.push({ offset: citation.answerOffset, definition: await this.formatDefinition(excerpt, citation) });
    }
    for (const { end, status } of turnResult?.claims?.filter(isFailedClaim) ?? []) {
      const definition = status === 'contradicted' ? t('The source contradicts this.') : t('Not found in the source.');
      footnotes.push({ offset: end, definition });
    }
    const lines = [...findProseLines(text)];
    const referencesByOffset = new Map<number | undefined, Set<string>>();
    for (const { offset, definition } of footnotes.sort((a, b) => a.offset - b.offset)) {
      const key = findReferenceOffset(lines, offset);
      referencesByOffset.set(
        key,
        (referencesByOffset.get(key) ?? new Set<string>()).add(this.getReference(definition)),
      );
    }
    let [annotated, copiedLength] = ['', 0];
    for (const [offset, references] of referencesByOffset) {
      if (offset === undefined) continue;
      annotated += text.slice(copiedLength, offset) + [...references].join('');
      copiedLength = offset;
    }
    const trailingReferences = [...(referencesByOffset.get(undefined) ?? [])].join('');
    return [closeOpenFence(annotated + text.slice(copiedLength)), trailingReferences].filter(Boolean).join('\n\n');
  }

  formatDefinitions(): string {
    return [...this.numbersByDefinition].map(([definition, number]) => `[^${number}]: ${definition}`).join('\n');
  }

  private async formatDefinition(excerpt: Excerpt, citation: LocatedCitation): Promise<string> {
    const location = escapeMarkdown(formatLocation(citation));
    const permalink = await this.options.resolvePermalink(excerpt, citation);
    const quotation = formatQuotation(await redactCitedText(excerpt, citation, this.options.redactionPatterns));
    return t('{0}: “{1}”', permalink ? `[${location}](${permalink})` : location, quotation);
  }

  private getReference(definition: string): string {
    const number = this.numbersByDefinition.get(definition) ?? this.firstNumber + this.numbersByDefinition.size;
    this.numbersByDefinition.set(definition, number);
    return `[^${number}]`;
  }
}

/** The text of Copy with Sources. */
export async function formatAnswerWithSources(turn: Turn, sources: readonly Source[], options: FootnoteOptions) {
  const footnotes = new FootnoteWriter([turn.text], options);
  const answer = appendIncompleteNote(await footnotes.annotateAnswer(turn, sources), turn);
  return [answer, footnotes.formatDefinitions()].filter(Boolean).join('\n\n');
}
