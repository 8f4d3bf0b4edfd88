import MarkdownIt, { type Env, type Token } from 'markdown-it';
import cjkFriendly from 'markdown-it-cjk-friendly';
import { installAnchorRule } from './annotations';
import type { Anchor } from './block';
import { installIncompleteSyntaxRules, removeTrailingMarkup } from './incompleteSyntax';
import { installMathRules } from './mathSyntax';
import { installTableRules } from './tableSyntax';

export type References = NonNullable<Env['references']>;

interface InlineEnv extends Env {
  /** If true, more text may be appended. */
  isStreaming: boolean;
  /** In descending order of offset, because `shift` takes linear time on a large array. */
  anchorStack: Anchor[];
}

const md = new MarkdownIt({ linkify: true })
  .use(cjkFriendly)
  .use(installMathRules)
  .use(installIncompleteSyntaxRules)
  .use(installAnchorRule);
md.core.ruler.enableOnly(['normalize', 'block']);
md.use(installTableRules);

// Chinese text has no space after a URL, so full-width punctuation must end it.
const matchAtStart = md.linkify.matchAtStart.bind(md.linkify);
md.linkify.matchAtStart = (text) =>
  matchAtStart(/^[^\s，。；：！？、（）【】《》「」“”]{0,4096}/.exec(text)?.[0] ?? '');

/** Does not parse inline content. Adds the link definitions in `source` to `references`. */
export const tokenizeBlocks = (source: string, references: References): Token[] => md.parse(source, { references });

export function tokenizeInline(content: string, env: InlineEnv): Token[] {
  const tokens: Token[] = [];
  md.inline.parse(env.isStreaming ? removeTrailingMarkup(content) : content, md, env, tokens);
  return tokens;
}
