import { asApplied } from '../../../src/flux/transform';
import { NAME_REFERENCES } from '../../../src/flux/transform-references';
import { bundledKinds } from '../../../src/kubernetes/bundled';
import { withValue, type JsonObject } from '../../../src/core/json';
import { formatApiVersion } from '../../../src/core/identity';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { builtByFlux, kustomizationWith } from '../../support/go-readers';

async function expectSameAsFlux(objects: JsonObject[], spec: JsonObject): Promise<void> {
  const kustomization = kustomizationWith(spec);
  const built = await builtByFlux(objects, kustomization);
  expect(built.stderr).toBe('');
  const describe = (body: JsonObject) => manifestOf(body, NO_ORIGIN);
  const ours = asApplied(objects.map(describe), describe(kustomization), () => undefined);
  const byKey = (bodies: JsonObject[]) => Object.fromEntries(bodies.map((body) => [describe(body).key, body]));
  expect(byKey(ours.map(({ body }) => body))).toEqual(byKey(built.objects));
}

const KINDS = bundledKinds().filter(({ group }) => group !== 'events.k8s.io');

function object(kind: string, name: string, fields: JsonObject = {}, namespace = 'old'): JsonObject {
  const { group = '', versions = [], scope } = KINDS.find((definition) => definition.kind === kind) ?? {};
  const apiVersion = formatApiVersion(group, versions.at(-1)?.name ?? 'v1');
  return {
    apiVersion,
    kind,
    ...fields,
    metadata: { name, ...(scope === 'Namespaced' && { namespace }), ...(fields.metadata as JsonObject) },
  };
}

const NAMINGS: JsonObject[] = [
  { targetNamespace: 'new' },
  { namePrefix: 'p-', nameSuffix: '-s' },
  { targetNamespace: 'new', namePrefix: 'p-' },
];

describe.each(NAMINGS)('with %j', (spec) => {
  test('every bundled kind is renamed and moved as Flux does it', async () => {
    await expectSameAsFlux(
      KINDS.map(({ kind }) => object(kind, 'a')),
      spec,
    );
  });

  test('every known reference follows its target', async () => {
    const references = [...NAME_REFERENCES].flatMap(([holder, list]) =>
      list.flatMap(({ kinds, path }) => kinds.map((kind) => ({ holder, kind, path }))),
    );
    const targets = [...new Set(references.map(({ kind }) => kind))].map((kind) => object(kind, kind.toLowerCase()));
    const holders = references
      .filter(({ path }) => !['subjects', 'webhooks', 'roleRef'].includes(path[0] ?? ''))
      .map(({ holder, kind, path }, index) => object(holder, `n${index}`, withValue({}, path, kind.toLowerCase())));
    await expectSameAsFlux([...targets, ...holders], spec);
  });

  test('subjects, roles and webhooks follow only what is in the build', async () => {
    const account = (name: string, namespace: string) => ({ kind: 'ServiceAccount', name, namespace });
    const subjects = [
      account('app', 'old'),
      account('app', 'other'),
      account('absent', 'old'),
      account('default', 'other'),
      { kind: 'ServiceAccount', name: 'app' },
      { kind: 'User', name: 'jo' },
    ];
    const roleRef = (kind: string) => ({ apiGroup: 'rbac.authorization.k8s.io', kind, name: 'app' });
    const service = (name: string) => ({ clientConfig: { service: { name, namespace: 'old' } } });
    await expectSameAsFlux(
      [
        ...['ServiceAccount', 'Role', 'Service', 'ConfigMap'].map((kind) => object(kind, 'app')),
        object('RoleBinding', 'a', { subjects, roleRef: roleRef('Role') }),
        object('ClusterRoleBinding', 'a', { subjects, roleRef: roleRef('ClusterRole') }),
        object('ValidatingWebhookConfiguration', 'a', { webhooks: [service('app'), service('absent')] }),
        object('CustomResourceDefinition', 'a', { spec: { conversion: { webhook: service('app') } } }),
        object('Pod', 'elsewhere', { spec: { volumes: [{ configMap: { name: 'app' } }] } }, 'other'),
        object('HelmRelease', 'a', { spec: { valuesFrom: [{ kind: 'ConfigMap', name: 'app' }] } }),
      ],
      spec,
    );
  });
});

test('substitution follows the build, skips objects that opt out, and runs only with a variable', async () => {
  const data = { a: '${A}', b: '$$', c: '${U:=c}' };
  const optOut = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };
  const objects = [
    object('ConfigMap', 'name-${A}', { data }),
    object('ConfigMap', 'labelled', { data, metadata: { labels: optOut } }),
    object('ConfigMap', 'annotated', { data, metadata: { annotations: optOut } }),
  ];
  await expectSameAsFlux(objects, { namePrefix: '${A}-', postBuild: { substitute: { A: 'x' } } });
  await expectSameAsFlux(objects, { postBuild: { substitute: {} } });
});

test("commonMetadata overrides an object's own, and is not substituted", async () => {
  const metadata = { labels: { a: 'own', b: 'own' }, annotations: { c: 'own' } };
  await expectSameAsFlux([object('ConfigMap', 'a', { metadata }), object('ConfigMap', 'b')], {
    commonMetadata: { labels: { a: 'common' }, annotations: { d: '${A}' } },
    postBuild: { substitute: { A: 'x' } },
  });
});
