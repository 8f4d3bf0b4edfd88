import { type CodeFence, scanFenceLine } from '../../text/codeFences';

/** The position of a template token in a reply, which tells whether the reply only mentions the token. */
export interface TokenContext {
  /** The text before the token on its line. */
  line: string;
  /** Inside a code block or a code span, or directly after an opening quotation mark. */
  isQuoted: boolean;
  /** After a complete sentence or its citation marker, and any whitespace. */
  followsSentence: boolean;
  /** After a space, a colon or a comma, as an element of a sentence or a list would be. */
  followsSeparator: boolean;
}

const maxTailLength = 512;

const maskCodeSpans = (line: string) => line.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, 'code');

function endsInQuotation(line: string): boolean {
  const text = maskCodeSpans(line);
  // A run of 3 backticks is a fence.
  if (/(?<!`)`{1,2}(?!`)/.test(text)) return true;
  return /(?:[“‘「(（]|(?<![^\s(\p{sc=Han}])["'])$/u.test(text);
}

/** Follows a growing text. The total time is linear, however often the context is read. */
export class TokenContextTracker {
  private unscannedText = '';
  private tail = '';
  private line = '';
  private openFence: CodeFence | undefined;

  append(delta: string): void {
    this.unscannedText += delta;
  }

  /** Returns the context of a token at the end of the text. */
  getContext(): TokenContext {
    const lines = (this.line + this.unscannedText).split('\n');
    const lastLine = lines.pop() ?? '';
    // A cut inside a code span would turn its closing backtick into an opening one.
    const line = lastLine.length > maxTailLength ? maskCodeSpans(lastLine).slice(-maxTailLength) : lastLine;
    this.line = line;
    this.openFence = lines.reduce(scanFenceLine, this.openFence);
    this.tail = (this.tail + this.unscannedText).slice(-maxTailLength);
    this.unscannedText = '';
    const isListNumber = /^\s*\d+\. +$/.test(line);
    return {
      line,
      isQuoted: scanFenceLine(this.openFence, line) !== undefined || endsInQuotation(line),
      followsSentence: !isListNumber && /[.!?。！？।\]】]["”」)）*]*$/.test(this.tail.trimEnd().slice(-8)),
      followsSeparator: /[ :：,，、]$/.test(line),
    };
  }
}
