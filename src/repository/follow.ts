import { ARTIFACT_GENERATOR, INPUT_PROVIDER, KUSTOMIZATION, isResourceSet } from '../flux/kinds';
import type { Lookup } from '../flux/substitution-variables';
import { afterBuild, asApplied } from '../flux/transform';
import { FluxcdkError } from '../core/errors';
import type { Finding } from '../core/finding';
import { layerName, type LayerModel, type Unseen } from '../core/fleet';
import { formatId, isKind, type GroupKind } from '../core/identity';
import { jsonEquals, valueAt } from '../core/json';
import { amended, isEncrypted, type Manifest } from '../core/manifest';
import { formatOrigin } from '../core/origin';
import { MAX_KUSTOMIZATIONS, MAX_REPEATS } from '../core/system/limits';
import { folderOf, type Build } from './build';
import type { Steps } from './steps';
import type { Expansion } from './generator-folders';
import { sourceOf } from './origin';
import type { Blank } from './problems';
import { buildResourceSet } from './resource-set';
import { artifactsMadeBy } from './sources';

export interface FollowContext {
  /** Gives one build for each of these Kustomizations. */
  build(kustomizations: readonly Manifest[], lookup: Lookup): Steps<Build[]> | Build[];
  /** Whether it is one of an app's Layers. The app wrote its folder, so it is followed wherever it is. */
  readonly isLayer: (kustomization: Manifest) => boolean;
  /** Leaves all other Kustomizations alone. */
  readonly onlyLayers?: boolean;
  /** Finds what is in the cluster apart from the layers that are followed. */
  readonly given?: Lookup;
  readonly isClusterScoped?: (kind: GroupKind) => boolean;
  /** Works out what an ArtifactGenerator makes. */
  readonly expand?: (generator: Manifest, lookup: Lookup) => Expansion;
}

export interface Followed {
  readonly layers: LayerModel[];
  /** One for each layer. */
  readonly builds: Build[];
  readonly unseen: Unseen[];
  readonly findings: Finding[];
  /** The objects that a source or a `substituteFrom` can name. */
  readonly known: Map<string, Manifest>;
}

interface Pending {
  readonly kustomization: Manifest;
  readonly parent?: string;
  /** The Kustomizations that lead to it. */
  readonly above: readonly Manifest[];
}

/** Its controller makes further objects from templates. */
const GITOPS_SET = { group: 'templates.weave.works', kind: 'GitOpsSet' };

/** Variables that are defined in terms of themselves would never settle. */
const MAX_PASSES = 8;

/**
 * Follows a cluster's Kustomizations from its entry. A source or a ConfigMap of variables may come from a layer that is
 * read later than its user, so the walk is repeated until it finds what it assumed. Only the first one builds much.
 */
export function* followCluster(entry: Manifest, context: FollowContext): Steps<Followed> {
  let earlier = new Map<string, Manifest>();
  for (let passes = 1; ; passes++) {
    const pass = new Pass(context, earlier);
    yield* pass.run(entry);
    if (pass.isSettled() || passes === MAX_PASSES) return pass.result;
    earlier = pass.result.known;
  }
}

class Pass {
  readonly result: Followed = { layers: [], builds: [], unseen: [], findings: [], known: new Map() };
  private readonly answers: { key: string; answer: Manifest | undefined }[] = [];
  private readonly followed = new Set<string>();
  private others = 0;
  private listsProviders = false;
  /** Objects that are built and still wait for their variables. */
  private unfinished?: Map<string, Manifest>;
  private level: readonly Build[] = [];

  constructor(
    private readonly context: FollowContext,
    private readonly earlier: ReadonlyMap<string, Manifest>,
  ) {}

  *run(kustomization: Manifest): Steps<void> {
    this.followed.add(layerName(kustomization.id));
    for (let pending: Pending[] = [{ kustomization, above: [] }]; pending.length > 0;) {
      const all = pending.map((each) => each.kustomization);
      const started = this.context.build(
        all.filter((each) => !isResourceSet(each)),
        this.lookup,
      );
      const builds = Array.isArray(started) ? started : yield* started;
      let next = 0;
      this.level = all.map((each) => (isResourceSet(each) ? buildResourceSet(each, this) : builds[next++]!));
      this.unfinished = undefined;
      pending = pending.flatMap((each, index) => this.addLayer(each, this.level[index]!));
    }
  }

  isSettled(): boolean {
    const isNew = (key: string): boolean => !this.earlier.has(key);
    if (this.listsProviders && providersIn(this.result.known).some(isNew)) return false;
    return this.answers.every(({ key, answer }) => jsonEquals(answer?.body, this.result.known.get(key)?.body));
  }

