import { unknownRules } from '../../analysis/rules/unknown-rules';
import { applyLevels } from '../../repository/settings/levels';
import { loadSettings } from '../../repository/settings/settings';
import type { Repository } from '../../repository/read';
import { checkCluster, checkFleet } from '../../analysis/rules';
import { catalogFor } from '../../kubernetes/catalog';
import { isInside } from '../../core/system/paths';
import type { LoadedCrds } from '../../repository/crds';
import { withChartApis } from '../../analysis/facts/charts';
import { withPatchedEnums } from '../../analysis/facts/flux-schemas';
import type { LintOptions, LintResult } from './types';

/** Runs every rule on a repository that has been read. */
export function lintRepository(
  { fleet, findings: reading, root }: Repository,
  crds: LoadedCrds,
  options: Pick<LintOptions, 'rules' | 'charts'> = {},
): LintResult {
  const settings = loadSettings(isInside(root, process.cwd()) ? process.cwd() : root);
  const checked = fleet.clusters.flatMap((read) => {
    const cluster = withChartApis(read, options.charts ?? settings.charts);
    const catalog = withPatchedEnums(catalogFor(cluster.objects, { crds: crds.definitions }), cluster);
    return checkCluster(cluster, catalog);
  });
  const levels = options.rules ? { rules: options.rules } : settings;
  const misspelt = unknownRules(
    levels,
    fleet.clusters.map(({ objects }) => objects.all),
  );
  return {
    findings: applyLevels(crds.findings.concat(reading, checked, checkFleet(fleet.clusters), misspelt), levels.rules),
    notChecked: fleet.clusters.flatMap(({ name, unseen }) =>
      unseen.map(({ cause, description, layer, origin }) => ({
        cause,
        description,
        cluster: name,
        layer,
        ...origin.locate(),
      })),
    ),
    clusters: fleet.clusters.map(({ name, layers, objects }) => ({
      name,
      layers: layers.length,
      objects: objects.all.length,
    })),
  };
}
