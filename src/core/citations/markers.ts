import { applyDelta, diffText, type TextDelta } from '../../shared/textDelta';
import { yieldToEventLoop } from '../util/async';

/** The characters that can precede a passage number. A prompt uses one that its text lacks, so no quotation is a marker. */
export const markerPrefixes = ['§', '¶', '‡', '※', '¤'];

export const formatMarker = (markerPrefix: string, passageNumber: number): string =>
  `[${markerPrefix}${passageNumber}]`;

export async function findUnusedMarkerPrefix(
  texts: readonly string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  let unusedPrefixes = markerPrefixes;
  for (const text of texts) {
    await yieldToEventLoop(signal);
    unusedPrefixes = unusedPrefixes.filter((markerPrefix) => !text.includes(markerPrefix));
  }
  return unusedPrefixes[0];
}

export interface CitationMarker {
  /** In the text without markers. */
  offset: number;
  /** Zero-based. */
  passageIndexes: number[];
}

const space = String.raw`[ \u00a0\u2009\u202f\u3000\u200b]`;
const digit = '[0-9０-９]';
const dash = String.raw`[~～\-‐-―−]`;
const separator = `(?:[,，、;；&/]|${dash})`;
const squareOpeners = String.raw`\[【［〔〖⟦`;
const squareClosers = String.raw`\]】］〕〗⟧`;
const opener = `[${squareOpeners}(（{<]`;
const closer = `[${squareClosers})）}>]`;
/** What models write before a marker, inside its brackets. */
const label = `(?:[Ss]ee|[Ff]rom|[Ss]ources?|[Pp]assages?|[Rr]efs?|[Cc]it(?:e|ation)|见|参见|来源|出处|引用|段落)[:：]?${space}?`;
const conjunction = '(?:and|to|[和至及与])';
/** What models add inside a marker's brackets, such as a file name or a quotation, is at most this long. */
const maxNoteLength = 80;
const maxRangeLength = 6;
/** Bounds the text that is buffered until it is known not to be a marker. */
const maxBufferLength = 400;

function createPatterns(prefix: string) {
  // Each part of `list` can match in one way only. Otherwise a list without a closing bracket takes exponential time.
  const number = `${digit}{1,6}(?!${digit})`;
  const daggerText = `[^${squareOpeners}${squareClosers}()（）${prefix}\\n]`;
  const lineRange = `${number}(?:${dash}L?${number}|(?!${dash}L?${digit}))`;
  // What models write after a passage number, such as "†L1-L2" or ", lines 3-4".
  const locator = `(?:†${daggerText}{0,30}(?!${daggerText})|(?::|[:,]?${space}?(?:L|lines? |pp?\\. ?|para\\. ?))${lineRange})`;
  const item = `${prefix}{1,2}${space}?${number}${locator}?`;
  const list = `${item}(?:(?:${space}?(?:${separator}|${conjunction}))?${space}?${item}|${space}?${separator}${space}?${number}){0,40}`;
  const note = `[^${squareOpeners}${squareClosers}\\n]`;
  const noted = `${prefix}${number}${note}{1,${maxNoteLength}}`;
  // A line range or an anchor may follow the brackets. With a URL, they are a Markdown link.
  const trailer = String.raw`(?:†L${lineRange}[${squareClosers}]?|\(#[\w${prefix}-]{0,20}\)|(?!\(http))`;
  const squared = String.raw`\\?[${squareOpeners}]\^?${space}?(?:${label})?(?:${list}${space}?\\?|${noted})[${squareClosers}]${trailer}`;
  const joiner = `(?:${space}?(?:${separator}|${conjunction}))?${space}?`;
  const group = `(?:${joiner}[${squareOpeners}]${prefix}${note}{1,${maxNoteLength}}[${squareClosers}]){0,20}`;
  const enclosed = `${opener}(?:${label})?(?:${list}|${squared}${group})${closer}${trailer}|<sup>(?:${list}|${squared}${group})</sup>|\`${squared}${group}\`|\\*\\*${squared}${group}\\*\\*|\\*${squared}${group}\\*`;
  // The source does not contain the prefix, so a square bracket before it can only be a malformed marker.
  const malformed = String.raw`[${squareOpeners}]${prefix}(?:\w{0,4}[.:]?\d{0,2}[${squareClosers}](?!\()|${number}(?![\w${squareClosers}]))`;
  // Models that were trained with a browsing tool cite in this form, with or without the prefix.
  const daggered = `[【[](?:${digit}{1,6}(?::${digit}{1,3})?†|†L(?=\\d))${note}{0,${maxNoteLength}}[】\\]]`;
  const bare = String.raw`(?<!${opener})${prefix}${number}(?:†L\d{1,5}(?:${dash}L?\d{1,5})?)?(?!\d|\.\d)`;
  const marker = `(?:${enclosed}|${squared}|${daggered}|${malformed}|${bare})`;
  const lead = String.raw`(?:\*{1,2}|\x60|<(?:s(?:up?>?)?)?)?\\?`;
  const opening = String.raw`${lead}(?:${opener}(?:[A-Za-z]{1,8}|\p{sc=Han}{1,2})?[:：]?${space}?\[?\^?${space}?)?`;
  // The rest of the brackets, punctuation, then enough text to show that the marker has ended.
  const punctuation = String.raw`0-9０-９ ,，、;；~–—\-${squareOpeners}${squareClosers}()（）`;
  const unclosed = `[^${prefix}†${squareClosers})）\\n]`;
  const inside = `[0-9 ,]*(?![0-9 ,])${unclosed}{0,${maxNoteLength}}(?!${unclosed})`;
  const remainder = String.raw`${inside}[${punctuation}]*(?:[^${punctuation}${prefix}†\n][^${prefix}†\n]{0,36})?`;
  return {
    markerRun: new RegExp(
      `(${space}?)(${marker}(?:(?:${separator}|${space}?(?:and|[和及与])(?=${space}?[${squareOpeners}]))?${space}?${marker})*)([ \\n]?)`,
      'gu',
    ),
    undecidedSuffix: new RegExp(`${space}?${opening}(?:[【[]${digit}[0-9:]{0,9})?(?:[${prefix}†]${remainder})*$`, 'u'),
    truncatedMarker: new RegExp(
      `${space}?[${squareOpeners}]\\^?${space}?(?:${prefix}[${prefix}\\d ,]*|\\d+(?=†))(?:†[^${squareClosers}\\n]{0,30})?$`,
      'u',
    ),
  };
}

