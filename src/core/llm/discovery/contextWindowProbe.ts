import type { Api, Endpoint } from '../../../shared/endpoint';
import { asArray, asNonNegativeInteger, asObject, asString, type JsonObject } from '../../util/json';
import { buildOllamaUrl } from '../adapters/ollama';
import { isOllamaCloudModel, ollamaCloudHost } from '../adapters/providers';
import { adapters } from '../adapters/registry';
import { getServerRoot, replacePath } from '../adapters/urls';
import type { EndpointCapabilities } from '../http/capabilityCache';
import type { HttpClientConfig } from '../http/httpClient';
import { buildModelListUrl, getModelName, parseModelEntries } from './modelList';
import { isCacheable, type ProbeResult, sendProbe } from './probe';

/** Resolves with undefined on any error. */
type FetchJson = (url: URL, body?: object, timeoutMs?: number) => Promise<unknown>;

const probeTimeoutMs = 2000;
/** The smallest of Ollama's defaults, which depend on the available VRAM. */
const ollamaDefaultContextWindow = 4096;

const findTokenLimit = (...values: unknown[]) =>
  values.map(asNonNegativeInteger).find((tokenLimit) => tokenLimit !== undefined && tokenLimit >= 64);

function findModelEntry(json: unknown, model: string): JsonObject | undefined {
  return parseModelEntries(json)?.find((entry) =>
    [model, `${model}:latest`, `models/${model}`].includes(getModelName(entry)),
  );
}

/** Only a loaded model reports its effective context window, which is often a fraction of the trained one. */
async function fetchOllamaContextWindow(endpoint: Endpoint, fetchJson: FetchJson): Promise<EndpointCapabilities> {
  const { baseUrl, model, extraBody, timeouts } = endpoint;
  const fetchLoadedModel = async () => findModelEntry(await fetchJson(buildOllamaUrl(baseUrl, 'ps')), model);
  const [loadedModel, details] = await Promise.all([
    fetchLoadedModel(),
    fetchJson(buildOllamaUrl(baseUrl, 'show'), { model }),
  ]);
  const { parameters, model_info, remote_host } = asObject(details);
  const trainedLimit = findTokenLimit(
    Object.entries(asObject(model_info)).find(([name]) => /^[^.]+\.context_length$/.test(name))?.[1],
  );
  // Cloud models run at their full context window.
  if (remote_host || isOllamaCloudModel(model) || baseUrl.hostname === ollamaCloudHost) {
    return { contextWindow: trainedLimit, isRemoteModel: true };
  }
  let effectiveLimit = findTokenLimit(
    asObject(extraBody.options).num_ctx,
    loadedModel?.context_length,
    Number(/^num_ctx\s+(\d+)/m.exec(asString(parameters))?.[1]),
  );
  if (!effectiveLimit && !loadedModel && trainedLimit) {
    // With no prompt this only loads the model, which the next request would do anyway. Ollama reloads it if that
    // request differs in `shift` or `options`.
    const body = { model, shift: false, options: extraBody.options, keep_alive: extraBody.keep_alive };
    await fetchJson(buildOllamaUrl(baseUrl, 'generate'), body, timeouts.firstTokenMs);
    effectiveLimit = findTokenLimit((await fetchLoadedModel())?.context_length);
  }
  return {
    contextWindow: trainedLimit ? Math.min(trainedLimit, effectiveLimit ?? ollamaDefaultContextWindow) : effectiveLimit,
  };
}

async function fetchListedContextWindow(
  { baseUrl, model }: Endpoint,
  api: Api,
  fetchJson: FetchJson,
): Promise<number | undefined> {
  const routes = api === 'anthropic' || getServerRoot(baseUrl) ? [] : ['/props', '/api/v1/models', '/model/info'];
  // In parallel, so that a server that answers none of them costs one timeout.
  const [modelList, llamaCpp, lmStudio, liteLlm] = await Promise.all(
    [buildModelListUrl(baseUrl, api), ...routes.map((route) => replacePath(baseUrl, route))].map((url) =>
      fetchJson(url),
    ),
  );
  // A server with one model accepts any name for it.
  const entries = parseModelEntries(modelList) ?? [];
  const entry = findModelEntry(modelList, model) ?? asObject(entries.length === 1 && entries[0]);
  const [loadedInstance] = asArray(findModelEntry(lmStudio, model)?.loaded_instances);
  return findTokenLimit(
    asObject(asObject(llamaCpp).default_generation_settings).n_ctx,
    asObject(asObject(loadedInstance).config).context_length,
    asObject(entry.meta).n_ctx,
    entry.max_model_len,
    entry.context_length,
    entry.context_window,
    entry.max_context_length,
    entry.max_input_tokens,
    asObject(findModelEntry(liteLlm, model)?.model_info).max_input_tokens,
  );
}

/** Requests the model's effective context window. Returns undefined when the result must not be cached. */
export async function probeContextWindow(
  config: HttpClientConfig,
  api: Api,
  signal: AbortSignal,
): Promise<EndpointCapabilities | undefined> {
  if (api === 'text') return undefined;
  const results: ProbeResult[] = [];
  const fetchJson: FetchJson = async (url, body, timeoutMs = probeTimeoutMs) => {
    const result = await sendProbe(config, adapters[api], { url, body, timeoutMs }, signal);
    results.push(result);
    return result.json;
  };
  const capabilities =
    api === 'ollama'
      ? await fetchOllamaContextWindow(config.endpoint, fetchJson)
      : { contextWindow: await fetchListedContextWindow(config.endpoint, api, fetchJson) };
  if (signal.aborted) return undefined;
  if (capabilities.contextWindow) return capabilities;
  // A server that is down, starting or rejecting the key may answer later. Routes that time out are not probed again.
  const isConclusive = results.some(isCacheable) || results.every(({ isTimeout }) => isTimeout);
  const isStarting = results.some(({ error }) => error?.status === 503);
  return isConclusive && !isStarting ? { ...capabilities, hasProbedContextWindow: true } : undefined;
}
