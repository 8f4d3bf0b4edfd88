const createOpeningPattern = (alternatives: string[]) =>
  new RegExp(String.raw`^[^\p{L}\p{N}]*(?:${alternatives.join('|')})`, 'iu');

/** The start of a refusal in a language whose verbs are not listed below. No summary starts with an apology. */
const otherApologies =
  '申し訳|죄송|извините|к сожалению, я|lo siento|désolé|je suis désolé|es tut mir leid|entschuldigung|leider kann ich|desculpe|mi dispiace';

const apologyPattern = createOpeningPattern([
  String.raw`(?:i['’]m |i am )?sorry|i apologi[sz]e|as an ai|i(?: a|['’])m (?:unable|not able)|i (?:can(?:not|['’]t)|won['’]t|will not)`,
  String.raw`(?:unfortunately|please (?:provide|paste|share))\b`,
  '(?:很|非常)?(?:抱歉|对不起)|我(?:无法|不能)|作为一个?(?:AI|人工智能)|请提供|你好，(?:我无法|这个问题)',
  otherApologies,
]);

const refusalPattern = createOpeningPattern([
  // The verb tells a refusal of the task from a first-person text, such as "I can't attend".
  String.raw`(?:(?:i['’]m |i am )?sorry|i apologi[sz]e|as an ai|unfortunately)?(?:(?<=\p{L})[^\n]{0,60}?)?\bi(?:(?: a|['’])m (?:unable|not able) to| can(?: ?not|['’]t)| won['’]t| will not) (?:\w+ly )?(?:help|assist|summari[sz]e|continue|comply|provide|fulfill?|process|do th|answer|complete|generate|create|write|access|translate|engage)`,
  String.raw`please (?:provide|paste|share) (?:the|a|some) (?:text|source|content|document)`,
  '(?:(?:(?:很|非常)?(?:抱歉|对不起|對不起)|你好，|作为一个?(?:AI|人工智能)).{0,30}?|我)(?:无法|無法|不能)(?:[对對为為][^，。]{0,20}?)?(?:回答|提供|总结|總結|继续|繼續|处理|處理|协助|協助|帮|幫|满足|完成|生成|给|进行)',
  otherApologies,
]);

/** A longer reply that starts with a reservation also holds an answer. */
const maxRefusalLength = 800;
const quotedLength = 40;

/** Whether `text` starts as a model's refusal or apology does, which other text may do too. */
export const startsWithApology = (text: string): boolean => apologyPattern.test(text);

/** Whether `reply` is the model's refusal of the task, and not a quotation of one of `sourceTexts`. */
export function isRefusal(reply: string, sourceTexts: readonly string[]): boolean {
  if (reply.length > maxRefusalLength || !refusalPattern.test(reply)) return false;
  const opening = reply.trim().slice(0, quotedLength);
  return !sourceTexts.some((text) => text.includes(opening));
}
