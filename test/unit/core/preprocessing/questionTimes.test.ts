import { expect, it } from 'vitest';
import { extractTimeIntervals } from '../../../../src/core/preprocessing/questionTimes';

const formatClock = (seconds: number) => new Date(seconds * 1000).toISOString().slice(11, 19);

it.each([
  ['at 14:32', ['14:32:00+60']],
  ['at 2:32 p.m.', ['14:32:00+60']],
  ['at 12:05 AM', ['00:05:00+60']],
  ['at 2:32', ['02:32:00+60', '14:32:00+60']],
  ['at 02:32', ['02:32:00+60']],
  ['at 14h32', ['14:32:00+60']],
  ['at 14.32', ['14:32:00+60']],
  ['at 3pm', ['15:00:00+3600']],
  ['2025-03-04T14:32:12.345+08:00', ['14:32:12+1']],
  ['下午 2:32', ['14:32:00+60']],
  ['下午两点三十二分', ['14:32:00+60']],
  ['凌晨三点零五分', ['03:05:00+60']],
  ['上午十点半', ['10:30:00+60']],
  ['14时32分12秒', ['14:32:12+1']],
  ['2:31 to 2:33 pm', ['02:31:00+60', '14:31:00+60', '14:33:00+60', '14:31:00+120']],
  ['23:50-00:10', ['23:50:00+60', '00:10:00+60', '23:50:00+1200']],
  ['at noon', ['12:00:00+60']],
  ['午夜发生了什么', ['00:00:00+60']],
  ['中午12点半', ['00:30:00+60', '12:30:00+60']],
  ['in the afternoon', []],
  ['详细一点', []],
  ['version 14.32 on 10.0.0.1:8080', []],
])('parses the times in "%s"', (question, expected) => {
  const { intervals } = extractTimeIntervals(question);
  expect(intervals.map(({ start, duration }) => `${formatClock(start)}+${duration}`)).toEqual(expected);
});
