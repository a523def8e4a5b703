import { CHART_CONTENT } from '../../flux/chart-source';
import { HELM_CHART, HELM_REPOSITORY, OCI_REPOSITORY } from '../../flux/kinds';
import { isSemverRange } from '../../flux/semver';
import type { Lookup } from '../../flux/substitution-variables';
import { formatId, isKind, type ObjectId } from '../../core/identity';
import { formatField, objectAt, stringAt, valueAt, type FieldPath } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import type { Artifact } from '../artifact';
import { childOf, clampPath, typeOf } from '../files';
import { FLUX_CONTENT } from '../other-sources/flux-artifacts';
import { describeElsewhere, sourceId, type ResolvedSource } from '../sources';
import { outsideFolder } from './archive';
import { plainUrl, type RemoteChart } from './fetch';
import type { Wanted } from './lock';
import { failure, skip } from './rendered';

/** How a cluster finds what its releases refer to. */
export interface Surroundings {
  readonly lookup: Lookup;
  resolve(source: ObjectId): ResolvedSource;
}

/** A chart that is a folder or an archive among a source's files. */
export interface LocalChart {
  readonly artifact: Artifact;
  readonly path: string;
  /** The source's URL, or else its key. */
  readonly source: string;
}

export interface ChartPlace {
  readonly from: RemoteChart | LocalChart;
  /** The release or its HelmChart, and the map in it that has `chart`, `valuesFiles` and the like. */
  readonly object: Manifest;
  readonly at: FieldPath;
  /** The release takes the source's artifact as it is, with no HelmChart in between. */
  readonly isDirect: boolean;
  /** Where the version of a remote chart is asked for. */
  readonly asker?: { readonly object: Manifest; readonly field: FieldPath };
}

function known(object: Manifest, ...field: FieldPath): string | undefined {
  if (!isUnknown(object, field)) return stringAt(object.body, ...field);
  throw skip('unknown', `Only the cluster knows ${formatField(field)} of ${object.key}.`);
}

function range(text: string): Wanted {
  if (isSemverRange(text)) return { text, is: 'range' };
  throw skip('unknown', `Its chart's version, ${text}, is no version or range.`);
}

// A digest comes before a range, and that before a tag.
// getArtifactRef in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
function wantedOf(source: Manifest): Wanted {
  const [digest, semver, tag] = ['digest', 'semver', 'tag'].map((key) => known(source, 'spec', 'ref', key));
  if (digest !== undefined) return { text: digest, is: 'digest' };
  if (semver === undefined) return { text: tag ?? 'latest', is: 'tag' };
  const filter = known(source, 'spec', 'ref', 'semverFilter');
  return { ...range(semver), ...(filter && { filter }) };
}

function remoteOf(source: Manifest, chart: Pick<RemoteChart, 'name' | 'wanted'>): RemoteChart {
  const url = known(source, 'spec', 'url') ?? '';
  if (!/^(?:oci|https?):\/\/[^/]/.test(url)) throw skip('other-source', `${source.key} has no URL that Flux can use.`);
  return { url, ...chart, isInsecure: valueAt(source.body, 'spec', 'insecure') === true };
}

// helm-controller loads an artifact as it would a chart's archive, in which the chart has a folder of its own.
// https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/loader/artifact_url.go
function chartFolderOf(artifact: Artifact): string | undefined {
  return ['', ...(artifact.list('')?.keys() ?? [])].find(
    (folder) => typeOf(artifact, childOf(folder, 'Chart.yaml')) === 'file',
  );
}

/** Follows a release's references to its chart. */
export function locateChart(release: Manifest, surroundings: Surroundings): ChartPlace {
  const idAt = (object: Manifest, ...field: FieldPath): ObjectId => {
    known(object, ...field);
    return sourceId(valueAt(object.body, ...field), object.id);
  };
  const find = (id: ObjectId): Manifest => {
    const found = surroundings.lookup(id);
    if (found) return found;
    throw skip('other-source', `Its chart comes from ${formatId(id)}, which this repository does not define.`);
  };
  const local = (id: ObjectId, path: string): LocalChart => {
    const resolved = surroundings.resolve(id);
    if ('failure' in resolved) throw skip('other-source', `Its chart cannot be had. ${resolved.failure.message}`);
    if (!('artifact' in resolved)) throw skip('other-source', `Its chart comes from ${describeElsewhere(resolved)}.`);
    const url = stringAt(surroundings.lookup(id)?.body, 'spec', 'url');
    return { artifact: resolved.artifact, path: clampPath(path), source: url ? plainUrl(url) : formatId(id) };
  };
  const built = (object: Manifest, at: FieldPath): ChartPlace => {
    const name = known(object, ...at, 'chart');
    if (name === undefined) throw skip('unknown', `${object.key} names no chart.`);
    const id = idAt(object, ...at, 'sourceRef');
    const from = isKind(id, HELM_REPOSITORY)
      ? remoteOf(find(id), { name, wanted: range(known(object, ...at, 'version') ?? '*') })
      : local(id, name);
    return { from, object, at, isDirect: false, asker: { object, field: [...at, 'version'] } };
  };

  const at = ['spec', 'chartRef'];
  if (!objectAt(release.body, ...at)) return built(release, ['spec', 'chart', 'spec']);
  const id = idAt(release, ...at);
  if (isKind(id, HELM_CHART)) return built(find(id), ['spec']);
  const given = surroundings.resolve(id);
  const isAtHand = 'artifact' in given && (given.artifact.standIns?.length || !given.artifact.isOther);
  if (!isKind(id, OCI_REPOSITORY) || (isAtHand && chartFolderOf(given.artifact) !== undefined)) {
    const whole = local(id, '');
    const path = chartFolderOf(whole.artifact) ?? '';
    // A folder that stands for the source may be the chart's own.
    if (path === '' && typeOf(whole.artifact, 'Chart.yaml') && !whole.artifact.standIns?.length) {
      const hint = 'Give the artifact one folder, with the chart in it.';
      throw failure('chart', `${formatId(id)} is not a usable chart: ${outsideFolder('Chart.yaml')}.`, {
        field: at,
        hint,
      });
    }
    return { from: { ...whole, path }, object: release, at, isDirect: true };
  }
  const source = find(id);
  const layer = known(source, 'spec', 'layerSelector', 'mediaType') ?? CHART_CONTENT;
  if (layer !== CHART_CONTENT && layer !== FLUX_CONTENT)
    throw skip('other-source', `${source.key} selects a layer that neither helm nor flux can fetch.`);
  const asker = { object: source, field: ['spec', 'ref'] };
  return { from: remoteOf(source, { wanted: wantedOf(source) }), object: release, at, isDirect: true, asker };
}
