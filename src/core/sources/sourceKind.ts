import type { SourceKind } from '../../shared/source';
import { hasLogFormat } from '../text/logFormat';

const proseLanguagePattern =
  /^(markdown|mdx|latex|tex|restructuredtext|asciidoc|org|typst|quarto|rmd|git-commit|scminput|prompt|instructions|chatagent|skill)$/;
const proseFilePattern = /\.(md|markdown|mdx|tex|rst|adoc|asciidoc|org|typ|qmd|rmd|srt|vtt)$/i;
const codeFilePattern =
  /(\.([cm]?[jt]sx?|py|rb|go|rs|java|kts?|scala|swift|[ch](pp|xx)?|cc|cs|fs|mm?|php|pl|lua|r|jl|dart|exs?|erl|hs|ml|clj|zig|vue|svelte|s?css|less|html?|xml|jsonc?|ya?ml|toml|ini|sql|(ba|z)?sh|ps1|bat|gradle|cmake|proto|tf)|(^|[\\/])(Makefile|Dockerfile))$/i;

const diffHeaderPattern = /^(diff --git |--- .*\r?\n\+\+\+ .*\r?\n@@ |@@ -\d+(,\d+)? \+\d+(,\d+)? @@)/m;

/** Uses `languageId`, then `fileName`, and `text` when neither decides. */
export function detectSourceKind(text: string, languageId = 'plaintext', fileName = ''): SourceKind {
  if (languageId === 'log' || /\.log(\.\d+)?$/i.test(fileName)) return 'log';
  if (languageId === 'diff' || /\.(diff|patch)$/i.test(fileName)) return 'diff';
  if (proseLanguagePattern.test(languageId) || proseFilePattern.test(fileName)) return 'prose';
  if (/\.[ct]sv$/i.test(fileName)) return 'prose';
  if (languageId === 'jsonl' && hasLogFormat(text)) return 'log';
  if (languageId !== 'plaintext' || codeFilePattern.test(fileName)) return 'code';
  if (diffHeaderPattern.test(text.slice(0, 1000))) return 'diff';
  return hasLogFormat(text) ? 'log' : 'prose';
}
