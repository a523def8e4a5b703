import { ApiObject, App, Chart, JsonPatch, YamlOutputType } from 'cdk8s';
import fc from 'fast-check';
import { Cluster, GenericResource, HelmApp, Layer, Namespace, variables } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import { objectFileName } from '../../../src/output/file-names';
import { documents, newApp, synthesize } from '../../support/synth';

const SEED = 20261225;
const word = fc.stringMatching(/^[a-z]{1,4}$/);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.constant(null), fc.boolean(), fc.integer(), fc.constantFrom(0.5, -1.25), fc.string({ maxLength: 8 })),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(word, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

function withoutNulls(input: any): any {
  if (Array.isArray(input)) return input.map(withoutNulls);
  if (typeof input !== 'object' || input === null) return input;
  return Object.fromEntries(
    Object.entries(input).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

test("objects equal cdk8s's, but for kept nulls and the namespaces of cluster-scoped kinds", () => {
  const item = fc.record({
    chart: fc.nat(2),
    isClusterRole: fc.boolean(),
    named: fc.boolean(),
    namespace: fc.option(word, { nil: undefined }),
    labels: fc.dictionary(word, word, { maxKeys: 2, noNullPrototype: true }),
    spec: value,
    patched: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(item, { minLength: 1, maxLength: 6 }), (items) => {
      const build = <A extends App>(app: A) => {
        const outer = new Chart(app, 'outer', { namespace: 'shop', labels: { team: 'a' } });
        const charts = [outer, new Chart(outer, 'inner'), new Chart(app, 'other', { disableResourceNameHashes: true })];
        items.forEach(({ chart, isClusterRole, named, namespace, labels, spec, patched }, index) => {
          const type = isClusterRole
            ? { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' }
            : { apiVersion: 'example.com/v1', kind: 'Widget', spec };
          const metadata = { name: named ? `n${index}` : undefined, namespace, labels };
          const object = new ApiObject(charts[chart]!, `o${index}`, {
            ...type,
            metadata: JSON.parse(JSON.stringify(metadata)),
          });
          if (patched) object.addJsonPatch(JsonPatch.add('/metadata/annotations', { patched: 'yes' }));
        });
        return app;
      };
      const byName = (objects: any[]) => Object.fromEntries(objects.map((object) => [object.metadata.name, object]));
      const stock = documents(build(new App()).synthYaml());
      for (const object of stock) if (object.kind === 'ClusterRole') delete object.metadata.namespace;
      const ours = Object.values(synthesize(build(newApp())).output).flatMap(documents);
      expect(byName(withoutNulls(ours))).toEqual(byName(stock));
    }),
    { seed: SEED, numRuns: 100 },
  );
});

function expectOrderNotToMatter(steps: number, build: (order: number[]) => unknown) {
  const natural = Array.from({ length: steps }, (_, index) => index);
  const expected = build(natural);
  const orders = fc.shuffledSubarray(natural, { minLength: steps });
  fc.assert(
    fc.property(orders, (order) => expect(build(order)).toEqual(expected)),
    { seed: SEED, numRuns: 15 },
  );
}

function lazily<Value>(make: (key: string) => Value) {
  const made = new Map<string, Value>();
  return (key: string) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

test.each([0, 1, 2, 3] as YamlOutputType[])(
  'shuffling the declarations of charts changes no byte of output type %s',
  (yamlOutputType) => {
    expectOrderNotToMatter(12, (order) => {
      const app = newApp({ yamlOutputType });
      const chart = lazily((name) => new Chart(app, name));
      const map = lazily(
        (name) =>
          new ConfigMap(chart(`c${Number(name) % 3}`), `m${name}`, { metadata: { namespace: `n${Number(name) % 2}` } }),
      );
      for (const step of order) {
        if (step < 2) new Namespace(chart('spaces'), `n${step}`);
        else if (step < 9) map(String(step));
        else map(String(step - 7)).addDependency(map(String(step - 4)));
      }
      return synthesize(app).output;
    });
  },
);

test('shuffling the declarations of clusters changes no byte', () => {
  expectOrderNotToMatter(12, (order) => {
    const app = newApp();
    const { A, B } = variables(app, { A: 'a', B: 'b' });
    const cluster = lazily((name) => new Cluster(app, name));
    const layer = lazily((path) => new Layer(cluster(path.split('/')[0]!), path.split('/')[1]!));
    for (const step of order) {
      const name = step % 2 === 0 ? 'even' : 'odd';
      const metadata = { namespace: 'shop' };
      [
        () => new Namespace(layer(`${name}/spaces`), 'shop'),
        () =>
          new HelmApp(layer(`${name}/z-operator`), 'op', {
            chart: 'oci://example.com/op',
            metadata,
            provides: ['example.com'],
          }),
        () =>
          new GenericResource(layer(`${name}/apps`), 'w', { apiVersion: 'example.com/v1', kind: 'Widget', metadata }),
        () => new ConfigMap(layer(`${name}/apps`), 'a', { metadata, data: { value: A } }),
        () => new ConfigMap(layer(`${name}/apps`), 'b', { metadata, data: { value: B } }),
        () => new ConfigMap(cluster(name), 'direct', { metadata: { namespace: 'default' } }),
      ][Math.floor(step / 2)]!();
    }
    const { tree, output } = synthesize(app);
    return { tree, output };
  });
});

test('different identities never share a file name, and each is valid on Windows and macOS', () => {
  const part = fc.oneof(
    fc.constantFrom('a', 'A', 'a_b', 'b', 'system:a', 'systema', 'con', 'aux.io', '..', 'x'.repeat(253)),
    fc.string({ minLength: 1 }),
  );
  const id = fc.record({
    group: part,
    kind: fc.constantFrom('Role', 'Widget'),
    namespace: fc.option(part, { nil: undefined }),
    name: part,
  });
  fc.assert(
    fc.property(fc.uniqueArray(id, { selector: (each) => JSON.stringify(each), maxLength: 40 }), (ids) => {
      const names = ids.map(objectFileName);
      expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(ids.length);
      for (const name of names) expect(name).toMatch(/^(?!(con|prn|aux|nul)(\.|$))[a-z0-9_][a-z0-9._-]{0,140}$/);
    }),
    { seed: SEED },
  );
});
