// All tags are in lower case, and are matched in any case.

type TagPair = readonly [opening: string, closing: string];

const createTagPair = (name: string): TagPair => [`<${name}>`, `</${name}>`];

/** Tags that chat templates define for reasoning, for servers that do not parse them. */
export const templateTags: readonly TagPair[] = [
  ...['think', 'thinking', 'thought', 'reasoning', 'seed:think', 'mm:think', 'longcat_think'].map(createTagPair),
  ['[think]', '[/think]'],
  ['◁think▷', '◁/think▷'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['<|start_thinking|>', '<|end_thinking|>'],
  // Gemma.
  ['<|channel>thought', '<channel|>'],
  ['<unused94>thought', '<unused95>'],
];

/** The other tags have more uses, so they count only when the reply starts with the opening one. */
export const reasoningTags: readonly TagPair[] = [
  ...templateTags,
  ...['thoughts', 'reflection', 'scratchpad', '思考', 'seed:cot_budget_reflect'].map(createTagPair),
  // Harmony.
  ['<|channel|>analysis<|message|>', '<|end|>'],
  ['<|channel|>commentary<|message|>', '<|end|>'],
  ['<|constrain|>', '<|message|>'],
];

/** Hunyuan, Granite and ERNIE put one of these around the answer. */
export const answerTags = ['answer', 'response', 'output'].map(createTagPair);

/** The starts of Harmony's answer, with and without its special tokens, and of Apriel's. */
export const answerHeaders = [
  '<|end|><|start|>assistant<|channel|>final',
  '<|channel|>final',
  'assistantfinal',
  '[begin final response]',
];

/** Template tokens that may precede a reasoning block or the answer. */
export const headerTokens = [
  ...['<|start|>assistant', '<|channel|>final', '<|message|>', '<|start_response|>', '<|start_text|>', '<s> '],
  ...['<|begin_of_solution|>', '<|im_start|>assistant', '<|assistant|>', '<start_of_turn>model'],
  '<|start_header_id|>assistant<|end_header_id|>',
];

/** Models confuse these, so each ends any reasoning block. */
export const commonClosingTags = ['</think>', '</thinking>', '<|channel|>final'];
