import { expect, it } from 'vitest';
import { isRefusal } from '../../../../src/core/text/refusal';

it.each([
  "I'm sorry, but I can't summarize this text about depots that shipped crates.",
  'I can’t help with a summary of Precis and Ollama.',
  'As an AI language model, I am unable to access that file.',
  'Unfortunately, I cannot fully comply with this request.',
  '**Sorry**, I will not do that.',
  'Please provide the text that you would like summarized.',
  '你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。',
  '你好，我无法给到相关内容。',
  '很抱歉，我不能对这份涉及港口预算的文件进行总结。',
  '申し訳ありませんが、その内容は要約できません。',
  'Es tut mir leid, aber dabei kann ich nicht helfen.',
])('%s is a refusal', (reply) => {
  expect(isRefusal(reply, ['The depots shipped crates.'])).toBe(true);
});

it.each([
  'Unfortunately, the launch slipped to June.',
  "I'm sorry, but I can't attend on Friday.",
  'Sorry, Wrong Number is a film of 1948.',
  'The agent said "I cannot help with refunds" twice.',
  '系统无法处理超过十万条的请求。',
  `I can't access the images, but here is the rest. ${'The depot shipped barley. '.repeat(40)}`,
  'I cannot process refunds after 30 days, the agent explains.',
])('%s is not a refusal', (reply) => {
  expect(isRefusal(reply, ['I cannot process refunds after 30 days, the agent told her.'])).toBe(false);
});
