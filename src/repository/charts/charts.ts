import { postRendersHooks } from '../../flux/flags';
import { releaseOf, skipsCrds } from '../../flux/release';
import type { ClusterModel, ReleaseModel } from '../../core/fleet';
import { CRD } from '../../core/identity';
import { valueAt } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { memoize } from '../../core/memoize';
import { emitDocument } from '../../core/yaml/emit';
import { kubernetesOf, servedApis } from '../../kubernetes/releases';
import { shared, together, type Steps } from '../steps';
import { digestOfFiles, keyOf } from '../cache';
import { filesBelow, typeOf } from '../files';
import { installed } from './installed';
import { ChartLoader } from './load';
import { locateChart, type Surroundings } from './locate';
import type { Pin } from './lock';
import { postRender } from './post-render';
import { ANY_PATCH, template, templateKey, type Templated, type TemplateRequest } from './render';
import { Unrendered, failure, skip } from './rendered';
import type { Failed, Prepared, Rendered, RenderRequest, Skipped } from './rendered';
import type { ChartStore } from './store';
import { couldAskFor, looksUp, traitsOf, traitsOfChart, type Traits } from './templates';
import { valuesOf } from './values';

export interface ChartsContext extends Surroundings {
  readonly cluster: ClusterModel;
  readonly store: ChartStore;
  readonly helmVersion: () => Steps<string>;
  /** Where its lock is or would be: below the root, and on disk. */
  readonly lockFile: string;
  readonly lockPath: string;
  readonly lock: readonly Pin[];
  /** The lock names a cluster by its folder, since every command agrees on that. */
  readonly lockName: string;
}

/** What the lock should hold for a release, and what kept its chart from being read. */
export interface Resolved {
  readonly pins: readonly Pin[];
  readonly problem?: Failed | Skipped;
}

interface Inputs extends Prepared {
  readonly request: Omit<TemplateRequest, 'apis' | 'kubeVersion'>;
}

/** Gets and renders the charts of one cluster's releases, as Flux would. */
export class Charts {
  private readonly templated = new Map<string, () => Steps<Templated>>();
  private readonly traits = new Map<string, Traits>();
  private readonly loaderOf = memoize((release: Manifest) => new ChartLoader(this.context, this.userOf(release)));
  private readonly inputsOf = memoize((release: Manifest) => shared(this.gather(release)));

  constructor(readonly context: ChartsContext) {}

  /** How the lock names a release. */
  userOf({ id }: Manifest): string {
    return `${this.context.lockName} ${id.namespace}/${id.name}`;
  }

  /** Works out a release's part of a new lock. It keeps what fits of `lock`. */
  *resolve(release: Manifest, store: ChartStore, lock = this.context.lock): Steps<Resolved> {
    const loader = new ChartLoader({ ...this.context, store }, this.userOf(release), lock);
    const result = yield* this.settled(release, loader.load(release, this.context), loader);
    return { pins: loader.pins, ...('status' in result && { problem: result }) };
  }

  /** The digest of what is here of a chart's files. It shows an edit to one that cannot be read whole. */
  digestOfPart(release: Manifest): string | undefined {
    try {
      const { from } = locateChart(release, this.context);
      if (!('artifact' in from)) return undefined;
      const { artifact, path } = from;
      const files = typeOf(artifact, path) === 'file' ? [path] : [...filesBelow(artifact, path)];
      return digestOfFiles(new Map(files.map((file) => [file, artifact.read(file)])));
    } catch (error) {
      if (error instanceof Unrendered) return undefined;
      throw error;
    }
  }

  prepare(releases: readonly Manifest[]): Steps<(Prepared | Failed | Skipped)[]> {
    return together(releases.map((release) => this.settled(release, this.inputsOf(release)())));
  }

  render(requests: readonly RenderRequest[]): Steps<Rendered[]> {
    return together(requests.map((request) => this.settled(request.release, this.renderOne(request))));
  }

  private *settled<Result>(
    release: Manifest,
    steps: Steps<Result>,
    loader = this.loaderOf(release),
  ): Steps<Result | Failed | Skipped> {
    try {
      return yield* steps;
    } catch (error) {
      if (!(error instanceof Unrendered)) throw error;
      const { isLocked } = loader;
      const { outcome } = error;
      return outcome.status === 'failed' ? { object: release, ...outcome, isLocked } : { ...outcome, isLocked };
    }
  }

