import { describeFlux, fluxOf } from '../../../flux/releases';
import { compareReleases, minorOf } from '../../../core/version';
import { warning, type Rule } from '../rule';

// kubernetesConstraints in https://github.com/fluxcd/flux2/blob/v2.9.4/cmd/flux/check.go, as in 2.8
const OLDEST_KUBERNETES = '1.33';

export const versionMismatch: Rule = {
  id: 'version-mismatch',
  summary: 'A Cluster names another Flux than its files install, or a Kubernetes that its Flux does not support.',
  *check(cluster) {
    const flux = fluxOf(cluster);
    const { found, releases } = flux;
    const holder = found && cluster.objects.get(found.holder);
    if (!holder) return;
    const isExact =
      releases.length === 1 && flux.version.includes(releases[0]!) && found.version.includes(found.releases[0]!);
    const name = (release: string): string => (isExact ? release : minorOf(release));
    if (!found.releases.some((release) => releases.map(name).includes(name(release)))) {
      const message = `This installs Flux ${found.version}, while the Cluster says ${flux.version} and is judged by ${describeFlux(flux)}.`;
      yield warning(holder, message, { hint: "Leave the Cluster's flux.version out, and it is read from here." });
    }
    const { kubernetes = OLDEST_KUBERNETES } = cluster;
    if (compareReleases(kubernetes, OLDEST_KUBERNETES) < 0 && compareReleases(found.releases[0]!, '2.8') >= 0)
      yield warning(
        holder,
        `Flux ${found.version} asks for Kubernetes ${OLDEST_KUBERNETES} or later, and the cluster runs ${kubernetes}.`,
      );
  },
};
