import { stripVTControlCharacters } from 'node:util';
import { findTimestamp } from './timestamps';

const sampleWindowCount = 16;
const linesPerWindow = 16;
const maxSampledLineLength = 1000;
/** The share of lines with evidence that identifies a log, and the lower one that confirms a file named as a log. */
const [minDetectionShare, minConfirmationShare] = [0.6, 0.3];

const upperCaseLevel = 'TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|FATAL|DBG|INF|WRN|ERR|FTL';
const chineseLevel = '调试|信息|警告|错误|严重|調試|資訊|錯誤';
const level = `${upperCaseLevel}|${chineseLevel}|verbose|information|trce|dbug|fail|crit|panic`;

/** A level in any case: as the first word before a delimiter, in brackets, or as the value of a field. */
const levelFieldPattern = new RegExp(
  [
    String.raw`^[\P{L}TZ]{0,60}?(?<![\p{L},;"])(?:${level})(?:[:|\t\]]|\s+(?=[\P{L}]))`,
    String.raw`[[【<] ?(?:\w+:)?(?:${level}) *[\]】>]`,
    String.raw`(?:level(?:name)?|severity|lvl|@l)"?[=:] ?"?(?:${level})(?!\p{L})`,
    String.raw`^(?:${level}),|:\d\d[\d.,Z]* (?:${level})[: ]`,
  ].join('|'),
  'iu',
);
/** A level in upper case as the first word, or the one-letter level of glog or logcat. */
const leadingLevelPattern = new RegExp(
  String.raw`^[\P{L}TZ]{0,60}?(?<![\p{L},;"])(?:${upperCaseLevel}|${chineseLevel})\s|^[IWEF]\d{4} \d|^[\d :.-]{18,40} [VDIWEF][ /]\S`,
  'u',
);
const protocolFieldPattern = new RegExp(
  [
    // An HTTP request, a syslog tag, a kernel's uptime, or the output stream of a container.
    String.raw`\b(?:GET|POST|PUT|HEAD|DELETE|PATCH|OPTIONS)(?:\s+"?/|")|:\d\d\S* \S+ (?:\S+\[\d+\]|kernel|systemd|sudo):`,
    String.raw`^\[ *\d+\.\d{6}\]|\bstd(?:out|err)\b`,
    // A logger's name before the level, a process ID before it, or a JSON field that names the emitting code.
    String.raw`:\d\d\S* (?:- )?[a-z]\S* (?:- )?(?:${upperCaseLevel}) |\[\d+\] \S* ?[A-Z]+: |\d \[Note\] |"(?:logger|logger_name|caller|pid|thread|ctx)":`,
  ].join('|'),
);

/** What programs write about, and a ledger, a table or a chat seldom does. */
const programTermPattern = new RegExp(
  [
    String.raw`\b(?:${upperCaseLevel})\b`,
    // An IP address, a MAC address, a host and port or a source position, a file, a path, a duration or a size.
    String.raw`\b\d{1,3}(?:\.\d{1,3}){3}\b|(?:\b[\da-f]{2}:){5}|[a-z]\.[a-z]{1,12}:\d|\w\.(?:exe|dll|so|jar|whl|[cho]|cpp|[jt]s|py|go|rs)\b|[a-z]/[a-z][\w.-]{0,40}/`,
    String.raw`\d ?(?:[nuµm]s|[kKMG]i?B)\b|\d\.\d+s\b|毫秒|\b0x[\da-f]`,
    // An identifier of source code.
    String.raw`\b[A-Za-z][a-z]+(?:[A-Z][a-z]+){2,}\b(?!"?[=:])|\b[A-Z][a-z]\w{0,30}_[A-Z]`,
    String.raw`\b(?:[Rr]equest|[Cc]onnect|[Ss]ession|[Ll]ogin|[Cc]ache|[Hh]eartbeat|[Ww]orker|[Tt]hread|[Qq]ueue|[Rr]etry|[Cc]ompil|[Dd]ownload|[Ii]nstall|[Pp]rocess(?:ing|ed)|[Ee]poch|[Hh]ealth ?check|[Ss]erver|[Jj]ob\b|[Tt]ask\b|PASS)`,
    '请求|连接|登录|缓存|心跳|线程|队列|重试|任务|进程',
  ].join('|'),
);

