import { KUSTOMIZATION } from '../flux/kinds';
import { afterBuild, asApplied } from '../flux/transform';
import { FluxcdkError } from '../core/errors';
import type { Finding } from '../core/finding';
import { layerName, type LayerModel, type Unseen } from '../core/fleet';
import { formatId, formatKind, isKind } from '../core/identity';
import { jsonEquals, valueAt, withValue } from '../core/json';
import { isUnknown, withBody, type Manifest } from '../core/manifest';
import { formatOrigin } from '../core/origin';
import { MAX_KUSTOMIZATIONS, MAX_REPEATS } from '../core/system/limits';
import type { Bootstrap } from './bootstrap';
import { folderOf, type Build } from './build';
import type { Builder, BuildRequest, Steps } from './builder';
import { sourceOf } from './origin';
import { originOfField, type Blank } from './problems';
import { artifactsMadeBy, sourceIdOf, type Lookup, type Sources } from './sources';

export interface FollowContext {
  readonly builder: Builder;
  readonly sources: Sources;
}

export interface Followed {
  readonly layers: LayerModel[];
  /** One for each layer. */
  readonly builds: Build[];
  readonly unseen: Unseen[];
  readonly findings: Finding[];
}

interface Pending {
  readonly kustomization: Manifest;
  readonly parent?: string;
  /** The folders of the Kustomizations that lead to it. */
  readonly above: readonly string[];
}

/** Kinds whose controllers make further objects from templates. */
const TEMPLATES = new Set(['ResourceSet.fluxcd.controlplane.io', 'GitOpsSet.templates.weave.works']);

/** Variables that are defined in terms of themselves would never settle. */
const MAX_PASSES = 8;

/**
 * Follows a cluster's Kustomizations from its entry. A source or a ConfigMap of variables may come from a layer that is
 * read later than its user, so the walk is repeated until it finds what it assumed. Only the first one builds much.
 */
export function* followCluster(entry: string, bootstrap: Bootstrap, context: FollowContext): Steps<Followed> {
  let earlier = new Map<string, Manifest>(bootstrap.source && [[bootstrap.source.key, bootstrap.source]]);
  for (let passes = 1; ; passes++) {
    const pass = new Pass(entry, bootstrap, context, earlier);
    yield* pass.run();
    if (pass.isSettled() || passes === MAX_PASSES) return pass.result;
    earlier = pass.known;
  }
}

class Pass {
  readonly result: Followed = { layers: [], builds: [], unseen: [], findings: [] };
  readonly known = new Map<string, Manifest>();
  private readonly answers: { key: string; answer: Manifest | undefined }[] = [];
  private readonly followed = new Set<string>();
  /** Objects that are built and still wait for their variables. */
  private readonly unfinished = new Map<string, Manifest>();

  constructor(
    private readonly entry: string,
    private readonly bootstrap: Bootstrap,
    private readonly context: FollowContext,
    private readonly earlier: ReadonlyMap<string, Manifest>,
  ) {
    if (bootstrap.source) this.known.set(bootstrap.source.key, bootstrap.source);
  }

  *run(): Steps<void> {
    const { kustomization } = this.bootstrap;
    this.followed.add(layerName(kustomization.id));
    for (let level: Pending[] = [{ kustomization, above: [] }]; level.length > 0;) {
      const requests = level.map((pending) => this.requestOf(pending));
      const builds = yield* this.context.builder.buildAll(requests.filter((request) => 'artifact' in request));
      for (const object of builds.flatMap((build) => build.objects)) this.unfinished.set(object.key, object);
      let next = 0;
      level = level.flatMap((pending, index) => {
        const request = requests[index] as BuildRequest | Build;
        if (!('artifact' in request)) return this.addLayer(pending, request);
        const path = request.artifact.repositoryPath(folderOf(request.kustomization));
        return this.addLayer(pending, builds[next++] as Build, path === '' ? '.' : path);
      });
    }
  }

  isSettled(): boolean {
    return this.answers.every(({ key, answer }) => jsonEquals(answer?.body, this.known.get(key)?.body));
  }

  private readonly lookup: Lookup = (id) => {
    const key = formatId(id);
    const answer = this.known.get(key) ?? this.earlier.get(key) ?? this.unfinished.get(key);
    this.answers.push({ key, answer });
    return answer;
  };

