import { emptyReplyError } from '../adapters/overflowClassifier';
import { adapters } from '../adapters/registry';
import { ResponseParser } from '../adapters/responseParser';
import type { RequestError, StreamPart } from '../adapters/streamPart';
import { getContextWindow } from '../http/capabilityCache';
import { readErrorResponse, redactError, sendRequest, validateHeaders } from '../http/httpClient';
import type { HttpResponse } from '../http/httpTypes';
import { classifyNetworkError } from '../http/networkErrors';
import type { AttemptRequest } from '../streaming/attempt';
import type { EndpointSession, PreparedRequest } from './endpointSession';

const drainTimeoutMs = 1000;
const maxDrainReadCount = 16;

type BodyIterator = AsyncIterator<Uint8Array> | Iterator<Uint8Array>;

const createErrorParts = (error: RequestError): StreamPart[] => [{ type: 'error', error }];

const getBodyIterator = ({ body }: HttpResponse): BodyIterator =>
  Symbol.asyncIterator in body ? body[Symbol.asyncIterator]() : body[Symbol.iterator]();

/** Reads the data after the terminator, so that the connection can be reused. */
async function drainBody(body: BodyIterator, controller: AbortController): Promise<void> {
  const timer = setTimeout(() => controller.abort(), drainTimeoutMs).unref();
  try {
    for (let readCount = 0; readCount < maxDrainReadCount && !(await body.next()).done;) readCount++;
  } catch {
    // The reply is already complete.
  }
  clearTimeout(timer);
  controller.abort();
}

async function* parseBody(body: BodyIterator, parser: ResponseParser): AsyncGenerator<StreamPart[]> {
  const decoder = new TextDecoder();
  while (!parser.state.isClosed) {
    let read: IteratorResult<Uint8Array>;
    try {
      read = await body.next();
    } catch (error) {
      // After a finish reason only the usage can be missing.
      if (!parser.state.finishReason) yield createErrorParts(classifyNetworkError(error));
      return;
    }
    yield read.done ? parser.end() : parser.feed(decoder.decode(read.value, { stream: true }));
    if (read.done) return;
  }
}

async function* sendAndParse(
  session: EndpointSession,
  prepared: PreparedRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamPart[]> {
  const { config } = session;
  const adapter = adapters[prepared.api];
  const url = adapter.buildUrl(config.endpoint.baseUrl);
  const parser = new ResponseParser(adapter, { requestBody: prepared.body, contextWindow: getContextWindow(config) });
  const controller = new AbortController();
  let body: BodyIterator | undefined;
  try {
    let response: HttpResponse;
    try {
      const httpRequest = { url, body: prepared.body, accept: 'text/event-stream, */*' };
      response = await sendRequest(config, adapter, httpRequest, AbortSignal.any([signal, controller.signal]));
    } catch (error) {
      yield createErrorParts(classifyNetworkError(error));
      return;
    }
    yield [];
    if (response.status >= 300) {
      const { serverError, error } = await readErrorResponse(response, url, controller);
      yield await session.handleRejection(prepared, serverError, error, signal);
      return;
    }
    session.apiDetector.recordSuccess();
    body = getBodyIterator(response);
    const hasNoBody = response.status === 204 || response.getHeader('content-length') === '0';
    yield* hasNoBody ? [createErrorParts(emptyReplyError)] : parseBody(body, parser);
  } finally {
    if (body && parser.state.isClosed && !parser.state.error) void drainBody(body, controller);
    else controller.abort();
  }
}

/** Sends one generation request, and yields the parts of each network read. */
export async function* streamHttpResponse(
  session: EndpointSession,
  request: AttemptRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamPart[]> {
  const headerError = validateHeaders(session.config);
  if (headerError) {
    yield createErrorParts(headerError);
    return;
  }
  const prepared = await session.prepareRequest(request, signal);
  const reviewPart = (part: StreamPart) =>
    session.reviewPart(
      prepared,
      part.type === 'error' ? { ...part, error: redactError(session.config, part.error) } : part,
    );
  for await (const parts of sendAndParse(session, prepared, signal)) {
    yield parts.some(({ type }) => type === 'finish' || type === 'error') ? parts.flatMap(reviewPart) : parts;
  }
}
