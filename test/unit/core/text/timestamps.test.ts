import { expect, it } from 'vitest';
import { findTimestamp } from '../../../../src/core/text/timestamps';

it.each([
  '2025-03-04T14:32:00.123Z INFO started',
  '10.0.0.1 - - [04/Mar/2025:14:32:00 +0000] "GET / HTTP/1.1" 200',
  'Information\t3/4/2025 2:32:00 PM\tService Control Manager',
  '2025/3/4 下午 2:32:00 已启动',
  '2025年3月4日 14时32分00秒 已启动',
  '2025-03-04 14:32 INFO started',
  '250304 143200 148 INFO started',
  '{"level":30,"time":1741098720123}',
  '{"level":"info","ts":1741098720.123}',
  JSON.stringify({ message: `due at 09:00:00 ${'x'.repeat(200)}`, timestamp: '2025-03-04T14:32:00Z' }),
])('finds 14:32:00 in %s', (line) => {
  expect(findTimestamp(line)?.secondOfDay).toBe(14 * 3600 + 32 * 60);
});

it('finds no time in a duration or an order number', () => {
  expect(findTimestamp('order 1741098720 lifetime 00:15')).toBeUndefined();
});
