import * as vscode from 'vscode';
import { Conversation } from '../../core/conversation/conversation';
import { HistoryService } from '../../core/history/historyService';
import type { Job } from '../../shared/job';
import { confirmClearHistory, exportConversation, showHistoryWarning } from '../history/historyCommands';
import { pickConversation } from '../history/historyPicker';
import { createModelCommand } from '../jobs/commandResult';
import type { JobRunner, OutputSink } from '../jobs/outputSink';
import type { TaskTracker } from '../jobs/taskTracker';
import { isHistoryEnabled } from '../settings/options';
import { withErrorReporting } from '../ui/errorReporting';
import { ActiveEditorTracker } from '../workspace/activeEditorTracker';
import { AttachmentReader } from './attachmentReader';
import { createTurnCommands } from './chatCommands';
import { ChatViewManager } from './chatViewManager';
import { handleWebviewMessage } from './messageHandler';
import { SourceViewer } from './sourceViewer';
import { TurnRunner } from './turnRunner';

export interface ChatService {
  /** Starts a conversation and reveals it, without moving the focus or waiting for the webview. */
  createSink(job: Job): OutputSink;
  /** Saves all unsaved conversations. */
  flush(): Promise<void>;
  dispose(): void;
}

interface ChatDependencies {
  runJob: JobRunner;
  confirmUnredacted: () => Promise<boolean>;
  taskTracker: TaskTracker;
  clearCache: () => Promise<void>;
}

export function registerChat(
  context: vscode.ExtensionContext,
  { runJob, confirmUnredacted, taskTracker, clearCache }: ChatDependencies,
): ChatService {
  const history = new HistoryService(
    vscode.Uri.joinPath(context.globalStorageUri, 'history').fsPath,
    isHistoryEnabled,
    showHistoryWarning,
  );
  const editorTracker = new ActiveEditorTracker();
  const sourceViewer = new SourceViewer(editorTracker);
  const attachmentReader = new AttachmentReader(editorTracker, taskTracker);
  const turnRunner = new TurnRunner(runJob, history);
  const handleMessage = withErrorReporting(handleWebviewMessage);
  const views = new ChatViewManager(context, history, (message, view) => {
    void handleMessage(message, view, { turnRunner, attachmentReader, editorTracker, sourceViewer, confirmUnredacted });
  });
  const clearHistory = () => confirmClearHistory(history, clearCache);

  const commands: Record<string, (...args: unknown[]) => Promise<unknown>> = {
    'precis.openChat': () => views.focus(views.sidebar),
    'precis.openChatInEditor': () => views.openTab(),
    'precis.newChat': (argument) => {
      const view = views.getTarget(argument);
      view.show(new Conversation());
      return views.focus(view);
    },
    'precis.addToChat': async () => {
      const view = views.getTarget();
      await view.attachSource(attachmentReader.readSelection());
      await views.focus(view);
    },
    'precis.askAbout': async (clickedUri, selectedUris) => {
      const uris = [selectedUris, clickedUri]
        .map((argument) => [argument].flat().filter((uri) => uri instanceof vscode.Uri))
        .find(({ length }) => length > 0);
      const source = await (uris ? attachmentReader.readFiles(uris) : attachmentReader.pickSource());
      const view = views.getTarget();
      view.show(new Conversation());
      await view.attachSource(Promise.resolve(source));
      await views.focus(view);
    },
    'precis.openOriginal': (argument) => sourceViewer.snapshots.openOriginal(argument),
    'precis.showHistory': async (argument) => {
      const view = views.getTarget(argument);
      const conversation = await pickConversation(history, clearHistory);
      if (!conversation) return;
      view.show(conversation);
      await views.focus(view);
    },
    'precis.exportChat': (argument) => exportConversation(views.getTarget(argument).conversation),
    'precis.clearHistory': clearHistory,
  };

  const disposables = vscode.Disposable.from(
    editorTracker,
    sourceViewer,
    views,
    ...Object.entries(commands).map(([id, handler]) =>
      vscode.commands.registerCommand(id, withErrorReporting(handler)),
    ),
    ...Object.entries(createTurnCommands({ history, views, attachmentReader, turnRunner })).map(([id, handler]) =>
      vscode.commands.registerCommand(id, createModelCommand(handler)),
    ),
  );
  return {
    createSink(job) {
      const conversation = new Conversation();
      const activeTurn = conversation.startJob(job);
      views.reveal(conversation);
      return turnRunner.createSink(conversation, activeTurn);
    },
    flush: async () => {
      await Promise.all([history.flush(), views.flush()]);
    },
    dispose: () => void disposables.dispose(),
  };
}
