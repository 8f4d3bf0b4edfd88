import type { Api } from '../../../shared/endpoint';
import type { Destination } from '../../../shared/languageModel';
import { asObject, asString } from '../../util/json';
import { buildOllamaUrl } from '../adapters/ollama';
import { isOllamaCloudModel, ollamaCloudHost } from '../adapters/providers';
import { adapters } from '../adapters/registry';
import { isLoopback } from '../http/baseUrl';
import type { HttpClientConfig } from '../http/httpClient';
import { isCacheable, sendProbe } from './probe';

const probeTimeoutMs = 5000;

/**
 * Finds where the model's requests end up. Ollama forwards a cloud model under each of its APIs, and only `/api/show`
 * reveals an alias of one. The result is never cached, because `ollama cp` can reassign a name at any time.
 */
export async function probeDestination(
  config: HttpClientConfig,
  knownApi: Api | undefined,
  signal: AbortSignal,
): Promise<Destination> {
  const { baseUrl, model } = config.endpoint;
  const isLocalServer = isLoopback(baseUrl);
  const mayForward = isLocalServer
    ? knownApi !== 'text'
    : knownApi === 'ollama' && baseUrl.hostname !== ollamaCloudHost;
  if (!mayForward) return { isLocal: isLocalServer };
  if (isOllamaCloudModel(model)) return { isLocal: false, upstreamHost: ollamaCloudHost };
  const request = { url: buildOllamaUrl(baseUrl, 'show'), body: { model }, timeoutMs: probeTimeoutMs };
  const result = await sendProbe(config, adapters[knownApi ?? 'ollama'], request, signal);
  const remoteHost = asString(asObject(result.json).remote_host);
  if (remoteHost) return { isLocal: false, upstreamHost: URL.parse(remoteHost)?.hostname || remoteHost };
  // A timeout or a transient error does not exclude an alias. A closed port receives no text.
  return { isLocal: isLocalServer && (isCacheable(result) || result.error?.kind === 'refused') };
}
