import type { RunEventListener } from '../../shared/events';
import type { Job } from '../../shared/job';
import type { Message } from '../../shared/languageModel';
import { applyDelta } from '../../shared/textDelta';
import { findNamedEntries } from '../preprocessing/logQuery';
import type { PreprocessedExcerpt } from '../preprocessing/preprocess';
import { searchPassages, type DocumentRange, type PassageQuery } from '../retrieval/passageSearch';
import { isMostlyCjk } from '../text/languageDetection';
import { sumTokens } from '../text/tokenEstimator';
import { generateAnswer, hasAnswered, type ExecutionOptions, type ExecutionResult } from './answerGenerator';
import { endsWithNotFound, notFoundReply } from './answerPrompts';
import { createSegments, type Chunk } from './chunks';
import { loadCachedSummaries } from './chunkSummarizer';
import { createChunkTasks } from './mapReduce';
import { markerOverheadRatio, maxChunkTokens, type MapReducePlan, type SearchPlan } from './planner';
import { createChunkContext } from './promptContext';
import { statesAbsence } from './questionScope';
import { wrapInTag } from './sourcePrompt';

/** Searches `inputs`, and returns the results as one chunk. */
export async function findPassages(
  inputs: readonly PreprocessedExcerpt[],
  query: Omit<PassageQuery, 'documents'>,
  signal: AbortSignal,
): Promise<Chunk> {
  const chunk: Chunk = [];
  const passages = await searchPassages({ ...query, documents: inputs }, signal);
  for (const [documentIndex, ranges] of Map.groupBy(passages, (passage) => passage.documentIndex)) {
    const input = inputs[documentIndex];
    const segments = ranges.map(({ start, end, tokenCount }) => ({ start, end, tokens: tokenCount }));
    if (input) chunk.push(...(await createSegments(input, segments, signal)));
  }
  return chunk;
}

/** The entries that `question` names. A ranking of terms cannot match a time, and may omit a part of an entry. */
async function findRequiredRanges(inputs: readonly PreprocessedExcerpt[], question: string, signal: AbortSignal) {
  const requiredRanges: DocumentRange[] = [];
  for (const [documentIndex, { text, excerpt }] of inputs.entries()) {
    const ranges = await findNamedEntries(text, question, excerpt.kind === 'log', signal);
    for (const range of ranges) requiredRanges.push({ documentIndex, ...range });
  }
  return requiredRanges;
}

/** The cached general summaries of chunks that lie in one document. A summary of many files locates nothing. */
async function loadSearchableSummaries(
  job: Job,
  plan: MapReducePlan,
  inputs: readonly PreprocessedExcerpt[],
  options: ExecutionOptions,
): Promise<PassageQuery['summaries']> {
  const chunks = plan.chunks.filter((chunk) => chunk.length === 1);
  const tasks = createChunkTasks(job, { ...plan, chunks }, options.signal).map((task) => ({
    ...task,
    isLinked: false,
  }));
  const results = await loadCachedSummaries(tasks, options);
  return chunks.flat().flatMap(({ input, start, end }, index) => {
    const text = results[index]?.summary?.text;
    return text ? [{ documentIndex: inputs.indexOf(input), start, end, text }] : [];
  });
}

/** Asks the model for search terms in the source's language. Returns an empty string if that fails. */
async function requestSearchTerms(
  question: string,
  inputs: readonly PreprocessedExcerpt[],
  { executor, contextWindow, signal }: ExecutionOptions,
): Promise<string> {
  const longest = inputs.reduce((best, input) => (input.text.length > best.length ? input.text : best), '');
  const sample = longest.slice(longest.length / 2, longest.length / 2 + 300).toWellFormed();
  const content = `${wrapInTag('source', sample)}\n\nThe source is a sample of a long text. Write up to 12 keywords and synonyms, in the language of the source, that would find the answer to this question in that text: ${JSON.stringify(question.slice(0, 600))}\nWrite only the keywords.`;
  const messages: Message[] = [{ role: 'user', content }];
  const request = {
    messages,
    maxOutputTokens: 1024,
    purpose: 'chunk',
    contextWindow,
    isWholeReply: () => true,
  } as const;
  const { text } = await executor.sendRequest(request, () => undefined, signal);
  signal.throwIfAborted();
  return text.slice(0, 400);
}

