import type { ErrorAction, RunError, RunErrorCode, UserError } from './errors';
import { t } from './l10n';

export function getErrorActionTitle(errorAction: ErrorAction): string {
  return {
    setApiKey: t('Set API Key'),
    setUp: t('Set Up Endpoint'),
    testConnection: t('Test Connection'),
    openSettings: t('Open Settings'),
    openProfiles: t('Open Settings'),
    openEncodingSettings: t('Open Settings'),
    openProxySettings: t('Open Proxy Settings'),
  }[errorAction];
}

/** The full name of a profile's setting. The default profile has an empty name, and top-level settings. */
export const formatSettingName = (profileName: string, setting: string): string =>
  profileName ? `precis.profiles.${profileName}.${setting}` : `precis.${setting}`;

/** The action that opens a profile's settings. */
export const getProfileAction = (profileName: string): ErrorAction => (profileName ? 'openProfiles' : 'openSettings');

interface TemplateArguments {
  host: string;
  setting: (name: string) => string;
  openProfile: ErrorAction;
  /** Reads one of the error's `params`. */
  param: (name: string) => string | number;
}

type ErrorTemplate = (values: TemplateArguments) => [cause: string, remedy: string, ...errorActions: ErrorAction[]];

/** Empty for a stored error, which has no `params` and names the limit in its `detail`. */
function formatSizeLimit(limitName: string | number, size: string | number): string {
  const count = size.toLocaleString('en');
  const description = {
    eventLength: t('a line or event of more than {0} characters', count),
    eventLineCount: t('an event of more than {0} lines', count),
    replyLength: t('a reply of more than {0} characters', count),
    paddingLength: t('more than {0} characters with no text in them', count),
  }[limitName];
  return description ? ` (${description})` : '';
}

/** Errors of a server or a connection. Their remedies apply to HTTP endpoints only. */
const endpointErrorTemplates = {
  auth: ({ host }) => [
    t('{0} did not accept the API key.', host),
    t('Set a key that may use this model.'),
    'setApiKey',
  ],
  quota: ({ host }) => [t('The quota at {0} is used up.', host), t('Add credit, or use another key.'), 'setApiKey'],
  'rate-limit': ({ host }) => [t('{0} is limiting requests.', host), t('Wait a little, then retry.')],
  'wrong-path': ({ host, setting, openProfile }) => [
    t('{0} has no such path.', host),
    t('Check {0} and {1}; most base URLs end in /v1.', setting('baseUrl'), setting('api')),
    openProfile,
    'testConnection',
  ],
  'unknown-model': ({ host }) => [t('{0} does not know this model.', host), t('Choose one that it lists.'), 'setUp'],
  'too-long': ({ setting, openProfile }) => [
    t("The request does not fit the model's context window, and cannot be made smaller."),
    t(
      'Give the model a larger window. If they are set, raise {0} or lower {1}.',
      setting('contextTokens'),
      setting('maxOutputTokens'),
    ),
    openProfile,
  ],
  'bad-request': ({ host, setting, openProfile }) => [
    t('{0} rejected the request.', host),
    t('Check the model, {0} and {1}.', setting('api'), setting('extraBody')),
    openProfile,
  ],
  server: ({ host }) => [t('{0} reported an error.', host), t("Retry, or look at the server's log."), 'testConnection'],
  redirect: ({ host, setting, openProfile }) => [
    t('{0} redirected the request, and Precis sends text and keys only where you pointed them.', host),
    t('If you trust the new address, put it in {0}.', setting('baseUrl')),
    openProfile,
  ],
  refused: ({ host, setting, openProfile }) => [
    t('Could not connect to {0}.', host),
    t('Start the server, or check the address and port in {0}.', setting('baseUrl')),
    openProfile,
    'testConnection',
  ],
  dns: ({ host, setting, openProfile }) => [
    t('The name {0} was not found.', host),
    t('Check its spelling in {0}, and your network or VPN.', setting('baseUrl')),
    openProfile,
  ],
  certificate: ({ host }) => [
    t('No trusted TLS connection could be made to {0}.', host),
    t("Install its certificate authority in the system's store, or check whether it speaks plain http."),
    'testConnection',
  ],
  proxy: ({ host, setting }) => [
    t('The proxy did not pass the request on to {0}.', host),
    t('Check http.proxy and http.noProxy, or turn on {0}.', setting('direct')),
    'openProxySettings',
  ],
  'connect-timeout': ({ host }) => [
    t('Connecting to {0} took too long.', host),
    t('Check the address, your network and your proxy.'),
    'testConnection',
  ],
  'first-token-timeout': ({ host, setting, openProfile }) => [
    t('{0} did not start to answer in time.', host),
    t('For a slow model, raise precis.firstTokenTimeout and turn on {0}.', setting('direct')),
    openProfile,
  ],
  silent: ({ host }) => [
    t('{0} went silent.', host),
    t('For a slow model, raise precis.silenceTimeout.'),
    'openSettings',
  ],
  dropped: ({ host }) => [
    t('The connection to {0} kept breaking before the reply was finished.', host),
    t('Look for a time limit in a proxy on the way.'),
    'testConnection',
  ],
  html: ({ host, setting, openProfile }) => [
    t('{0} answered with a web page, not a reply.', host),
    t('Check {0}, which may lack /v1, or sign in to the gateway.', setting('baseUrl')),
    openProfile,
  ],
  empty: ({ host, setting, openProfile }) => [
    t('{0} sent a reply with no text.', host),
    t("The input may not fit the model's window: set {0}. Check {1} too.", setting('contextTokens'), setting('api')),
    openProfile,
  ],
  malformed: ({ host, setting, openProfile }) => [
    t('The reply from {0} could not be read.', host),
    t('Check that {0} matches the server.', setting('api')),
    openProfile,
  ],
  'over-limit': ({ host, setting, openProfile, param }) => [
    t('The reply from {0} passed a size limit.', host) + formatSizeLimit(param('limit'), param('size')),
    t('Check {0}, or set {1}.', setting('baseUrl'), setting('maxOutputTokens')),
    openProfile,
  ],
} satisfies Partial<Record<RunErrorCode, ErrorTemplate>>;

