import type { ContextWindowSource, LanguageModel } from '../../../shared/languageModel';
import { computeHash } from '../../util/hash';
import { enforcesContextWindow, isOllamaCloudModel } from '../adapters/providers';
import { probeContextWindow } from '../discovery/contextWindowProbe';
import { getCapabilities, getContextWindow, updateCapabilities } from '../http/capabilityCache';
import type { HttpClientConfig } from '../http/httpClient';
import type { ModelBackend } from '../streaming/attempt';
import { generateWithRetry } from '../streaming/retryLoop';
import { EndpointSession } from './endpointSession';
import { streamHttpResponse } from './httpStream';

function getContextWindowSource(config: HttpClientConfig): ContextWindowSource | undefined {
  const contextWindow = getContextWindow(config);
  if (contextWindow === undefined) return enforcesContextWindow(config.endpoint.baseUrl) ? 'provider' : undefined;
  if (contextWindow === config.endpoint.contextTokens) return 'setting';
  return getCapabilities(config).isContextWindowFromError ? 'error' : 'server';
}

export function createHttpModel(config: HttpClientConfig): LanguageModel {
  const { baseUrl, api, model, headers, extraBody, temperature, maxOutputTokens, timeouts, prices } = config.endpoint;
  const session = new EndpointSession(config);
  const backend: ModelBackend = {
    timeouts,
    prices,
    streamResponse: (request, signal) => streamHttpResponse(session, request, signal),
    adaptToReasoning: (request) => session.adaptToReasoning(request),
  };

  const isRemoteModel = () => isOllamaCloudModel(model) || Boolean(getCapabilities(config).isRemoteModel);

  return {
    id: computeHash(JSON.stringify([baseUrl.href, api, model, headers, extraBody, temperature, maxOutputTokens])),
    name: model,
    get mayQueueRequests() {
      return session.apiDetector.getKnownApi() === 'ollama' && !isRemoteModel();
    },
    maxOutputTokens,
    getContextWindow: () => getContextWindow(config),
    getContextWindowSource: () => getContextWindowSource(config),
    async fetchContextWindow(signal) {
      if (getContextWindow(config) === undefined && !getCapabilities(config).hasProbedContextWindow) {
        const update = await probeContextWindow(config, await session.apiDetector.detectApi(signal), signal);
        if (update) updateCapabilities(config, update);
      }
      return getContextWindow(config);
    },
    fetchDestination: (signal) => session.fetchDestination(signal),
    generate: (request, emit, signal) => generateWithRetry(backend, request, emit, signal),
  };
}
