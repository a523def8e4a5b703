import fc from 'fast-check';
import { Cluster, Layer, Namespace, waive } from '../../../src';
import { Service } from '../../../imports/k8s';
import { tempDir } from '../../support/files';
import { randomApps, verdictsOn } from '../../support/random-app';
import { errorsOf, newApp, synthesize } from '../../support/synth';
import { withoutKustomize } from '../../support/tools';

function patched(type: string) {
  const app = newApp({ root: tempDir() });
  const cluster = new Cluster(app, 'test');
  new Namespace(new Layer(cluster, 'base'), 'shop');
  const patches = [{ target: { kind: 'Service' }, patch: `- { op: add, path: /spec/type, value: ${type} }` }];
  const layer = new Layer(cluster, 'apps', { namespace: 'shop', spec: { patches } });
  return { app, service: new Service(layer, 'web', { spec: { ports: [{ port: 80 }] } }) };
}

test("synth's findings are those of lint on the written tree, with patches, components and overlays", async () => {
  let found = 0;
  const property = fc.asyncProperty(randomApps({ kustomize: true }), async (app) => {
    const { synth, lint } = await verdictsOn(app);
    found += synth.length;
    expect(synth).toEqual(lint);
  });
  await fc.assert(property, { seed: 14, numRuns: 12, endOnFailure: true });
  expect(found).toBeGreaterThan(12);
});

test('a fault that a patch brings is found in TypeScript, and its object can waive it', () => {
  const { app, service } = patched('Nope');
  expect(errorsOf(app)).toMatchObject([
    { field: 'spec.type', construct: service.node.path, file: expect.stringMatching(/\.test\.ts$/) },
  ]);
  waive(service, 'invalid-value', 'A test.');
  expect(app.preview().findings).toEqual([]);
});

test('the files are the same with and without kustomize', () => {
  const { tree, output } = synthesize(patched('NodePort').app);
  expect(tree['clusters/test/layers.yaml']).toContain('dependsOn');
  expect(withoutKustomize(() => synthesize(patched('NodePort').app))).toMatchObject({ tree, output });
});
