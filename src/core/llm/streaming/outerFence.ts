import { type CodeFence, findProseLines, scanFenceLine } from '../../text/codeFences';

/** A fence that names a programming language is content, and is not matched. */
const openingPattern = /^(`{3,}|~{3,})[ \t]*(markdown|md|text|txt|plaintext|plain|summary|)[ \t]*\r?\n/i;
const incompleteOpeningPattern = /^[`~]+[ \t]*[a-z]*[ \t\r]*$/i;

/** A statement, a prompt, a comment, a tag, or a line of a tree or a diagram. */
const codeLinePattern = /[{;]$|^[}<]|^\$ |^\/[/*]|^[\w.]+(?: ?=|\(.*\)(?:$| +[#/]))|[│├└]|\+--|-->/;
/** Markdown, a capitalized word, a letter outside ASCII, a run of words, or a commit subject. */
const proseLinePattern =
  /^(?:[-*•>]|#+|\d+[.)]) |^\*\*|^\||^\p{Lu}\p{Ll}|[^\P{L}a-zA-Z]|(?: \p{L}+,?){5}|^[a-z]+(?:\(.+\))?!?: \S+ \S/u;
const maxClassifiedLength = 200;

/** Weighs the lines by length. A line that is neither prose nor code is prose only in a fence that is labeled as text. */
function isProse(content: string, isLabeled: boolean): boolean {
  let balance = 0;
  for (const { text } of findProseLines(content)) {
    const line = text.trim();
    const start = line.slice(0, maxClassifiedLength);
    const isProseLine =
      /\S[.。]$/.test(line.slice(-2)) || (!codeLinePattern.test(start) && (isLabeled || proseLinePattern.test(start)));
    balance += isProseLine ? line.length : -line.length;
  }
  return balance >= 0;
}

/** Returns the text inside the outer fence, or undefined if that fence closes before the end of the reply. */
function findContent(body: string, delimiter: string, isMarkdown: boolean, isFinished: boolean): string | undefined {
  const lines = body.trimEnd().split('\n');
  let innerFence: CodeFence | undefined;
  /** The line that opened `innerFence` may have closed the outer fence instead. */
  let isAmbiguous = false;
  for (const [index, line] of lines.entries()) {
    const closesOuterFence = !innerFence && !scanFenceLine({ delimiter, indent: 0 }, line);
    if (index === lines.length - 1) {
      if (closesOuterFence || (!isFinished && /^[`~]+$/.test(line))) return lines.slice(0, -1).join('\n').trim();
      if (!innerFence && line.endsWith(delimiter)) return lines.join('\n').slice(0, -delimiter.length).trim();
    }
    // Markdown may nest a block with the same delimiter. In other text, that line ends the first of several blocks.
    if (closesOuterFence && !isMarkdown) return undefined;
    if (isAmbiguous && line.startsWith(delimiter) && /\w/.test(line)) return undefined;
    innerFence = scanFenceLine(innerFence, line);
    isAmbiguous = innerFence !== undefined && (isAmbiguous || closesOuterFence);
  }
  return isFinished && isAmbiguous ? undefined : lines.join('\n').trimStart();
}

/**
 * Removes a code fence that encloses the whole of a prose reply. Unless `isFinished`, it also withholds a last line
 * that may become the opening or the closing fence.
 */
export function removeOuterFence(text: string, isFinished: boolean): string {
  const [opening, delimiter = '', language = ''] = openingPattern.exec(text) ?? [];
  if (!opening) return !isFinished && incompleteOpeningPattern.test(text) ? '' : text;
  const isMarkdown = /^m/i.test(language);
  const body = text.slice(opening.length);
  const content = findContent(body, delimiter, isMarkdown, isFinished);
  if (content === undefined) return text;
  if (isMarkdown || isProse(content, language !== '')) return content;
  // The rest of the first line may show that it is prose.
  return isFinished || body.length > maxClassifiedLength || body.includes('\n') ? text : '';
}