/** Withholds the reply while it may still be `notFoundReply`. */
function createNotFoundFilter(partialText: () => string) {
  let withheldText: string | undefined;
  let listener: RunEventListener;
  return {
    wrapListener(nextListener: RunEventListener): RunEventListener {
      listener = nextListener;
      withheldText = partialText() ? undefined : '';
      return (event) => {
        if (event.type !== 'text' || withheldText === undefined) return listener(event);
        withheldText = applyDelta(withheldText, event);
        const letters = withheldText.replace(/^[\s*`"]+/, '');
        return notFoundReply.startsWith(letters) || letters.startsWith(notFoundReply) ? undefined : this.flush();
      };
    },
    flush(): ReturnType<RunEventListener> {
      const delta = withheldText;
      withheldText = undefined;
      return delta ? listener({ type: 'text', keep: 0, delta }) : undefined;
    },
    isNotFound: () => withheldText?.includes(notFoundReply) === true,
  };
}

/** Answers from the passages that match the question. A search cannot prove absence, so that gives `not-found`. */
export async function executeSearchPlan(
  job: Job,
  plan: SearchPlan,
  inputs: readonly PreprocessedExcerpt[],
  options: ExecutionOptions,
): Promise<ExecutionResult | 'not-found'> {
  const { task } = job;
  const { answerStream, confirm, emit, signal } = options;
  if (task.kind !== 'question') return 'not-found';
  await emit({ type: 'status', status: { kind: 'searching' } });
  const { question, history } = task;
  const tokenBudget = Math.floor(Math.min(plan.sourceTokenBudget, maxChunkTokens) / markerOverheadRatio);
  const query = {
    history,
    tokenBudget,
    requiredRanges: await findRequiredRanges(inputs, question, signal),
    summaries: await loadSearchableSummaries(job, plan.summaryPlan, inputs, options),
  };
  const samples = inputs.map(({ text, excerpt }) => ({ text, isProse: excerpt.kind === 'prose' }));
  const isOtherScript = isMostlyCjk([{ text: question, isProse: true }]) !== isMostlyCjk(samples);
  const hasNamedEntries = query.requiredRanges.length > 0;
  let chunk = isOtherScript && !hasNamedEntries ? [] : await findPassages(inputs, { ...query, question }, signal);
  // Other search terms cannot make the named entries fit.
  if (chunk.length === 0 && hasNamedEntries) return 'not-found';
  if (chunk.length === 0 || isOtherScript) {
    if (!(await confirm({ tokens: tokenBudget, requests: 2 }))) return { outcome: { kind: 'cancelled' } };
    const searchTerms = await requestSearchTerms(question, inputs, options);
    chunk = await findPassages(inputs, { ...query, question: `${question}\n${searchTerms}` }, signal);
  }
  if (chunk.length === 0) return 'not-found';

  await emit({ type: 'status', status: { kind: 'waiting' } });
  const context = { ...(await createChunkContext(chunk, signal)), content: 'search-results' } as const;
  const historyTokenBudget = plan.contentTokenBudget - sumTokens(chunk) * markerOverheadRatio;
  const filter = createNotFoundFilter(() => answerStream.rawText);
  const result = await generateAnswer(job, { context, historyTokenBudget }, options, (listener) =>
    filter.wrapListener(listener),
  );
  const isNotFound =
    filter.isNotFound() || endsWithNotFound(answerStream.rawText) || statesAbsence(answerStream.rawText);
  if (isNotFound && result.outcome.kind === 'complete') return 'not-found';
  if (!filter.isNotFound()) await filter.flush();
  return { ...result, searchResults: hasAnswered(result, options) ? chunk : [] };
}
