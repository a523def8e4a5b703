import { formatField, type JsonObject } from '../../../src/core/json';
import { refusedByKind } from '../../../src/kubernetes/updates/built-in';
import { refusedBySchema } from '../../../src/kubernetes/updates/custom';
import type { Refusal } from '../../../src/kubernetes/updates/refusal';

/** Each field, with `?` where the refusal is not certain. */
const fieldsOf = (refusals: Refusal[]) => refusals.map((x) => formatField(x.field) + (x.certain ? '' : '?'));

const containers = [{ name: 'app', image: 'app:1' }];
const job = (suspend: boolean, more: JsonObject = {}) => ({ suspend, template: { spec: { containers, ...more } } });
const versions = (storage: string, ...others: string[]) => ({
  versions: [{ name: storage, storage: true }, ...others.map((name) => ({ name, storage: false }))],
});
const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';

test.each<[string, string, JsonObject, JsonObject, string[]]>([
  [CRD, 'drops its storage version', versions('v1'), versions('v2'), ['spec.versions']],
  [CRD, 'drops a version that may have been stored', versions('v2', 'v1'), versions('v2'), ['spec.versions?']],
  [CRD, 'keeps the version that it stored', versions('v1'), versions('v2', 'v1'), []],
  ['Deployment.apps', 'leaves the default strategy', {}, { strategy: { type: 'Recreate' } }, ['spec.strategy.type']],
  ['Deployment.apps', 'returns to the default strategy', { strategy: { type: 'Recreate' } }, {}, []],
  ['Service', 'is headless and exposed', { clusterIP: 'None' }, { type: 'NodePort' }, ['spec.type']],
  ['Service', 'names an address that it may have', {}, { clusterIP: '10.96.0.9' }, ['spec.clusterIP?']],
  ['Service', 'names the usual family', {}, { ipFamilies: ['IPv4'] }, []],
  ['Service', 'names the other family', {}, { ipFamilies: ['IPv6'] }, ['spec.ipFamilies[0]?']],
  ['Pod', 'names the account that it was given', { containers }, { containers, serviceAccountName: 'default' }, []],
  ['Pod', 'names a node', { containers }, { containers, nodeName: 'a' }, ['spec.nodeName?']],
  ['Job.batch', 'moves', job(false), job(false, { nodeSelector: { a: 'b' } }), ['spec.template.spec.nodeSelector']],
  [
    'Job.batch',
    'may not have run',
    job(true),
    job(true, { nodeSelector: { a: 'b' } }),
    ['spec.template.spec.nodeSelector?'],
  ],
  ['Job.batch', 'spells out defaults', job(false), job(false, { dnsPolicy: 'ClusterFirst', hostPID: false }), []],
])('a %s that %s', (name, _, before, after, expected) => {
  const [kind = '', ...group] = name.split('.');
  expect(fieldsOf(refusedByKind({ kind, group: group.join('.') }, { spec: before }, { spec: after }))).toEqual(
    expected,
  );
});

describe('a custom resource', () => {
  const refusals = (spec: JsonObject, before: JsonObject, after: JsonObject) =>
    refusedBySchema({ type: 'object', properties: { spec } }, { spec: before }, { spec: after });
  const size = (rule: string, more: JsonObject = {}) => ({
    type: 'object',
    properties: { size: { type: 'integer', 'x-kubernetes-validations': [{ rule, message: 'only grows' }], ...more } },
  });

  test('is held to a transition rule, whose message is the reason', () => {
    expect(refusals(size('self >= oldSelf'), { size: 2 }, { size: 3 })).toEqual([]);
    expect(refusals(size('self >= oldSelf'), { size: 2 }, { size: 1 })).toEqual([
      { field: ['spec', 'size'], certain: true, reason: 'breaks a rule of its CRD (only grows)' },
    ]);
  });

  test('has an earlier value only if it was set or has a default', () => {
    expect(refusals(size('self == oldSelf'), {}, { size: 1 })).toEqual([]);
    expect(fieldsOf(refusals(size('self == oldSelf', { default: 2 }), {}, { size: 1 }))).toEqual(['spec.size']);
  });

  test('may be refused by a rule that cannot be evaluated', () => {
    expect(fieldsOf(refusals(size('self.future(oldSelf)'), { size: 1 }, { size: 2 }))).toEqual(['spec.size?']);
    expect(refusals(size('self.future(oldSelf)'), { size: 1 }, { size: 1 })).toEqual([]);
  });

  test('may be refused when a map is emptied, unless that is atomic', () => {
    const spec = { type: 'object', properties: { size: { type: 'integer' } } };
    expect(fieldsOf(refusals(spec, { size: 1 }, {}))).toEqual(['spec?']);
    expect(refusals({ ...spec, 'x-kubernetes-map-type': 'atomic' }, { size: 1 }, {})).toEqual([]);
  });
});
