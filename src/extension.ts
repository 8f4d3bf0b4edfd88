import * as vscode from 'vscode';
import { createDiskCache } from './core/cache/diskCache';
import { registerChat } from './host/chat/chatService';
import { createSummarizeCommands } from './host/commands/summarize';
import { createGitCommands } from './host/git/gitCommands';
import { registerInlineSummaries } from './host/inline/inlineSummaryService';
import { confirmUnredactedRun } from './host/jobs/confirmationDialogs';
import { createJobRunner } from './host/jobs/jobRunner';
import { RunLog } from './host/jobs/runLog';
import { StatusBar } from './host/jobs/statusBar';
import { TaskTracker } from './host/jobs/taskTracker';
import { registerLanguageModelFeatures } from './host/lm/lmService';
import { SentPromptViewer } from './host/privacy/sentPrompts';
import { isHistoryEnabled } from './host/settings/options';
import type { EndpointService } from './host/setup/endpointService';
import { registerTerminalCommands } from './host/terminal/terminalCommands';
import { withErrorReporting } from './host/ui/errorReporting';
import { setBundle, t } from './shared/l10n';

let shutDown: (() => Promise<void>) | undefined;

/** The composition root: creates the services and registers their commands. */
export function activate(context: vscode.ExtensionContext): void {
  setBundle(vscode.l10n.bundle);

  let endpointService: Promise<EndpointService> | undefined;
  const getEndpointService = () =>
    (endpointService ??= import('./host/setup/endpointService').then((module) => new module.EndpointService(context)));
  const ensureEndpoint = async () => (await getEndpointService()).ensureProfile();

  const statusBar = new StatusBar();
  const runLog = new RunLog();
  const sentPromptViewer = new SentPromptViewer();
  const cache = createDiskCache(vscode.Uri.joinPath(context.globalStorageUri, 'notes').fsPath, isHistoryEnabled);
  const taskTracker = new TaskTracker((runningCount) => {
    statusBar.showRunningCount(runningCount);
    void vscode.commands.executeCommand('setContext', 'precis.running', runningCount > 0);
  });
  const selectModel = async () => (await getEndpointService()).selectModel();
  const confirmUnredacted = async () => confirmUnredactedRun(await selectModel());
  const runJob = createJobRunner({
    taskTracker,
    cache,
    selectModel,
    confirmUnredacted,
    onResult(result) {
      statusBar.recordResult(result);
      runLog.recordResult(result);
      sentPromptViewer.recordResult(result);
    },
  });
  const chat = registerChat(context, { runJob, confirmUnredacted, taskTracker, clearCache: () => cache.clear() });
  const inlineSummaries = registerInlineSummaries(runJob, (job) => chat.createSink(job), context.workspaceState);
  const { globalState } = context;

  const commands = {
    ...createSummarizeCommands({ runJob, chat, inlineSummaries, taskTracker, globalState, ensureEndpoint }),
    ...createGitCommands({ runJob, chat, taskTracker, ensureEndpoint }),
    'precis.stop': () => taskTracker.stopAll(),
    'precis.showWhatWasSent': withErrorReporting((sentPrompts?: unknown) => sentPromptViewer.show(sentPrompts)),
    'precis.showLog': () => runLog.show(),
    'precis.clearCache': withErrorReporting(async () => {
      await cache.clear();
      vscode.window.setStatusBarMessage(t('Precis cleared its cached summaries.'), 4000);
    }),
    'precis.setUp': withErrorReporting(async () => (await getEndpointService()).setUp()),
    'precis.setApiKey': withErrorReporting(async () => (await getEndpointService()).setApiKey()),
    'precis.switchProfile': withErrorReporting(async () => (await getEndpointService()).switchProfile()),
    'precis.testConnection': withErrorReporting(async () => {
      const profile = await ensureEndpoint();
      await taskTracker.track({ title: t('Testing the connection') }, async ({ signal }) =>
        (await getEndpointService()).testConnection(profile, signal),
      );
    }),
  };
  context.subscriptions.push(
    statusBar,
    runLog,
    sentPromptViewer,
    chat,
    inlineSummaries,
    registerLanguageModelFeatures(runJob, async (...args) =>
      (await getEndpointService()).fetchDestinationLabel(...args),
    ),
    registerTerminalCommands({ runJob, createSink: (job) => chat.createSink(job), taskTracker, ensureEndpoint }),
    ...Object.entries(commands).map(([id, handler]) => vscode.commands.registerCommand(id, handler)),
    vscode.workspace.onDidChangeConfiguration(
      withErrorReporting(async (event) => {
        if (event.affectsConfiguration('precis.keepHistory') && !isHistoryEnabled()) await cache.clear();
      }),
    ),
  );

  shutDown = async () => {
    await taskTracker.stopAll();
    await chat.flush();
    await (await endpointService)?.close();
  };
}

/** Stops every run, and saves the text that it wrote. */
export async function deactivate(): Promise<void> {
  await shutDown?.();
}
