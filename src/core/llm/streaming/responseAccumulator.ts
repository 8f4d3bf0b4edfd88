import type { RunEvent } from '../../../shared/events';
import type { Message, ModelRequest } from '../../../shared/languageModel';
import { DeltaBuffer, diffText, type TextDelta } from '../../../shared/textDelta';
import type { FinishReason, ResponseContent } from '../adapters/streamPart';
import { buildContinuationMessages, findSplicePoint, removeClosingWrapper, type SplicePoint } from './continuation';
import { removeOuterFence } from './outerFence';
import { RepetitionDetector } from './repetitionDetector';
import { ResponseFilter } from './responseFilter';
import { containsRestart } from './restartDetector';

/**
 * How a response relates to the text so far. `initial`: there is none. `continuation`: it is appended once the joint
 * is proved. `regeneration`: it is withheld, and replaces the text when it finishes.
 */
type ResponseMode = 'initial' | 'continuation' | 'regeneration';

/** Checks that read a whole text run when it has grown by this fraction, so that their total cost is linear. */
const recheckGrowth = 1 / 16;
const minThrottledLength = 8192;

const getNextCheckLength = ({ length }: string) => (length < minThrottledLength ? 0 : length * (1 + recheckGrowth));

const shiftDelta = ({ keep, delta }: TextDelta, distance: number): TextDelta => ({ keep: keep + distance, delta });

/** Builds one reply from the responses to a request, its continuations and its regenerations. */
export class ResponseAccumulator {
  mode: ResponseMode = 'initial';
  /** The text of the current response, or its reasoning, is in a loop. */
  isLooping = false;
  /** The text as the model wrote it. */
  private readonly rawText: DeltaBuffer;
  /** `rawText` without a fence around the whole reply. */
  private readonly visibleText: DeltaBuffer;
  private readonly reasoningText = new DeltaBuffer();
  private startsWithFence = false;
  private nextFenceCheckLength = 0;
  /** `rawText` and the reasoning when the current response began. */
  private previous = { text: '', reasoning: '' };
  private response = new ResponseFilter([], false);
  private detectors = { text: new RepetitionDetector(), reasoning: new RepetitionDetector() };
  private splicePoint: SplicePoint | 'pending' | 'unproved' = 'pending';
  private nextSpliceCheckLength = 0;
  /** Where each continuation began in `rawText`. A restart that was itself cut shows only after a later one. */
  private readonly jointOffsets: number[] = [];
  /** The model's reasoning has no opening tag, so the start of a continuation may prove to be reasoning. */
  private hasUntaggedReasoning = false;

  constructor(private readonly request: ModelRequest) {
    const { partialText = '' } = request;
    this.rawText = new DeltaBuffer(partialText);
    this.visibleText = new DeltaBuffer(partialText);
  }

  get text(): string {
    return this.visibleText.text;
  }

  get reasoning(): string {
    return this.reasoningText.text;
  }

  /** The text that a `complete` finish reason of the current response would confirm. */
  get candidateText(): string {
    return this.mode === 'regeneration' ? this.response.text.text : this.rawText.text;
  }

  /** The previous text and all that the current response has sent. */
  get totalLength(): number {
    return this.previous.text.length + this.response.receivedLength;
  }

  get hasStopToken(): boolean {
    return this.response.hasStopToken;
  }

  /** The current response is a continuation that cannot be joined. */
  get isUnproved(): boolean {
    return this.splicePoint === 'unproved';
  }

  /** The current response is a continuation of which nothing has been appended. */
  get isUnjoined(): boolean {
    return this.mode === 'continuation' && typeof this.splicePoint === 'string';
  }

  /** Starts a response, and returns the messages that request it. */
  beginResponse(isRegeneration: boolean): readonly Message[] {
    const { messages } = this.request;
    this.previous = { text: this.rawText.text, reasoning: this.reasoning };
    this.mode = this.previous.text ? (isRegeneration ? 'regeneration' : 'continuation') : 'initial';
    this.hasUntaggedReasoning ||= this.response.hasUnmatchedReasoningTag;
    this.response = new ResponseFilter(messages, this.mode === 'continuation');
    this.detectors = { text: new RepetitionDetector(), reasoning: new RepetitionDetector() };
    this.splicePoint = 'pending';
    this.isLooping = false;
    this.nextSpliceCheckLength = 0;
    return this.mode === 'continuation' ? [...messages, ...buildContinuationMessages(this.previous.text)] : messages;
  }

  /** `isStreaming`: the response has no finish reason yet. A finished one is not treated as a loop. */
  addContent(content: ResponseContent, isStreaming: boolean): void {
    this.response.addContent(content);
    this.applyResponseChanges(isStreaming);
  }

