import type { Api } from '../../../shared/endpoint';
import type { RunErrorCode } from '../../../shared/errors';
import { asObject, asString } from '../../util/json';
import { buildOllamaUrl, ollamaAdapter } from '../adapters/ollama';
import { ollamaCloudHost } from '../adapters/providers';
import type { ServerError } from '../adapters/serverError';
import { getNormalizedPath, getServerRoot } from '../adapters/urls';
import { getCapabilities, updateCapabilities } from '../http/capabilityCache';
import type { HttpClientConfig } from '../http/httpClient';
import { isCacheable, type ProbeResult, sendProbe } from './probe';

const probeTimeoutMs = 1500;

/** Returns undefined when the server may be Ollama and must be probed. */
function inferApiFromUrl(baseUrl: URL): Api | undefined {
  const { hostname, port } = baseUrl;
  const path = getNormalizedPath(baseUrl);
  if (port === '11434' || hostname === ollamaCloudHost || /\/api\/(chat|generate)$/.test(path)) return 'ollama';
  if (hostname === 'api.anthropic.com' || /\/messages$|\/anthropic(\/v1)?$/.test(path)) return 'anthropic';
  if (path.endsWith('/responses')) return 'responses';
  const isKnownProvider = /^api\.(openai\.com|deepseek\.com|mistral\.ai)$/.test(hostname);
  return isKnownProvider || !/^$|ollama/i.test(getServerRoot(baseUrl)) ? 'openai' : undefined;
}

/** Resolves the `auto` API for one server. */
export class ApiDetector {
  private inconclusiveProbe: ProbeResult | undefined;

  constructor(private readonly config: HttpClientConfig) {}

  /** Returns the API if it is known without a probe. */
  getKnownApi(): Api | undefined {
    const { api, baseUrl } = this.config.endpoint;
    return api === 'auto' ? (getCapabilities(this.config).api ?? inferApiFromUrl(baseUrl)) : api;
  }

  async detectApi(signal: AbortSignal): Promise<Api> {
    const { config } = this;
    const knownApi = this.getKnownApi();
    if (knownApi) return knownApi;
    if (this.inconclusiveProbe?.isTimeout) return 'openai';
    const request = { url: buildOllamaUrl(config.endpoint.baseUrl, 'version'), timeoutMs: probeTimeoutMs };
    const result = await sendProbe(config, ollamaAdapter, request, signal);
    const api = /^\d+\.\d+/.test(asString(asObject(result.json).version)) ? 'ollama' : 'openai';
    if (isCacheable(result)) updateCapabilities(config, { api });
    else this.inconclusiveProbe = result;
    return api;
  }

  /** The server accepted a request, so an earlier probe failed because of its route, and need not be repeated. */
  recordSuccess(): void {
    const probeErrorCode = this.inconclusiveProbe?.error?.kind;
    if (!probeErrorCode || probeErrorCode === 'refused' || probeErrorCode === 'dns') return;
    if (!getCapabilities(this.config).api) updateCapabilities(this.config, { api: 'openai' });
  }

  /** Returns the API to try next when an error shows that `failedApi` was detected wrongly. */
  getFallbackApi(failedApi: Api, errorCode: RunErrorCode, { codes, message }: ServerError): Api | undefined {
    const { api: configuredApi, baseUrl } = this.config.endpoint;
    if (configuredApi !== 'auto' || errorCode !== 'wrong-path') return undefined;
    // Open WebUI and others also serve /api/version. Ollama's own 404 is for a missing model.
    if (failedApi === 'ollama' && !inferApiFromUrl(baseUrl) && !/model|pull/.test(message)) return 'openai';
    return failedApi === 'openai' && codes === 'not_found_error' ? 'anthropic' : undefined;
  }
}
