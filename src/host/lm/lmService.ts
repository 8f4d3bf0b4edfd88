import * as vscode from 'vscode';
import type { JobRunner } from '../jobs/outputSink';
import type { EndpointService } from '../setup/endpointService';

type Registration = Pick<vscode.Disposable, 'dispose'>;

/** Editors based on VS Code may lack these APIs, or have stubs that throw. */
function registerIfSupported(register: () => Registration): Registration[] {
  try {
    return [register()];
  } catch {
    return [];
  }
}

/** Registers the `precis_summarize` tool and the `@precis` participant. Their code is imported on first use. */
export function registerLanguageModelFeatures(
  runJob: JobRunner,
  fetchDestinationLabel: EndpointService['fetchDestinationLabel'],
): vscode.Disposable {
  return vscode.Disposable.from(
    ...registerIfSupported(() =>
      vscode.lm.registerTool<unknown>('precis_summarize', {
        prepareInvocation: async ({ input }, token) =>
          (await import('./summarizeTool')).prepareToolInvocation(input, fetchDestinationLabel, token),
        invoke: async ({ input }, token) => (await import('./summarizeTool')).invokeTool(input, runJob, token),
      }),
    ),
    ...registerIfSupported(() => {
      const participant = vscode.chat.createChatParticipant('precis.participant', async (...args) =>
        (await import('./chatParticipant')).handleChatRequest(runJob, ...args),
      );
      participant.iconPath = new vscode.ThemeIcon('note');
      return participant;
    }),
  );
}
