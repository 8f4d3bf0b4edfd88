import { describe, expect, it } from 'vitest';
import { compressLog } from '../../../../src/core/preprocessing/logCompression';
import { preprocessSources } from '../../../../src/core/preprocessing/preprocess';
import { detectSourceKind } from '../../../../src/core/sources/sourceKind';
import { createSource, createSummaryJob } from '../../../support/pipelineHarness';
import { createRandom, formatLogTime, generateLogLines, generateProse } from '../../../support/sampleData';

const { signal } = new AbortController();
const routineLines = generateLogLines(6000);
const generateLines = (count: number, createLine: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => createLine(index));

/** Returns the output lines, after checking that they account for every input line. */
async function compress(lines: string[], question = ''): Promise<string[]> {
  const log = lines.join('\n');
  const { text, lineMap } = await compressLog(log, question, signal);
  const rows = text.split('\n').slice(0, -1);
  expect(lineMap.countInputLines(0, rows.length - 1)).toBe(log.split('\n').length);
  return rows;
}

it('sends the first and last entry of each template, with its count and value ranges', async () => {
  const rows = await compress(routineLines);
  const lastTimestamp = formatLogTime(5997).slice(0, 19);
  expect(rows.slice(0, 2)).toEqual([routineLines[0], `[2000 like this until ${lastTimestamp}; took 20 to 219ms]`]);
  expect(rows.slice(6)).toEqual(['[…]', ...routineLines.slice(-3)]);
});

it.each([
  'FATAL disk controller failed',
  'INFO GET /api/orders/77 status=503 took 80ms',
  'INFO GET /api/orders/77 status=302 took 80ms',
  'INFO GET /api/orders/77 status=200 took 31000ms',
  'INFO GET /api/orders/77 status=200 took 95s',
  'INFO GET /api/orders/x77 status=200 took 80ms',
  'INFO PUT /api/orders/77 status=200 took 80ms',
  'DEBUG cache miss key=1f2e shard 1',
  'DEBUG cache hit key=1f2e shard 9',
  'INFO 会话被拒绝',
])('keeps the single line %s', async (message) => {
  const outlier = `${formatLogTime(3000)} ${message}`;
  const rows = await compress(routineLines.toSpliced(3000, 0, outlier));
  expect(rows).toContain(outlier);
  expect(rows.length).toBeLessThan(15);
});

