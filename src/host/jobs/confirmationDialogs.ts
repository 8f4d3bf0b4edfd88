import type { JobEstimate } from '../../core/pipeline/confirmation';
import { t } from '../../shared/l10n';
import type { LanguageModel } from '../../shared/languageModel';
import { showConfirmation } from '../ui/notifications';

interface Recipient {
  model: LanguageModel;
  host: string;
}

function formatForwarding({ model, host }: Recipient, upstreamHost: string | undefined): string | undefined {
  return upstreamHost && t('{0} is a cloud model: {1} forwards the text to {2}.', model.name, host, upstreamHost);
}

const joinSentences = (...sentences: (string | undefined)[]) => sentences.filter(Boolean).join(' ');

export function confirmLargeJob(
  { tokens, requests }: JobEstimate,
  recipient: Recipient,
  upstreamHost: string | undefined,
): Promise<boolean> {
  const tokenCount = Number(tokens.toPrecision(2)).toLocaleString('en');
  return showConfirmation(
    t('Send about {0} tokens to {1}?', tokenCount, upstreamHost ?? recipient.host),
    joinSentences(
      formatForwarding(recipient, upstreamHost),
      requests === 1
        ? t('This takes 1 request, which the provider may charge for.')
        : t('This takes about {0} requests, which the provider may charge for.', requests),
      t('The setting precis.confirmAboveTokens decides when Precis asks.'),
    ),
    t('Send'),
  );
}

/** Rejects only with `signal.reason`. */
export async function confirmUnredactedRun(
  recipient: Recipient,
  signal = new AbortController().signal,
): Promise<boolean> {
  const { upstreamHost } = await recipient.model.fetchDestination(signal);
  signal.throwIfAborted();
  return showConfirmation(
    t('Send the text to {0} with its secrets?', upstreamHost ?? recipient.host),
    joinSentences(
      formatForwarding(recipient, upstreamHost),
      t('Passwords, keys and tokens are sent as they are, for this run only. The reply may repeat them.'),
    ),
    t('Send Unredacted'),
  );
}
