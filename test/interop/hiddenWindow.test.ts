import { afterAll, expect, onTestFinished, test } from 'vitest';
import { isProbeRequest } from '../support/mockServer';
import { createPresetJob, startPipelineHarness } from '../support/pipelineHarness';
import { contextWindow, startOllama } from './servers';

const ollama = await startOllama();
afterAll(() => ollama.stop());

const cargoes = ['timber', 'salt', 'barley', 'slate', 'wool', 'coal', 'apples'];
/** Above Ollama's window, and below the prompt budget of 4,096 tokens. */
const sentences = Array.from(
  { length: 95 },
  (_, day) => `On day ${day + 1} the harbour master recorded a ship with ${20 + day * 7} tons of ${cargoes[day % 7]}.`,
);

test(
  'Ollama reads all of a text behind a gateway that hides its window and its token counts',
  { timeout: 20 * 60_000 },
  async () => {
    const untruncatedPrompts: string[] = [];
    const harness = await startPipelineHarness(
      async (request) => {
        const body = JSON.stringify({
          model: 'small',
          messages: request.body.messages,
          max_tokens: 150,
          temperature: 0,
        });
        const { choices, usage } = await (
          await fetch(`${ollama.origin}/v1/chat/completions`, { method: 'POST', body })
        ).json();
        if (!isProbeRequest(request) && usage.prompt_tokens < contextWindow) untruncatedPrompts.push(request.prompt);
        request.sendDeltas(choices[0].message.content);
        request.finish(choices[0].finish_reason);
      },
      { timeouts: { connectMs: 30_000, firstTokenMs: 600_000, silenceMs: 600_000 } },
      {},
      { handlesProbes: true },
    );
    onTestFinished(() => void harness.close());
    const { requests, coverage } = await harness.run(createPresetJob(sentences.join('\n\n'), 'summary'), {
      concurrency: 1,
    });
    expect([isProbeRequest(requests[0]), coverage.chunkCount]).toEqual([true, 2]);
    expect(sentences.filter((sentence) => !untruncatedPrompts.some((prompt) => prompt.includes(sentence)))).toEqual([]);
  },
);
