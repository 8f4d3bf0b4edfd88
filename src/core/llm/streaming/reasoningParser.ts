import {
  answerHeaders,
  answerTags,
  commonClosingTags,
  headerTokens,
  reasoningTags,
  templateTags,
} from './reasoningTags';
import { TokenContextTracker } from './tokenContext';

const closingTags = templateTags.map(([, closing]) => closing);
const leadingTokens = [...[...reasoningTags, ...answerTags].map(([opening]) => opening), ...headerTokens];

const isAnswerTag = (tag: string) => answerTags.some(([opening]) => opening === tag.toLowerCase());

const createTagPattern = (tags: readonly string[]) =>
  new RegExp(tags.map((tag) => tag.replace(/[|[\]/]/g, '\\$&')).join('|'), 'gi');

/** Some chat templates put the opening tag in the prompt, so the reply contains only a closing tag or a header. */
const unmatchedTagPattern = createTagPattern([...answerHeaders, ...templateTags.flat()]);

/** A tag is judged when this much text follows it. */
const lookaheadLength = 2;
const maxTailLength = Math.max(...answerHeaders.map(({ length }) => length)) + lookaheadLength;

export interface ReasoningSink {
  appendText(delta: string): void;
  appendReasoning(delta: string): void;
  /** The answer started with a tag, which has been removed. */
  expectClosingTag(tag: string): void;
  /** Whether a stop token has ended the text. */
  isStopped(): boolean;
  /** Discards all text and reasoning so far, which was classified wrongly. */
  clear(): void;
}

/** Returns the length of the longest suffix of `text` that is a proper prefix of `tag`. */
function getPartialTagLength(text: string, tag: string): number {
  const start = text.lastIndexOf(tag.charAt(0));
  const suffix = start < 0 || text.length - start >= tag.length ? '' : text.slice(start);
  return tag.startsWith(suffix.toLowerCase()) ? suffix.length : 0;
}

/** Separates leading reasoning blocks from the answer, however the text is split into deltas. */
export class ReasoningParser {
  /** Whether reasoning ended at a closing tag that had no opening tag. */
  hasUnmatchedTag = false;
  private state: 'start' | 'reasoning' | 'answer' = 'start';
  private block = { openingTag: '', closingTags: commonClosingTags, pattern: unmatchedTagPattern, isTopic: false };
  private hasTemplateToken = false;
  private acceptsUnmatchedTags = true;
  private leadingWhitespace = '';
  /** The end of the text, which may be the start of a tag. In the `answer` state, the sink has received it. */
  private buffered = '';
  /** All text in the current state. */
  private stateText = '';
  /** Has received `stateText` without `buffered`. */
  private tracker = new TokenContextTracker();
  /** The closing tag of a block that the answer shows as an example. */
  private exampleClosingTag: string | undefined;

  /** `isInPrompt`: whether the prompt contains a tag, so that the answer may quote it. */
  constructor(
    private readonly sink: ReasoningSink,
    private readonly isInPrompt: (tag: string) => boolean,
  ) {}

  /** Call when the server sends reasoning in its own field: an unmatched tag in the text is then text. */
  ignoreUnmatchedTags(): void {
    this.acceptsUnmatchedTags = false;
  }

  push(delta: string): void {
    let rest = delta;
    while (rest) {
      if (this.state === 'start') rest = this.parseStart(rest);
      else rest = this.state === 'reasoning' ? this.parseReasoning(rest) : this.parseAnswer(rest);
    }
  }

  /** Call when the response has finished, so that buffered text is not the start of a tag. */
  flush(): void {
    if (this.state === 'reasoning') this.push(this.parseReasoning('', true));
    else if (this.state === 'answer') this.push(this.parseAnswer('', true));
    if (this.state === 'start') this.sink.appendText(this.leadingWhitespace + this.buffered);
    else if (this.state === 'reasoning' && this.block.isTopic && /^ |^\S[^]*[.。]\s*$/.test(this.stateText)) {
      // The block never closed, and the answer starts by quoting the tag.
      this.sink.clear();
      this.sink.appendText(this.block.openingTag + this.stateText);
    }
  }

  /** Like the other `parse` methods, returns the text that belongs to the next state. */
  private parseStart(delta: string): string {
    const text = this.buffered ? this.buffered + delta : delta.trimStart();
    if (!this.buffered && !this.hasTemplateToken) this.leadingWhitespace += delta.slice(0, delta.length - text.length);
    this.buffered = '';
    // Once the reasoning has ended, a closing tag at the start is a duplicate.
    const candidates = this.acceptsUnmatchedTags ? leadingTokens : [...leadingTokens, ...closingTags];
    const lowerCaseText = text.slice(0, 64).toLowerCase();
    const token = candidates.find((candidate) => lowerCaseText.startsWith(candidate));
    const isComplete = token !== undefined && (text.length > token.length || !isAnswerTag(token));
    if (isComplete && this.consumeLeadingToken(text.slice(0, token.length), text.charAt(token.length))) {
      return text.slice(token.length);
    }
    if (!isComplete && candidates.some((candidate) => candidate.startsWith(lowerCaseText))) {
      this.buffered = text;
      return '';
    }
    this.state = 'answer';
    return this.leadingWhitespace + text;
  }