  private *gather(release: Manifest): Steps<Inputs> {
    const loader = this.loaderOf(release);
    const chart = yield* loader.load(release, this.context);
    const names = [
      ['metadata', 'name'],
      ['metadata', 'namespace'],
      ['spec', 'releaseName'],
      ['spec', 'targetNamespace'],
    ];
    if (names.some((field) => isUnknown(release, field))) {
      throw skip('unknown', "Only the cluster knows the release's name or namespace.");
    }
    const values = valuesOf(release, this.context.lookup);
    if (!this.traits.has(chart.digest)) this.traits.set(chart.digest, traitsOfChart(chart.files));
    const texts = [this.traits.get(chart.digest)!, traitsOf([emitDocument(values.values)])];
    const asksFor = (api: string): boolean => couldAskFor(texts, api);
    const { name, targetNamespace } = releaseOf(release);
    const request = {
      chart,
      values,
      name,
      namespace: targetNamespace || 'default',
      skipsCrds: skipsCrds(release),
      mayBeRandom: texts.some(({ isRandom }) => isRandom),
      asksFor,
    };
    const after = ['postRenderers', 'postRenderStrategy', 'commonMetadata', 'install', 'upgrade'].map((key) =>
      valueAt(release.body, 'spec', key),
    );
    const { version, appVersion, digest, standIns, files } = chart;
    return {
      status: 'prepared',
      chart: { name: chart.name, version, appVersion, digest, isLocked: loader.isLocked, standIns, files: () => files },
      key: keyOf(
        digest,
        values,
        name,
        targetNamespace,
        release.key,
        after,
        postRendersHooks(this.context.cluster, release),
      ),
      ...values,
      asksFor,
      request,
    };
  }

  private *renderOne({
    release,
    apis = [],
    kubeVersion = kubernetesOf(this.context.cluster),
  }: RenderRequest): Steps<Rendered> {
    const inputs = yield* this.inputsOf(release)();
    const request: TemplateRequest = {
      ...inputs.request,
      apis: [...new Set([...servedApis(kubeVersion), ...apis])].filter(inputs.request.asksFor).sort(),
      kubeVersion: /^v?\d+\.\d+$/.test(kubeVersion) ? kubeVersion + ANY_PATCH : kubeVersion,
    };
    const key = templateKey(request);
    const helmVersion = yield* this.context.helmVersion();
    if (!this.templated.has(key)) this.templated.set(key, shared(template(request, key, helmVersion)));
    const result = yield* this.templated.get(key)!();
    const isUncertain = inputs.isOpen || inputs.unknown.length > 0;
    if ('error' in result) throw templateFailure(result.error, request, release, isUncertain);
    const objects = yield* postRender(result.objects, release, {
      isCertain: !isUncertain,
      withHooks: postRendersHooks(this.context.cluster, release),
    });
    const model: ReleaseModel = {
      release,
      chart: inputs.chart,
      objects: installed(objects, release, request.namespace, this.context.cluster.objects.ofKind(CRD)),
      isUncertain,
    };
    return { status: 'rendered', model };
  }
}

function templateFailure(
  cause: string,
  { chart }: TemplateRequest,
  release: Manifest,
  isUncertain: boolean,
): Unrendered {
  const message = `The chart ${chart.name} ${chart.version} cannot be rendered: ${cause}`;
  if (cause.startsWith('chart requires kubeVersion'))
    return failure('kube-version', message.replace(new RegExp(`\\${ANY_PATCH}$`), ''));
  if (cause.startsWith('release name')) return skip('unknown', 'Helm does not take its release name.');
  // The value that a template trips over, as far down as the release sets it.
  const named = /at <\$?\.Values\.([\w.]+)>/.exec(cause)?.[1]?.split('.') ?? [];
  const field = ['spec', 'values', ...named];
  while (field.length > 1 && valueAt(release.body, ...field) === undefined) field.pop();
  // Helm parses every template before it looks at a value.
  const isCertain = cause.startsWith('parse error') || (!isUncertain && !looksUp(chart.files, cause));
  return failure('template', message, { isCertain, ...(field.length > 1 && { field }) });
}
