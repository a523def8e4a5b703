import { CONFIG_MAP, NAMESPACE, SECRET, SERVICE, SERVICE_ACCOUNT, formatKind, type GroupKind } from '../core/identity';
import { stringAt } from '../core/json';
import { groupBy } from '../core/object-set';
import type { Outcome, ReferenceField, ReferenceTable } from '../core/reference-field';
import * as kinds from './kinds';

export type { ReferenceField };

type Row = readonly [GroupKind, readonly ReferenceField[]];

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

const kindsOf = (group: string, ...names: [string, ...string[]]): [GroupKind, ...GroupKind[]] =>
  names.map((kind) => ({ group, kind })) as [GroupKind, ...GroupKind[]];
const rows = (owners: readonly GroupKind[], ...fields: ReferenceField[]): Row[] => owners.map((kind) => [kind, fields]);
const outcome =
  (missing: Outcome) =>
  (reference: ReferenceField, more: Partial<ReferenceField> = {}): ReferenceField => ({
    ...reference,
    missing,
    ...more,
  });
const [unready, broken] = [outcome('unready'), outcome('broken')];

const CERT_MANAGER = 'cert-manager.io';
const EXTERNAL_SECRETS = 'external-secrets.io';
const GATEWAY_API = 'gateway.networking.k8s.io';
const KEDA = 'keda.sh';
const NETWORKING = 'networking.k8s.io';

const ISSUERS = kindsOf(CERT_MANAGER, 'Issuer', 'ClusterIssuer');
const STORES = kindsOf(EXTERNAL_SECRETS, 'SecretStore', 'ClusterSecretStore');
const GENERATORS = kindsOf(`generators.${EXTERNAL_SECRETS}`, 'Password', 'ClusterGenerator');
export const GATEWAY = { group: GATEWAY_API, kind: 'Gateway' };
const GATEWAYS = kindsOf(GATEWAY_API, 'Gateway', 'ListenerSet');
const AUTHENTICATIONS = kindsOf(KEDA, 'TriggerAuthentication', 'ClusterTriggerAuthentication');
const SCALABLE = kindsOf('apps', 'Deployment', 'StatefulSet', 'ReplicaSet');
const OPEN = { open: true };

// https://cert-manager.io/docs/usage/ingress/
const ISSUER_ANNOTATIONS = ['issuer', 'cluster-issuer'].map((key, i) =>
  broken(field('', 'string', 'own', ISSUERS[i] as GroupKind), {
    path: ['metadata', 'annotations', `${CERT_MANAGER}/${key}`],
    unless: (body) => stringAt(body, 'metadata', 'annotations', `${CERT_MANAGER}/issuer-kind`) !== undefined,
  }),
);
const CERTIFICATE_REFS = broken(field('listeners.*.tls.certificateRefs.*', 'grouped', 'free', SECRET), OPEN);
const TRIGGERS = broken(field('triggers.*.authenticationRef', 'kind', 'own', ...AUTHENTICATIONS));

