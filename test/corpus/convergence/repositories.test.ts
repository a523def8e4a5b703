import { withChartApis } from '../../../src/analysis/facts/charts';
import { readRepository } from '../../../src/repository/read';
import { convergenceRules } from '../../../src/analysis/rules/convergence';
import { runRules } from '../../../src/analysis/rules/run';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { corpus } from '../../support/files';
import { charts } from './charts';

async function findingsOf(name: string, entry?: string): Promise<string[]> {
  const root = corpus('repos', name);
  const { fleet } = await readRepository({ root, entries: entry ? [corpus('repos', name, entry)] : undefined });
  expect(fleet.clusters.length).toBeGreaterThan(0);
  return fleet.clusters
    .flatMap((cluster) =>
      runRules(convergenceRules, withChartApis(cluster, charts), { catalog: catalogFor(cluster.objects) }),
    )
    .map(({ severity, rule, layer }) => `${severity} ${rule} ${layer}`);
}

test.each(['flux2-kustomize-helm-example', 'flux2-multi-tenancy', 'aws-flux-eks-gitops-config'])(
  '%s converges at the first try',
  async (name) => expect(await findingsOf(name)).toEqual([]),
);

test.each([
  ['onedr0p-home-ops', 'kubernetes/flux/cluster', 'warning crd-not-ready cert-manager/cert-manager'],
  ['onedr0p-home-ops-2023', 'kubernetes/flux', 'warning crd-not-ready cluster-apps'],
  ['equinor-radix-flux', 'clusters/production', 'warning converges-after-retries gateway-lb'],
])('%s runs a real cluster, and gets a page of warnings at most', async (name, entry, known) => {
  const findings = await findingsOf(name, entry);
  expect(findings.filter((finding) => finding.startsWith('error'))).toEqual([]);
  expect(findings).toContain(known);
  expect(findings.length).toBeLessThan(20);
});
