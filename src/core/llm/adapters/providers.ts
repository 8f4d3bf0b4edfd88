export const azureHostPattern = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|cn|us)$/;

export const isAzureHost = ({ hostname }: URL): boolean => azureHostPattern.test(hostname);

export const isOpenaiHost = ({ hostname }: URL): boolean => /^(\w+\.)?api\.openai\.com$/.test(hostname);

export const isOpenRouterHost = ({ hostname }: URL): boolean => hostname === 'openrouter.ai';

/** Whether the provider documents an error, and no truncation, for a prompt that exceeds the context window. */
export const enforcesContextWindow = (baseUrl: URL): boolean =>
  isOpenaiHost(baseUrl) ||
  isAzureHost(baseUrl) ||
  /^(api\.(anthropic\.com|deepseek\.com|groq\.com|mistral\.ai)|dashscope(-\w+)?\.aliyuncs\.com|generativelanguage\.googleapis\.com)$/.test(
    baseUrl.hostname,
  );

export const ollamaCloudHost = 'ollama.com';

/** An Ollama server forwards these models to `ollamaCloudHost`. */
export const isOllamaCloudModel = (model: string): boolean => /(:|:.*-)cloud$|-cloud(:latest)?$/i.test(model);