  /** What to build, or the outcome for a layer that cannot be. */
  private requestOf({ kustomization, parent }: Pending): BuildRequest | Build {
    const unread = (blank: Omit<Blank, 'origin'>, field: string, findings: Finding[] = []): Build => {
      const origin = originOfField(kustomization.origin, ['spec', field]);
      return { objects: [], isAsWritten: false, findings, blanks: [{ ...blank, origin }] };
    };
    const context = { bootstrap: sourceIdOf(this.bootstrap.kustomization), lookup: this.lookup };
    const source = this.context.sources.resolve(sourceIdOf(kustomization), context);
    if ('elsewhere' in source) {
      return unread({ cause: 'other-source', description: `Its files come from ${source.elsewhere}.` }, 'sourceRef');
    }
    if ('failure' in source) {
      return unread({ cause: 'build-failed', description: 'Its artifact cannot be made.' }, 'sourceRef', [
        source.failure,
      ]);
    }
    if (parent === undefined) {
      const body = withValue(kustomization.body, ['spec', 'path'], `./${this.entry}`);
      return { kustomization: withBody(kustomization, body), artifact: source.artifact };
    }
    const variable = ['path', 'components'].find((field) => isUnknown(kustomization, ['spec', field]));
    if (variable === undefined) return { kustomization, artifact: source.artifact };
    return unread(
      { cause: 'other-source', description: `Its ${variable} depends on a variable that only the cluster has.` },
      variable,
    );
  }

  /** Gives the Kustomizations that the layer brings. */
  private addLayer({ kustomization, parent, above }: Pending, build: Build, path?: string): Pending[] {
    const name = layerName(kustomization.id);
    const transform = build.isAsWritten ? asApplied : afterBuild;
    const objects = transform(build.objects, kustomization, this.lookup).map((object) => ({ ...object, layer: name }));
    const own = parent === undefined ? objects.find(({ key }) => key === kustomization.key) : undefined;
    const isRemote = valueAt(kustomization.body, 'spec', 'kubeConfig') !== undefined;

    const { layers, builds, unseen, findings } = this.result;
    layers.push({
      name,
      kustomization: own ?? kustomization,
      ...(parent && { parent }),
      ...(path && { path }),
      objects,
    });
    builds.push(build);
    for (const finding of build.findings) findings.push({ object: kustomization.id, ...finding, layer: name });
    for (const blank of [...build.blanks, ...objects.flatMap((object) => blankOf(object, isRemote) ?? [])]) {
      unseen.push({ layer: name, ...blank });
    }
    if (isRemote) return [];

    const children: Pending[] = [];
    for (const object of objects) {
      for (const key of [object.key, ...artifactsMadeBy(object).map(formatId)]) {
        if (!this.known.has(key)) this.known.set(key, object);
      }
      if (!isKind(object.id, KUSTOMIZATION) || this.followed.has(layerName(object.id))) continue;
      this.followed.add(layerName(object.id));
      const child = { kustomization: object, parent: name, above: [...above, folderOf(kustomization)] };
      checkLimits(child, this.followed.size);
      children.push(child);
    }
    return children;
  }
}

/** With variables in their names, Kustomizations can bring each other without end. */
function checkLimits({ kustomization, above }: Pending, total: number): void {
  const refuse = (what: string): never => {
    throw new FluxcdkError(`${formatOrigin(kustomization.origin)}: ${kustomization.key} ${what}, which is the limit.`);
  };
  const folder = folderOf(kustomization);
  if (above.filter((other) => other === folder).length >= MAX_REPEATS) {
    refuse(`applies ./${folder} again, below ${MAX_REPEATS} Kustomizations that do so and bring each other`);
  }
  if (total > MAX_KUSTOMIZATIONS) {
    refuse(`gives its cluster more than ${MAX_KUSTOMIZATIONS.toLocaleString('en-US')} Kustomizations`);
  }
}

function blankOf(object: Manifest, isRemote: boolean): Blank | undefined {
  const { id, key, origin } = object;
  if (sourceOf(object)?.encrypted) return { cause: 'ciphertext', description: `${key} is encrypted.`, origin };
  if (TEMPLATES.has(formatKind(id)))
    return { cause: 'generated', description: `${key} makes further objects.`, origin };
  if (!isRemote || !isKind(id, KUSTOMIZATION)) return undefined;
  return { cause: 'other-source', description: `${key} is for the Flux of another cluster.`, origin };
}
