import type { RunErrorCode } from '../../shared/errors';
import { t } from '../../shared/l10n';
import { isAzureEndpoint } from '../../core/llm/adapters/urls';
import { sendTestRequest } from '../../core/llm/client/connectionTest';
import { formatMetrics } from '../../shared/statusMessages';
import { showNotification } from '../ui/notifications';
import { getHostLabel, formatProfileError, type ModelFactory } from '../models/modelFactory';
import { showUserError } from '../ui/errorReporting';
import { getBaseUrl, isHttpProfile, type Profile } from '../settings/profiles';

const maxListedModelCount = 8;

function formatFailedStep(kind: RunErrorCode): string {
  switch (kind) {
    case 'dns':
      return t('finding the host');
    case 'refused':
    case 'connect-timeout':
    case 'proxy':
      return t('connecting');
    case 'certificate':
      return t('checking the certificate');
    case 'wrong-path':
    case 'redirect':
    case 'html':
      return t('finding the API');
    case 'auth':
      return t('checking the key');
    case 'quota':
    case 'free-tier-quota':
    case 'sign-in':
      return t('checking the account');
    case 'unknown-model':
      return t('finding the model');
    default:
      return t('reading the reply');
  }
}

export async function testConnection(profile: Profile, modelFactory: ModelFactory, signal: AbortSignal): Promise<void> {
  const host = getHostLabel(profile);
  const model = await modelFactory.createModel(profile, { isUncached: true });
  const result = await sendTestRequest(model, 'end', signal);
  if (signal.aborted) return;
  if (result.kind === 'failed') {
    const { message, errorActions } = formatProfileError(profile, result.failure);
    const sentences = [t('The test failed at this step: {0}.', formatFailedStep(result.failure.kind)), message];
    if (result.failure.kind === 'unknown-model' && isHttpProfile(profile)) {
      const listModels = await modelFactory.createModelLister(profile);
      const modelList = await listModels(signal);
      if ('models' in modelList && modelList.models.length > 0)
        sentences.push(t('It lists: {0}', modelList.models.slice(0, maxListedModelCount).join(', ')));
    }
    showUserError({
      message: sentences.join(' '),
      errorActions: errorActions.filter((errorAction) => errorAction !== 'testConnection'),
    });
    return;
  }
  await modelFactory.clearCapabilityCache();
  if (result.isBuffered && isHttpProfile(profile) && isAzureEndpoint(getBaseUrl(profile))) {
    showNotification(
      'info',
      t(
        '{0} works. Its content filter sends the reply in blocks; for smooth streaming, choose Asynchronous Filter in the Foundry portal.',
        host,
      ),
    );
  } else if (result.isBuffered) {
    showNotification(
      'warning',
      t(
        '{0} answers, but the reply came in a few lumps, so a proxy on the way probably buffers the stream. Turn its buffering off: in nginx, "proxy_buffering off;".',
        host,
      ),
    );
  } else {
    const metricLabels = formatMetrics(result.response.metrics).slice(0, 2);
    showNotification('info', [t('{0} at {1} works.', model.name, host), metricLabels.join(' · ')].join(' '));
  }
}