/** The cause alone of each error that describes one chunk summary. */
const getChunkErrorCauses = () => ({
  'chunk-truncated': t('Cut off at the output limit'),
  'chunk-filtered': t('Refused or filtered by the provider'),
  'chunk-unsupported': t('The model did not summarize the text'),
});

const formatOutputLimitRemedy = (setting: TemplateArguments['setting']) =>
  t(
    "A model's thinking counts toward the output limit: set a higher {0}, or choose another model.",
    setting('maxOutputTokens'),
  );

const createChunkErrorTemplate =
  (code: keyof ReturnType<typeof getChunkErrorCauses>): ErrorTemplate =>
  ({ param, setting }) => {
    const [failedCount, cause] = [Number(param('failedCount')), getChunkErrorCauses()[code]];
    return [
      failedCount > 1
        ? t('Precis stopped after {0} of {1} sections failed: {2}.', failedCount, param('chunkCount'), cause)
        : t('A section of the text could not be read: {0}.', cause),
      code === 'chunk-truncated' ? formatOutputLimitRemedy(setting) : t('Retry, or choose another model.'),
    ];
  };

const pipelineErrorTemplates = {
  'prompt-truncated': ({ param, setting, openProfile }) => [
    t('The server read only {0} tokens of about {1}.', param('reportedTokens'), param('promptTokens')),
    t(
      'Give the model a larger window. If they are set, raise {0} or lower {1}.',
      setting('contextTokens'),
      setting('maxOutputTokens'),
    ),
    openProfile,
  ],
  'chunk-truncated': createChunkErrorTemplate('chunk-truncated'),
  'chunk-filtered': createChunkErrorTemplate('chunk-filtered'),
  'chunk-unsupported': createChunkErrorTemplate('chunk-unsupported'),
  'chunks-failed': ({ param, setting }) => [
    t(
      'The answer is incomplete, because {0} of {1} sections failed: {2}.',
      param('failedCount'),
      param('chunkCount'),
      param('failedChunks'),
    ),
    [
      t('Retry reads only those again.'),
      param('answerOutcome') === 'length' && t('The answer itself was also cut off at the output limit.'),
      param('answerOutcome') === 'filtered' && t('The answer itself was also refused or filtered by the provider.'),
      (param('answerOutcome') === 'length' || param('truncatedCount')) && formatOutputLimitRemedy(setting),
    ]
      .filter(Boolean)
      .join(' '),
  ],
  'merge-stalled': () => [
    t("The section summaries are not getting shorter, so they cannot be merged within the model's context window."),
    t('Use a larger window or another model.'),
  ],
  'review-unusable': () => [
    t('The model gave no usable verdict or correction, so the answer is unchanged.'),
    t('Try again, or use a stronger model.'),
  ],
  'merge-truncated': ({ setting }) => [
    t('The answer is incomplete, because the merged section summaries were cut off at the output limit.'),
    t('Raise {0}, or use a larger window or another model.', setting('maxOutputTokens')),
  ],
} satisfies Partial<Record<RunErrorCode, ErrorTemplate>>;

