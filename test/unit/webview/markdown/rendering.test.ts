import { describe, expect, test } from 'vitest';
import { useRendererHarness } from './rendererHarness';

const harness = useRendererHarness();

/** Returns the HTML of a complete text without its presentational attributes. */
const renderHtml = async (text: string) =>
  (await harness.page.evaluate((text) => exported.renderToHtml(text), text)).replace(
    / (?:class|role|tabindex|aria-level)="[^"]*"/g,
    '',
  );

/** Renders `text`, and returns the text of each element that matches `selector`. */
const queryTexts = (text: string, selector: string) =>
  harness.page.evaluate(
    ([text, selector]) => {
      const { view, element } = exported.mountView();
      view.setText(text);
      return [...element.querySelectorAll(selector)].map((match) => match.textContent);
    },
    [text, selector],
  );

test.each([
  ['**结论：**正文', '<p><strong>结论：</strong>正文</p>'],
  ['one\ntwo', '<p>one<br>two</p>'],
  ['~~old~~ *new* `a*b*`', '<p><s>old</s> <em>new</em> <code>a*b*</code></p>'],
  ['Title\n---', '<h2>Title</h2>'],
  ['3. a\n4. b', '<ol start="3"><li><p>a</p></li><li><p>b</p></li></ol>'],
  ['> a\nlazy', '<blockquote><p>a<br>lazy</p></blockquote>'],
  ['&copy; \\*x\\* \\[1\\]', '<p>© *x* [1]</p>'],
  ['[a][r]\n\n[r]: https://example.com/', '<p><a title="https://example.com/">a</a></p>'],
  ['见https://example.com/a。然后', '<p>见<a title="https://example.com/a">https://example.com/a</a>。然后</p>'],
  ['**https://example.com/a**', '<p><strong><a title="https://example.com/a">https://example.com/a</a></strong></p>'],
  ['README.md and main.py', '<p>README.md and main.py</p>'],
  ['![chart](https://example.com/c.png)', '<p><a title="https://example.com/c.png">chart</a></p>'],
  ['<div>\na < b, Vec<T> <!-- c -->', '<p>&lt;div&gt;<br>a &lt; b, Vec&lt;T&gt; &lt;!-- c --&gt;</p>'],
  ['2 * 3 and **open', '<p>2 * 3 and **open</p>'],
])('%j', async (text, html) => {
  expect(await renderHtml(text)).toBe(html);
});

test('aligns table columns and renders <br> in cells', async () => {
  const table = '| a | b |\n|---|--:|\n| x<br>y | 1 \\| 2 |';
  expect(await queryTexts(table, '.md-right')).toEqual(['b', '1 | 2']);
  expect(await renderHtml(table)).toContain('<td>x<br>y</td>');
});

test.each([
  ['| $P(A|B)$ | last |', ['P(A|B)', 'last']],
  ['| `a || b` | `c|d` |', ['a || b', 'c|d']],
  ['| \\(|x|\\) | ``a`|b`` |', ['|x|', 'a`|b']],
  ['`a|b` | last', ['a|b', 'last']],
  ['| `a\\|b|c` | last |', ['a|b|c', 'last']],
  ['|5$|6$|', ['5$', '6$']],
  ['| ` | ` |', ['`', '`']],
  ['| $ P(A|B) $ | last |', ['P(A|B)', 'last']],
  ['| O(|V|+|E|) | last |', ['O(|V|+|E|)', 'last']],
  ['| first | P(A|B) is last |', ['first', 'P(A|B) is last']],
])('loses no text in the table row %j', async (row, expected) => {
  expect(await queryTexts(`| a | b |\n|---|---|\n${row}`, 'td')).toEqual(expected);
  expect(await queryTexts(`> | a | b |\n> |---|---|\n> ${row}`, 'td')).toEqual(expected);
});

test('keeps a pipe in the code of a table header, and in a table inside a code block', async () => {
  const table = '| `a|b` | c |\n|---|---|\n| d | `e|f` |\n';
  expect(await queryTexts(table, 'th, td')).toEqual(['a|b', 'c', 'd', 'e|f']);
  expect(await queryTexts('```md\n' + table + '```', 'pre')).toEqual([table]);
});

test('renders two tables of different widths that only a heading separates', async () => {
  expect(await queryTexts('| a |\n|-|\n## Next\n| b | c |\n|-|-|\n| d | e |', 'th, td')).toEqual([...'abcde']);
});

