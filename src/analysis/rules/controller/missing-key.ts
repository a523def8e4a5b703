import { surelyBehaves } from '../../../flux/behaviour';
import * as kinds from '../../../flux/kinds';
import { fluxOf } from '../../../flux/releases';
import type { ClusterModel } from '../../../core/fleet';
import { CONFIG_MAP, SECRET, type GroupKind } from '../../../core/identity';
import { formatField, objectAt, stringAt, valueAt, type FieldPath } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import type { FluxModel } from '../../../core/platform';
import { didYouMean } from '../../../kubernetes/suggest';
import { workloadNeeds } from '../../facts/workloads';
import { error, warning, type Problem, type Rule } from '../rule';
import { fetchedKeys, visible, visibleAt, type Visible } from './secrets';
import { has, itemsAt, knownText, knownTextOr } from './values';
import { EXTERNAL_SECRET, isWritable } from './writers';

/** Keys of which one has to be there. */
type AnyOf = readonly string[];

/** What a controller reads from the Secret that an object names at `field`. */
type RequiredKeys = (
  object: Manifest,
  field: FieldPath,
  keys: ReadonlySet<string>,
  flux: FluxModel,
) => readonly AnyOf[];

/** The key that a field names, else the defaults. */
function namedKey(object: Manifest, field: FieldPath, ...defaults: string[]): AnyOf[] {
  if (!has(object, ...field)) return [defaults];
  const key = knownText(object, ...field);
  return key === undefined ? [] : [[key]];
}

// BasicAuthFromSecret, TLSConfigFromSecret, ProxyURLFromSecret in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/secrets/converter.go
const basicAuth: RequiredKeys = (_object, _field, keys) =>
  !keys.has('.dockerconfigjson') && (keys.has('username') || keys.has('password')) ? [['username'], ['password']] : [];

const certificates: RequiredKeys = (_object, _field, keys) => {
  // Older releases of Flux read the same things under other names.
  const isOld = keys.has('caFile') || keys.has('certFile');
  return isOld ? [] : keys.has('tls.crt') ? [['tls.key']] : [['ca.crt', 'tls.crt']];
};

// ValidateSecret in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/bucket/minio/minio.go
const bucket: RequiredKeys = (object) => {
  const provider = knownTextOr('generic', object, 'spec', 'provider');
  if (provider === 'gcp') return [['serviceaccount']];
  return provider === 'generic' || provider === 'aws' ? [['accesskey'], ['secretkey']] : [];
};

const receiver: RequiredKeys = (object, _field, _keys, flux) =>
  knownText(object, 'spec', 'type') === 'gcr' && surelyBehaves(flux, 'gcrAudience')
    ? [['token'], ['email'], ['audience']]
    : [['token']];

const CLIENTS = [kinds.OCI_REPOSITORY, kinds.BUCKET, kinds.PROVIDER, kinds.IMAGE_REPOSITORY];

const SECRET_REFS: readonly (readonly [readonly GroupKind[], string, RequiredKeys])[] = [
  [[kinds.RECEIVER], 'secretRef', receiver],
  [[kinds.BUCKET], 'secretRef', bucket],
  [[kinds.HELM_REPOSITORY], 'secretRef', basicAuth],
  [[...CLIENTS, kinds.HELM_REPOSITORY], 'certSecretRef', certificates],
  [[...CLIENTS, kinds.GIT_REPOSITORY], 'proxySecretRef', () => [['address']]],
  [
    // getRESTConfigFromSecret in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/client/impersonator.go
    [kinds.KUSTOMIZATION, kinds.HELM_RELEASE],
    'kubeConfig.secretRef',
    (object, field) => namedKey(object, [...field, 'key'], 'value', 'value.yaml'),
  ],
  [
    // getSigningEntity in https://github.com/fluxcd/image-automation-controller/blob/v1.1.4/internal/source/git.go
    [kinds.IMAGE_UPDATE_AUTOMATION],
    'git.commit.signingKey.secretRef',
    (object) =>
      (knownText(object, 'spec', 'git', 'commit', 'signingKey', 'type') ?? 'gpg') === 'gpg' ? [['git.asc']] : [],
  ],
];

