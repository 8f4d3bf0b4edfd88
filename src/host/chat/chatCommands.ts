import { posix } from 'node:path';
import * as v from 'valibot';
import * as vscode from 'vscode';
import { Conversation, type ActiveTurn } from '../../core/conversation/conversation';
import { assertCompleteAnswer } from '../../core/conversation/incompleteAnswer';
import { createAttachment, type Attachment } from '../../core/conversation/turn';
import type { HistoryService } from '../../core/history/historyService';
import { InputError } from '../../shared/errors';
import { t } from '../../shared/l10n';
import { parseCommandArgument } from '../jobs/commandArgument';
import type { RunResult } from '../jobs/outputSink';
import { booleanSchema, createEnumSchema, createObjectSchema, stringSchema } from '../settings/schemas';
import type { AttachmentReader } from './attachmentReader';
import type { TurnRunner } from './turnRunner';
import type { ChatViewManager } from './chatViewManager';
import { resolveLanguageName } from './languagePicker';

interface ChatCommandDependencies {
  history: HistoryService;
  views: ChatViewManager;
  attachmentReader: AttachmentReader;
  turnRunner: TurnRunner;
}

const conversationId = v.optional(stringSchema);
const uriSchema = v.pipe(
  v.custom<string | vscode.Uri>(
    (input) => input instanceof vscode.Uri || (typeof input === 'string' && input !== ''),
    () => t('a URI or a path'),
  ),
  v.transform(toUri),
);
const targetSchema = createObjectSchema({ conversationId });
const askSchema = createObjectSchema({
  question: v.optional(stringSchema),
  conversationId,
  uris: v.optional(v.array(uriSchema, () => t('a list of URIs or paths'))),
  readAll: v.optional(booleanSchema),
});
const rewriteSchema = createObjectSchema({
  conversationId,
  action: v.optional(createEnumSchema(['shorter', 'longer', 'translate'])),
  language: v.optional(stringSchema),
});

/** A relative path starts at the first workspace folder. A scheme has at least two letters, unlike a drive. */
function toUri(input: string | vscode.Uri): vscode.Uri {
  if (typeof input !== 'string') return input;
  if (/^[a-z][a-z\d+.-]+:/i.test(input)) return vscode.Uri.parse(input);
  const root = vscode.workspace.workspaceFolders?.[0]?.uri;
  return root && !/^(?:[a-z]:)?[\\/]/i.test(input) ? vscode.Uri.joinPath(root, input) : vscode.Uri.file(input);
}

async function requireInput<Value>(input: Thenable<Value | undefined>): Promise<Value> {
  const value = await input;
  if (!value) throw new vscode.CancellationError();
  return value;
}

async function pickRewriteAction() {
  const items = [
    { label: t('Shorter'), action: 'shorter' },
    { label: t('Longer'), action: 'longer' },
    { label: t('Translate'), action: 'translate' },
  ] as const;
  return (await requireInput(vscode.window.showQuickPick(items, { title: t('Rewrite the Last Answer') }))).action;
}

/** Throws for an incomplete answer that only Retry can complete, such as one with failed chunks. */
function continueAnswer(conversation: Conversation, turnId: string): ActiveTurn | undefined {
  const activeTurn = conversation.continue(turnId);
  const turn = conversation.findTurn(turnId);
  if (!activeTurn && turn) assertCompleteAnswer(turn);
  return activeTurn;
}

