import type { Finding } from '../../core/finding';
import type { ClusterModel } from '../../core/fleet';
import { groupBy } from '../../core/object-set';
import { formatLocation } from '../../core/origin';
import type { Repository } from '../../repository/read';

/** A cluster, and what was found while it was read. */
export interface ReadCluster extends ClusterModel {
  readonly findings?: readonly Finding[];
}

/** A repository's clusters, each saying why a layer's build failed rather than only that it did. */
export function withFailuresExplained({ fleet, findings }: Repository): ReadCluster[] {
  const errors = findings.filter(({ severity }) => severity === 'error');
  const byLayer = groupBy(errors, ({ cluster, layer }) => `${cluster} ${layer}`);
  return fleet.clusters.map((cluster) => ({
    ...cluster,
    findings: findings.filter((finding) => finding.cluster === cluster.name),
    unseen: cluster.unseen.map((item) => {
      const cause = item.cause === 'build-failed' ? byLayer.get(`${cluster.name} ${item.layer}`)?.[0] : undefined;
      const place = cause?.file === undefined ? '' : `${formatLocation({ file: cause.file, line: cause.line })}: `;
      return cause ? { ...item, description: place + cause.message.split('\n')[0] } : item;
    }),
  }));
}
