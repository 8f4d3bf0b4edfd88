import { expect, it } from 'vitest';
import { detectLanguage } from '../../../../src/core/text/languageDetection';

it.each([
  ['会议决定在年底前完成 Kubernetes 迁移。', 'Chinese'],
  ['颱風明天登陸，臺北市宣布停班停課，高鐵全線停駛。氣象署提醒民眾遠離海邊。', 'Traditional Chinese'],
  ['会議は年末までに移行することを決めた。', 'Japanese'],
  ['第三四半期決算概要\n売上高：前年同期比一割増\n営業利益：過去最高を更新\n配当予想：変更なし', 'Japanese'],
  ['営業利益過去最高、売上高前年比一割増', undefined],
  ['회의에서 연말까지 이전을 마치기로 결정했다.', 'Korean'],
  ['คณะผู้แทนเดินทางไปเยี่ยมชมมหาวิทยาลัยในกรุงปักกิ่ง (北京) เมื่อสัปดาห์ที่แล้ว', 'Thai'],
  [
    'Der Stadtrat hat am Dienstag beschlossen, die alte Brücke über den Fluss zu ersetzen. Die Arbeiten sollen im nächsten Frühjahr beginnen und zwei Jahre dauern. Während dieser Zeit wird eine Fähre für die Fußgänger eingerichtet.',
    'German',
  ],
  ['这个 PR 把 useEffect 里的 fetchUserProfile 改成 useQuery，并且更新了 src/user/profile.test.tsx。', 'Chinese'],
  ['第一回定例会 出席者 田中 山本 内容 国内旅行 参加者数 十名', undefined],
  ['这部动画《となりのトトロ》是宫崎骏的代表作，讲述了两姐妹在乡下的故事。', undefined],
  ['大韓民國 憲法 第1條 大韓民國은 民主共和國이다. 主權은 國民에게 있다.', undefined],
  ['ประชุมที่ 北京大学 วันจันทร์', undefined],
  ['Встреча в 北京大学 в среду', undefined],
  ['Thanks, 田中さん!', undefined],
  ['α = 0.05, β = 0.2, μ = 3, σ = 1, λ = 2, π', undefined],
  [
    'Le conseil municipal a décidé mardi de remplacer le vieux pont sur la rivière. Les travaux commenceront au printemps prochain et dureront deux ans. Pendant cette période, un bac transportera les piétons. '.repeat(
      12,
    ),
    'French',
  ],
  ['Die Stadt baut eine Brücke.', undefined],
  ['The word 你好 is a greeting that is used widely.', undefined],
  ['The council met on Tuesday.', undefined],
  ['', undefined],
])('detects the language of %j as %s', (text, expectedLanguage) => {
  expect(detectLanguage([{ text, isProse: true }])).toBe(expectedLanguage);
});
