import { TokenContextTracker } from './tokenContext';

/** Tokens that end the turn or start the next one, which a server with the wrong chat template passes on as text. */
const stopTokens = new Set([
  ...[
    ...['im_end', 'im_start', 'endoftext', 'end_of_text', 'end_of_turn', 'endofturn', 'role_end', 'user'],
    ...['eot_id', 'eom_id', 'eot', 'eos', 'end', 'return', 'END_RESPONSE', 'END_TEXT', 'END_OF_TURN_TOKEN'],
  ].map((name) => `<|${name}|>`),
  ...['<｜end▁of▁sentence｜>', '<｜User｜>', '<end_of_turn>', '</end_of_turn>', '<start_of_turn>', '<turn|>'],
  ...['<seed:eos>', '<eos>', '</s>', '[|endofturn|]', '[END FINAL RESPONSE]', '[e~['],
]);

/**
 * The form of most special tokens, of which a server may send only the start before it stops. One that is not in
 * `stopTokens` is removed, but does not end the answer.
 */
const specialTokenPattern = /^<[|｜][\w▁]{2,40}(?:[|｜]>|[|｜]?$)/;
const partialSpecialTokenPattern = /^<[|｜][\w▁]{0,40}[|｜]?$/;

/** After Harmony's `<|end|>`, this starts the next channel of the same reply. */
const nextChannelPattern = /^\s*<\|start\|>assistant\s*<\|channel\|>/;

const maxLookaheadLength = 64;

/** Removes leaked template tokens, and all that follows a stop token. Keeps a token that the answer only mentions. */
export class StopTokenFilter {
  /** A stop token has ended the answer. */
  isStopped = false;
  hasRemovedToken = false;
  private readonly tracker = new TokenContextTracker();
  /** Text from a possible token on, until the text after it decides. */
  private buffered = '';
  private hasMentionedToken = false;
  private hasStrikethrough = false;
  /** Tags around the answer or a part of it. GLM's vision models put the first two around the result. */
  private readonly wrapperTags = ['<|begin_of_box|>', '<|end_of_box|>'];
  private readonly knownTokens = [...stopTokens, '<s>'];

  constructor(private readonly isInPrompt: (token: string) => boolean) {}

  addWrapperTag(tag: string): void {
    this.wrapperTags.push(tag);
    this.knownTokens.push(tag);
  }

  /** Returns the text that is known to be part of the answer. With `isFinished`, nothing stays buffered. */
  filter(delta: string, isFinished = false): string {
    if (this.isStopped) return '';
    const text = this.buffered + delta;
    let [output, offset] = ['', 0];
    const emitUntil = (end: number) => {
      const part = text.slice(offset, end);
      this.tracker.append(part);
      output += part;
      offset = end;
    };
    this.buffered = '';
    for (const { index } of /[<[]/.test(text) ? text.matchAll(/[<[]/g) : []) {
      const lookahead = text.slice(index, index + maxLookaheadLength);
      const token =
        specialTokenPattern.exec(lookahead)?.[0] ?? this.knownTokens.find((known) => lookahead.startsWith(known));
      if (!isFinished && this.needsMoreText(lookahead, token)) {
        this.buffered = text.slice(index);
        break;
      }
      if (!token) continue;
      emitUntil(index);
      if (!this.isLeaked(token, lookahead.slice(token.length))) continue;
      this.hasRemovedToken = true;
      this.isStopped = stopTokens.has(token);
      if (this.isStopped) return output;
      offset += token.length;
    }
    emitUntil(text.length - this.buffered.length);
    return output;
  }

  private needsMoreText(lookahead: string, token: string | undefined): boolean {
    if (lookahead.length >= maxLookaheadLength) return false;
    if (token) return token === '<|end|>' || /^\s*<?$/.test(lookahead.slice(token.length));
    return partialSpecialTokenPattern.test(lookahead) || this.knownTokens.some((known) => known.startsWith(lookahead));
  }

  private isLeaked(token: string, textAfter: string): boolean {
    // `</s>` also closes an HTML strikethrough.
    this.hasStrikethrough ||= token === '<s>';
    if (token === '<s>' || (token === '</s>' && this.hasStrikethrough)) return false;
    if (token === '<|end|>' && nextChannelPattern.test(textAfter)) return false;
    const { line, isQuoted, followsSentence, followsSeparator } = this.tracker.getContext();
    if (this.wrapperTags.includes(token)) {
      return textAfter.trim() === '' || !(this.isInPrompt(token) || (isQuoted && textAfter.startsWith('`')));
    }
    const isTopic = this.hasMentionedToken || this.isInPrompt(token);
    if (textAfter.trim() === '') return followsSentence || !isTopic;
    // A mention is followed by the rest of its sentence, and a leak by another line, token or text.
    const precedesTurn = /^(?:\s*[\n<[]|[A-Za-z])/.test(textAfter);
    const endsText = followsSentence || (line ? !followsSeparator : /^\s*<[|｜]/.test(textAfter));
    const isLeaked = !isTopic && !isQuoted && precedesTurn && endsText;
    this.hasMentionedToken ||= !isLeaked;
    return isLeaked;
  }
}