function* unmet(object: Manifest, field: FieldPath, source: Visible, choices: readonly AnyOf[]): Iterable<Problem> {
  for (const choice of choices) {
    if (choice.some((key) => source.keys.has(key))) continue;
    const wanted = choice.map((key) => JSON.stringify(key)).join(' or ');
    const near = [...source.keys].find((key) => didYouMean(key, choice));
    yield error(object, `${formatField(field)} needs the key ${wanted}, which ${source.key} does not have.`, {
      field,
      hint: near && `It has ${JSON.stringify(near)}.`,
    });
  }
}

// ChartValuesFromReferences in https://github.com/fluxcd/pkg/blob/chartutil/v1.22.1/chartutil/values.go
function* checkValues(cluster: ClusterModel, release: Manifest): Iterable<Problem> {
  for (const field of itemsAt(release, 'spec', 'valuesFrom')) {
    const kind = [SECRET, CONFIG_MAP].find((candidate) => candidate.kind === knownText(release, ...field, 'kind'));
    const source = kind && !valueAt(release.body, ...field, 'optional') && visibleAt(cluster, release, field, kind);
    if (source) yield* unmet(release, field, source, namedKey(release, [...field, 'valuesKey'], 'values.yaml'));
  }
}

// makeEnvironmentVariables in https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/kubelet_pods.go
function* checkPods(cluster: ClusterModel, workload: Manifest): Iterable<Problem> {
  for (const { purpose, target, field = [] } of workloadNeeds(workload)) {
    const reference = field.slice(0, -1);
    const places =
      purpose === 'workload' && !valueAt(workload.body, ...reference, 'optional')
        ? [reference, ...itemsAt(workload, ...reference, 'items')]
        : [];
    for (const place of places) {
      const key = knownText(workload, ...place, 'key');
      const source = key !== undefined && knownText(workload, ...field) && visible(cluster, target);
      for (const problem of source ? unmet(workload, place, source, [[key]]) : []) {
        const message = `${problem.message}\nThis is not certain: a Pod or a chart in its namespace may add the key.`;
        yield isWritable(cluster, target) ? { ...problem, severity: 'warning', message } : problem;
      }
    }
  }
}

// execute in https://github.com/external-secrets/external-secrets/blob/v2.9.0/runtime/template/v2/template.go
function* checkTemplates(writer: Manifest): Iterable<Problem> {
  const data = ['spec', 'target', 'template', 'data'];
  const keys = fetchedKeys(writer);
  if (!keys) return;
  for (const name of Object.keys(objectAt(writer.body, ...data) ?? {})) {
    const field = [...data, name];
    const text = stringAt(writer.body, ...field) ?? '';
    // An action of any other shape may skip those that follow, change their dot, or quote them.
    const actions = [...text.matchAll(/\{\{-?\s*(?:\.([A-Za-z_]\w*)(?=[\s|}]))?/g)];
    const end = actions.findIndex(([, key]) => key === undefined);
    const missing = actions.slice(0, end < 0 ? undefined : end).find(([, key]) => !keys.includes(key!))?.[1];
    if (missing === undefined) continue;
    // Early releases of the operator, which lack v1, write "<no value>" instead.
    const isStrict = writer.version === 'v1';
    const outcome = isStrict ? 'its Secret is never made' : 'its Secret is never made, or gets no value there';
    yield (isStrict ? error : warning)(
      writer,
      `Its template reads .${missing}, which spec.data does not fetch, so ${outcome}.`,
      {
        field,
        hint: didYouMean(missing, keys),
      },
    );
  }
}

export const missingKey: Rule = {
  id: 'missing-key',
  summary: 'A Secret or ConfigMap lacks a key that a Flux controller, a Pod or a template reads from it.',
  inCharts: true,
  *check(cluster) {
    for (const [readers, path, required] of SECRET_REFS) {
      const field = ['spec', ...path.split('.')];
      for (const object of readers.flatMap((kind) => cluster.objects.ofKind(kind))) {
        const secret = visibleAt(cluster, object, field);
        if (secret) yield* unmet(object, field, secret, required(object, field, secret.keys, fluxOf(cluster)));
      }
    }
    for (const release of cluster.objects.ofKind(kinds.HELM_RELEASE)) yield* checkValues(cluster, release);
    for (const writer of cluster.objects.ofKind(EXTERNAL_SECRET)) yield* checkTemplates(writer);
    for (const object of cluster.objects) yield* checkPods(cluster, object);
  },
};
