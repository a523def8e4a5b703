import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { posix } from 'node:path';
import {
  GitRepository,
  HelmRepository,
  OCIRepository,
  type GitRepositorySpec,
  type HelmReleaseSpec,
  type HelmRepositorySpec,
  type OCIRepositorySpec,
} from '../../../imports/flux';
import { FluxcdkError } from '../../core/errors';
import { CHART_CONTENT } from '../../flux/chart-source';
import type { ConstructOf } from '../resource/reference';
import type { ObjectMeta } from '../resource/resource';
import { merge } from './defaults';
import { checkProps } from './known-props';
import { defaultsAt, nearest } from './parts';

export type SourceOf<Kind extends string> = ConstructOf<'source.toolkit.fluxcd.io', Kind>;

/** A source that is made elsewhere, as Flux names it. */
export interface NamedSource<Kind extends string> {
  readonly apiVersion?: string;
  readonly kind: Kind;
  readonly name: string;
  /** @default that of the release */
  readonly namespace?: string;
  readonly node?: never;
}

/** A source that the release does not make itself. */
export type GivenSource<Kind extends string> = SourceOf<Kind> | NamedSource<Kind>;

/** Where a chart comes from. A URL makes a source beside the release; any other source is used as it is. */
export type ChartSource =
  | string
  | { readonly repository: string | GivenSource<'HelmRepository'>; readonly name: string }
  | { readonly git: string | GivenSource<'GitRepository' | 'Bucket'>; readonly path: string; readonly branch?: string }
  | GivenSource<'OCIRepository' | 'HelmChart' | 'ExternalArtifact' | 'HelmRepository'>;

/** More fields for the source that a HelmApp makes, such as `secretRef` or `verify`. */
export type SourceSpec = Partial<
  Omit<OCIRepositorySpec, 'url'> | Omit<HelmRepositorySpec, 'url'> | Omit<GitRepositorySpec, 'url'>
>;

export interface SourceRequest {
  readonly chart: ChartSource;
  /** The chart's name, for a repository that is given alone. */
  readonly name: string;
  readonly version?: string;
  readonly spec?: SourceSpec;
  readonly metadata: ObjectMeta & { readonly name: string };
}

export interface ChartPointer {
  /** A chart of this repository has the cluster's own source, which is no construct. */
  readonly source?: ApiObject;
  readonly spec: Pick<HelmReleaseSpec, 'chart' | 'chartRef'>;
}

export const CHART_LAYER = { mediaType: CHART_CONTENT, operation: 'copy' };
const EXACT_VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;
// A hyphen makes a range only after a wildcard: `2024-01-02` is a tag.
const RANGE = /^[\s<>=!~^*]|^v?(\d+|[xX])(\.(\d+|[xX*])){0,2}($|[\s,|]|(?<=[xX*])-)/;
const COMMIT = /^[0-9a-f]{40}$/;