  /** For a ResourceSet that selects its input providers by label. */
  readonly providers = (): Manifest[] => {
    this.listsProviders = true;
    return providersIn(this.earlier).flatMap((key) => this.lookup(this.earlier.get(key)!.id) ?? []);
  };

  readonly lookup: Lookup = (id) => {
    const given = this.context.given?.(id);
    if (given) return given;
    const key = formatId(id);
    const unfinished = (): Map<string, Manifest> =>
      (this.unfinished ??= new Map(this.level.flatMap(({ objects }) => objects.map((each) => [each.key, each]))));
    const answer = this.result.known.get(key) ?? this.earlier.get(key) ?? unfinished().get(key);
    this.answers.push({ key, answer });
    return answer;
  };

  private expanded(given: Manifest, layer: string): Manifest {
    if (!this.context.expand || !isKind(given.id, ARTIFACT_GENERATOR)) return given;
    const { object, blank, finding } = this.context.expand(given, this.lookup);
    if (blank) this.result.unseen.push({ layer, ...blank });
    if (finding) this.result.findings.push({ ...finding, layer });
    return object;
  }

  /** Gives the Kustomizations that the layer brings. */
  private addLayer({ kustomization, parent, above }: Pending, build: Build): Pending[] {
    const { isClusterScoped, isLayer, onlyLayers } = this.context;
    const { layers, builds, unseen, findings, known } = this.result;
    const name = layerName(kustomization.id);
    const objects = (build.isAsWritten ? asApplied : afterBuild)(
      build.objects,
      kustomization,
      this.lookup,
      isClusterScoped,
    ).map((object) => this.expanded(object.layer === name ? object : amended(object, { layer: name }), name));
    const own = parent === undefined && !onlyLayers ? objects.find(({ key }) => key === kustomization.key) : undefined;
    const isRemote = valueAt(kustomization.body, 'spec', 'kubeConfig') !== undefined;

    const { path } = build;
    layers.push({
      name,
      kustomization: own ?? kustomization,
      ...(parent && { parent }),
      ...(path && { path }),
      objects,
    });
    builds.push(build);
    for (const finding of build.findings) findings.push({ object: kustomization.id, ...finding, layer: name });
    for (const blank of build.blanks) unseen.push({ layer: name, ...blank });

    const children: Pending[] = [];
    for (const object of objects) {
      if (!isRemote && !known.has(object.key)) known.set(object.key, object);
      for (const key of isRemote ? [] : artifactsMadeBy(object).map(formatId)) known.set(key, known.get(key) ?? object);
      const isKustomization = isKind(object.id, KUSTOMIZATION) || isResourceSet(object);
      const isOurs = isKustomization && isLayer(object);
      const blank = onlyLayers ? undefined : blankOf(object, isRemote && isKustomization && !isOurs);
      if (blank) unseen.push({ layer: name, ...blank });

      const isNew = isKustomization && !this.followed.has(layerName(object.id));
      if (onlyLayers ? !isOurs : !isNew || (isRemote && !isOurs)) continue;
      this.followed.add(layerName(object.id));
      const child = { kustomization: object, parent: name, above: [...above, kustomization] };
      if (!isOurs) checkLimits(child, ++this.others);
      children.push(child);
    }
    return children;
  }
}

function providersIn(objects: ReadonlyMap<string, Manifest>): string[] {
  return [...objects.values()].flatMap(({ id, key }) => (isKind(id, INPUT_PROVIDER) ? key : []));
}

/** With variables in their names, Kustomizations can bring each other without end. */
function checkLimits({ kustomization, above }: Pending, total: number): void {
  const refuse = (what: string): never => {
    throw new FluxcdkError(`${formatOrigin(kustomization.origin)}: ${kustomization.key} ${what}, which is the limit.`);
  };
  const folder = folderOf(kustomization);
  const isSame = (other: Manifest): boolean => !isResourceSet(other) && folderOf(other) === folder;
  if (!isResourceSet(kustomization) && above.filter(isSame).length >= MAX_REPEATS) {
    refuse(`applies ./${folder} again, below ${MAX_REPEATS} Kustomizations that do so and bring each other`);
  }
  if (total >= MAX_KUSTOMIZATIONS) {
    refuse(`gives its cluster more than ${MAX_KUSTOMIZATIONS.toLocaleString('en-US')} Kustomizations`);
  }
}

function blankOf(object: Manifest, isForAnotherFlux: boolean): Blank | undefined {
  const { id, key, origin, body } = object;
  if (sourceOf(object)?.encrypted ?? isEncrypted(body))
    return { cause: 'ciphertext', description: `${key} is encrypted.`, origin };
  if (isKind(id, GITOPS_SET)) return { cause: 'generated', description: `${key} makes further objects.`, origin };
  if (!isForAnotherFlux) return undefined;
  return { cause: 'other-source', description: `${key} is for the Flux of another cluster.`, subject: key, origin };
}