function parsePassageNumbers(markerText: string, prefix: string): number[] {
  // A list ends at the first character that is not part of it, so the numbers in a note do not count.
  const listPattern = new RegExp(String.raw`${prefix}\s?\d+(?:\s?(?:${separator}|to|至)\s?${prefix}?\d+)*`, 'g');
  const listText = (markerText.normalize('NFKC').replaceAll('\u200b', ' ').match(listPattern) ?? []).join(' ');
  return [...listText.matchAll(new RegExp(String.raw`(\d+)(?: ?(?:${dash}|to|至) ?\D?(\d+))?`, 'g'))].flatMap(
    ([, from, to = from]) => {
      const [first, last] = [Number(from), Number(to)];
      if (last < first || last - first >= maxRangeLength) return [first, last];
      return Array.from({ length: last - first + 1 }, (_, index) => first + index);
    },
  );
}

/** Removes the markers from a reply as it streams. The result does not depend on how the reply was split. */
export class MarkerFilter {
  markers: CitationMarker[] = [];
  private readonly patterns: ReturnType<typeof createPatterns>;
  private rawText: string;
  private cleanText: string;
  private buffer = '';
  private isAtLineStart: boolean;

  /** `partialText` is text without markers that the reply continues. */
  constructor(
    private readonly markerPrefix: string,
    private readonly passageCount: number,
    partialText = '',
  ) {
    this.patterns = createPatterns(markerPrefix);
    this.rawText = this.cleanText = partialText;
    this.isAtLineStart = partialText === '' || partialText.endsWith('\n');
  }

  /** Converts a delta of the reply to a delta of the text without markers. */
  revise(rawDelta: TextDelta): TextDelta {
    const isAppend = rawDelta.keep >= this.rawText.length;
    this.rawText = applyDelta(this.rawText, rawDelta);
    if (isAppend) return { keep: this.cleanText.length, delta: this.appendText(rawDelta.delta) };
    const previousText = this.cleanText;
    [this.markers, this.buffer, this.cleanText, this.isAtLineStart] = [[], '', '', true];
    return diffText(previousText, this.appendText(this.rawText));
  }

  /** Flushes the buffer at the end of the reply. */
  finish(): TextDelta {
    const text = this.buffer.replace(this.patterns.truncatedMarker, '');
    this.buffer = '';
    return { keep: this.cleanText.length, delta: this.filterText(text) };
  }

  private appendText(delta: string): string {
    const text = this.buffer + delta;
    const tail = text.slice(-maxBufferLength);
    const undecidedOffset = tail.search(this.patterns.undecidedSuffix);
    const isOverflowing = text.length > maxBufferLength && undecidedOffset < maxBufferLength / 4;
    this.buffer = tail.slice(isOverflowing ? Math.max(undecidedOffset, tail.lastIndexOf('[')) : undecidedOffset);
    return this.filterText(text.slice(0, text.length - this.buffer.length));
  }

  private filterText(text: string): string {
    let output = '';
    let inputOffset = 0;
    const write = (part: string) => {
      output += part;
      if (part) this.isAtLineStart = part.endsWith('\n');
    };
    // Most deltas contain no marker, and compiling the pattern would delay the first one.
    const mayHaveMarker = text.includes(this.markerPrefix) || text.includes('†');
    for (const match of mayHaveMarker ? text.matchAll(this.patterns.markerRun) : []) {
      const [matchedText, spaceBefore = '', markerText = '', spaceAfter = ''] = match;
      const numbers = parsePassageNumbers(markerText, this.markerPrefix).filter(
        (number) => number >= 1 && number <= this.passageCount,
      );
      // Without square brackets, a number that no passage has is content, such as the section of a law.
      if (numbers.length === 0 && !new RegExp(`[${squareOpeners}]`).test(markerText)) continue;
      write(text.slice(inputOffset, match.index));
      this.markers.push({
        offset: this.cleanText.length + output.length,
        passageIndexes: numbers.map((number) => number - 1),
      });
      inputOffset = match.index + matchedText.length;
      if (!this.isAtLineStart) write(spaceAfter || (/[\p{L}\p{N}]/u.test(text[inputOffset] ?? '') ? spaceBefore : ''));
    }
    write(text.slice(inputOffset));
    this.cleanText += output;
    return output;
  }
}

export function removeMarkers(
  reply: string,
  markerPrefix: string | undefined,
  passageCount: number,
): { text: string; markers: CitationMarker[] } {
  if (markerPrefix === undefined) return { text: reply, markers: [] };
  const filter = new MarkerFilter(markerPrefix, passageCount);
  const text = filter.revise({ keep: 0, delta: reply }).delta + filter.finish().delta;
  return { text, markers: filter.markers };
}
