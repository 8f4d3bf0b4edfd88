import * as vscode from 'vscode';
import { createPreview, getCitedExcerpt } from '../../core/citations/citationLocator';
import type { ActiveTurn } from '../../core/conversation/conversation';
import type { SourceRange } from '../../shared/job';
import type { WebviewToHostMessage } from '../../shared/protocol';
import { runErrorAction } from '../ui/errorReporting';
import type { ActiveEditorTracker } from '../workspace/activeEditorTracker';
import type { AttachmentReader } from './attachmentReader';
import type { ChatView } from './chatView';
import { resolveLanguageName } from './languagePicker';
import type { SourceViewer } from './sourceViewer';
import type { TurnRunner } from './turnRunner';

interface MessageHandlerDependencies {
  turnRunner: TurnRunner;
  attachmentReader: AttachmentReader;
  editorTracker: ActiveEditorTracker;
  sourceViewer: SourceViewer;
  confirmUnredacted: () => Promise<boolean>;
}

const maxCompletionCount = 20;

/** Handles a validated message. One with an unknown `turnId` or `attachmentId` is ignored. */
export async function handleWebviewMessage(
  message: WebviewToHostMessage,
  view: ChatView,
  { turnRunner, attachmentReader, editorTracker, sourceViewer, confirmUnredacted }: MessageHandlerDependencies,
): Promise<unknown> {
  const { conversation } = view;
  const turn = 'turnId' in message ? conversation.findTurn(message.turnId) : undefined;
  const runTurn = (activeTurn?: ActiveTurn) => activeTurn && turnRunner.run(conversation, activeTurn);
  const findExcerpt = (range?: SourceRange) => range && getCitedExcerpt(conversation.getSources(turn), range);
  const showRange = (range?: SourceRange) => {
    const excerpt = findExcerpt(range);
    return range && excerpt && sourceViewer.showRange(excerpt, range);
  };
  const outputText = (action: 'copy' | 'insert', text?: string) =>
    text && (action === 'copy' ? vscode.env.clipboard.writeText(text) : editorTracker.insertText(text));

  switch (message.type) {
    case 'ready':
      return;
    case 'draft':
      view.recordDraft(message.text);
      return;
    case 'ask': {
      await view.waitForAttachments();
      const request = { kind: 'question', question: message.question } as const;
      const activeTurn = view.conversation === conversation ? conversation.ask(request, view.attachments) : undefined;
      if (activeTurn) view.setAttachments([]);
      else view.setDraft(message.question);
      return runTurn(activeTurn);
    }
    case 'stop':
      conversation.stop();
      return;
    case 'retry':
      return runTurn(conversation.retry(message.turnId, { question: message.question }));
    case 'readAll':
      return runTurn(conversation.retry(message.turnId, { readAll: true }));
    case 'resendUnredacted':
      if (!turn || !(await confirmUnredacted()) || view.conversation !== conversation) return;
      return runTurn(conversation.retry(message.turnId, { isUnredacted: true }));
    case 'continue':
      return runTurn(conversation.continue(message.turnId));
    case 'verifyClaims':
      return runTurn(conversation.review(message.turnId, 'verify'));
    case 'fixClaims':
      return runTurn(conversation.review(message.turnId, 'fix'));
    case 'selectVersion':
      conversation.selectVersion(message.turnId, message.versionIndex);
      return;
    case 'shorter':
    case 'longer':
      return runTurn(conversation.ask({ kind: 'rewrite', action: message.type }));
    case 'shortenToLimit': {
      const limit = conversation.turns.at(-1)?.turnResult?.lengthViolation?.limit;
      return runTurn(limit && conversation.ask({ kind: 'rewrite', action: 'shorter', limit }));
    }
    case 'translate': {
      const language = await resolveLanguageName(message.language);
      if (language === undefined || view.conversation !== conversation) return;
      return runTurn(conversation.ask({ kind: 'rewrite', action: 'translate', language }));
    }
    case 'refreshSources':
    case 'summarizeSourceChanges': {
      const { refreshSources, summarizeSourceChanges } = await import('./refreshActions');
      const sourcesById = await attachmentReader.rereadChanged(conversation.getAttachments());
      if (view.conversation !== conversation) return;
      view.checkSources();
      const startTurn = message.type === 'refreshSources' ? refreshSources : summarizeSourceChanges;
      return runTurn(await startTurn(conversation, sourcesById));
    }
    case 'copy':
    case 'insert':
      return outputText(message.type, turn?.text);
    case 'copyWithSources': {
      const { formatAnswerWithSources } = await import('../../core/conversation/footnotes');
      const { createFootnoteOptions } = await import('../history/footnoteOptions');
      return outputText(
        'copy',
        turn && (await formatAnswerWithSources(turn, conversation.getSources(turn), createFootnoteOptions())),
      );
    }
    case 'codeAction':
      return outputText(message.action, message.code);
    case 'showSentPrompts':
      return turnRunner.showSentPrompts(message.turnId);
    case 'attach':
      await view.attachSource(attachmentReader.pickSource());
      view.focusInput();
      return;
    case 'attachFile': {
      const uri = vscode.Uri.parse(message.uri, true);
      const isInWorkspace = !uri.path.split(/[\\/]/).includes('..') && vscode.workspace.getWorkspaceFolder(uri);
      return isInWorkspace && view.attachSource(attachmentReader.readFiles([uri]));
    }
    case 'completeFile': {
      const files = await (await import('./workspaceFiles')).searchWorkspaceFiles(message.query, maxCompletionCount);
      view.post({ type: 'fileCompletions', query: message.query, files });
      return;
    }
    case 'detach':
      view.setAttachments(view.attachments.filter(({ id }) => id !== message.attachmentId));
      return;
    case 'showSource': {
      const attachments = [...view.attachments, ...conversation.turns.flatMap(({ attachments }) => attachments)];
      const source = attachments.find(({ id }) => id === message.attachmentId)?.source;
      return source && sourceViewer.showSource(source);
    }
    case 'previewCitation': {
      const { turnId, citationIndex } = message;
      const citation = turn?.turnResult?.citations[citationIndex];
      const excerpt = findExcerpt(citation);
      if (citation && excerpt)
        view.post({
          type: 'citationPreview',
          preview: { turnId, citationIndex, text: createPreview(excerpt, citation) },
        });
      return;
    }
    case 'revealCitation':
      return showRange(turn?.turnResult?.citations[message.citationIndex]);
    case 'revealRedaction':
      return showRange(turn?.turnResult?.coverage?.redactions?.[message.redactionIndex]?.location?.range);
    case 'openPath': {
      const link = turn?.turnResult?.pathLinks?.[message.linkIndex];
      const excerpt = findExcerpt(link);
      return link && excerpt && sourceViewer.showPath(excerpt, link);
    }
    case 'openLink':
      // Passed as a string, because a Uri would decode the escapes in the query.
      return vscode.commands.executeCommand('vscode.open', message.url);
    case 'errorAction':
      runErrorAction(message.errorAction);
      return;
    case 'switchProfile':
      return vscode.commands.executeCommand('precis.switchProfile');
    case 'summarize': {
      const { document, viewColumn } = await attachmentReader.requireEditor();
      await vscode.window.showTextDocument(document, viewColumn);
      return vscode.commands.executeCommand('precis.summarize');
    }
  }
}
