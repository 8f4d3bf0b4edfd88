import { franc, francAll } from 'franc';

interface TextSample {
  text: string;
  isProse: boolean;
}

const sliceCount = 32;
const sliceLength = 250;
/** Trigram statistics are unreliable on less text, and when the two best languages score alike. */
const [minTrigramTextLength, minScoreMargin] = [200, 0.08];

/** franc's margin shrinks as a text grows, so a long text is judged by the agreement of its parts. */
const [wordsPerPart, minPartCount, maxPartCount] = [50, 4, 6];
const maxRivalCount = 5;
/** franc confuses Bosnian, Croatian and Serbian, Persian and Dari, and Indonesian and Malay. */
const confusableCodes = new Set(['bos', 'hrv', 'srp', 'cnr', 'pes', 'prs', 'ind', 'zlm']);
/** Fewer letters are symbols or a name. */
const minLetterCount = 12;

const cjkPattern = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
const countMatches = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** Takes evenly spaced slices, so that an English abstract or license header does not decide. */
function sampleTexts(texts: readonly TextSample[]): TextSample[] {
  const selected = texts.filter((_, index) => index % Math.ceil(texts.length / sliceCount) === 0);
  return selected.map(({ text, isProse }) => {
    const length = Math.ceil(sliceCount / selected.length);
    const step = Math.max(sliceLength, Math.floor(text.length / length));
    const slices = Array.from({ length }, (_, index) => text.slice(index * step, index * step + sliceLength));
    return { text: slices.join(' '), isProse };
  });
}

/** Returns the characters of a double-byte encoding whose lead and trail bytes are in the given inclusive ranges. */
function decodeRepertoire(encoding: string, [firstLead, lastLead]: [number, number], firstTrail: number): Set<string> {
  const bytes: number[] = [];
  for (let lead = firstLead; lead <= lastLead; lead++) {
    for (let trail = firstTrail; trail <= 0xfe; trail++) bytes.push(lead, trail, 0x20);
  }
  return new Set(new TextDecoder(encoding).decode(Uint8Array.from(bytes)));
}

let repertoires: Record<'simplified' | 'traditional' | 'japanese', Set<string>> | undefined;

/**
 * franc reports all Han text as Mandarin. GB 2312 holds the simplified characters, Big5 the traditional ones, and
 * level 1 of JIS X 0208 those that are common in Japanese.
 */
function detectCjkLanguage(text: string): string | undefined {
  const hanCharacters = text.match(/\p{sc=Han}/gu) ?? [];
  const kanaCount = countMatches(text, /[\p{sc=Hiragana}\p{sc=Katakana}]/gu);
  const hangulCount = countMatches(text, /\p{sc=Hangul}/gu);
  if (hangulCount > hanCharacters.length + kanaCount) return 'Korean';
  if (hangulCount * 10 > hanCharacters.length + kanaCount) return undefined;
  const { simplified, traditional, japanese } = (repertoires ??= {
    simplified: decodeRepertoire('gbk', [0xb0, 0xf7], 0xa1),
    traditional: decodeRepertoire('big5', [0xa4, 0xf9], 0x40),
    japanese: decodeRepertoire('euc-jp', [0xb0, 0xcf], 0xa1),
  });
  const [simplifiedMissRate = 0, traditionalMissRate = 0, japaneseMissRate = 0] = [
    simplified,
    traditional,
    japanese,
  ].map(
    (repertoire) =>
      hanCharacters.filter((character) => !repertoire.has(character)).length / (hanCharacters.length || 1),
  );
  const kanaRate = kanaCount / hanCharacters.length;
  if (kanaRate > 1 || (kanaRate > 0.05 && japaneseMissRate < 0.1)) return 'Japanese';
  // Without characters that Japanese lacks, the text may be Japanese headings or names.
  if (kanaRate > 0.2 || japaneseMissRate < 0.04 || japaneseMissRate < Math.min(simplifiedMissRate, traditionalMissRate))
    return undefined;
  if (simplifiedMissRate * 4 < traditionalMissRate) return 'Chinese';
  return traditionalMissRate * 4 < simplifiedMissRate ? 'Traditional Chinese' : undefined;
}

