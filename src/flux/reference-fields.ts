import { CONFIG_MAP, NAMESPACE, SECRET, SERVICE_ACCOUNT, formatKind, type GroupKind } from '../core/identity';
import * as kinds from './kinds';

/** A field in which one Flux object names another. */
export interface ReferenceField {
  /** From the object's root; `*` stands for each item of a list. */
  readonly path: readonly string[];
  /** The kinds that it can name; none means any kind. */
  readonly targets: readonly GroupKind[];
  /** A bare name, `{ name }`, `{ kind, name }`, or that with an `apiVersion` which Flux needs. */
  readonly shape: 'string' | 'name' | 'kind' | 'versioned';
  /**
   * Where the target may live. `own`: beside the referrer. `lock`: anywhere, but beside it under lockdown. `free`:
   * anywhere. `explicit`: anywhere, and there is no default. `source`: beside the chart's source. `none`: it is
   * cluster-scoped.
   */
  readonly namespace: 'own' | 'lock' | 'free' | 'explicit' | 'source' | 'none';
  /** The referrer becomes ready whether or not the target exists. */
  readonly loose?: boolean;
}

function field(
  path: string,
  shape: ReferenceField['shape'],
  namespace: ReferenceField['namespace'],
  ...targets: GroupKind[]
): ReferenceField {
  return { path: ['spec', ...path.split('.')], shape, namespace, targets };
}

const secrets = (...paths: string[]): ReferenceField[] => paths.map((path) => field(path, 'name', 'own', SECRET));
const account = (path = 'serviceAccountName'): ReferenceField => field(path, 'string', 'own', SERVICE_ACCOUNT);
const loose = (reference: ReferenceField): ReferenceField => ({ ...reference, loose: true });

const ARTIFACTS = [kinds.GIT_REPOSITORY, kinds.OCI_REPOSITORY, kinds.BUCKET, kinds.EXTERNAL_ARTIFACT];
const CHART_SOURCES = [kinds.HELM_REPOSITORY, kinds.GIT_REPOSITORY, kinds.BUCKET];
const EVENT_SOURCES = kinds.FLUX_KINDS.filter((kind) => kind.group !== kinds.ALERT.group);
const CLIENT = [...secrets('secretRef', 'certSecretRef', 'proxySecretRef'), account()];
const APPLIER = [
  account(),
  ...secrets('kubeConfig.secretRef'),
  field('kubeConfig.configMapRef', 'name', 'own', CONFIG_MAP),
  field('targetNamespace', 'string', 'none', NAMESPACE),
];

// From each controller's API types, such as KustomizationSpec in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/api/v1/kustomization_types.go
const TABLE: readonly (readonly [GroupKind, readonly ReferenceField[]])[] = [
  [
    kinds.KUSTOMIZATION,
    [
      field('sourceRef', 'kind', 'lock', ...ARTIFACTS),
      field('dependsOn.*', 'name', 'free', kinds.KUSTOMIZATION),
      field('healthChecks.*', 'versioned', 'explicit'),
      field('postBuild.substituteFrom.*', 'kind', 'own', CONFIG_MAP, SECRET),
      ...secrets('decryption.secretRef'),
      account('decryption.serviceAccountName'),
      ...APPLIER,
    ],
  ],
  [
    kinds.HELM_RELEASE,
    [
      field('chart.spec.sourceRef', 'kind', 'lock', ...CHART_SOURCES),
      field('chart.spec.verify.secretRef', 'name', 'source', SECRET),
      field('chartRef', 'kind', 'lock', kinds.OCI_REPOSITORY, kinds.HELM_CHART, kinds.EXTERNAL_ARTIFACT),
      field('dependsOn.*', 'name', 'free', kinds.HELM_RELEASE),
      field('valuesFrom.*', 'kind', 'own', CONFIG_MAP, SECRET),
      field('storageNamespace', 'string', 'none', NAMESPACE),
      ...APPLIER,
    ],
  ],
  [
    kinds.GIT_REPOSITORY,
    [
      ...secrets('secretRef', 'proxySecretRef', 'verify.secretRef'),
      account(),
      field('include.*.repository', 'name', 'own', kinds.GIT_REPOSITORY),
    ],
  ],
  [kinds.OCI_REPOSITORY, [...CLIENT, ...secrets('verify.secretRef', 'verify.trustedRootSecretRef')]],
  [kinds.BUCKET, [...CLIENT, ...secrets('sts.secretRef', 'sts.certSecretRef')]],
  [kinds.HELM_REPOSITORY, secrets('secretRef', 'certSecretRef')],
  [kinds.HELM_CHART, [field('sourceRef', 'kind', 'own', ...CHART_SOURCES), ...secrets('verify.secretRef')]],
  [kinds.EXTERNAL_ARTIFACT, [loose(field('sourceRef', 'versioned', 'free'))]],
  [kinds.ARTIFACT_GENERATOR, [field('sources.*', 'kind', 'lock', ...ARTIFACTS, kinds.HELM_CHART)]],
  [
    kinds.ALERT,
    [
      field('providerRef', 'name', 'own', kinds.PROVIDER),
      loose(field('eventSources.*', 'kind', 'lock', ...EVENT_SOURCES)),
    ],
  ],
  [kinds.PROVIDER, CLIENT],
  [kinds.RECEIVER, [...secrets('secretRef'), loose(field('resources.*', 'versioned', 'lock', ...EVENT_SOURCES))]],
  [kinds.IMAGE_REPOSITORY, CLIENT],
  [kinds.IMAGE_POLICY, [field('imageRepositoryRef', 'name', 'lock', kinds.IMAGE_REPOSITORY)]],
  [
    kinds.IMAGE_UPDATE_AUTOMATION,
    [field('sourceRef', 'kind', 'lock', kinds.GIT_REPOSITORY), ...secrets('git.commit.signingKey.secretRef')],
  ],
];

const BY_KIND = new Map(TABLE.map(([kind, fields]) => [formatKind(kind), fields]));

/** The reference fields of a kind, in any of its versions. Only Flux's kinds have some. */
export function referenceFields(kind: GroupKind): readonly ReferenceField[] {
  return BY_KIND.get(formatKind(kind)) ?? [];
}