test('renders task list checkboxes', async () => {
  expect(await queryTexts('- [x] done\n- [ ] to do\n- [y] no', 'li:has(:checked)')).toEqual(['done']);
  expect(await queryTexts('- [x] done\n- [ ] to do\n- [y] no', 'li:has(input)')).toEqual(['done', 'to do']);
});

test('highlights code without changing its text', async () => {
  const code = 'if a < b && "<i>&amp;": # note\n\n\treturn\n';
  expect(await queryTexts('```py\n' + code + '```', '.hljs-keyword')).toEqual(['if', 'return']);
  for (const language of ['py', 'nonsense', '', 'constructor', '__proto__']) {
    expect(await queryTexts('```' + language + '\n' + code + '```', 'pre')).toEqual([code]);
  }
});

describe('math', () => {
  test.each([
    ['so $x^2$, and', ['x2']],
    ['设$a_1$为$b$', ['a1', 'b']],
    ['$2x$ and $ y $', ['2x', 'y']],
    ['$ O(n) $ and $ a > b $ at $ 0.05 $', ['O(n)', 'a>b', '0.05']],
    ['3$\\times$3 and H$_2$O', ['×', '2']],
    ['设$AB, CD$相交', ['AB,CD']],
    ['the $n$th term', ['n']],
    ['\\( a*b*c \\)', ['a∗b∗c']],
    ['\\[ a \\]', ['a']],
    ['$$a$$', ['a']],
    ['so:\n$$\na\n- b\n=\nc\n$$\nthen', ['a−b=c']],
    ['- so\n  \\[\n  a\n  \\]', ['a']],
    ['so $$\na\n$$\nthen $b$', ['a', 'b']],
    ['$2 + ab$ and $2 sin x$ and $3R$ 5 times', ['2+ab', '2sinx', '3R']],
    ['costs $5, so $x$ is $6', ['x']],
    ['$\\text{面积}=1$', ['面积=1']],
  ])('renders %j as MathML', async (text, formulas) => {
    expect(await queryTexts(text, 'math')).toEqual(formulas);
  });

  test.each([
    '$5 or $6',
    '$5-$10, $1,000/$2,000',
    'from US$5 to US$6',
    '5$ or 6$',
    '售价$5，另一个是$6',
    '一个5$，另一个6$。',
    '$ 5 and $ 6',
    '$HOME/$USER and $a$b',
    '${a}/${b}',
    'rated $$ or $$$',
    'revenue ($) and cost ($)',
    'The deal is worth US$7 million, or R$ 38 million.',
    '$5 (R$ 28), $7M vs. HK$ 54M, US$1=NT$ 32',
    '$5/Mex$ 90 or $30 per m^2, or R$ 160',
    'R$38 is about 7 US$.',
    '$5 или 40 HK$',
    '20$-30$ or 10$~20$',
    'US$1 = 5,2 R$',
    '$5 (C$)',
    '$ 5 + $ 6',
    '15 $ CA, 12 $ US',
    'in $M, not k$',
    '价格$$，另一家$$$',
    'Price: $$ - $$$',
  ])('renders %j as text', async (text) => {
    expect(await renderHtml(text)).toBe(`<p>${text}</p>`);
  });

  test('renders invalid TeX as code', async () => {
    expect(await queryTexts('$\\frac{a}$ $\\def\\a{\\a\\a}\\a$', 'code')).toEqual(['\\frac{a}', '\\def\\a{\\a\\a}\\a']);
  });

  test('applies styles under a content security policy that forbids style attributes', async () => {
    await queryTexts('$\\pmb{x} \\color{red}{y} \\prescript{a}{b}{c} \\cancelto{0}{z}$', 'math');
    const styles = await harness.page.$$eval('math *', (all) =>
      all.map((element) => `${getComputedStyle(element).fontWeight} ${getComputedStyle(element).color}`),
    );
    expect(styles).toContain('700 rgb(0, 0, 0)');
    expect(styles).toContain('400 rgb(255, 0, 0)');
  });
});

test('renders no element that can run a script, load a resource or navigate', async () => {
  const text = [
    '<script>alert(1)</script> <img src=x onerror=alert(1)> <style>*{}</style>',
    '![a](/a.png) ![](data:image/png;base64,AA) [![b](/b.png)](https://example.com)',
    '[a](javascript:alert(1)) [b](command:x) [c](file:///a) [d](vscode://a) <mailto:a@example.com> [e](//example.com)',
    '$\\href{/a}{x}$ $\\includegraphics{/a.png}$ $\\style{color:red}{x}$ $\\ref{a}$ $$x\\label{a}\\tag{1}$$',
    '$\\eqref{a}$ $x = \\ref{a}$ $$\\ref{a}$$ $\\label{a}$',
    '```"><img src=x>\n</code><img src=x>\n```',
    '```html\n<img src=x>\n```',
  ].join('\n\n');
  expect(await queryTexts(text, 'script, img, style, [href], [src], [id], [onerror]')).toEqual([]);
  expect(await queryTexts(text, 'a[title], [role=link]')).toEqual(['b']);
});