/** The handlers of the commands that run a turn. Without `conversationId`, they apply to the visible conversation. */
export function createTurnCommands({
  history,
  views,
  attachmentReader,
  turnRunner,
}: ChatCommandDependencies): Record<string, (...args: unknown[]) => Promise<RunResult>> {
  async function runCommandTurn(
    conversation: Conversation,
    startTurn: () => ActiveTurn | undefined,
    inapplicableMessage = '',
  ): Promise<RunResult> {
    if (conversation.isRunning) throw new InputError(t('Precis is still answering. Wait for it, or stop it first.'));
    const activeTurn = startTurn();
    if (!activeTurn) throw new InputError(inapplicableMessage);
    views.reveal(conversation);
    return turnRunner.run(conversation, activeTurn);
  }

  async function openConversation(id: string | undefined): Promise<Conversation> {
    const conversation = id === undefined ? await views.getCurrentConversation() : await history.open(id);
    if (!conversation)
      throw new InputError(t('There is no conversation with the id "{0}". It may have been deleted.', id ?? ''));
    return conversation;
  }

  async function runOnLastTurn(
    argument: unknown,
    startTurn: (conversation: Conversation, turnId: string) => ActiveTurn | undefined,
    inapplicableMessage: string,
  ): Promise<RunResult> {
    const conversation = await openConversation(parseCommandArgument(targetSchema, argument).conversationId);
    return runCommandTurn(
      conversation,
      () => startTurn(conversation, conversation.turns.at(-1)?.id ?? ''),
      inapplicableMessage,
    );
  }

  async function ask(argument: unknown): Promise<RunResult> {
    const { conversationId, uris = [], readAll, ...options } = parseCommandArgument(askSchema, argument);
    const prompt = () => vscode.window.showInputBox({ title: t('Ask a Question') }).then((text) => text?.trim());
    const question = options.question || (await requireInput(prompt()));
    const attachments = uris.length > 0 ? [createAttachment(await attachmentReader.readFiles(uris))] : [];
    const isNew = conversationId === undefined && uris.length > 0;
    const conversation = isNew ? new Conversation() : await openConversation(conversationId);
    return runCommandTurn(conversation, () => conversation.ask({ kind: 'question', question, readAll }, attachments));
  }

  async function rewrite(argument: unknown): Promise<RunResult> {
    const options = parseCommandArgument(rewriteSchema, argument);
    const action = options.action ?? (await pickRewriteAction());
    const language = action === 'translate' ? await requireInput(resolveLanguageName(options.language)) : undefined;
    const conversation = await openConversation(options.conversationId);
    const startTurn = () => conversation.ask({ kind: 'rewrite', action, language });
    return runCommandTurn(
      conversation,
      startTurn,
      t('There is no answer to rewrite. Summarize or ask something first.'),
    );
  }

  async function compareFiles(_clickedUri: unknown, selectedUris: unknown): Promise<RunResult> {
    const uris = [selectedUris].flat().filter((uri) => uri instanceof vscode.Uri);
    if (uris.length > 2) throw new InputError(t('Select exactly two files to compare.'));
    while (uris.length < 2) {
      const title = uris[0] ? t('Compare {0} With', posix.basename(uris[0].path)) : t('Compare Two Files');
      uris.push(await requireInput(attachmentReader.pickFile(title)));
    }
    const attachments: Attachment[] = [];
    for (const uri of uris) attachments.push(createAttachment(await attachmentReader.readFiles([uri])));
    const [first = '', second = ''] = attachments.map(({ source }) => source.label);
    const question = t(
      'Compare {0} with {1}: what is the same, what differs, and what does only one of them contain?',
      first,
      second,
    );
    const conversation = new Conversation(t('{0} and {1}', first, second));
    return runCommandTurn(conversation, () =>
      conversation.ask({ kind: 'question', question, readAll: true }, attachments),
    );
  }

  return {
    'precis.ask': ask,
    'precis.rewrite': rewrite,
    'precis.compareFiles': compareFiles,
    'precis.continue': (argument: unknown) =>
      runOnLastTurn(argument, continueAnswer, t('The last answer was not cut off, so there is nothing to continue.')),
    'precis.verifyClaims': (argument: unknown) =>
      runOnLastTurn(
        argument,
        (conversation, turnId) => conversation.review(turnId, 'verify'),
        t('There is no answer about a source to verify. Summarize something first.'),
      ),
    'precis.fixClaims': (argument: unknown) =>
      runOnLastTurn(
        argument,
        (conversation, turnId) => conversation.review(turnId, 'fix'),
        t('The last answer has no unsupported claim to fix.'),
      ),
  };
}
