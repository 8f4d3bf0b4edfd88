import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { locateCitations } from '../../src/core/citations/citationLocator';
import { parseClaimRanges } from '../../src/core/citations/claimParser';
import { preprocessSources } from '../../src/core/preprocessing/preprocess';
import { verifyAnswer } from '../../src/core/verification/verifier';
import type { HostToWebviewMessage, TurnResult, TurnView } from '../../src/shared/protocol';
import { startSite, type Site } from '../support/browser';
import { createSummaryJob } from '../support/pipelineHarness';
import { generateLongReply, type ShapeName } from './longReplyShapes';
import type { Measurement } from './measurement';
import { createCpuMeter } from './pageCpu';

type ReplyKind = [shapeName: ShapeName, hasUnverifiedNumbers: boolean];

const replyKinds: ReplyKind[] = [
  ['one paragraph', true],
  ['one paragraph', false],
  ['one Chinese paragraph', true],
  ['one paragraph with markup', true],
  ['short paragraphs', true],
  ['one list', true],
  ['one numbered list', false],
  ['one table', true],
  ['one code block', false],
];
const replyLength = 1_000_000;
const deltaLength = 20_000;
const { signal } = new AbortController();

/** Verifies `answer` with a citation marker after each claim. */
async function measureVerification(source: string, answer: string) {
  const excerpts = await preprocessSources(createSummaryJob(source).task, signal);
  const passages = [
    { text: source, locate: () => [{ source: 0, excerpt: 0, start: 0, end: 44, basis: 'model' as const }] },
  ];
  const markers = parseClaimRanges(answer).map(({ end }) => ({ offset: end, passageIndexes: [0] }));
  const startUsage = process.cpuUsage();
  const verification = await verifyAnswer({ answer, excerpts, markers, passages }, signal);
  const citations = await locateCitations(verification.citations, [{ excerpts: [excerpts[0].excerpt] }]);
  const { user, system } = process.cpuUsage(startUsage);
  const turnResult: TurnResult = {
    outcome: 'length',
    model: 'test-model',
    omittedTurnCount: 0,
    ...verification,
    citations,
  };
  return { turnResult, cpuMs: (user + system) / 1000 };
}

/** Returns the CPU time for `messages` in a new page, with one painted frame after each. */
async function measureMessages(site: Site, messages: HostToWebviewMessage[]): Promise<number> {
  const page = await site.openPage(async (page: Page) => {
    await page.addStyleTag({ content: 'body { --vscode-font-size: 13px; font: 13px sans-serif }' });
    await page.evaluate('window.acquireVsCodeApi = () => ({ postMessage() {} }); undefined');
  });
  const messageList = await page.evaluateHandle((json): unknown[] => JSON.parse(json), JSON.stringify(messages));
  const measureCpuMs = await createCpuMeter(page);
  const cpuMs = await measureCpuMs(() =>
    messageList.evaluate(async (messages) => {
      const waitForPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      for (const data of messages) {
        dispatchEvent(new MessageEvent('message', { data }));
        await waitForPaint();
      }
      await waitForPaint();
    }),
  );
  assert.ok(await page.evaluate(() => document.querySelector('[data-outcome=length] .md')?.hasChildNodes()));
  await page.close();
  return cpuMs;
}

async function measureReply(site: Site, [shapeName, hasUnverifiedNumbers]: ReplyKind, length: number) {
  const { source, answer } = generateLongReply(shapeName, length, hasUnverifiedNumbers);
  const { turnResult, cpuMs } = await measureVerification(source, answer);
  const turn: TurnView = { id: 'turn', attachments: [], text: '', reasoning: '', chunkSummaries: [] };
  const liveMessages: HostToWebviewMessage[] = [{ type: 'conversation', turns: [turn] }];
  for (let keep = 0; keep < length; keep += deltaLength) {
    const delta = answer.slice(keep, keep + deltaLength);
    liveMessages.push({ type: 'events', turnId: turn.id, events: [{ type: 'text', keep, delta }] });
  }
  liveMessages.push({ type: 'turnResult', turnId: turn.id, turnResult });
  return {
    verification: cpuMs,
    live: await measureMessages(site, liveMessages),
    reopened: await measureMessages(site, [{ type: 'conversation', turns: [{ ...turn, text: answer, turnResult }] }]),
  };
}

export async function measure(): Promise<Measurement[]> {
  const site = await startSite({ entry: 'src/webview/main.tsx', styles: ['media/chat.css'] });
  try {
    const measurements: Measurement[] = [];
    for (const kind of replyKinds) {
      const [short, long] = [
        await measureReply(site, kind, replyLength / 10),
        await measureReply(site, kind, replyLength),
      ];
      const name = `CPU for 1,000,000 characters, ${kind[0]}${kind[1] ? ', unverified numbers' : ''}`;
      for (const phase of ['verification', 'live', 'reopened'] as const) {
        measurements.push({
          name: `${name}: ${phase}`,
          value: long[phase],
          unit: 'ms',
          better: 'lower',
          peer: { name: '100,000 characters', value: short[phase] },
          target: { atMost: 15 * short[phase] },
        });
      }
    }
    return measurements;
  } finally {
    await site.close();
  }
}