/** A JSON object, a row with delimiters, or a line without words. */
const tableRowPattern =
  /^[{|]|^(?:[^,]{0,60},(?! )){2}|^(?:[^;]{0,60};(?! )){2}|^(?:[^\t]{0,60}\t){2}|^[\P{L}TZ]*\d[\P{L}TZ]*$/u;
/** A time, then a speaker's name. */
const chatLinePattern =
  /^\P{L}{0,30}:\d\d[\d.Z]{0,8}(?: [AP]M)?\]? (?:- )?(?:<[^\s>]+>|(?:\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?|\p{sc=Han}{2,4})[:：])/u;
/** A number with a currency, or with two decimals and no unit (not an IP address), or a field that holds an amount. */
const amountPattern =
  /(?<!\w)\p{Sc} ?\d|\d ?(?:[€元円]|(?:USD|EUR|GBP|CNY|RMB|JPY)\b)|(?<![\w.:/,[])(?!(?:\d{1,3}\.){3}\d)\d{1,12}(?:[,.' ]\d{3}){0,4}[.,]\d\d(?![\w.:/%]| \d\d?:| ?(?:[kKMGT]i?B|ms|s|sec)\b)|\b(?:amount|balance|price)\b|金额|余额/u;

/** The unindented lines of Java, Python, Node.js, .NET and Go stack traces. */
export const stackTracePattern =
  /^(?:Caused by|Traceback |During handling|The above exception|goroutine \d|created by |--- End of|[\w.$]*(?:Error|Exception)(?::|$)|[\w/-]+\.[\w./*()-]{1,200}\([^()]*\)$|[}\]],?$)/;

/** A color code would hide the start of the word that follows it. */
export const removeColorCodes = (text: string): string =>
  text.includes('\x1b') ? stripVTControlCharacters(text) : text;

export const hasLevelField = (line: string): boolean => leadingLevelPattern.test(line) || levelFieldPattern.test(line);

export const hasRightAlignedLevel = (line: string): boolean => /^ {1,4}[A-Z]/.test(line) && hasLevelField(line);

/** `log`: has a field that only logs have. `likely-log`: has a program's vocabulary, and is no record. */
function classifyLine(line: string): 'log' | 'record' | 'likely-log' | 'unknown' {
  if (hasLevelField(line)) return 'log';
  if (chatLinePattern.test(line)) return 'record';
  if (protocolFieldPattern.test(line)) return 'log';
  if (tableRowPattern.test(line) || amountPattern.test(line)) return 'record';
  return programTermPattern.test(line) ? 'likely-log' : 'unknown';
}

/** Whether the first line of `text` is a table row, a chat message or a transaction. */
export const isRecord = (text: string): boolean =>
  classifyLine(text.slice(0, maxSampledLineLength).replace(/\r?\n.*/s, '')) === 'record';

/** Returns lines from all parts of `text`, without those that continue an entry by their indentation or wording. */
export function sampleLines(text: string): string[] {
  const lines: string[] = [];
  const findNextLine = (offset: number) => text.indexOf('\n', offset) + 1 || text.length;
  let start = text.startsWith('\ufeff') ? 1 : 0;
  for (let windowIndex = 0; windowIndex < sampleWindowCount && start < text.length; windowIndex++) {
    const windowOffset = Math.floor((text.length * windowIndex) / sampleWindowCount);
    if (windowOffset > start) start = findNextLine(windowOffset);
    for (let lineCount = 0; lineCount < linesPerWindow && start < text.length; lineCount++) {
      const end = findNextLine(start);
      const line = removeColorCodes(text.slice(start, Math.min(end, start + maxSampledLineLength))).trimEnd();
      if (/^\S/.test(line) ? !stackTracePattern.test(line) : hasRightAlignedLevel(line)) lines.push(line);
      start = end;
    }
  }
  return lines;
}

/** Whether the content alone shows that `text` is a program's log. A timestamp on each line is not sufficient. */
export function hasLogFormat(text: string): boolean {
  const lines = sampleLines(text);
  const logLines = lines.filter((line) => {
    const lineClass = classifyLine(line);
    return lineClass === 'log' || (lineClass === 'likely-log' && findTimestamp(line)?.hasDate);
  });
  return logLines.length >= Math.max(3, lines.length * minDetectionShare);
}

/** Whether the content supports a name such as `orders.log`. Records have too many forms to be ruled out one by one. */
export function hasLogEvidence(text: string): boolean {
  const lineClasses = sampleLines(text).map(classifyLine);
  const logCount = lineClasses.filter((lineClass) => lineClass === 'log' || lineClass === 'likely-log').length;
  const recordCount = lineClasses.filter((lineClass) => lineClass === 'record').length;
  return logCount > recordCount && logCount >= lineClasses.length * minConfirmationShare;
}