// Flux's rows are from each controller's API types, such as KustomizationSpec in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/api/v1/kustomization_types.go
// Of the other kinds, only those with a Ready condition can be `unready`.
// checkReadyCondition in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/status/status.go
const TABLE: readonly Row[] = [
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

  // GetGenericIssuer in https://github.com/cert-manager/cert-manager/blob/v1.21.1/pkg/issuer/helper.go
  ...rows(
    kindsOf(CERT_MANAGER, 'Certificate'),
    unready(field('issuerRef', 'grouped', 'own', ...ISSUERS), { open: true, ordered: true }),
  ),
  // A ClusterIssuer's Secrets are in a namespace that a flag of cert-manager names, so it has no row.
  ...rows(
    [ISSUERS[0]],
    unready(field('ca.secretName', 'string', 'own', SECRET)),
    ...secrets(
      'acme.externalAccountBinding.keySecretRef',
      'vault.auth.tokenSecretRef',
      'vault.auth.appRole.secretRef',
    ).map((each) => unready(each)),
    ...secrets(
      'acme.solvers.*.dns01.cloudflare.apiTokenSecretRef',
      'acme.solvers.*.dns01.cloudDNS.serviceAccountSecretRef',
      'acme.solvers.*.dns01.route53.secretAccessKeySecretRef',
    ).map((each) => broken(each)),
  ),
  // getStore in https://github.com/external-secrets/external-secrets/blob/v2.9.0/pkg/controllers/secretstore/client_manager.go
  ...rows(
    kindsOf(EXTERNAL_SECRETS, 'ExternalSecret'),
    unready(field('secretStoreRef', 'kind', 'own', ...STORES), { ordered: true }),
    unready(field('data.*.sourceRef.storeRef', 'kind', 'own', ...STORES)),
    unready(field('dataFrom.*.sourceRef.storeRef', 'kind', 'own', ...STORES)),
    unready(field('dataFrom.*.sourceRef.generatorRef', 'versioned', 'own', ...GENERATORS), OPEN),
    unready(field('target.template.templateFrom.*.configMap', 'name', 'own', CONFIG_MAP)),
    unready(field('target.template.templateFrom.*.secret', 'name', 'own', SECRET)),
  ),
  ...rows(
    kindsOf(EXTERNAL_SECRETS, 'ClusterExternalSecret'),
    broken(field('externalSecretSpec.secretStoreRef', 'kind', 'own', ...STORES)),
  ),
  ...rows(kindsOf(EXTERNAL_SECRETS, 'PushSecret'), unready(field('secretStoreRefs.*', 'kind', 'own', ...STORES))),
  ...rows(
    [GATEWAYS[0]],
    broken(field('gatewayClassName', 'string', 'none', ...kindsOf(GATEWAY_API, 'GatewayClass'))),
    CERTIFICATE_REFS,
    ...ISSUER_ANNOTATIONS,
  ),
  ...rows(
    kindsOf(GATEWAY_API, 'ListenerSet'),
    broken(field('parentRef', 'grouped', 'free', GATEWAYS[0]), OPEN),
    CERTIFICATE_REFS,
  ),
  ...rows(
    kindsOf(GATEWAY_API, 'HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'),
    broken(field('parentRefs.*', 'grouped', 'free', ...GATEWAYS, SERVICE), OPEN),
    broken(field('rules.*.backendRefs.*', 'grouped', 'free', SERVICE), OPEN),
    broken(field('rules.*.filters.*.requestMirror.backendRef', 'grouped', 'free', SERVICE), OPEN),
  ),
  ...rows(
    kindsOf(NETWORKING, 'Ingress'),
    broken(field('ingressClassName', 'string', 'none', ...kindsOf(NETWORKING, 'IngressClass'))),
    broken(field('tls.*.secretName', 'string', 'own', SECRET)),
    ...['defaultBackend', 'rules.*.http.paths.*.backend'].map((backend) =>
      broken(field(`${backend}.service`, 'name', 'own', SERVICE), {
        // With this port, AWS's load balancer controller takes the name for that of an action.
        unless: (_, service) => stringAt(service, 'port', 'name') === 'use-annotation',
      }),
    ),
    ...ISSUER_ANNOTATIONS,
  ),
  ...rows(
    kindsOf('autoscaling', 'HorizontalPodAutoscaler'),
    broken(field('scaleTargetRef', 'versioned', 'own', ...SCALABLE), OPEN),
  ),
  ...rows(
    kindsOf('autoscaling.k8s.io', 'VerticalPodAutoscaler'),
    broken(
      field(
        'targetRef',
        'versioned',
        'own',
        ...SCALABLE,
        ...kindsOf('apps', 'DaemonSet'),
        ...kindsOf('batch', 'CronJob', 'Job'),
      ),
      OPEN,
    ),
  ),
  // checkTargetResourceIsScalable in https://github.com/kedacore/keda/blob/v2.20.2/controllers/keda/scaledobject_controller.go
  ...rows(
    kindsOf(KEDA, 'ScaledObject'),
    unready(field('scaleTargetRef', 'versioned', 'own', ...SCALABLE), OPEN),
    TRIGGERS,
  ),
  ...rows(kindsOf(KEDA, 'ScaledJob'), TRIGGERS),
  ...rows([AUTHENTICATIONS[0]], broken(field('secretTargetRef.*', 'name', 'own', SECRET))),
  // https://doc.traefik.io/traefik/reference/routing-configuration/kubernetes/crd/http/ingressroute/
  ...['traefik.io', 'traefik.containo.us'].flatMap((group) =>
    rows(
      kindsOf(group, 'IngressRoute', 'IngressRouteTCP', 'IngressRouteUDP'),
      broken(field('routes.*.services.*', 'kind', 'free', SERVICE, { group, kind: 'TraefikService' }), {
        // Such a name is that of another provider's service, as in api@internal.
        unless: (_, service) => stringAt(service, 'name')?.includes('@') === true,
      }),
    ),
  ),
  ...rows(kindsOf('apiregistration.k8s.io', 'APIService'), unready(field('service', 'name', 'explicit', SERVICE))),
];

/** By group and then by kind, so that asking for every object builds no key. */
const BY_KIND = new Map(
  [...groupBy(TABLE, ([kind]) => kind.group)].map(([group, own]) => [
    group,
    new Map(own.map(([{ kind }, fields]) => [kind, fields])),
  ]),
);
const NONE: readonly ReferenceField[] = [];

/** The reference fields of a kind, in any of its versions. Those of the project's `own` table replace ours. */
export function referenceFields(kind: GroupKind, own?: ReferenceTable): readonly ReferenceField[] {
  const known = BY_KIND.get(kind.group)?.get(kind.kind) ?? NONE;
  const added = own?.size ? own.get(formatKind(kind)) : undefined;
  if (!added) return known;
  return [...known.filter(({ path }) => !added.some((each) => each.path.join() === path.join())), ...added];
}

/** Whether the table covers an API group. What its controllers make is known too. */
export function isKnownGroup(group: string): boolean {
  return BY_KIND.has(group);
}
