import fc from 'fast-check';
import { formatField, withValue } from '../../../src/core/json';
import { bundledKinds } from '../../../src/kubernetes/bundled';
import { definitionOfCrd } from '../../../src/kubernetes/crd';
import { compareVersions } from '../../../src/kubernetes/version-order';
import { crd, crdVersion } from '../../support/crds';

const SPEC = 'spec.versions[0].schema.openAPIV3Schema.properties.spec';
const ANYTHING = { nullable: true, 'x-kubernetes-preserve-unknown-fields': true };

function read(properties: object) {
  const { definition, warnings } = definitionOfCrd(crd('Widget', properties));
  const fields = definition?.versions[0]?.schema().properties?.spec?.properties;
  return { fields, warnings: warnings.map(({ field }) => formatField(field)) };
}

describe('a CRD', () => {
  it('gives its served versions with their facts', () => {
    const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
    const versions = [
      crdVersion('v1alpha1', {}, { served: false, storage: false }),
      crdVersion('v1beta1', {}, { storage: false, deprecated: true, deprecationWarning: 'Use v1.' }),
      crdVersion('v1', {}, { subresources: { status: {}, scale } }),
    ];
    expect(JSON.parse(JSON.stringify(definitionOfCrd(crd('Widget', {}, { scope: 'Cluster', versions }))))).toEqual({
      definition: {
        group: 'example.org',
        kind: 'Widget',
        plural: 'widgets',
        scope: 'Cluster',
        versions: [
          { name: 'v1beta1', deprecated: 'Use v1.' },
          { name: 'v1', storage: true, statusSubresource: true, scale },
        ],
      },
      warnings: [],
    });
  });

  it('of v1beta1 shares one schema, which keeps unknown fields', () => {
    const validation = { openAPIV3Schema: { properties: { spec: { properties: { size: { type: 'integer' } } } } } };
    const spec = { group: 'example.org', names: { kind: 'Old', plural: 'olds' }, version: 'v1', validation };
    const { definition, warnings } = definitionOfCrd({ apiVersion: 'apiextensions.k8s.io/v1beta1', spec });
    expect(warnings).toEqual([]);
    expect(definition).toMatchObject({ scope: 'Namespaced', versions: [{ name: 'v1', storage: true }] });
    expect(definition?.versions[0]?.schema().properties?.spec).toEqual({
      type: 'object',
      properties: { size: { type: 'integer' } },
      'x-kubernetes-preserve-unknown-fields': true,
    });
  });

  it.each([
    ['an array that lists properties', { type: 'array', properties: { a: { type: 'string' } } }],
    ['an unknown type', { type: 'int' }],
    ['a list of types', { type: ['string', 'null'] }],
    ['a reference', { $ref: '#/definitions/a' }],
    ['a list of items', { type: 'array', items: [{ type: 'string' }] }],
    ['no schema at all', 'string'],
  ])('with %s has a loose node there, and a warning with its path', (_, broken) => {
    expect(read({ broken, fine: { type: 'string' } })).toEqual({
      fields: { broken: ANYTHING, fine: { type: 'string' } },
      warnings: [`${SPEC}.properties.broken`],
    });
  });

  it('loses only the keyword that has the wrong type', () => {
    expect(read({ name: { type: 'string', required: true, maxLength: 9223372036854775807n } })).toEqual({
      fields: { name: { type: 'string', maxLength: 2 ** 63 } },
      warnings: [`${SPEC}.properties.name.required`],
    });
  });

  it('loses a whole oneOf with a broken branch, which would otherwise match twice', () => {
    const { fields } = read({ name: { type: 'string', oneOf: [{ pattern: 'a' }, { type: 'text' }] } });
    expect(fields).toEqual({ name: { type: 'string' } });
  });

  it.each(['../../etc', 'a/b.org', 'nodot', 'Example.org', ''])('defines nothing in the group %j', (group) => {
    const { definition, warnings } = definitionOfCrd(crd('Widget', {}, { group }));
    expect([definition, warnings.map(({ field }) => field)]).toEqual([undefined, [['spec', 'group']]]);
  });

  it('gives a schema that JSON can hold, whatever stands in it', () => {
    const at = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec'];
    const keyword = fc.constantFrom('type', 'properties', 'items', 'additionalProperties', 'oneOf', 'not', 'enum');
    const property = fc.property(fc.nat(at.length), keyword, fc.jsonValue(), (depth, key, value) => {
      const path = depth === at.length ? [...at, key] : at.slice(0, depth + 1);
      const { definition } = definitionOfCrd(withValue(crd('Widget'), path, value as never));
      for (const version of definition?.versions ?? []) {
        expect(JSON.parse(JSON.stringify(version.schema())).type).toBe('object');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

it('orders versions as Kubernetes prefers them', () => {
  const ordered = ['v10', 'v2', 'v1', 'v11beta2', 'v10beta3', 'v3beta1', 'v12alpha1', 'v11alpha2', 'foo1', 'foo10'];
  expect(ordered.toSorted().sort(compareVersions)).toEqual(ordered);
});

describe('the bundled kinds', () => {
  const schemaOf = (kind: string) =>
    bundledKinds()
      .find((one) => one.kind === kind)
      ?.versions[0]?.schema();

  it("are Flux's 15, and those that Kubernetes can create", () => {
    const names = (bundled: string) => bundledKinds().flatMap((one) => (one.bundled === bundled ? one.kind : []));
    expect(names('Flux 2.9')).toHaveLength(15);
    expect(names('Kubernetes 1.34')).toEqual(expect.arrayContaining(['CustomResourceDefinition', 'APIService']));
    expect(names('Kubernetes 1.34')).not.toContain('Scale');
  });

  it('name their components, and may hold cycles', () => {
    const version = schemaOf('CustomResourceDefinition')?.properties?.spec?.properties?.versions?.items;
    const node = version?.properties?.schema?.properties?.openAPIV3Schema;
    expect(node?.component).toMatch(/\.JSONSchemaProps$/);
    expect(node?.properties?.not).toBe(node);
    expect(schemaOf('Pod')?.properties?.metadata?.component).toBe('io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta');
  });

  it("keep real defaults, and none of Go's zero values", () => {
    const port = schemaOf('Service')?.properties?.spec?.properties?.ports?.items?.properties;
    expect([port?.protocol?.default, port?.port?.default]).toEqual(['TCP', undefined]);
  });
});