/** Removes identifiers, paths, URLs and options, which look the same in every language. */
const removeIdentifiers = (text: string) =>
  text.replace(/[!-~]+/g, (word) => (/[a-z][A-Z]|\w[/_.=]\w|^--?\w/.test(word) ? ' ' : word));

/** Whether Chinese, Japanese or Korean characters outweigh the other letters. One is worth about four letters. */
export function isMostlyCjk(texts: readonly TextSample[]): boolean {
  let balance = 0;
  for (const { text, isProse } of sampleTexts(texts)) {
    const cjkCount = countMatches(text, cjkPattern);
    const letterCount = countMatches(isProse ? removeIdentifiers(text) : text, /\p{L}/gu) - cjkCount;
    // Most letters in code and logs belong to keywords and identifiers, whatever the author's language.
    balance += cjkCount - letterCount / (isProse ? 4 : 12);
  }
  return balance > 0;
}

/** Whether the CJK characters of a prose text may be only names in the sentences of another language. */
function hasOnlyCjkNames({ text, isProse }: TextSample): boolean {
  const cjkCount = countMatches(text, cjkPattern);
  const hasCjkSentence = /[，。；！？]|\p{sc=Hangul}\./u.test(text);
  return isProse && !hasCjkSentence && cjkCount <= countMatches(removeIdentifiers(text), /\p{L}/gu) - cjkCount;
}

/** Returns an ISO 639-3 code. */
function detectTrigramLanguage(words: readonly string[]): string | undefined {
  const partCount = Math.min(maxPartCount, Math.floor(words.length / wordsPerPart));
  const parts = Array.from({ length: partCount }, (_, index) => {
    const start = Math.floor((index * words.length) / partCount);
    return words.slice(start, start + wordsPerPart).join(' ');
  });
  const text = (partCount < minPartCount ? words : parts).join(' ');
  // These are so close to English that they would leave no margin for it.
  const ranking = francAll(text, { ignore: ['sco', 'pcm'], minLength: minLetterCount });
  const [[code] = ['und'], second] = ranking;
  if (code === 'und' || confusableCodes.has(code)) return undefined;
  if (!second || (text.length >= minTrigramTextLength && 1 - second[1] >= minScoreMargin)) return code;
  const only = ranking.slice(0, maxRivalCount + 1).map(([candidate]) => candidate);
  return partCount >= minPartCount && parts.every((part) => franc(part, { only }) === code) ? code : undefined;
}

/** Returns the English name of the language of `texts`, or undefined when unsure. */
export function detectLanguage(texts: readonly TextSample[]): string | undefined {
  const samples = sampleTexts(texts);
  if (isMostlyCjk(samples)) {
    return samples.every(hasOnlyCjkNames) ? undefined : detectCjkLanguage(samples.map(({ text }) => text).join(' '));
  }
  const prose = samples.map(({ text, isProse }) => (isProse ? removeIdentifiers(text) : '')).join(' ');
  // A single Greek letter is a mathematical symbol.
  const words = prose.replace(cjkPattern, '').match(/[\p{L}\p{M}]{2,}|(?!\p{sc=Greek})\p{L}/gu) ?? [];
  const code = detectTrigramLanguage(words);
  return code && new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(code);
}

/**
 * The language to name in a prompt. Models that are told only to keep the source's language often answer in the English
 * of the instructions. ASCII text is nearly always English, so it is not worth a detection for each chunk.
 */
export function detectPromptLanguage(texts: readonly TextSample[]): string | undefined {
  return sampleTexts(texts).some(({ text }) => /[^\P{L}a-zA-Z]/u.test(text)) ? detectLanguage(texts) : undefined;
}