const errorTemplates: Record<Exclude<RunErrorCode, 'local'>, ErrorTemplate> = {
  ...endpointErrorTemplates,
  ...pipelineErrorTemplates,
  'free-tier-quota': ({ host }) => [
    t('The free quota for this model at {0} is used up.', host),
    t('Turn off "free tier only" in the console of the provider, or choose another model.'),
    'setUp',
  ],
  'sign-in': ({ host }) => [
    t('Ollama at {0} is not signed in, and this is a cloud model.', host),
    t('Run "ollama signin" on that machine, or choose a local model.'),
    'setUp',
  ],
  repetition: () => [t('The model kept repeating itself, so Precis stopped it.'), t('Retry, or choose another model.')],
  'tool-call': ({ setting }) => [
    t('The model stopped to call a tool, and Precis has none.'),
    t('Check the model and {0}.', setting('extraBody')),
  ],
  'invalid-api-key': () => [
    t('The API key was not sent, because it contains a line break or a non-ASCII character.'),
    t('Set the key again.'),
    'setApiKey',
  ],
  'invalid-header': ({ param, setting }) => [
    t('The header "{0}" cannot be sent.', param('headerName')),
    t('Correct its name or value in {0}.', setting('headers')),
  ],
  'model-permission': () => [t('Precis may not use this model.'), t('Retry, and allow it.')],
};

export interface ErrorContext {
  /** The server's name for the user, such as `localhost:11434`. */
  host: string;
  profileName: string;
  /** VS Code's models have no API key or base URL to correct. */
  isVscodeModel?: boolean;
}

/** The HTTP status and the server's message. Empty when there is neither. */
export const formatErrorDetail = ({ status, detail }: RunError): string =>
  [status && `HTTP ${status}`, detail].filter(Boolean).join(': ');

function applyTemplate(
  code: keyof typeof errorTemplates,
  params: RunError['params'],
  { host, profileName }: ErrorContext,
) {
  return errorTemplates[code]({
    host,
    setting: (name) => formatSettingName(profileName, name),
    openProfile: getProfileAction(profileName),
    param: (name) => params?.[name] ?? '',
  });
}

/** Why one chunk failed, short enough for a list. */
export function formatChunkError(error: RunError): string {
  const causes: Partial<Record<RunErrorCode, string>> = getChunkErrorCauses();
  const cause = causes[error.kind] ?? formatErrorDetail(error);
  if (cause) return cause;
  // A stored error can have a code from a later release.
  if (error.kind === 'local' || !(error.kind in errorTemplates)) return t('the request failed');
  const [sentence] = applyTemplate(error.kind, error.params, { host: t('the server'), profileName: '' });
  return sentence.replace(/[.。]$/, '');
}

export function formatRunError(error: RunError, context: ErrorContext): UserError {
  if (error.kind === 'local') return { message: error.detail, errorActions: [] };
  const [cause, remedy, ...errorActions] = applyTemplate(error.kind, error.params, context);
  const detail = formatErrorDetail(error);
  const replacesRemedy = context.isVscodeModel && error.kind in endpointErrorTemplates;
  return {
    message: [cause, detail && `(${detail})`, replacesRemedy ? t('Retry later, or choose another model.') : remedy]
      .filter(Boolean)
      .join(' '),
    errorActions: replacesRemedy ? ['setUp'] : errorActions,
  };
}
