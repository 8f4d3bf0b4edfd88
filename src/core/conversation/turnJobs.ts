import type { CheckedAnswer, Job, PastTurn } from '../../shared/job';
import { formatRewritePrompt } from './followUpPrompts';
import { assertCompleteAnswer, formatPastAnswer } from './incompleteAnswer';
import type { Attachment, Turn, TurnRequest } from './turn';

/** The attachments that a question after `turns` reads. A newer snapshot takes the index of the one that it replaces. */
export function getCurrentAttachments(turns: readonly Turn[]): Attachment[] {
  const attachments: Attachment[] = [];
  for (const attachment of turns.flatMap((turn) => turn.attachments)) {
    const index = attachments.findIndex(({ id }) => id === attachment.replacedId);
    attachments[index < 0 ? attachments.length : index] = attachment;
  }
  return attachments;
}

/** The attachments that `turn` reads after `previousTurns`, in the order of a citation's `source` index. */
export function getTurnAttachments(turn: Turn, previousTurns: readonly Turn[]): Attachment[] {
  if (turn.request.kind === 'rewrite') {
    const answered = previousTurns.findLast(({ text, request }) => text && request.kind !== 'rewrite');
    return answered ? getTurnAttachments(answered, previousTurns.slice(0, previousTurns.indexOf(answered))) : [];
  }
  const attachments = getCurrentAttachments([...previousTurns, turn]);
  if (turn.request.kind === 'question') return attachments;
  // A summary has one source: the one that it adds or, after Refresh, the conversation's first.
  const addedAttachment = turn.attachments.find(({ replacedId }) => replacedId === undefined);
  return addedAttachment ? [addedAttachment] : attachments.slice(0, 1);
}

/** The input of a rewrite, Verify Claims or Fix. Throws for an incomplete answer, since their result would be `complete`. */
export function toCheckedAnswer(turn: Turn): CheckedAnswer {
  assertCompleteAnswer(turn);
  const { claims = [], citations = [] } = turn.turnResult ?? {};
  return { text: turn.text, claims, citations };
}

function formatPrompt(request: TurnRequest): string {
  if (request.kind === 'rewrite') return formatRewritePrompt(request);
  return request.kind === 'question' ? request.question : request.summaryOptions.instructions;
}

/** Builds the job that answers `turn` after `previousTurns`. */
export function buildJob(turn: Turn, previousTurns: readonly Turn[]): Job {
  const { request } = turn;
  const sources = getTurnAttachments(turn, previousTurns).map(({ source }) => source);
  if (request.kind === 'summary') {
    const [source] = sources;
    if (!source) throw new Error(`The summary turn ${turn.id} has no source.`);
    return { task: { ...request, source }, format: 'cited' };
  }
  const format = sources.length > 0 ? 'cited' : 'markdown';
  const answeredTurns = previousTurns.filter(({ text }) => text);
  if (request.kind === 'question') {
    const history = answeredTurns.map((pastTurn): PastTurn => ({
      question: formatPrompt(pastTurn.request),
      answer: formatPastAnswer(pastTurn),
    }));
    return { task: { ...request, sources, history }, format };
  }
  const target = answeredTurns.at(-1);
  if (!target) throw new Error(`The rewrite turn ${turn.id} follows no answer.`);
  const { action, language, limit } = request;
  const rewrite = { action, language, answer: toCheckedAnswer(target), coverage: target.turnResult?.coverage };
  return { task: { kind: 'question', question: formatPrompt(request), sources, history: [], limit, rewrite }, format };
}
