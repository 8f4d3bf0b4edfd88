import * as vscode from 'vscode';
import { getCitedExcerpt } from '../../core/citations/citationLocator';
import { isFailedClaim } from '../../shared/claims';
import { InputError } from '../../shared/errors';
import type { RunEvent } from '../../shared/events';
import type { PastTurn, Task } from '../../shared/job';
import { t } from '../../shared/l10n';
import { getPresetKind } from '../../shared/presets';
import type { Source } from '../../shared/source';
import { formatClaimCounts, formatCoverage, formatStatus, formatUnreadItems } from '../../shared/statusMessages';
import type { JobRunner, RunResult } from '../jobs/outputSink';
import { formatResultMessage } from '../jobs/resultMessage';
import { resolveSummaryOptions } from '../settings/summaryOptions';
import { readFileSource } from '../sources/files/fileSource';
import { createTextSource, readSelectionSource } from '../sources/text/selection';
import { isCancellation, toUserError } from '../ui/errorReporting';
import { formatLocation, locateClaims, readUntilCancelled, runBuffered } from './bufferedRun';
import { escapeMarkdown } from './escapeMarkdown';

const maxListedUnreadCount = 5;

/** The editor attaches its own instruction files to every request. */
const isSourceReference = ({ id }: vscode.ChatPromptReference) =>
  !/^vscode\.(prompt|instructions|customizations)/.test(id);

const isExplicitReference = (reference: vscode.ChatPromptReference) =>
  isSourceReference(reference) && !reference.id.startsWith('vscode.implicit');

/**
 * Returns the attachments of the latest request that has some. The editor adds the current file to every request, so
 * that counts only when the user has attached nothing: opening a cited file must not change a follow-up's source.
 */
function findReferences(request: vscode.ChatRequest, { history }: vscode.ChatContext): vscode.ChatPromptReference[] {
  const requests = [...history.filter((turn) => 'prompt' in turn), request];
  const attachments = requests.map(({ references }) => references.filter(isExplicitReference));
  return attachments.findLast(({ length }) => length > 0) ?? request.references.filter(isSourceReference);
}

async function readSources(references: vscode.ChatPromptReference[], signal: AbortSignal): Promise<Source[]> {
  const sources: Source[] = [];
  const uris: vscode.Uri[] = [];
  for (const { id, value } of references) {
    if (value instanceof vscode.Uri) uris.push(value);
    else if (typeof value === 'string') sources.push(createTextSource(t('Text'), value));
    else if (!(value instanceof vscode.Location))
      throw new InputError(t('Precis reads only files, folders and selections.'));
    // The editor attaches the visible lines of the current file, and the user means the file.
    else if (id.includes('viewport')) uris.push(value.uri);
    else {
      const document = await vscode.workspace.openTextDocument(value.uri);
      sources.push(readSelectionSource({ document, selections: [value.range] }));
    }
  }
  const fileSource = uris.length > 0 && (await readFileSource(undefined, uris, signal));
  if (fileSource) sources.push(fileSource);
  if (sources.length > 0) return sources;
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new InputError(t('Attach a file or a folder with #, or open a document first.'));
  return [readSelectionSource(editor)];
}

/** Each answer is read from the result's metadata, because the rendered response also has links and the coverage. */
function getPastTurns({ history }: vscode.ChatContext): PastTurn[] {
  return history.flatMap((turn, index) => {
    const previous = history[index - 1];
    const answer: unknown = 'result' in turn ? turn.result.metadata?.answer : undefined;
    if (typeof answer !== 'string' || !previous || !('prompt' in previous)) return [];
    return [{ question: previous.prompt || 'Summarize this.', answer }];
  });
}

function createTask(request: vscode.ChatRequest, context: vscode.ChatContext, sources: Source[]): Task {
  const [firstSource] = sources;
  const hasQuestion = request.prompt.replace(/#\S+/g, '').trim() !== '';
  if (hasQuestion || !firstSource) {
    return { kind: 'question', sources, history: getPastTurns(context), question: request.prompt };
  }
  const source: Source = {
    ...firstSource,
    label: sources.map(({ label }) => label).join(', '),
    excerpts: sources.flatMap(({ excerpts }) => excerpts),
    skipped: sources.flatMap(({ skipped }) => skipped),
  };
  return { kind: 'summary', source, summaryOptions: resolveSummaryOptions(getPresetKind(source), {}) };
}

/** An image in a model's answer would make the editor request its URL. */
const escapeImages = (markdown: string) => markdown.replace(/!\[(?=[^\]]*\]\s?[([])|!\[(?=[^\]]*\[)/g, '!\\[');

async function writeAnswer(result: RunResult, stream: vscode.ChatResponseStream): Promise<void> {
  const { text, sources = [], coverage, claims = [] } = result;
  let offset = 0;
  for (const claim of await locateClaims(result)) {
    // Text after the last bar of a table row is not rendered.
    const end = claim.start + text.slice(claim.start, claim.end).replace(/\s*\|$/, '').length;
    if (claim.evidence.length === 0 && !isFailedClaim(claim)) continue;
    stream.markdown(escapeImages(`${text.slice(offset, end)} `));
    offset = end;
    if (isFailedClaim(claim)) stream.markdown(`*(${t('not found in the source')})*`);
    for (const citation of claim.evidence) {
      const excerpt = getCitedExcerpt(sources, citation);
      const title = formatLocation(citation.label, citation);
      // The lines of extracted text and of a notebook cell are not lines of the file.
      if (!excerpt?.uri || excerpt.anchors || excerpt.cell !== undefined) {
        stream.markdown(escapeMarkdown(`(${title})`));
      } else {
        const range = new vscode.Range(citation.startLine - 1, 0, citation.endLine - 1, 0);
        stream.anchor(new vscode.Location(vscode.Uri.parse(excerpt.uri), range), title);
      }
    }
  }
  stream.markdown(escapeImages(text.slice(offset)));
  if (!coverage) return;
  const details = [formatCoverage(coverage), formatClaimCounts(claims), result.model].filter(Boolean).join(' · ');
  for (const line of [details, ...formatUnreadItems(coverage).slice(0, maxListedUnreadCount)]) {
    stream.markdown(`\n\n${escapeMarkdown(line)}`);
  }
}

function formatProgress(event: RunEvent): string | undefined {
  if (event.type === 'status') return formatStatus(event.status);
  if (event.type === 'reasoning') return t('Thinking…');
  return event.type === 'text' ? t('Writing…') : undefined;
}

export async function handleChatRequest(
  runJob: JobRunner,
  request: vscode.ChatRequest,
  context: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  let task: Task;
  try {
    const sources = await readUntilCancelled((signal) => readSources(findReferences(request, context), signal), token);
    task = createTask(request, context, sources);
  } catch (error) {
    return isCancellation(error) ? {} : { errorDetails: { message: toUserError(error).message } };
  }
  let lastProgress: string | undefined;
  const result = await runBuffered(runJob, task, token, (event) => {
    const progress = formatProgress(event);
    if (progress && progress !== lastProgress) stream.progress((lastProgress = progress));
  });
  if (result.text) await writeAnswer(result, stream);
  const message = formatResultMessage(result);
  return message === undefined ? { metadata: { answer: result.text } } : { errorDetails: { message } };
}
