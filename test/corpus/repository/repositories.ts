import * as fs from 'node:fs';
import { corpus, tempDir } from '../../support/files';

export const FULL = process.env.FLUXCDK_FULL === '1';

/** For each repository of the corpus, its clusters and the CRDs that match the versions it runs. */
export const REPOSITORIES = {
  'flux2-kustomize-helm-example': { clusters: ['production', 'staging'], crds: ['cert-manager', 'gateway-api'] },
  'flux2-multi-tenancy': { clusters: ['production', 'staging'], crds: ['flux-2.0', 'kyverno'] },
  'aws-flux-eks-gitops-config': { clusters: ['production', 'test'], crds: ['flux-2.0', 'flagger'] },
  'onedr0p-home-ops': {
    clusters: ['cluster'],
    crds: ['flux-2.9', 'cert-manager', 'gateway-api', 'prometheus-operator'],
  },
  'onedr0p-home-ops-2023': { clusters: ['flux'], crds: ['flux-2.0', 'cert-manager', 'prometheus-operator'] },
  'equinor-radix-flux': {
    clusters: ['c2-production', 'c3', 'development', 'monitoring', 'playground', 'production'],
    crds: ['cert-manager', 'gateway-api', 'istio', 'keda', 'prometheus-operator', 'velero'],
  },
};

export type RepositoryName = keyof typeof REPOSITORIES;
export const NAMES = Object.keys(REPOSITORIES) as RepositoryName[];

export function copyOf(name: RepositoryName): string {
  const folder = tempDir();
  fs.cpSync(corpus('repos', name), folder, { recursive: true });
  return folder;
}