describe('log formats', () => {
  const random = createRandom(2);
  const randomInteger = (limit: number) => Math.floor(random() * limit);
  const pickOne = (...choices: unknown[]) => choices[randomInteger(choices.length)];
  const createId = (length: number, alphabet = '0123456789abcdef') =>
    Array.from({ length }, () => pickOne(...alphabet)).join('');
  const createIp = () => Array.from({ length: 4 }, () => randomInteger(255)).join('.');
  const formatClock = (line: number) => formatLogTime(line).slice(11, 19);
  const names = generateLines(60, () => createId(6, 'ghijklmnopqrstuvwy'));

  it.each<[string, (line: number) => string, string | RegExp, string]>([
    [
      'nginx',
      (line) =>
        `${createIp()} - - [14/Nov/2023:${formatClock(line)} +0000] "GET /${pickOne('cart', 'item')}/${randomInteger(999)}" 200 ${randomInteger(9000)}`,
      '" 200 ',
      '" 502 ',
    ],
    [
      'JSON',
      (ts) => JSON.stringify({ ts, level: 'info', trace: createId(32), user: pickOne(...names) }),
      'info',
      'error',
    ],
    [
      'syslog',
      (line) =>
        `Nov 14 ${formatClock(line)} web1 sshd[${randomInteger(9999)}]: Accepted ${pickOne(...names)} from ${createIp()}`,
      'Accepted',
      'Failed',
    ],
    [
      'logcat',
      (line) => `11-14 ${formatClock(line)}.123 ${randomInteger(9999)} D Wifi: ptr 0x${createId(8)}`,
      ' D ',
      ' F ',
    ],
    [
      'dmesg',
      (line) => `[${(line / 7).toFixed(6).padStart(12)}] cpu${randomInteger(4)}: temp ${40 + randomInteger(9)}`,
      /\d+$/,
      '99',
    ],
    [
      'Chinese',
      (line) => `${formatLogTime(line)} 用户 ${createId(3, '张王李赵刘陈伟芳')} 登录成功，耗时${randomInteger(99)}毫秒`,
      '成功',
      '失败',
    ],
    [
      'MAC addresses',
      (line) => `${formatLogTime(line)} mac ${generateLines(6, () => createId(2)).join(':')} up`,
      'up',
      'down',
    ],
    ['gauges', (line) => `${formatLogTime(line)} INFO disk free=${5000 + randomInteger(3000)}`, /\d+$/, '0'],
    [
      'long lines',
      (line) => `${formatLogTime(line)} INFO ${line % 9 ? '' : 'payload '.repeat(600)}sent`,
      'sent',
      'lost',
    ],
  ])(
    'detects %s, and compresses it to a few rows that include the outlier',
    async (_, createLine, pattern, replacement) => {
      const lines = generateLines(3000, createLine);
      lines[1501] = lines[1501].replace(pattern, replacement);
      expect(detectSourceKind(lines.slice(1).join('\n'))).toBe('log');
      const rows = await compress(lines);
      expect(rows).toContain(lines[1501]);
      expect(rows.length).toBeLessThan(30);
    },
  );

  it('does not take an IP address for an amount', () => {
    const lines = generateLines(9, (line) => `${formatLogTime(line)} signed in from 10.161.215.28`);
    expect(detectSourceKind(lines.join('\n'))).toBe('log');
  });

  it('counts each of 60 templates', async () => {
    const rows = await compress(
      generateLines(6000, (line) => `${formatLogTime(line)} ${'-'.repeat(line % 60)} INFO tick`),
    );
    expect(rows.filter((row) => row.startsWith('[100 like this'))).toHaveLength(60);
  });

  it('merges templates that differ in a name, but not in another word', async () => {
    const createLine = (line: number) =>
      `${formatLogTime(line)} user ${createId(9, 'ghijklmnopqrstuv')} login was accepted`;
    const outlier = createLine(9).replace('accepted', 'postponed');
    const rows = await compress(generateLines(3000, createLine).toSpliced(1500, 0, outlier));
    expect(rows[1]).toMatch(/^\[3000 like this/);
    expect(rows).toContain(outlier);
    expect(rows.length).toBeLessThan(12);
  });
});

describe('incidents', () => {
  it.each([
    ['an error status', (line: number) => `INFO GET /api/orders/${line} status=502 took 80ms`],
    ['another status', (line: number) => `INFO GET /api/orders/${line} status=302 took 80ms`],
    ['high latency', (line: number) => `INFO GET /api/orders/${line} status=200 took ${30_000 + (line % 500)}ms`],
    ['a routine message', (line: number) => `INFO reconnecting, attempt ${line}`],
  ])('keeps the first and last line of each burst of %s', async (_, createMessage) => {
    const createBurst = (start: number) =>
      generateLines(500, (index) => `${formatLogTime(start + index)} ${createMessage(start + index)}`);
    const [firstBurst, secondBurst] = [createBurst(1000), createBurst(4000)];
    const rows = await compress(routineLines.toSpliced(4000, 0, ...secondBurst).toSpliced(1000, 0, ...firstBurst));
    expect(rows).toEqual(expect.arrayContaining([firstBurst[0], firstBurst[499], secondBurst[0], secondBurst[499]]));
    expect(rows.length).toBeLessThan(40);
  });

  it.each(['9000ms', '9,000ms', '9.2s', '1m30s'])('keeps every isolated outlier of %s', async (duration) => {
    const lines = routineLines.map((line, index) => (index % 150 === 30 ? line.replace(/\d+ms/, duration) : line));
    expect(await compress(lines)).toEqual(expect.arrayContaining(lines.filter((_, index) => index % 150 === 30)));
  });

  /** Replaces lines of `routineLines`, and returns the log and the replacements in order. */
  function plantLines(lineIndexes: number[], createMessage: (index: number) => string) {
    const planted = lineIndexes.map((line, index) => `${formatLogTime(line)} ${createMessage(index)}`);
    return { planted, lines: routineLines.map((line, index) => planted[lineIndexes.indexOf(index)] ?? line) };
  }
  const createRequest = (duration: number) => `INFO GET /api/orders/7 status=200 took ${duration}ms`;

  it.each([
    { starts: [400, 2000], length: 4, step: 1 },
    { starts: [400, 1200, 2000], length: 6, step: 1 },
    { starts: [400, 490], length: 30, step: 2 },
  ])('keeps the bounds of short or close bursts of errors: %j', async ({ starts, length, step }) => {
    const lineIndexes = starts.flatMap((start) => Array.from({ length }, (_, index) => start + index * step));
    const { planted, lines } = plantLines(lineIndexes, () => 'ERROR connection refused');
    const rows = await compress(lines);
    expect(planted.filter((line) => rows.includes(line))).toEqual(
      planted.filter((_, index) => index % length === 0 || index % length === length - 1),
    );
  });

  it('separates bursts by time in a log that has only errors', async () => {
    const lines = generateLines(1200, (line) => `${formatLogTime(line + Math.floor(line / 400) * 9000)} ERROR refused`);
    const rows = await compress(lines);
    expect([...lines.keys()].filter((line) => rows.includes(lines[line]))).toEqual([0, 399, 400, 799, 800, 1199]);
  });

  it.each(['"GET /cart HTTP/1.1" STATUS 512', 'GET /cart - 443 STATUS 0'])(
    'keeps the bounds of a burst that is most of the log: %s',
    async (message) => {
      const getStatus = (line: number) => (line >= 300 && line < 2700 ? '502' : line % 5 ? '200' : '404');
      const lines = generateLines(
        3000,
        (line) => `${formatLogTime(line)} ${message.replace('STATUS', getStatus(line))}`,
      );
      expect(await compress(lines)).toEqual(expect.arrayContaining([lines[300], lines[2699]]));
    },
  );

  it('keeps outliers that intermediate values connect to the typical ones', async () => {
    const { planted, lines } = plantLines([3, 603, 1203, 1803, 2403, 3003, 3603], (index) =>
      createRequest(400 * 2 ** index),
    );
    expect(await compress(lines)).toEqual(expect.arrayContaining(planted.slice(2)));
  });

  it('keeps the far slower requests inside a burst of slow ones', async () => {
    const lineIndexes = Array.from({ length: 100 }, (_, index) => 1000 + index);
    const { planted, lines } = plantLines(lineIndexes, (index) =>
      createRequest({ 30: 90_000, 60: 80_000 }[index] ?? 3000 + index),
    );
    expect(await compress(lines)).toEqual(expect.arrayContaining([0, 30, 60, 99].map((index) => planted[index])));
  });

  it('keeps outliers among fractions of a second', async () => {
    const getSeconds = (line: number) => (line % 500 === 250 ? 1.2 : 0.02 + (line % 97) / 1000).toFixed(3);
    const lines = generateLines(3000, (line) => `${formatLogTime(line)} GET /cart 200 ${getSeconds(line)}`);
    expect(await compress(lines)).toEqual(expect.arrayContaining(lines.filter((_, line) => line % 500 === 250)));
  });

  it('keeps an outlier in a template with few entries', async () => {
    const { planted, lines } = plantLines([100, 900, 1700], (index) => `INFO backup took ${[40, 9000, 45][index]}s`);
    const otherLines = generateLines(300, (line) => `${formatLogTime(line)} INFO ${'-'.repeat(line % 100)} tick`);
    expect(await compress([...lines, ...otherLines])).toContain(planted[1]);
  });

  it('counts the values of a status code', async () => {
    const lines = routineLines.map((line, index) => (index % 300 === 30 ? line.replace('=200', '=304') : line));
    expect((await compress(lines))[1]).toContain('status=200 ×1980, 304 ×20');
  });

  const toLetters = (index: number) => 'ghijkl'[index % 6] + 'mnopq'[index % 5];
  it.each([
    ['exception class', (index: number) => `ERROR job failed with Vault${toLetters(index)}Exception in worker`],
    ['exception class with digits', (index: number) => `ERROR job failed with Http${index}StreamResetException`],
    ['error code', (index: number) => `ERROR query failed with ORA-${1000 + index}`],
    ['errno', (index: number) => `ERROR write failed, errno=${index}`],
    ['unlabelled code', (index: number) => `ERROR query failed: SQLSTATE[${23_000 + index}]`],
    ['hexadecimal code', (index: number) => `ERROR install failed with 0x800700${(16 + index).toString(16)}`],
    ['code after a Chinese label', (index: number) => `支付失败，错误码：${40_001 + index}`],
    ['word after a color code', (index: number) => `\x1b[31mERROR\x1b[0m in the \x1b[1m${toLetters(index)}\x1b[0m`],
    ['name, without a level', (index: number) => `could not open the table ${toLetters(index)} for the job`],
    ['device', (index: number) => `ERROR cannot mount sda${index}`],
  ])('keeps each of 30 errors that differ only in the %s', async (_, createMessage) => {
    const errors = generateLines(300, (index) => `${formatLogTime(index)} ${createMessage(index % 30)}`);
    const rows = await compress(
      routineLines.flatMap((line, index) => (index % 20 ? line : [line, errors[index / 20]])),
    );
    expect(rows).toEqual(expect.arrayContaining(errors.slice(0, 30)));
  });

  it('sends an entry with its own stack trace, and marks the gaps around it', async () => {
    const createEntry = (line: number, message: string, method: string) =>
      `${formatLogTime(line)} ${message}\njava.io.IOException: closed\n\tat app.Pool.${method}(Pool.java:12)\n\tat app.Main.run(Main.java:3)`;
    const fatalEntry = createEntry(3001, 'FATAL giving up', 'acquire');
    const lines = routineLines.map((line, index) =>
      index % 10 === 5 ? createEntry(index, 'WARN retrying', index % 20 === 5 ? 'acquire' : 'release') : line,
    );
    expect((await compress(lines.toSpliced(3001, 0, fatalEntry))).join('\n')).toContain(`[…]\n${fatalEntry}\n[…]`);
  });

  it.each([
    'java.io.IOException: closed\n\tat app.Pool.get(Pool.java:12)\nCaused by: java.net.SocketException: reset\n\t... 3 more',
    'Traceback (most recent call last):\n  File "app.py", line 3, in run\n    rows[1]\n    ^^^^^^^\nKeyError: 1',
    'TypeError: row is undefined\n    at run (/app/a.js:1:2)\n    at /app/b.js:3:4',
  ])('sends a stack trace whose lines each have a syslog header: %j', async (stackTrace) => {
    const createEntry = (line: number, message: string) =>
      `${message}\n${stackTrace}`.replace(/^/gm, `${formatLogTime(line)} web1 app[7]: `);
    const fatalEntry = createEntry(3001, 'FATAL giving up');
    const lines = routineLines.map((line, index) => (index % 100 === 5 ? createEntry(index, 'WARN retrying') : line));
    expect((await compress(lines.toSpliced(3001, 0, fatalEntry))).join('\n')).toContain(`[…]\n${fatalEntry}\n[…]`);
  });
});

describe('questions', () => {
  const [cacheKey] = /(?<=key=)\w+/.exec(routineLines[3001]);
  const time = formatLogTime(3001).slice(11, 19);

  it.each([
    `What happened to ${cacheKey}?`,
    `What happened at ${time}?`,
    `What happened at ${time.slice(0, 5)}?`,
    `What happened at ${Number(time.slice(0, 2)) - 12}:${time.slice(3, 5)} PM?`,
    `${time.slice(0, 2)}点${time.slice(3, 5)}分发生了什么？`,
    `What happened between ${formatLogTime(2900).slice(11, 19)} and ${formatLogTime(3100).slice(11, 19)}?`,
  ])('sends the line that "%s" names', async (question) => {
    expect(await compress(routineLines, question)).toContain(routineLines[3001]);
  });

  it('sends the lines of a name that was merged into a template', async () => {
    const getName = (line: number) => `us${'ghijklmnop'[line % 10]}${'qrstuvw'[line % 7]}y`;
    const lines = generateLines(
      3000,
      (line) => `${formatLogTime(line)} INFO user ${getName(line)} signed in from the portal`,
    );
    const expectedLines = lines.filter((line) => line.includes(getName(33)));
    expect(await compress(lines)).not.toContain(expectedLines[1]);
    expect(await compress(lines, `When did ${getName(33).toUpperCase()} sign in?`)).toEqual(
      expect.arrayContaining(expectedLines),
    );
  });
});

describe('text that is not compressed', () => {
  const formatTime = (line: number) =>
    formatLogTime(line * 9000)
      .slice(0, 19)
      .replace('T', ' ');

  it.each([
    [
      'a bank statement',
      (line: number) => `${formatTime(line)} CARD PAYMENT store ${line % 7} -${line}.50 balance 9,${100 + line}.25`,
    ],
    ['a ledger with milliseconds', (line: number) => `${formatLogTime(line)} 转账 收款方 ${line} 金额 ¥${line}.00`],
    ['a chat', (line: number) => `${formatTime(line)} Maria: see you at gate ${line}`],
    ['a table', (line: number) => `${formatLogTime(line)},${line},${line * 3}`],
    [
      'a statement with whole amounts',
      (line: number) => `${formatLogTime(line)} TRANSFER to ${line} amount ${line} JPY`,
    ],
    ['a Chinese statement', (line: number) => `${formatTime(line)} 消费 美团 ${line}元`],
    [
      'a statement with the word of a level',
      (line: number) => `${formatTime(line)} DIRECT DEBIT NOTICE ${line}.50 EUR`,
    ],
    ['a table with spaces in its cells', (line: number) => `${formatLogTime(line)},Acme Ltd,${line},paid in full`],
    ['sensor readings', (line: number) => `${formatLogTime(line)} tank-3 level=${line} temp=21.5`],
    ['orders as JSON', (line: number) => JSON.stringify({ at: formatLogTime(line), order: line, level: 'gold' })],
    ['a chat about errors', (line: number) => `[${formatTime(line)}] Maria: I see ERROR ${line} on GET /api`],
    ['a chat with a header line', (line: number) => `${formatTime(line)} 张三(10001)\n收到 ${line}\n`],
    ['attendance records', (line: number) => `${formatTime(line)} 李四 打卡 工号${line}`],
  ])('%s, even in a .log file', async (_, createLine) => {
    const text = generateLines(600, createLine).join('\n');
    expect(detectSourceKind(text)).toBe('prose');
    expect(await compressLog(text, '', signal)).toBeUndefined();
  });

  it('transactions inside a log', async () => {
    const payments = generateLines(300, (line) => `${formatTime(line)} CARD PAYMENT store -${100 + line}.50`);
    expect(await compress(routineLines.toSpliced(3000, 0, ...payments))).toEqual(expect.arrayContaining(payments));
  });

  it('timestamped records with no field of a log', () => {
    expect(
      detectSourceKind(generateLines(600, (line) => `${formatTime(line)} parcel ${line} delivered`).join('\n')),
    ).toBe('prose');
  });

  it('a log with no repeated template', async () => {
    expect(await compressLog(generateProse(500).replaceAll('\n\n', '\n'), '', signal)).toBeUndefined();
  });

  it.each([
    { lineCount: 310, promptTokenBudget: 100_000, isCompressed: false },
    { lineCount: 500, promptTokenBudget: 100_000, isCompressed: false },
    { lineCount: 310, promptTokenBudget: 4000, isCompressed: true },
    { lineCount: 600, promptTokenBudget: 100_000, isCompressed: true },
  ])('a log of up to 16,000 tokens that fits: %j', async ({ lineCount, promptTokenBudget, isCompressed }) => {
    const { task } = createSummaryJob(createSource(routineLines.slice(0, lineCount).join('\n'), 'log'));
    const [excerpt] = await preprocessSources(task, signal, { promptTokenBudget });
    expect(excerpt.compressedLineCount > 0).toBe(isCompressed);
  });
});

it('produces the same text for any line endings, and maps it to the original lines', async () => {
  const outlier = `${formatLogTime(1)} FATAL disk controller failed on volume omega`;
  const lines = routineLines.toSpliced(4000, 0, outlier);
  const texts = new Set();
  for (const log of [lines.join('\n'), `${lines.join('\n')}\n`, `\ufeff${lines.join('\r\n')}\r\n`]) {
    const [excerpt] = await preprocessSources(createSummaryJob(createSource(log, 'log')).task, signal);
    texts.add(excerpt.text);
    const offset = excerpt.text.indexOf(outlier);
    const { start, end } = excerpt.toSourceRange(offset - '[…]\n'.length, excerpt.text.length);
    expect(log.slice(start, end)).toBe(outlier);
    expect(excerpt).toMatchObject({ lineCount: 6001, compressedLineCount: 5994 });
  }
  expect(texts.size).toBe(1);
});
