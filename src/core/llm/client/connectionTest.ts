import type { RunError } from '../../../shared/errors';
import type { RunEventListener } from '../../../shared/events';
import type { LanguageModel, ModelResponse } from '../../../shared/languageModel';

export type ConnectionTestResult =
  | { kind: 'failed'; failure: RunError }
  /** `isBuffered`: the reply arrived in a few bursts, not token by token. */
  | { kind: 'answered'; response: ModelResponse; isBuffered: boolean };

const testRequest = {
  messages: [{ role: 'user', content: 'Count from 1 to 40 on one line, with commas between the numbers.' }],
  maxOutputTokens: 200,
  isWholeReply: (text: string) => text.includes('40'),
} as const;

/** Reads closer together than this belong to one burst. */
const burstGapMs = 5;
const minTokensPerBufferedBurst = 10;
/** Buffering cannot be detected or noticed in a reply that takes less than this. */
const minBufferedDurationMs = 300;

/** Sends a request that contains none of the user's text. Reports the first error, and does not retry. */
export async function sendTestRequest(
  model: LanguageModel,
  stopAt: 'first-token' | 'end',
  signal: AbortSignal,
): Promise<ConnectionTestResult> {
  const controller = new AbortController();
  let failure: RunError | undefined;
  let burstCount = 0;
  let lastReadTime = -Infinity;
  const handleEvent: RunEventListener = (event) => {
    if (event.type === 'status' && 'cause' in event.status) {
      failure = event.status.cause;
      controller.abort();
    } else if (event.type === 'text' || event.type === 'reasoning') {
      const now = performance.now();
      if (now - lastReadTime > burstGapMs) burstCount++;
      lastReadTime = now;
      if (stopAt === 'first-token') controller.abort();
    }
  };
  const response = await model.generate(testRequest, handleEvent, AbortSignal.any([signal, controller.signal]));
  failure ??= response.outcome.kind === 'failed' ? response.outcome.failure : undefined;
  if (failure) return { kind: 'failed', failure };
  const { totalMs, tokens } = response.metrics;
  const isBuffered =
    burstCount > 0 && totalMs > minBufferedDurationMs && tokens.output >= burstCount * minTokensPerBufferedBurst;
  return { kind: 'answered', response, isBuffered };
}