  /** Returns false if `token` is part of the answer. */
  private consumeLeadingToken(token: string, nextCharacter: string): boolean {
    const tags = reasoningTags.find(([opening]) => opening === token.toLowerCase());
    if (!tags) {
      // The prompt for a longer answer has `<answer>` on a line of its own, which models copy.
      const isTemplateToken = token.includes('|') || (token === '<answer>' && nextCharacter === '\n');
      if (!isTemplateToken && this.isInPrompt(token)) return false;
      if (isAnswerTag(token)) this.sink.expectClosingTag(token.replace('<', '</'));
      if (token === '<|message|>') this.ignoreUnmatchedTags();
      this.skipTemplateToken();
      return true;
    }
    const blockClosingTags = [tags[1], ...commonClosingTags];
    this.block = {
      openingTag: token,
      closingTags: blockClosingTags,
      pattern: createTagPattern(blockClosingTags),
      isTopic: this.isInPrompt(token) || this.isInPrompt(tags[1]),
    };
    this.ignoreUnmatchedTags();
    this.skipTemplateToken();
    this.state = 'reasoning';
    return true;
  }

  private parseReasoning(delta: string, isFinished = false): string {
    const { closingTags: tags, pattern, isTopic } = this.block;
    const text = this.buffered + delta;
    this.stateText += delta;
    let offset = 0;
    const emitUntil = (end: number) => {
      const part = text.slice(offset, end);
      this.sink.appendReasoning(part);
      this.tracker.append(part);
      offset = end;
    };
    let bufferedLength = isFinished ? 0 : Math.max(...tags.map((tag) => getPartialTagLength(text, tag)));
    for (const { 0: tag, index } of text.matchAll(pattern)) {
      const tagEnd = index + tag.length;
      if (isTopic && !isFinished && tagEnd + lookaheadLength > text.length) {
        bufferedLength = text.length - index;
        break;
      }
      emitUntil(index);
      if (isTopic && !this.isDelimiter(tag, text.slice(tagEnd, tagEnd + lookaheadLength), true)) continue;
      this.skipTemplateToken();
      return text.slice(tagEnd);
    }
    emitUntil(text.length - bufferedLength);
    this.buffered = text.slice(offset);
    return '';
  }

  private parseAnswer(delta: string, isFinished = false): string {
    if (this.acceptsUnmatchedTags) {
      const text = this.buffered + delta;
      this.stateText += delta;
      let offset = 0;
      for (const { 0: tag, index } of text.matchAll(unmatchedTagPattern)) {
        const tagEnd = index + tag.length;
        if (!isFinished && tagEnd + lookaheadLength > text.length) break;
        this.tracker.append(text.slice(offset, index));
        if (this.endsUntaggedReasoning(tag, text.slice(tagEnd, tagEnd + lookaheadLength))) {
          this.ignoreUnmatchedTags();
          // After a stop token, the tag belongs to a turn that the model invented.
          this.sink.appendText(text.slice(this.buffered.length, tagEnd));
          if (this.sink.isStopped()) return '';
          this.sink.clear();
          this.sink.appendReasoning(this.stateText.slice(0, this.stateText.length - text.length + index));
          this.hasUnmatchedTag = true;
          this.skipTemplateToken();
          return text.slice(tagEnd);
        }
        this.tracker.append(tag);
        offset = tagEnd;
      }
      const bufferStart = Math.max(offset, text.length - maxTailLength);
      this.tracker.append(text.slice(offset, bufferStart));
      this.buffered = text.slice(bufferStart);
    }
    this.sink.appendText(delta);
    return '';
  }

  private endsUntaggedReasoning(tag: string, textAfter: string): boolean {
    const lowerCaseTag = tag.toLowerCase();
    const [opening, closing] = templateTags.find((tags) => tags.includes(lowerCaseTag)) ?? [];
    if (lowerCaseTag === opening) {
      if (this.tracker.getContext().line.trim() === '') this.exampleClosingTag = closing;
      return false;
    }
    if (lowerCaseTag === this.exampleClosingTag) {
      this.exampleClosingTag = undefined;
      return false;
    }
    return this.isDelimiter(
      tag,
      textAfter,
      this.isInPrompt(tag) || (opening !== undefined && this.isInPrompt(opening)),
    );
  }

  /** False when the text only mentions the closing tag. With `isTopic`, the prompt contains it, so that is likely. */
  private isDelimiter(tag: string, textAfter: string, isTopic: boolean): boolean {
    const { line, isQuoted, followsSentence, followsSeparator } = this.tracker.getContext();
    const endsParagraph = textAfter === '\n\n';
    if (line === '' && endsParagraph && !isTopic) return true;
    const hasOpeningTag = line.lastIndexOf(tag.replace('/', '')) > line.lastIndexOf(tag);
    const continuesSentence = /^(?: [a-z]|[,.，。、])/.test(textAfter);
    if (isQuoted || (continuesSentence && (isTopic || !followsSentence))) return false;
    if (hasOpeningTag && (this.state === 'answer' || !followsSentence)) return false;
    if (followsSentence || line === '') return true;
    const isBoldOrCell = /^(?:\*\*|\|\|)$/.test(line.slice(-1) + textAfter.charAt(0)) && !/\S\*\*$/.test(line);
    // Chinese has no space before a word that it mentions.
    const isInChineseSentence = isTopic && !endsParagraph && /\p{sc=Han}$/u.test(line);
    return !(followsSeparator || isBoldOrCell || isInChineseSentence);
  }

  private skipTemplateToken(): void {
    this.state = 'start';
    this.hasTemplateToken = true;
    this.leadingWhitespace = this.buffered = this.stateText = '';
    this.tracker = new TokenContextTracker();
  }
}
