import * as v from 'valibot';
import * as vscode from 'vscode';
import { getCitedExcerpt } from '../../core/citations/citationLocator';
import { buildSource } from '../../core/sources/sourceBuilder';
import { SizeBudget } from '../../core/sources/sourceLimits';
import { InputError } from '../../shared/errors';
import type { LengthLimit, Task } from '../../shared/job';
import { t } from '../../shared/l10n';
import { getPresetKind } from '../../shared/presets';
import type { Source } from '../../shared/source';
import { formatUnreadItems } from '../../shared/statusMessages';
import type { JobRunner, RunResult } from '../jobs/outputSink';
import { formatResultMessage } from '../jobs/resultMessage';
import { getActiveProfile, isProfileComplete, type Profile } from '../settings/profiles';
import { resolveSummaryOptions } from '../settings/summaryOptions';
import type { EndpointService } from '../setup/endpointService';
import { readFiles } from '../sources/files/fileReader';
import { listSelectedFiles } from '../sources/files/fileSource';
import { findWorkspaceUri } from '../sources/files/workspacePaths';
import { formatLocation, locateClaims, readUntilCancelled, runBuffered } from './bufferedRun';
import { escapeMarkdown } from './escapeMarkdown';

const maxPathCount = 100;
const maxListedUnreadCount = 10;
/** Keeps the result to a few hundred tokens of the calling model's context window. */
const answerLimit: LengthLimit = { count: 150, unit: 'words' };

const inputSchema = v.object({
  paths: v.pipe(v.array(v.pipe(v.string(), v.nonEmpty())), v.minLength(1), v.maxLength(maxPathCount)),
  question: v.nullish(v.string()),
});

function parseInput(input: unknown): v.InferOutput<typeof inputSchema> {
  const parsed = v.safeParse(inputSchema, input);
  if (parsed.success) return parsed.output;
  throw new InputError(t('"paths" must list 1 to {0} files or folders, and "question" must be text.', maxPathCount));
}

/** Throws in place of opening the setup wizard, which an agent must not trigger. */
function getConfiguredProfile(): Profile {
  const profile = getActiveProfile();
  if (isProfileComplete(profile)) return profile;
  throw new InputError(t('Precis has no endpoint yet. Run "Precis: Set Up Endpoint…" first.'));
}

async function resolvePath(path: string): Promise<vscode.Uri> {
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(path)) {
    throw new InputError(t('{0} is a URL. This tool reads only paths inside the workspace.', path));
  }
  const uri = await findWorkspaceUri(path);
  if (!uri) throw new InputError(t('{0} is not a file or folder inside the workspace.', path));
  return uri;
}

/** An agent chose the paths, so even a single file is subject to the rules of its directory. */
async function readPaths(paths: string[], signal: AbortSignal): Promise<Source> {
  const uris = await Promise.all(paths.map(resolvePath));
  const entries = await listSelectedFiles(uris, signal, { isExplicit: false });
  const results = await readFiles(entries, new SizeBudget(), signal, { extractDocuments: true });
  const source = buildSource(uris.map((uri) => vscode.workspace.asRelativePath(uri, true)).join(', '), results);
  return { ...source, summarizeEachFile: source.excerpts.length > 1 };
}

function createTask(source: Source, question: string | undefined): Task {
  if (question) return { kind: 'question', sources: [source], history: [], question, limit: answerLimit };
  const summaryOptions = { ...resolveSummaryOptions(getPresetKind(source), {}), limit: answerLimit };
  return { kind: 'summary', source, summaryOptions };
}

async function toToolOutput(result: RunResult): Promise<object> {
  const { outcome, text, coverage, sources = [] } = result;
  const claims = (await locateClaims(result)).map(({ start, end, status, evidence, unverified }) => ({
    text: text.slice(start, end),
    status,
    locations: evidence.map((citation) => formatLocation(getCitedExcerpt(sources, citation)?.label ?? '', citation)),
    unverified: unverified.length > 0 ? unverified.map((range) => text.slice(range.start, range.end)) : undefined,
  }));
  const unreadItems = coverage ? formatUnreadItems(coverage) : [];
  return {
    outcome: outcome.kind,
    error: formatResultMessage(result),
    // The claims contain all of the answer except its code blocks.
    text: claims.length === 0 || /^\s*(```|~~~)/m.test(text) ? text : undefined,
    claims,
    coverage: coverage && {
      lines: coverage.lines,
      files: coverage.files,
      isSearch: coverage.isSearch,
      redactedCount: coverage.redactedCount ?? 0,
      unreadCount: unreadItems.length,
      unread: unreadItems.slice(0, maxListedUnreadCount),
    },
  };
}

export async function prepareToolInvocation(
  input: unknown,
  fetchDestinationLabel: EndpointService['fetchDestinationLabel'],
  token: vscode.CancellationToken,
): Promise<vscode.PreparedToolInvocation> {
  const pathList = parseInput(input).paths.join(', ');
  const profile = getConfiguredProfile();
  const host = await readUntilCancelled((signal) => fetchDestinationLabel(profile, signal), token);
  const endpointLabel = profile.model ? t('{0} at {1}', profile.model, host) : host;
  const toMarkdown = (text: string) => new vscode.MarkdownString(escapeMarkdown(text));
  return {
    invocationMessage: toMarkdown(t('Reading {0} with Precis', pathList)),
    confirmationMessages: {
      title: t('Read files with Precis?'),
      message: toMarkdown(t('Precis sends the text of {0} to {1}.', pathList, endpointLabel)),
    },
  };
}

export async function invokeTool(
  input: unknown,
  runJob: JobRunner,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  const { paths, question } = parseInput(input);
  const source = await readUntilCancelled((signal) => readPaths(paths, signal), token);
  getConfiguredProfile();
  const result = await runBuffered(runJob, createTask(source, question?.trim()), token);
  if (!result.text && result.outcome.kind === 'cancelled') throw new vscode.CancellationError();
  if (!result.text && result.userError) throw new Error(result.userError.message);
  return new vscode.LanguageModelToolResult([
    new vscode.LanguageModelTextPart(JSON.stringify(await toToolOutput(result))),
  ]);
}
