import * as vscode from 'vscode';
import { classifyServerError, isModerationError } from '../../core/llm/adapters/errorClassifier';
import { parseServerError } from '../../core/llm/adapters/serverError';
import { createContentParts, type StreamPart } from '../../core/llm/adapters/streamPart';
import type { AttemptRequest, ModelBackend } from '../../core/llm/streaming/attempt';
import { generateWithRetry } from '../../core/llm/streaming/retryLoop';
import { raceAbort } from '../../core/util/async';
import type { RunErrorCode } from '../../shared/errors';
import { t } from '../../shared/l10n';
import type { LanguageModel, Message } from '../../shared/languageModel';

/** The first request waits for the user's consent, and the API does not expose the provider's keep-alives. */
const timeouts = { firstTokenMs: 600_000, silenceMs: 600_000 };

/** These vendors list models for their own chat sessions, and return nothing to other extensions. */
const sessionOnlyVendors = ['copilotcli', 'claude-code'];

/** By the `code` of a `LanguageModelError`. */
const errorCodes: Partial<Record<string, RunErrorCode>> = {
  NoPermissions: 'model-permission',
  NotFound: 'unknown-model',
};

/** The editor's API has no system role. */
function toChatMessage({ role, content }: Message): vscode.LanguageModelChatMessage {
  return role === 'assistant'
    ? vscode.LanguageModelChatMessage.Assistant(content)
    : vscode.LanguageModelChatMessage.User(content);
}

function decodeException(exception: unknown): StreamPart {
  const message = exception instanceof Error ? exception.message : String(exception);
  const code = exception instanceof vscode.LanguageModelError ? exception.code : '';
  const kind = errorCodes[code];
  if (kind) return { type: 'error', error: { kind, detail: message } };
  // Copilot throws `Blocked` when it throttles this extension, and `ChatRateLimited` when it throttles the user.
  const name = exception instanceof Error ? exception.name : '';
  if (code === 'Blocked' || name === 'ChatRateLimited') {
    return { type: 'error', error: { kind: 'rate-limit', detail: message, isRetryable: true } };
  }
  if (name === 'ChatQuotaExceeded') return { type: 'error', error: { kind: 'quota', detail: message } };
  // The API has no finish reasons, so providers also throw for a truncated reply.
  if (/response (is )?too long/i.test(message)) return { type: 'finish', reason: 'length' };
  const serverError = parseServerError(message);
  if (isModerationError(serverError) || /filtered/i.test(message)) return { type: 'finish', reason: 'filtered' };
  return { type: 'error', error: classifyServerError(serverError) };
}

async function* streamResponse(
  chatModel: vscode.LanguageModelChat,
  request: AttemptRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamPart[]> {
  const tokenSource = new vscode.CancellationTokenSource();
  const cancelRequest = () => tokenSource.cancel();
  const options = { justification: t('Precis sends the text that you chose to this model.') };
  let isComplete = false;
  signal.addEventListener('abort', cancelRequest);
  try {
    const pendingResponse = chatModel.sendRequest(request.messages.map(toChatMessage), options, tokenSource.token);
    // A provider may ignore the cancellation token, so each wait also ends on `signal`.
    const deltas = (await raceAbort(pendingResponse, signal)).text[Symbol.asyncIterator]();
    for (;;) {
      const read = await raceAbort(deltas.next(), signal);
      if (read.done) break;
      yield createContentParts(read.value);
    }
    isComplete = true;
    yield [{ type: 'finish', reason: 'complete' }];
  } catch (exception) {
    if (!signal.aborted) yield [decodeException(exception)];
  } finally {
    signal.removeEventListener('abort', cancelRequest);
    if (!isComplete) cancelRequest();
    tokenSource.dispose();
  }
}

/** Wraps one of the models that VS Code provides. */
export function createVscodeModel(chatModel: vscode.LanguageModelChat): LanguageModel {
  const contextWindow = chatModel.maxInputTokens > 0 ? chatModel.maxInputTokens : undefined;
  const backend: ModelBackend = {
    timeouts,
    streamResponse: (request, signal) => streamResponse(chatModel, request, signal),
  };
  return {
    id: `editor ${chatModel.vendor} ${chatModel.id} ${chatModel.version}`,
    name: chatModel.name,
    isMeteredByRequest: true,
    getContextWindowSource: () => (contextWindow === undefined ? undefined : 'server'),
    getContextWindow: () => contextWindow,
    fetchContextWindow: () => Promise.resolve(contextWindow),
    fetchDestination: () => Promise.resolve({ isLocal: false }),
    generate: (request, emit, signal) => generateWithRetry(backend, request, emit, signal),
  };
}

export const getVscodeModelName = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

/** Forks of VS Code may lack the API, or have one that only throws. */
export async function listVscodeModels(): Promise<vscode.LanguageModelChat[]> {
  try {
    return (await vscode.lm.selectChatModels()).filter(({ vendor }) => !sessionOnlyVendors.includes(vendor));
  } catch {
    return [];
  }
}
