import type { JsonObject } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { definitionOfCrd } from '../../../src/kubernetes/crd';

const BUCKET = { group: 'source.toolkit.fluxcd.io', kind: 'Bucket' };

const crd = (version: string): JsonObject => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  spec: {
    group: BUCKET.group,
    scope: 'Namespaced',
    names: { kind: 'Bucket', plural: 'buckets' },
    versions: [{ name: version, served: true }],
  },
});
const objects = [manifestOf(crd('declared'), { locate: () => undefined })];
const [imported, crds] = [[definitionOfCrd(crd('imported')).definition!], [definitionOfCrd(crd('given')).definition!]];
const versionIn = (...args: Parameters<typeof catalogFor>) => catalogFor(...args).get(BUCKET)?.versions[0]?.name;

test('imported classes come first, then CRDs among the objects, then --crds, then the bundled kinds', () => {
  expect(versionIn(objects, { imported, crds })).toBe('imported');
  expect(versionIn(objects, { crds })).toBe('declared');
  expect(versionIn([], { crds })).toBe('given');
  expect(versionIn([])).toBe('v1');
});

test('using a bundled class does not hide a CRD of the same kind', () => {
  expect(versionIn(objects, { imported: [catalogFor([]).get(BUCKET)!] })).toBe('declared');
});
