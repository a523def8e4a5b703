import { unpinnedChart } from '../analysis/rules/synth';
import type { Finding } from '../core/finding';
import { withValue, type JsonObject } from '../core/json';
import type { Manifest } from '../core/manifest';
import type { Origin } from '../core/origin';
import { findingsOf, warning, type Problem } from '../core/rule';
import { HELM_RELEASE, OCI_REPOSITORY } from '../flux/kinds';
import { isKind } from '../core/identity';
import type { Charts } from '../repository/charts/charts';
import { addressOf } from '../repository/charts/fetch';
import { locateChart, type ChartPlace } from '../repository/charts/locate';
import { LOCK_FILE, isExact, pinFor } from '../repository/charts/lock';
import { Unrendered } from '../repository/charts/rendered';

export interface Pinned {
  /** For each object that asks for a range, how it comes to ask for the locked version. */
  readonly edits: ReadonlyMap<Origin, (body: JsonObject) => JsonObject>;
  /** The locked version of each release that has one. */
  readonly versions: ReadonlyMap<Origin, string>;
  readonly findings: readonly Finding[];
}

function placeOf(release: Manifest, { context }: Charts): ChartPlace | undefined {
  try {
    return locateChart(release, context);
  } catch (error) {
    // It is listed as not checked when the files are read back.
    if (error instanceof Unrendered) return undefined;
    throw error;
  }
}

// A tag may differ from its chart's version by a leading v, which `semver` passes over, as it does build metadata.
const refOf = (version: string): JsonObject =>
  version.includes('+') ? { tag: version.replaceAll('+', '_') } : { semver: version };

/** Puts the locked versions in place of a cluster's ranges, if it pins, and warns of the charts that Flux may move. */
export function pinVersions(charts: Charts, isPinned: boolean): Pinned {
  const { cluster, lock } = charts.context;
  const edits = new Map<Origin, (body: JsonObject) => JsonObject>();
  const versions = new Map<Origin, string>();
  const problems: Problem[] = [];
  for (const release of cluster.objects.ofKind(HELM_RELEASE)) {
    const { from, asker } = placeOf(release, charts) ?? {};
    if (!asker || !from || !('url' in from) || !from.wanted) continue;
    const { wanted } = from;
    const isOpen = wanted.text === (wanted.is === 'tag' ? 'latest' : '*');
    const isRange = wanted.is === 'range' && !isExact(wanted.text);
    const { object, field } = asker;
    const version = pinFor(lock, addressOf(from), charts.userOf(release), wanted)?.version;
    if (version) versions.set(release.origin, version);
    if (isPinned && isRange && version) {
      const value = isKind(object.id, OCI_REPOSITORY) ? refOf(version) : version;
      edits.set(object.origin, (body) => withValue(body, field, value));
    } else if (isPinned && isRange) {
      const effect = isOpen ? 'every new version, majors included' : `any new version in ${wanted.text}`;
      const message = `Its chart is not in ${LOCK_FILE} yet, so Flux would install ${effect}.`;
      problems.push(warning(object, message, { field, hint: 'Run `fluxcdk lock`, and synth again.' }));
    } else if (isOpen) {
      const message = 'Its chart has no version, so Flux installs every new one, majors included.';
      problems.push(warning(object, message, { field, hint: "Give it a version, or a range such as '1.x'." }));
    }
  }
  return { edits, versions, findings: findingsOf(problems, unpinnedChart) };
}
