import * as vscode from 'vscode';
import { locateCitations } from '../../core/citations/citationLocator';
import type { ActiveTurn } from '../../core/conversation/conversation';
import { findPathLinks } from '../../core/conversation/pathLinks';
import { getTaskSources } from '../../shared/job';
import { t } from '../../shared/l10n';
import type { OutputSink, RunResult } from '../jobs/outputSink';

/** `finalizeResult` is called while the turn is still running, because a hidden conversation is released afterwards. */
export function createChatSink(
  { job, signal, write, end }: ActiveTurn,
  finalizeResult: (result: RunResult) => RunResult,
): OutputSink {
  const cancellation = new vscode.CancellationTokenSource();
  signal.addEventListener('abort', () => cancellation.cancel());
  return {
    stopToken: cancellation.token,
    showsStatus: true,
    write,
    async end(result) {
      const sources = getTaskSources(job.task);
      const citations = await locateCitations(result.citations, sources);
      const pathLinks = await findPathLinks(result.text, sources);
      const finalResult = finalizeResult(result);
      const message = result.isUnsent ? t('Nothing was sent.') : result.remedy;
      const turnResult = {
        outcome: result.outcome.kind,
        model: result.model,
        rawText: result.rawText,
        citations,
        claims: result.claims,
        pathLinks,
        hasSentPrompts: Boolean(result.sentPrompts?.length),
        metrics: result.metrics,
        userError: message ? { message, errorActions: [] } : result.userError,
        coverage: result.coverage,
        unverifiedNumbers: result.unverifiedNumbers,
        omittedTurnCount: result.omittedTurnCount,
        lengthViolation: result.lengthViolation,
      };
      const { coverage } = end(result.text, turnResult, result.isUnsent);
      cancellation.dispose();
      return { ...finalResult, coverage };
    },
  };
}