test('loads each lazy renderer on first use and renders again', async () => {
  const page = await harness.openPage();
  const scripts: string[] = [];
  page.on('request', (request) => request.url().endsWith('.js') && scripts.push(request.url()));
  await page.evaluate(() => exported.mountView().view.setText('No code, and $5.'));
  await page.evaluate(() => exported.mountView().view.setText('```js\nlet a\n```\n\nMore\n\nand more', true));
  await page.waitForSelector('.hljs-keyword');
  expect(scripts.join()).toMatch(/highlighter/);
  expect(scripts.join()).not.toMatch(/mathRenderer/);
  await page.evaluate(() => exported.mountView().view.setText('$x$'));
  await page.waitForSelector('math');
  await page.close();
});

describe('annotations', () => {
  /** In `markedText`, ‸ is a widget and «…» a range. The result has ⟦index⟧ and «…». */
  const renderAnnotated = (markedText: string) =>
    harness.page.evaluate((markedText) => {
      const widgetOffsets = [];
      const ranges = [];
      let text = '';
      for (const character of markedText) {
        if (character === '‸') widgetOffsets.push(text.length);
        else if (character === '«') ranges.push({ start: text.length });
        else if (character === '»') ranges.at(-1).end = text.length;
        else text += character;
      }
      const { element, stream, finish } = exported.mountView();
      stream(text, 7);
      finish(widgetOffsets, ranges);
      for (const mark of element.querySelectorAll('mark')) mark.replaceWith('«', ...mark.childNodes, '»');
      const leaves = element.querySelectorAll('p, th, td, h1, h2, div:has(> pre, > .md-math), .md-code ~ button');
      return [...leaves].map((leaf) => leaf.textContent).join('/');
    }, markedText);

  test.each([
    ['One.‸ Two.‸‸', 'One.⟦0⟧ Two.⟦1⟧⟦2⟧'],
    ['- 1 a‸\n- «1» b «1»‸\n', '1 a⟦0⟧/«1» b «1»⟦1⟧'],
    ['1. «1» and 1\n   - [x] «12%»‸', '«1» and 1/«12%»⟦0⟧'],
    ['a**«48.93亿»**b‸', 'a«48.93亿»b⟦0⟧'],
    ['**Done.**‸ Next', 'Done.⟦0⟧ Next'],
    ['> a\r\n> «5» b‸\r\n\r\nc', 'a«5» b⟦0⟧/c'],
    ['| a | b |\n|-|-|\n| 5 | «5» |‸\n| «5» | 5 \\| 5 |', 'a/b/5/«5»⟦0⟧/«5»/5 | 5'],
    ['# «7» days #‸\n\nT «8»‸\n---', '«7» days⟦0⟧/T «8»⟦1⟧'],
    ['[«5» a‸](https://example.com/5) &amp; «6»', '«5» a⟦0⟧ & «6»'],
    ['set `n = «30»` or `«40»`‸', 'set «n = 30» or «40»⟦0⟧'],
    ['```\nx\n```‸\n\nb', 'x\n/⟦0⟧/b'],
    ['| a | b |\n|-|-|\n«| c | d |»\n\n«e **f**»', 'a/b/«c»/«d»/«e »«f»'],
    ['😀 «3»\n\n‸b', '😀 «3»⟦0⟧/b'],
  ])('%j', async (markedText, expected) => {
    expect(await renderAnnotated(markedText)).toBe(expected);
  });

  test('removes the annotations when the text changes', async () => {
    const htmlStates = await harness.page.evaluate(() => {
      const fixture = exported.mountView();
      fixture.write('It is 5.');
      fixture.finish([8], [{ start: 6, end: 7 }]);
      const annotatedHtml = fixture.getHtml();
      fixture.stream(' More');
      return [annotatedHtml, fixture.getHtml()];
    });
    expect(htmlStates).toEqual(['<p>It is <mark>5</mark>.<button>⟦0⟧</button></p>', '<p>It is 5. More</p>']);
  });
});