/** Makes the source that a chart needs, if it has none yet, and gives the release's fields that point to it. */
export function pointToChart(scope: Construct, request: SourceRequest): ChartPointer {
  const { chart, version, metadata } = request;
  const refuse = (problem: string): never => {
    throw new FluxcdkError(`HelmApp ${metadata.name}: ${problem}`);
  };
  if (version !== undefined && typeof version !== 'string')
    refuse('its version has to be a string: as a number, 1.10 is 1.1.');
  const specOf = <Spec extends object>(own: Partial<Spec>): Spec =>
    merge({ ...own, ...defaultsAt(scope).source }, request.spec) as Spec;
  const given = (source: unknown, takesVersion: boolean): ApiObject => {
    const isNamed = typeof (source as Partial<NamedSource<string>> | undefined)?.kind === 'string';
    if (!isNamed && !Construct.isConstruct(source)) refuse('its chart needs a URL or a source construct.');
    if (request.spec) refuse('`source` is for the source that it makes itself. Set those fields on your own source.');
    if (version !== undefined && !takesVersion) refuse('its source decides the version. Set it there.');
    return source as ApiObject;
  };
  const templated = (source: ApiObject, spec: object): ChartPointer => ({
    source,
    spec: { chart: { spec: { ...spec, sourceRef: source } } } as unknown as ChartPointer['spec'],
  });
  const direct = (source: ApiObject): ChartPointer => ({
    source,
    spec: { chartRef: source } as unknown as ChartPointer['spec'],
  });

  if (typeof chart === 'string' && /^\.\.?(?:\/|$)/.test(chart)) return pointToFolder(scope, chart, request, refuse);
  if (typeof chart === 'string') {
    if (!chart.startsWith('oci://')) {
      refuse(
        `a chart given as text starts with oci://, or with ./ if it is in this repository. For a Helm repository, give { repository, name }.`,
      );
    }
    const spec = specOf<OCIRepositorySpec>({
      url: chart,
      layerSelector: CHART_LAYER as OCIRepositorySpec['layerSelector'],
    });
    const ref = spec.ref && version === undefined ? spec.ref : { ...ociRef(version ?? '*'), ...spec.ref };
    return direct(new OCIRepository(scope, metadata.name, { metadata, spec: { ...spec, ref } }));
  }
  if (typeof chart !== 'object' || chart === null) return refuse('it needs a `chart`.');
  if ('node' in chart || 'kind' in chart) {
    const isRepository = chart.kind === 'HelmRepository';
    const source = given(chart, isRepository);
    return isRepository ? templated(source, { chart: request.name, version }) : direct(source);
  }
  const owner = `The chart of HelmApp ${metadata.name}`;
  if ('repository' in chart) {
    checkProps(owner, chart, { repository: 'any', name: 'any' }, { required: ['name'] });
    const { repository: url, name } = chart;
    if (typeof url !== 'string') return templated(given(url, true), { chart: name, version });
    if (url.startsWith('oci://'))
      return pointToChart(scope, { ...request, chart: `${url.replace(/\/$/, '')}/${name}` });
    const source = new HelmRepository(scope, metadata.name, { metadata, spec: specOf<HelmRepositorySpec>({ url }) });
    return templated(source, { chart: name, version });
  }

  const otherwise = 'Give { repository, name } or { git, path }.';
  checkProps(owner, chart, { git: 'any', path: 'any', branch: 'any' }, { required: ['git', 'path'], otherwise });
  const fromGit = folderSpec(chart.path);
  if (chart.branch !== undefined && (version !== undefined || typeof chart.git !== 'string')) {
    refuse('`branch` goes with a Git URL and no `version`.');
  }
  if (typeof chart.git !== 'string') return templated(given(chart.git, false), fromGit);
  const spec = specOf<GitRepositorySpec>({ url: chart.git });
  const ref = { ...gitRef(version, chart.branch ?? (spec.ref ? undefined : 'main')), ...spec.ref };
  return templated(new GitRepository(scope, metadata.name, { metadata, spec: { ...spec, ref } }), fromGit);
}

// Without `Revision`, an edit in git ships only when the chart's own version changes.
const folderSpec = (chart: string) => ({ chart, reconcileStrategy: 'Revision' });

/** A chart that Flux reads from the cluster's own source. `folder` starts at the app's root. */
function pointToFolder(
  scope: Construct,
  folder: string,
  { version, spec }: SourceRequest,
  refuse: (problem: string) => never,
): ChartPointer {
  const cluster = nearest(scope, 'cluster')?.part;
  if (!cluster) return refuse('a chart in this repository needs a Cluster, whose source Flux reads it from.');
  const { kind, name, namespace } = cluster.source;
  if (kind !== 'GitRepository' && kind !== 'Bucket')
    refuse(`Flux reads a chart's folder only from a GitRepository or a Bucket, not from the cluster's ${kind}.`);
  if (version !== undefined || spec) refuse('a chart in this repository takes neither `version` nor `source`.');
  const path = posix.join(cluster.pathPrefix, folder).replace(/\/$/, '');
  if (path.split('/')[0] === '..') refuse(`${folder} lies outside the repository.`);
  const chart = { spec: { ...folderSpec(path === '.' ? './' : `./${path}`), sourceRef: { kind, name, namespace } } };
  return { spec: { chart } as ChartPointer['spec'] };
}

function gitRef(version: string | undefined, branch: string | undefined): GitRepositorySpec['ref'] {
  if (version === undefined) return { branch };
  return COMMIT.test(version) ? { commit: version } : tagOrRange(version);
}

function tagOrRange(version: string): { tag: string } | { semver: string } {
  return !EXACT_VERSION.test(version) && RANGE.test(version) ? { semver: version } : { tag: version };
}

export function ociRef(version: string): OCIRepositorySpec['ref'] {
  if (version.startsWith('sha256:')) return { digest: version };
  // A variable may hold a version or a range, and `semver` takes both.
  if (version.includes('${')) return { semver: version };
  // A tag cannot hold a plus sign, so Helm pushes build metadata after an underscore.
  return EXACT_VERSION.test(version) ? { tag: version.replace('+', '_') } : tagOrRange(version);
}
