import { joinAlternatives } from '../text/numberWords';

export interface Unit {
  /** Values of different dimensions never match. Each currency is a dimension. */
  dimension: string;
  /** The size in the dimension's base unit. A kilobyte has two, and so has a month. */
  factors: number[];
}

const day = 86_400;

/** Names are lowercase, and an underscore stands for a space. */
const unitNames: Record<string, [names: string, ...factors: number[]][]> = {
  percent: [['% percent per_cent pct prozent процент процента процентов パーセント 퍼센트', 1]],
  bytes: [
    ['byte bytes 字节', 1],
    ['kb kib kilobyte kilobytes', 1e3, 2 ** 10],
    ['mb mib megabyte megabytes', 1e6, 2 ** 20],
    ['gb gib gigabyte gigabytes', 1e9, 2 ** 30],
    ['tb tib terabyte terabytes', 1e12, 2 ** 40],
    ['pb pib petabyte petabytes', 1e15, 2 ** 50],
  ],
  bitRate: [
    ['kbps', 1e3],
    ['mbps', 1e6],
    ['gbps', 1e9],
  ],
  frequency: [
    ['hz', 1],
    ['khz', 1e3],
    ['mhz', 1e6],
    ['ghz', 1e9],
  ],
  power: [
    ['watt watts', 1],
    ['kw kilowatt kilowatts 千瓦', 1e3],
    ['mw megawatt megawatts 兆瓦', 1e6],
    ['gw gigawatt gigawatts', 1e9],
  ],
  duration: [
    ['ns nanosecond nanoseconds', 1e-9],
    ['μs µs microsecond microseconds 微秒', 1e-6],
    ['ms millisecond milliseconds 毫秒', 1e-3],
    ['sec secs second seconds 秒', 1],
    ['min mins minute minutes 分钟 分鐘', 60],
    ['hr hrs hour hours 小时 小時 个小时', 3600],
    ['day days 天', day],
    ['week weeks 周', 7 * day],
    ['month months 个月 個月', 30 * day, (365 / 12) * day],
    ['year years', 365 * day],
  ],
  length: [
    ['mm millimeter millimeters millimetre millimetres 毫米', 1e-3],
    ['cm centimeter centimeters centimetre centimetres 厘米', 1e-2],
    ['meter meters metre metres 米', 1],
    ['km kilometer kilometers kilometre kilometres 公里 千米', 1e3],
    ['ft foot feet 英尺', 0.3048],
    ['mile miles 英里', 1609.344],
  ],
  mass: [
    ['mg milligram milligrams 毫克', 1e-3],
    ['gram grams 克', 1],
    ['kg kilogram kilograms 公斤 千克', 1e3],
    ['ton tons tonne tonnes 吨 噸', 1e6],
  ],
  dollar: [['dollar dollars usd 美元', 1]],
  euro: [['€ euro euros eur 欧元 歐元', 1]],
  pound: [['gbp 英镑 英鎊', 1]],
  yuan: [['yuan rmb cny', 1]],
};

const unitsByName = new Map(
  Object.entries(unitNames).flatMap(([dimension, rows]) =>
    rows.flatMap(([names, ...factors]) =>
      names.split(' ').map((name) => [name.replace('_', ' '), { dimension, factors }] as const),
    ),
  ),
);

const currencyNames: Record<string, string> = { $: 'usd', '€': 'eur', '£': 'gbp' };

export const unitPattern = joinAlternatives(unitsByName.keys());

/** `name` is a unit's name or a currency sign. */
export const findUnit = (name: string | undefined): Unit | undefined =>
  name === undefined ? undefined : unitsByName.get(currencyNames[name] ?? name.toLowerCase());
