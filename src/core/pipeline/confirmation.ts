import type { LanguageModel } from '../../shared/languageModel';

/** The expected input tokens and request count of a job. */
export interface JobEstimate {
  tokens: number;
  requests: number;
}

/** Resolves with false to cancel the job. */
export type ConfirmJob = (estimate: JobEstimate) => Promise<boolean>;

const maxUnconfirmedRequestCount = 10;

/** Calls `confirm` for the first estimate, and again only for one that is much larger than the approved one. */
function deduplicateConfirmations(confirm: ConfirmJob): ConfirmJob {
  let approved: JobEstimate | undefined;
  return async (estimate) => {
    if (approved && estimate.tokens <= approved.tokens * 1.5 && estimate.requests <= approved.requests * 1.5 + 2) {
      return true;
    }
    if (!(await confirm(estimate))) return false;
    approved = estimate;
    return true;
  };
}

/**
 * Returns the `ConfirmJob` of one job. It calls `askUser` for an estimate that is large in the unit that the provider
 * meters, unless the text stays on this machine.
 */
export function createJobConfirmation(
  model: Pick<LanguageModel, 'fetchDestination' | 'isMeteredByRequest'>,
  confirmAboveTokens: number,
  askUser: (estimate: JobEstimate, upstreamHost: string | undefined) => Promise<boolean>,
  signal: AbortSignal,
): ConfirmJob {
  const confirmLargeJob = deduplicateConfirmations(async (estimate) => {
    const { isLocal, upstreamHost } = await model.fetchDestination(signal);
    return !signal.aborted && (isLocal || askUser(estimate, upstreamHost));
  });
  return async (estimate) => {
    const hasManyRequests = model.isMeteredByRequest === true && estimate.requests > maxUnconfirmedRequestCount;
    return estimate.tokens > confirmAboveTokens || hasManyRequests ? confirmLargeJob(estimate) : true;
  };
}
