import * as vscode from 'vscode';
import { createHttpModel } from '../../core/llm/client/httpModel';
import { listModels } from '../../core/llm/discovery/modelList';
import { isLoopback } from '../../core/llm/http/baseUrl';
import type { HttpClientConfig } from '../../core/llm/http/httpClient';
import { createTransport } from '../../core/llm/http/transport';
import type { Endpoint } from '../../shared/endpoint';
import { formatRunError } from '../../shared/errorMessages';
import { InputError, type RunError, type UserError } from '../../shared/errors';
import { t } from '../../shared/l10n';
import type { LanguageModel } from '../../shared/languageModel';
import type { ApiKeyStore } from '../settings/apiKeyStore';
import { getBaseUrl, isHttpProfile, toEndpoint, type HttpProfile, type Profile } from '../settings/profiles';
import { showConfirmation } from '../ui/notifications';
import { clearCapabilities, createCapabilityCache, createConnectionTestCache } from './capabilityStore';
import { createVscodeModel, getVscodeModelName, listVscodeModels } from './vscodeModel';

const plainHttpStateKey = 'plainHttpOrigins';

/** In a remote window VS Code's `fetch` uses a workspace's `http.proxy`, which would receive the text and the API key. */
function assertNoWorkspaceProxy({ baseUrl, direct }: Endpoint): void {
  if (direct || isLoopback(baseUrl) || !vscode.env.remoteName) return;
  const proxy = vscode.workspace.getConfiguration('http').inspect<string>('proxy');
  if (!proxy?.workspaceValue || proxy.workspaceValue === proxy.globalValue) return;
  throw new InputError(
    t(
      'This workspace sets http.proxy, and Precis sends nothing through a proxy that a workspace chose. Move it to your own settings, or turn on precis.direct.',
    ),
    'openProxySettings',
  );
}

/** Returns the server's name for messages. In a remote window it says that `localhost` is the remote machine. */
export function getHostLabel(profile: Profile): string {
  if (!isHttpProfile(profile)) return vscode.env.appName;
  const url = getBaseUrl(profile);
  return vscode.env.remoteName && isLoopback(url) ? t('{0} on the remote machine', url.host) : url.host;
}

export const formatProfileError = (profile: Profile, error: RunError): UserError =>
  formatRunError(error, {
    host: getHostLabel(profile),
    profileName: profile.name,
    isVscodeModel: !isHttpProfile(profile),
  });

async function findVscodeModel(name: string): Promise<LanguageModel> {
  const chatModel = (await listVscodeModels()).find((model) => [getVscodeModelName(model), model.id].includes(name));
  if (chatModel) return createVscodeModel(chatModel);
  throw new InputError(t('{0} offers no model "{1}". Choose another.', vscode.env.appName, name), 'setUp');
}

interface ModelOptions {
  /** Replaces the profile's key. An empty string sends none. */
  apiKey?: string;
  /** For a connection test, which does not read the cached capabilities. */
  isUncached?: boolean;
}

/**
 * Creates models from profiles, over one transport that outlives the runs. Methods reject with a CancellationError
 * if the user declines to send a key over plain HTTP.
 */
export class ModelFactory {
  private readonly transport = createTransport();

  constructor(
    private readonly globalState: vscode.Memento,
    private readonly apiKeyStore: ApiKeyStore,
  ) {}

  async createModel(profile: Profile, options: ModelOptions = {}): Promise<LanguageModel> {
    return isHttpProfile(profile)
      ? createHttpModel(await this.createClientConfig(profile, options))
      : findVscodeModel(profile.model);
  }

  /** Resolves with a function that requests the model list, so that the caller can show a picker after any dialog. */
  async createModelLister(profile: HttpProfile, apiKey?: string) {
    const config = await this.createClientConfig(profile, { apiKey, isUncached: true });
    return (signal: AbortSignal) => listModels(config, signal);
  }

  /** Returns the name of the host that receives the profile's text. Shows no dialog. */
  async fetchDestinationLabel(profile: Profile, signal: AbortSignal): Promise<string> {
    // Only a loopback address claims that text stays on this machine.
    if (!isHttpProfile(profile) || !isLoopback(getBaseUrl(profile))) return getHostLabel(profile);
    const model = await this.createModel(profile);
    return (await model.fetchDestination(signal)).upstreamHost ?? getHostLabel(profile);
  }

  async clearCapabilityCache(): Promise<void> {
    await clearCapabilities(this.globalState);
  }

  async close(): Promise<void> {
    await this.transport.close();
  }

  private async createClientConfig(profile: HttpProfile, options: ModelOptions): Promise<HttpClientConfig> {
    const apiKey = (options.apiKey ?? (await this.apiKeyStore.resolveKey(profile))) || undefined;
    const endpoint = toEndpoint(profile);
    assertNoWorkspaceProxy(endpoint);
    const hasSecretHeader = Object.keys(endpoint.headers).some((name) => /auth|key|token|secret|cookie/i.test(name));
    if (apiKey || hasSecretHeader) await this.confirmPlainHttp(endpoint.baseUrl);
    const capabilityCache = (options.isUncached ? createConnectionTestCache : createCapabilityCache)(this.globalState);
    return { endpoint, apiKey, transport: this.transport, capabilityCache };
  }

  private async confirmPlainHttp(url: URL): Promise<void> {
    const allowedOrigins = this.globalState.get<string[]>(plainHttpStateKey, []);
    if (url.protocol === 'https:' || isLoopback(url) || allowedOrigins.includes(url.origin)) return;
    const isConfirmed = await showConfirmation(
      t('Send your API key to {0} without encryption?', url.host),
      t(
        'The address starts with http, so anyone on the network between can read the key and your text. Use https if the server offers it.',
      ),
      t('Send'),
    );
    if (!isConfirmed) throw new vscode.CancellationError();
    await this.globalState.update(plainHttpStateKey, [...allowedOrigins, url.origin]);
  }
}
