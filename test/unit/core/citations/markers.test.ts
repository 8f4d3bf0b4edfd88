import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { MarkerFilter, removeMarkers } from '../../../../src/core/citations/markers';
import { applyDelta } from '../../../../src/shared/textDelta';

const removeTestMarkers = (reply: string) => removeMarkers(reply, '§', 9);

it.each([
  ['Done [§2].', 'Done.', [2]],
  ['Done.[§2] Next', 'Done. Next', [2]],
  ['Done [§2][§3], [§5].', 'Done.', [2, 3, 5]],
  ['Done [§2, §3; 5]', 'Done', [2, 3, 5]],
  ['Done [§2 and §4]', 'Done', [2, 4]],
  ['Done [§2–§4]', 'Done', [2, 3, 4]],
  ['Done [ § 2 ]', 'Done', [2]],
  ['Done ([§2])', 'Done', [2]],
  ['Done [[§2]] [^§3]', 'Done', [2, 3]],
  ['Done (§2)\n', 'Done\n', [2]],
  ['Done §2.', 'Done.', [2]],
  ['Done [§2](§2).', 'Done.', [2, 2]],
  ['完成【§2、§3】。（§4）', '完成。', [2, 3, 4]],
  ['[§2] Done\n[§3]\nNext', 'Done\nNext', [2, 3]],
  ['- [§2] Done', '- Done', [2]],
  ['Done [§77] [§0].', 'Done.', []],
  ['Done [§', 'Done', []],
  ['Done (see §2), [Source: §3] (passage [§4]).', 'Done.', [2, 3, 4]],
  ['完成（见§2）。', '完成。', [2]],
  ['Done [§2 and that is all that there is', 'Done and that is all that there is', [2]],
  ['Done [§2, §3. Next', 'Done. Next', [2, 3]],
  ['Done [§N] [§] [§2a] [§3.].', 'Done.', [2, 3]],
  ['Done【§1†L1-L2】.', 'Done.', [1]],
  ['Done [§1†source][§2†L10-L12]', 'Done', [1, 2]],
  ['Done §3†L1-L2.', 'Done.', [3]],
  ['Done【4:0†source】【2†L5-L9】.', 'Done.', []],
  ['Done【§1†L1', 'Done', []],
  ['Done [§1\u2011§2].', 'Done.', [1, 2]],
  ['Done\u202f[§\u00a02,\u202f§3].', 'Done.', [2, 3]],
  ['完成［§２］〔§3〕。', '完成。', [2, 3]],
  ['Done \\[§2\\].', 'Done.', [2]],
  ['Done [§2, lines 3-4] [§5:L7].', 'Done.', [2, 5]],
  ['Done [§2 to §4].', 'Done.', [2, 3, 4]],
  ['Done<sup>[§2]</sup> `[§3]` **[§4]** {§5}.', 'Done.', [2, 3, 4, 5]],
  ['Done [§1, §2, and §3].', 'Done.', [1, 2, 3]],
  ['完成[§1及§2]。', '完成。', [1, 2]],
  ['Done [§1, Table 2] [§3: "a quotation"] [§4; see also §5].', 'Done.', [1, 3, 4, 5]],
  ['Done [§1.2, §3.4].', 'Done.', [1, 3]],
  ['Done【§1†quarterly-report-2024-final-version-of-the-board (1).pdf】.', 'Done.', [1]],
  ['Done [1†L1-L2]【†L3-L4】.', 'Done.', []],
  ['Done [§1]†L1-L2】.', 'Done.', [1]],
  ['Done ([§1], [§2]).', 'Done.', [1, 2]],
  ['Done (see [§1] and [§2]).', 'Done.', [1, 2]],
  ['完成（来源：[§1]、[§2]）。', '完成。', [1, 2]],
  ['Done **[§1][§2]** <sup>[§3][§4]</sup> *[§5]*.', 'Done.', [1, 2, 3, 4, 5]],
  ['Done [§1] and [§2].', 'Done.', [1, 2]],
  ['One [§1] and two [§2].', 'One and two.', [1, 2]],
  ['Done [§1](#1).', 'Done.', [1]],
  ['预算[§1](2024年)', '预算(2024年)', [1]],
  ['**Done [§2]** now', '**Done** now', [2]],
  [`Done [${'§2 '.repeat(40)}and more`, 'Done and more', Array(40).fill(2)],
  ['a[1][§2] in [2023] [§3]', 'a[1] in [2023]', [2, 3]],
  [`Done${'[§2]'.repeat(500)}.`, 'Done.', Array(500).fill(2)],
])('removes the markers of case %#', (reply, text, passageNumbers) => {
  const result = removeTestMarkers(reply);
  expect(result.text).toBe(text);
  expect(result.markers.flatMap(({ passageIndexes }) => passageIndexes.map((index) => index + 1))).toEqual(
    passageNumbers,
  );
  const filter = new MarkerFilter('§', 9);
  const deltas = reply.split('').map((delta, keep) => filter.revise({ keep, delta }));
  expect([...deltas, filter.finish()].reduce(applyDelta, '')).toBe(text);
});

it.each([
  'See [1] and a[0].',
  '[§2](https://example.com)',
  '- [ ] task [^1]',
  'Under §1983, § 5 or §2.4 (',
  'End [ ',
  'Goethe [†1832]',
  '【2024】年报 **bold** `a` <b>',
])('does not change %s', (reply) => expect(removeTestMarkers(reply)).toEqual({ text: reply, markers: [] }));

it('returns the same text and markers for any sequence of deltas', async () => {
  const fragments = [
    '[§1]',
    '[§2, §3]',
    '【§4】',
    '(§5)',
    '【§1†L1-L2】',
    '【4:0†source】',
    '<sup>[§2]</sup>',
    '**',
    '`',
    '\\',
    '【',
    '†',
    ...Array.from('[]()§ ,.\n-17^'),
    'and',
    'see ',
    '[§',
    'some longer words',
    'word',
    '😀',
    '(http://a)',
  ];
  const deltaSizesArbitrary = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 5 }), fc.constantFrom(0, 0, 0, 0, 0, 3, 99)),
    {
      minLength: 1,
    },
  );
  await fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...fragments), { maxLength: 30, size: 'max' }),
      deltaSizesArbitrary,
      (parts, deltaSizes) => {
        const reply = parts.join('');
        const filter = new MarkerFilter('§', 9);
        let visibleText = '';
        for (let offset = 0, step = 0; offset < reply.length; step++) {
          const [length, retractedLength] = deltaSizes[step % deltaSizes.length];
          const keep = Math.max(0, offset - retractedLength);
          offset += length;
          visibleText = applyDelta(visibleText, filter.revise({ keep, delta: reply.slice(keep, offset) }));
        }
        expect({ text: applyDelta(visibleText, filter.finish()), markers: filter.markers }).toEqual(
          removeTestMarkers(reply),
        );
      },
    ),
    { seed: 7, numRuns: 2000 },
  );
});
