export interface WellKnownChart {
  /** API groups, or single kinds as `Kind.group`. */
  readonly apis: readonly string[];
  /** Values of which one has to be true, for a chart that leaves its CRDs out by default. */
  readonly optIn?: readonly string[];
  /** Part of its repository's URL, for a name that other charts have too. */
  readonly from?: string;
}

const installs = (...apis: string[]): WellKnownChart => ({ apis });

const PROMETHEUS = installs('monitoring.coreos.com');
const KYVERNO = installs('kyverno.io', 'policies.kyverno.io', 'reports.kyverno.io', 'wgpolicyk8s.io');
const KARPENTER = installs('karpenter.sh', 'karpenter.k8s.aws');
const TRAEFIK = installs('traefik.io', 'traefik.containo.us', 'hub.traefik.io');
const TERRAFORM = installs('infra.contrib.fluxcd.io');
const VICTORIA_METRICS = installs('operator.victoriametrics.com');
const NOTHING = installs();

/** By chart name. A chart that is not here may install anything, so a wrong entry does more harm than a missing one. */
export const WELL_KNOWN_CHARTS: Readonly<Record<string, WellKnownChart>> = {
  'actions-runner-controller': installs('actions.summerwind.dev'),
  'argo-cd': installs('Application.argoproj.io', 'ApplicationSet.argoproj.io', 'AppProject.argoproj.io'),
  'aws-load-balancer-controller': installs('elbv2.k8s.aws'),
  base: {
    ...installs('networking.istio.io', 'security.istio.io', 'telemetry.istio.io', 'extensions.istio.io'),
    from: 'istio',
  },
  'cert-manager': { ...installs('cert-manager.io', 'acme.cert-manager.io'), optIn: ['crds.enabled', 'installCRDs'] },
  cilium: installs('cilium.io'),
  'cloudnative-pg': installs('postgresql.cnpg.io'),
  coredns: NOTHING,
  descheduler: NOTHING,
  'external-dns': { ...installs('externaldns.k8s.io'), from: 'kubernetes-sigs' },
  'external-secrets': installs('external-secrets.io', 'generators.external-secrets.io'),
  flagger: installs('flagger.app'),
  'flux-operator': installs('fluxcd.controlplane.io'),
  'gateway-helm': installs('gateway.envoyproxy.io', 'gateway.networking.k8s.io'),
  'gha-runner-scale-set-controller': installs('actions.github.com'),
  'grafana-operator': installs('grafana.integreatly.org'),
  'ingress-nginx': NOTHING,
  karpenter: KARPENTER,
  'karpenter-crd': KARPENTER,
  keda: installs('keda.sh', 'eventing.keda.sh'),
  'kube-prometheus-stack': PROMETHEUS,
  kyverno: KYVERNO,
  'linkerd-crds': installs('linkerd.io', 'policy.linkerd.io', 'workload.linkerd.io'),
  longhorn: installs('longhorn.io'),
  metallb: installs('metallb.io'),
  'metrics-server': NOTHING,
  'node-feature-discovery': installs('nfd.k8s-sigs.io'),
  'opentelemetry-operator': installs('opentelemetry.io'),
  podinfo: NOTHING,
  'prometheus-operator-crds': PROMETHEUS,
  reloader: NOTHING,
  'rook-ceph': installs('ceph.rook.io', 'objectbucket.io'),
  'sealed-secrets': installs('SealedSecret.bitnami.com'),
  'secrets-store-csi-driver': installs('secrets-store.csi.x-k8s.io'),
  'silence-operator': installs('Silence.observability.giantswarm.io', 'Silence.monitoring.giantswarm.io'),
  snapscheduler: installs('snapscheduler.backube'),
  'snapshot-controller': installs('snapshot.storage.k8s.io', 'groupsnapshot.storage.k8s.io'),
  'strimzi-kafka-operator': installs('kafka.strimzi.io', 'core.strimzi.io'),
  'tf-controller': TERRAFORM,
  'tofu-controller': TERRAFORM,
  traefik: TRAEFIK,
  'trivy-operator': installs('aquasecurity.github.io'),
  'trust-manager': installs('trust.cert-manager.io'),
  'vault-secrets-operator': { ...installs('secrets.hashicorp.com'), from: 'hashicorp' },
  velero: installs('velero.io'),
  'victoria-metrics-k8s-stack': VICTORIA_METRICS,
  'victoria-metrics-operator': VICTORIA_METRICS,
  volsync: installs('volsync.backube'),
};
