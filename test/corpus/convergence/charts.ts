import type { ChartApis } from '../../../src/analysis/facts/charts';

/** The corpus does not hold its repositories' charts, so this stands in for them as the `charts` setting. */
export const charts: ChartApis = {
  'cert-manager': ['cert-manager.io'],
  'cloudnative-pg': ['postgresql.cnpg.io'],
  'external-secrets': ['external-secrets.io'],
  flagger: ['flagger.app'],
  'gateway-helm': ['gateway.envoyproxy.io', 'gateway.networking.k8s.io'],
  'kube-prometheus-stack': ['monitoring.coreos.com'],
  kyverno: ['kyverno.io'],
};
