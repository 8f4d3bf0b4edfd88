import { azureHostPattern, isAzureHost } from './providers';

const routePattern = /\/(chat\/completions|completions|responses|messages|models|api\/(chat|generate|tags))$/;

/** The API roots of hosts that do not use /v1, for a base URL with no path. */
const defaultApiRoots: [hostPattern: RegExp, path: string][] = [
  [azureHostPattern, '/openai/v1'],
  [/^openrouter\.ai$/, '/api/v1'],
  [/^api\.groq\.com$/, '/openai/v1'],
  [/^dashscope(-\w+)?\.aliyuncs\.com$/, '/compatible-mode/v1'],
  [/^generativelanguage\.googleapis\.com$/, '/v1beta/openai'],
];

/** Returns the path without repeated or trailing slashes. */
export const getNormalizedPath = ({ pathname }: URL): string => pathname.replace(/\/+/g, '/').replace(/\/$/, '');

/** Returns a URL with the origin and query of `baseUrl`. */
export function replacePath(baseUrl: URL, path: string): URL {
  const url = new URL(baseUrl);
  url.pathname = path;
  return url;
}

/** Maps the two addresses that the Azure Foundry portal shows to their API roots. */
function findFoundryApiRoot(baseUrl: URL, path: string): string | undefined {
  if (!isAzureHost(baseUrl)) return undefined;
  const projectPath = /^\/api\/projects\/[^/]+(?=(\/openai)?$)/.exec(path)?.[0];
  if (projectPath) return `${projectPath}/openai/v1`;
  if (!/^\/models(\/chat\/completions)?$/.test(path)) return undefined;
  // The Model Inference API requires `api-version`. The v1 API serves the same deployments without it.
  return baseUrl.searchParams.has('api-version') ? '/models' : '/openai/v1';
}

/** Returns the parent path of routes such as `/chat/completions` and `/models`. `baseUrl` may end in one of them. */
export function getApiRoot(baseUrl: URL): string {
  const path = getNormalizedPath(baseUrl);
  const foundryRoot = findFoundryApiRoot(baseUrl, path);
  if (foundryRoot) return foundryRoot;
  const defaultRoot = defaultApiRoots.find(([hostPattern]) => hostPattern.test(baseUrl.hostname))?.[1] ?? '/v1';
  return `${defaultRoot}/`.startsWith(`${path}/`) ? defaultRoot : path.replace(routePattern, '');
}

/** Returns the parent path of server-specific routes, such as Ollama's `/api/chat`. */
export const getServerRoot = (baseUrl: URL): string => getApiRoot(baseUrl).replace(/\/(v1|api)$/, '');

const isAzureDeployment = ({ pathname }: URL) => pathname.includes('/openai/deployments/');

/** Also recognizes Azure behind a gateway, by its path or query. */
export const isAzureEndpoint = (baseUrl: URL): boolean =>
  isAzureHost(baseUrl) || isAzureDeployment(baseUrl) || baseUrl.searchParams.has('api-version');

export function buildOpenaiUrl(baseUrl: URL, route: string): URL {
  const url = replacePath(baseUrl, getApiRoot(baseUrl) + route);
  if (isAzureDeployment(url) && !url.searchParams.has('api-version')) url.searchParams.set('api-version', '2024-10-21');
  return url;
}

export const buildBearerHeaders = (apiKey: string | undefined): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {};

export function buildOpenaiHeaders(baseUrl: URL, apiKey: string | undefined): Record<string, string> {
  // Azure takes API keys in the api-key header, and Entra tokens, which are JWTs, as bearer tokens.
  return apiKey && isAzureEndpoint(baseUrl) && !apiKey.startsWith('eyJ')
    ? { 'api-key': apiKey }
    : buildBearerHeaders(apiKey);
}
