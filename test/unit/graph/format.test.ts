import fc from 'fast-check';
import { formatGraph } from '../../../src/commands/graph/format';
import type { LayerNode, RepositoryGraph } from '../../../src/commands/graph/result';
import { printable } from '../../../src/core/report/terminal';

const layer = (name: string, rest: Partial<LayerNode> = {}): LayerNode => ({
  name,
  parent: 'flux-system',
  objects: 1,
  edges: [],
  ...rest,
});
const graphOf = (layers: LayerNode[], cluster = 'production'): RepositoryGraph => ({
  clusters: [{ cluster, layers: [layer('flux-system', { parent: undefined, objects: 3 }), ...layers] }],
});

const sample = graphOf([
  layer('controllers'),
  layer('issuers', { edges: [{ on: 'controllers', reasons: ['it needs a CRD', 'it needs a webhook'] }] }),
  layer('tenant', { parent: 'issuers', objects: 0, unread: 'It is in another source.' }),
  layer('apps', { edges: [{ on: 'db', reasons: ['it is declared'] }], blocked: 'nothing provides db' }),
]);

/** The pieces of text that a picture shows. */
function textsOf(svg: string): string[] {
  const named: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"' };
  const decode = (text: string) =>
    text.replace(/&(#?)(\w+);/g, (_, number, name) =>
      number ? String.fromCodePoint(Number(name)) : (named[name] ?? '?'),
    );
  return [...svg.matchAll(/<text[^>]*>([^<]*)<\/text>/g)].map(([, text = '']) =>
    decode(text).replaceAll('\u00a0', ' ').trim(),
  );
}

test('the tree has each layer below its parent, with every reason', async () => {
  expect(await formatGraph(sample)).toBe(`cluster production: 5 layers, 1 blocked
└─ flux-system (3 objects)
   ├─ controllers (1 object)
   ├─ issuers (1 object)
   │  │ waits for controllers: it needs a CRD
   │  │                        it needs a webhook
   │  └─ tenant (not read)
   │       not read: It is in another source.
   └─ apps [blocked] (1 object)
        waits for db: it is declared
        blocked: nothing provides db
`);
});

test('Mermaid has a labelled arrow for each dependency, and a dotted one from a parent', async () => {
  const lines = (await formatGraph(sample, { format: 'mermaid' })).split('\n').map((line) => line.trim());
  expect(lines.filter((line) => line.includes('->'))).toEqual([
    'c0n0 -.-> c0n1',
    'c0n2 -.-> c0n3',
    'c0n0 -.-> c0n4',
    'c0n1 -->|"it needs a CRD (and 1 more)"| c0n2',
    'c0n5 -->|"it is declared"| c0n4',
  ]);
  expect(lines).toContain('c0n4["apps<br>1 object<br>blocked - nothing provides db"]:::blocked');
  expect(lines).toContain('c0n5["db<br>not found"]:::unread');
});

test('the picture has every layer, edge, reason and cause', async () => {
  const svg = await formatGraph(sample, { format: 'svg' });
  expect(svg.match(/class="edge"/g)).toHaveLength(5);
  expect(textsOf(svg)).toEqual(
    expect.arrayContaining([
      'tenant',
      'after controllers',
      'it needs a CRD (and 1 more)',
      'blocked',
      'nothing provides db',
      'db',
      'not found',
    ]),
  );
});

test('the picture of a large cluster has fewer arrows, but every layer and reason; DOT keeps them all', async () => {
  const after = (...names: string[]) => ({ edges: names.map((on) => ({ on, reasons: [`it needs ${on}`] })) });
  const apps = Array.from({ length: 30 }, (_, n) => `app-${n}`);
  const large = graphOf([
    layer('crds'),
    layer('storage', after('crds')),
    layer('db', after('crds', 'storage')),
    ...apps.map((name) => layer(name, after('crds', 'db'))),
  ]);
  const svg = await formatGraph(large, { format: 'svg' });
  expect(svg.match(/class="edge"/g)).toHaveLength(4);
  expect(textsOf(svg)).toEqual(expect.arrayContaining(apps));
  expect(textsOf(svg).filter((text) => text.startsWith('it needs'))).toHaveLength(63);
  expect((await formatGraph(large, { format: 'dot' })).match(/ -> /g)).toHaveLength(64);
});

test('any graph can be drawn, with cycles, loops and missing layers too', async () => {
  const edgeLists = fc.array(fc.uniqueArray(fc.nat(45), { maxLength: 3 }), { maxLength: 40, size: 'max' });
  const property = fc.asyncProperty(edgeLists, async (lists) => {
    const layers = lists.map((list, n) =>
      layer(`l${n}`, { edges: list.map((on) => ({ on: `l${on}`, reasons: ['why'] })) }),
    );
    const texts = textsOf(await formatGraph(graphOf(layers), { format: 'svg' }));
    expect(texts).toEqual(expect.arrayContaining(layers.map(({ name }) => name)));
    expect(texts.filter((text) => text === 'why')).toHaveLength(lists.flat().length);
  });
  await fc.assert(property, { seed: 5, numRuns: process.env.FLUXCDK_FULL ? 150 : 10 });
});

test('a chain of 2,000 nested layers overflows no stack', async () => {
  const chain = graphOf(Array.from({ length: 2000 }, (_, n) => layer(`l${n}`, n ? { parent: `l${n - 1}` } : {})));
  for (const format of ['tree', 'mermaid', 'dot'] as const)
    expect(await formatGraph(chain, { format })).toContain('l1999');
});

describe("users' text", () => {
  const pieces = [
    '<b>',
    '</td>',
    '"',
    "'",
    '&',
    '&lt;',
    '&#65;',
    '\\',
    '\\N',
    '\\n',
    ']]>',
    '[',
    '{',
    '|',
    '%%',
    '`',
    '*',
    '#',
    ';',
    '-->',
    'end',
    '\n',
    '\u001b',
    'é',
    '😀',
  ];
  const words = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((parts) => parts.join(''));
  const everywhere = (text: string) =>
    graphOf([layer(text), layer('b', { edges: [{ on: text, reasons: [text] }], blocked: text })], text);

  test('is shown as it is in the picture', async () => {
    const property = fc.asyncProperty(words, async (text) => {
      const texts = textsOf(await formatGraph(everywhere(text), { format: 'svg' }));
      expect(texts.filter((shown) => shown === printable(text))).toHaveLength(3);
      expect(texts).toContain(`cluster ${printable(text)}`);
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });

  test('makes no formula, line break or icon in Mermaid', async () => {
    const mermaid = await formatGraph(everywhere('$$x$$ \\n fa:fa-car'), { format: 'mermaid' });
    expect(mermaid).toContain('"#36;#8288;#36;x#36;#8288;#36; #92;#8288;n fa#58;#8288;fa-car<br>1 object"');
  });

  test('is only ever letters and entity codes in Mermaid, and never starts a line of the tree', async () => {
    const withoutLabels = async (text: string) =>
      (await formatGraph(everywhere(text), { format: 'mermaid' })).replace(
        /"(?:[\p{L}\d ,./()-]|#\d+;|<br>)*"/gu,
        '""',
      );
    const property = fc.asyncProperty(words, async (text) => {
      expect(await withoutLabels(text)).toBe(await withoutLabels('a'));
      expect(await formatGraph(everywhere(text))).toMatch(/^(?:\P{Cc}+\n){6}$/u);
    });
    await fc.assert(property, { seed: 3, numRuns: 100 });
  });
});