  /** Ends the response. Without `finishReason`, it was interrupted. */
  endResponse(finishReason: FinishReason | undefined): void {
    if (finishReason) this.response.flush();
    this.applyResponseChanges(false);
    if (this.mode === 'continuation') {
      if (finishReason && this.splicePoint === 'pending') this.joinContinuation(true);
      this.jointOffsets.push(this.previous.text.length);
      const keep = this.jointOffsets.find((offset) => containsRestart(this.rawText.text, offset));
      if (keep !== undefined) {
        this.splicePoint = 'unproved';
        this.rawText.apply({ keep, delta: '' });
      }
      const { splicePoint } = this;
      if (typeof splicePoint === 'string' || (finishReason !== 'complete' && !splicePoint.closingQuote)) return;
      this.rawText.apply(diffText(this.rawText.text, removeClosingWrapper(this.rawText.text, splicePoint)));
    } else if (this.mode === 'regeneration') {
      const { text } = this.response.text;
      const isBetter =
        finishReason === 'complete' || (finishReason === 'length' && text.length > this.previous.text.length);
      if (text && isBetter) this.rawText.apply({ keep: 0, delta: text });
    }
  }

  clearReasoning(): void {
    this.reasoningText.apply({ keep: 0, delta: '' });
  }

  /** Returns the changes since the previous call. With `isFinal`, no text is withheld. */
  takeEvents(isFinal = false): RunEvent[] {
    const rawChange = this.rawText.takeChange();
    if (rawChange?.keep === 0) this.startsWithFence = /^[`~]/.test(rawChange.delta);
    if (!this.startsWithFence) {
      if (rawChange) this.visibleText.apply(rawChange);
    } else if (isFinal || this.rawText.text.length >= this.nextFenceCheckLength) {
      this.visibleText.apply(diffText(this.text, removeOuterFence(this.rawText.text, isFinal)));
      this.nextFenceCheckLength = getNextCheckLength(this.rawText.text);
    }
    const [reasoningChange, textChange] = [this.reasoningText.takeChange(), this.visibleText.takeChange()];
    const events: RunEvent[] = reasoningChange ? [{ type: 'reasoning', ...reasoningChange }] : [];
    return textChange ? [...events, { type: 'text', ...textChange }] : events;
  }

  /** Takes the change of the response's text or reasoning, without the repeats of a loop. */
  private takeResponseChange(type: 'text' | 'reasoning', detectsLoop: boolean): TextDelta | undefined {
    const buffer = this.response[type];
    const change = buffer.takeChange();
    const loopEnd = change && detectsLoop ? this.detectors[type].findLoop(change) : undefined;
    if (!change || loopEnd === undefined) return change;
    this.isLooping = true;
    buffer.apply({ keep: loopEnd, delta: '' });
    buffer.takeChange();
    const keep = Math.min(change.keep, loopEnd);
    return { keep, delta: buffer.text.slice(keep) };
  }

  private applyResponseChanges(detectsLoop: boolean): void {
    const reasoningChange = this.takeResponseChange('reasoning', detectsLoop);
    if (reasoningChange) {
      const { length } = this.previous.reasoning;
      const separator = length > 0 && this.response.reasoning.text ? '\n\n' : '';
      this.reasoningText.apply(
        reasoningChange.keep === 0
          ? { keep: length, delta: separator + reasoningChange.delta }
          : shiftDelta(reasoningChange, length + separator.length),
      );
    }
    const change = this.takeResponseChange('text', detectsLoop);
    if (!change || this.mode === 'regeneration') return;
    const { splicePoint, previous } = this;
    if (this.mode === 'initial') this.rawText.apply(change);
    else if (typeof splicePoint === 'object' && change.keep > splicePoint.offset) {
      this.rawText.apply(shiftDelta(change, previous.text.length - splicePoint.offset));
    } else if (splicePoint !== 'pending' || this.response.text.text.length >= this.nextSpliceCheckLength) {
      this.joinContinuation(false);
    }
  }

  private joinContinuation(isFinished: boolean): void {
    const continuation = this.response.text.text;
    const splicePoint = findSplicePoint(this.previous.text, continuation, isFinished);
    const mayBeReasoning = this.hasUntaggedReasoning && !this.response.hasUnmatchedReasoningTag && !isFinished;
    this.splicePoint = splicePoint === 'unproved' && mayBeReasoning ? 'pending' : splicePoint;
    this.nextSpliceCheckLength = getNextCheckLength(continuation);
    const delta = typeof splicePoint === 'object' ? continuation.slice(splicePoint.offset) : '';
    this.rawText.apply({ keep: this.previous.text.length, delta });
  }
}
