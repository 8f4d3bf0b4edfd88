import type { Message } from '../../../shared/languageModel';
import { DeltaBuffer } from '../../../shared/textDelta';
import type { ResponseContent } from '../adapters/streamPart';
import { ReasoningParser } from './reasoningParser';
import { StopTokenFilter } from './stopTokenFilter';

/** Converts the content of one response to answer text and reasoning, without the chat template's tokens. */
export class ResponseFilter {
  readonly text = new DeltaBuffer();
  readonly reasoning = new DeltaBuffer();
  /** The length of all content received, including what is buffered or discarded. */
  receivedLength = 0;
  private reasoningParser: ReasoningParser;
  private stopTokenFilter: StopTokenFilter;
  /** The length of `reasoning` before the first reasoning that was parsed from the text. */
  private inlineReasoningStart = Infinity;
  /** JSON lets a server send the two halves of a surrogate pair in separate deltas. */
  private highSurrogate = '';
  private readonly promptSearches = new Map<string, boolean>();

  /** `keepsLeadingWhitespace`: in a continuation, leading whitespace may be part of the overlap. */
  constructor(
    private readonly messages: readonly Message[],
    private readonly keepsLeadingWhitespace: boolean,
  ) {
    this.reasoningParser = this.createReasoningParser();
    this.stopTokenFilter = new StopTokenFilter(this.isInPrompt);
  }

  get hasStopToken(): boolean {
    return this.stopTokenFilter.isStopped;
  }

  get hasUnmatchedReasoningTag(): boolean {
    return this.reasoningParser.hasUnmatchedTag;
  }

  addContent({ text, reasoning, isReplacement }: ResponseContent): void {
    if (isReplacement) {
      this.clearText();
      this.reasoningParser = this.createReasoningParser();
      this.receivedLength = 0;
      this.highSurrogate = '';
    }
    this.receivedLength += text.length + reasoning.length;
    if (reasoning) {
      this.reasoningParser.ignoreUnmatchedTags();
      this.appendReasoning(reasoning);
    }
    const delta = this.highSurrogate + text;
    this.highSurrogate = /[\ud800-\udbff]/.test(delta.slice(-1)) ? delta.slice(-1) : '';
    this.reasoningParser.push(this.highSurrogate ? delta.slice(0, -1) : delta);
  }

  /** Call when the response has a finish reason. After an interruption, buffered text is discarded. */
  flush(): void {
    this.reasoningParser.flush();
    this.appendText('', true);
    if (this.stopTokenFilter.hasRemovedToken) this.text.apply({ keep: this.text.text.trimEnd().length, delta: '' });
  }

  private readonly isInPrompt = (token: string): boolean => {
    const isFound = this.promptSearches.get(token) ?? this.messages.some(({ content }) => content.includes(token));
    this.promptSearches.set(token, isFound);
    return isFound;
  };

  private createReasoningParser(): ReasoningParser {
    return new ReasoningParser(
      {
        appendText: (delta) => this.appendText(delta),
        appendReasoning: (delta) => {
          this.inlineReasoningStart = Math.min(this.inlineReasoningStart, this.reasoning.text.length);
          this.appendReasoning(delta);
        },
        expectClosingTag: (tag) => this.stopTokenFilter.addWrapperTag(tag),
        isStopped: () => this.hasStopToken,
        clear: () => this.clearText(),
      },
      this.isInPrompt,
    );
  }

  private appendText(delta: string, isFinished = false): void {
    const text = this.stopTokenFilter.filter(delta, isFinished);
    this.text.append(this.text.text || this.keepsLeadingWhitespace ? text : text.trimStart());
  }

  private appendReasoning(delta: string): void {
    this.reasoning.append(this.reasoning.text ? delta : delta.trimStart());
  }

  private clearText(): void {
    this.text.apply({ keep: 0, delta: '' });
    this.reasoning.apply({ keep: this.inlineReasoningStart, delta: '' });
    this.stopTokenFilter = new StopTokenFilter(this.isInPrompt);
  }
}
