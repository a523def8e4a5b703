// A commit does not reach a layer in one piece. Its files come from its source, its spec from its parent, and its
// variables from whichever layer applies them. A *mixed state* is a reconciliation in which some of these still *lag*.
// A new revision wakes all Kustomizations of a source at once: requestsForRevisionChangeOf in
// https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_indexers.go
import { FLUX_NAMESPACE, type LayerModel } from '../../core/fleet';
import { formatId, type ObjectId } from '../../core/identity';
import { jsonEquals, listAt, stringAt, valueAt } from '../../core/json';
import { withBody, type Manifest } from '../../core/manifest';
import { isResourceSet } from '../../flux/kinds';
import type { Lookup } from '../../flux/substitution-variables';
import { rebuild } from '../../repository/rebuild';
import { sourceIdOf } from '../../repository/sources';
import { isSuspended } from '../facts/kinds';
import { madeWithOtherInputs } from './lagging-inputs';
import { counterpart } from './pairs';
import { whyNotUpdated } from './policy';
import { isRefused, type Judge } from './refusals';
import type { Placed, Side } from './side';
import { Waits, haveOneSource } from './waits';

export interface Lag {
  readonly layer: LayerModel;
  readonly what: 'spec' | 'variables' | 'source' | 'files' | 'inputs';
  /** The object that is still the old one. */
  readonly key?: string;
  /** The layer that applies the new one. */
  readonly writer?: LayerModel;
}

export interface MixedState {
  readonly kustomization: Manifest;
  /** There are none if only the cluster can tell what it builds. */
  readonly objects?: ReadonlyMap<string, Placed>;
  /** Without the first, the state would not come about. */
  readonly lags: readonly [Lag, ...Lag[]];
  /** Flux prunes only after it has applied everything. */
  applies(): boolean;
}

/** What the cluster may hold of an object while the commit arrives. */
interface Version {
  readonly manifest: Manifest;
  readonly lags: readonly Lag[];
}

/** A source or a holder of variables that the commit changes. */
interface Input {
  readonly key: string;
  readonly writer?: LayerModel;
  /** The first is the one that lasts. */
  readonly versions: readonly Version[];
}

/** The fields of a Kustomization that decide which objects it builds. */
const RECIPE =
  `sourceRef path targetNamespace namePrefix nameSuffix patches patchesStrategicMerge patchesJson6902 images
  components ignoreMissingComponents postBuild commonMetadata decryption kubeConfig`.split(/\s+/);

const specOf = ({ body }: Manifest) => valueAt(body, 'spec');

function buildsAlike(a: Manifest, b: Manifest): boolean {
  const isSame = (field: string) => jsonEquals(valueAt(specOf(a), field), valueAt(specOf(b), field));
  return a.id.namespace === b.id.namespace && RECIPE.every(isSame);
}

/** The mixed states that each layer can pass through. Only a layer whose spec or inputs change has any. */
export class MixedStates {
  readonly waits: Waits;
  private readonly states = new Map<LayerModel, MixedState[]>();

  constructor(
    private readonly before: Side,
    private readonly after: Side,
    private readonly judge?: Judge,
  ) {
    this.waits = new Waits([before, after]);
    // Parents come first, which keeps the recursion shallow.
    for (const { layers } of [after, before]) for (const layer of layers.values()) this.of(layer);
  }

  /** Those of a layer of either side. A state that does not build does nothing, and is left out. */
  of(layer: LayerModel): readonly MixedState[] {
    const next = counterpart(layer, this.after);
    const key = next ?? layer;
    if (!this.states.has(key)) {
      // Layers may hold each other's variables.
      this.states.set(key, []);
      const specs = this.specsOf(counterpart(layer, this.before), next);
      this.states.set(
        key,
        specs.flatMap((spec) => (isSuspended(spec.manifest) ? [] : this.statesWith(spec, key))),
      );
    }
    return this.states.get(key)!;
  }

  /** The layer that gives a layer its spec. The entry applies its own. */
  private parentOf(layer: LayerModel): LayerModel | undefined {
    return layer.parent === undefined
      ? layer
      : (this.after.layers.get(layer.parent) ?? this.before.layers.get(layer.parent));
  }

  private specsOf(old: LayerModel | undefined, next: LayerModel | undefined): Version[] {
    const layer = (next ?? old)!;
    const writer = next && this.parentOf(next);
    const versions: Version[] = next ? [{ manifest: next.kustomization, lags: [] }] : [];
    const isHeldBack =
      old && writer && !whyNotUpdated(next.kustomization) && this.waits.specWaits(old.kustomization, writer);
    if (old && !isHeldBack) versions.push({ manifest: old.kustomization, lags: [{ layer, what: 'spec', writer }] });
    return this.withInterim(versions, layer.kustomization.key, old?.kustomization, this.parentOf(layer));
  }

  /** Adds what the mixed states of an object's own layer make of it, and drops the versions that are alike. */
  private withInterim(versions: readonly Version[], key: string, old?: Manifest, writer?: LayerModel): Version[] {
    const distinct: Version[] = [];
    const isNew = ({ body }: Manifest) => !distinct.some(({ manifest }) => jsonEquals(manifest.body, body));
    for (const version of versions) if (isNew(version.manifest)) distinct.push(version);
    for (const state of writer ? this.of(writer) : []) {
      const manifest = state.objects?.get(key)?.manifest ?? old;
      if (manifest && isNew(manifest) && state.applies()) distinct.push({ manifest, lags: state.lags });
    }
    return distinct;
  }

  private inputOf(id: ObjectId, what: Lag['what'], isOptional: boolean, spec: Version, layer: LayerModel): Input[] {
    const [old, next] = [this.before.lookup(id), this.after.lookup(id)];
    const known = next ?? old;
    if (!known) return [];
    const writer = counterpart(known.layer, this.after);
    // Flux applies ConfigMaps and Secrets ahead of Kustomizations. A source takes time to heed its new spec.
    const cameWithSpec = spec.lags.length === 0 && writer === this.parentOf(layer) && this.hasNewSpec(layer);
    const hasArrived =
      what === 'variables' &&
      writer &&
      !whyNotUpdated(known.manifest) &&
      (cameWithSpec || this.waits.specWaits(spec.manifest, writer));
    const empty = () => withBody(known.manifest, { ...known.manifest.body, data: {}, stringData: {} });
    const [was, is] = [old, next].map((side) => side?.manifest ?? (isOptional ? empty() : undefined));
    const lags = [{ layer, what, key: known.key, writer }];
    const versions = [
      ...(is ? [{ manifest: is, lags: [] }] : []),
      ...(was && !hasArrived ? [{ manifest: was, lags }] : []),
    ];
    const all = this.withInterim(versions, known.key, old?.manifest, writer);
    const isSteady = all.length === 1 && jsonEquals(old?.manifest.body, next?.manifest.body);
    return isSteady || all.length === 0 ? [] : [{ key: formatId(id), writer, versions: all }];
  }

  private hasNewSpec(layer: LayerModel): boolean {
    const old = counterpart(layer, this.before);
    return !old || !jsonEquals(specOf(old.kustomization), specOf(layer.kustomization));
  }

  private statesWith(spec: Version, layer: LayerModel): MixedState[] {
    const { manifest: kustomization } = spec;
    if (isResourceSet(kustomization)) {
      const made = madeWithOtherInputs(kustomization, [this.before, this.after], spec.lags.length > 0);
      return made
        ? [this.stateWith(this.after.place({ ...layer, objects: made }), kustomization, [{ layer, what: 'inputs' }])]
        : [];
    }
    const source = sourceIdOf(kustomization);
    const namespace = kustomization.id.namespace ?? FLUX_NAMESPACE;
    const variables = listAt(specOf(kustomization), 'postBuild', 'substituteFrom').flatMap((entry) => {
      const id = { group: '', kind: stringAt(entry, 'kind') ?? '', namespace, name: stringAt(entry, 'name') ?? '' };
      return this.inputOf(id, 'variables', valueAt(entry, 'optional') === true, spec, layer);
    });
    const inputs = [...variables, ...this.inputOf(source, 'source', false, spec, layer)];

    // All inputs at their first version, each in turn at another, and all at their last.
    const firsts = inputs.map(({ versions }) => versions[0]!);
    const choices = [
      firsts,
      ...inputs.flatMap(({ versions }, index) => versions.slice(1).map((version) => firsts.with(index, version))),
    ];
    if (choices.length > 2) choices.push(inputs.map(({ versions }) => versions.at(-1)!));

    return choices.flatMap((choice) => {
      const chosen = new Map(inputs.map(({ key }, index) => [key, choice[index]!.manifest]));
      const lags = [spec, ...choice].flatMap((version) => version.lags);
      const [first, ...rest] = lags;
      const isKnown = choice.every((version) => version.lags.length === 0);
      const onNewFiles = first
        ? this.stateOf(layer, kustomization, 'after', [first, ...rest], isKnown ? undefined : chosen)
        : [];

      // What a layer of another source has written may arrive before this layer's own source has the commit.
      const writers = [
        ...(spec.lags.length === 0 && this.hasNewSpec(layer) ? [this.parentOf(layer)] : []),
        ...variables.flatMap(({ writer }, index) => (choice[index]!.lags.length === 0 ? [writer] : [])),
      ];
      const isElsewhere = (writer?: LayerModel): boolean | undefined =>
        writer && isResourceSet(writer.kustomization)
          ? isElsewhere(this.parentOf(writer))
          : writer && !haveOneSource(writer.kustomization, kustomization);
      const oldSource = this.before.lookup(source)?.manifest;
      const isOwn = this.before.entry && haveOneSource(this.before.entry.kustomization, kustomization);
      if (writers.length === 0 || !writers.every(isElsewhere) || !(oldSource || isOwn) || !this.before.cluster)
        return onNewFiles;
      const withOldSource = new Map(oldSource ? [...chosen, [formatId(source), oldSource]] : chosen);
      const lag: Lag = { layer, what: 'files', key: formatId(source) };
      return [...onNewFiles, ...this.stateOf(layer, kustomization, 'before', [lag, ...lags], withOldSource)];
    });
  }

  /** @param inputs Left out where all are as the change leaves them. */
  private stateOf(
    layer: LayerModel,
    kustomization: Manifest,
    files: 'before' | 'after',
    lags: MixedState['lags'],
    inputs?: ReadonlyMap<string, Manifest>,
  ): MixedState[] {
    const side = this[files];
    const twin = inputs
      ? undefined
      : side.layersAt(layer.path).find((other) => buildsAlike(other.kustomization, kustomization));
    const gap = twin && side.gaps.get(twin.name);
    const lookup: Lookup = (id) => inputs?.get(formatId(id)) ?? this.after.lookup(id)?.manifest;
    const built = twin && !gap?.isTotal ? twin.objects : rebuild(side.cluster!, kustomization, lookup);
    if (built === 'fails') return [];

    const placed = built === 'unknown' ? undefined : side.place({ ...layer, kustomization, objects: built });
    return [this.stateWith(placed, kustomization, lags)];
  }

  private stateWith(
    placed: readonly Placed[] | undefined,
    kustomization: Manifest,
    lags: MixedState['lags'],
  ): MixedState {
    let applies: boolean | undefined;
    const isAnyRefused = () => placed?.some((object) => isRefused(object, this.before, this.after, this.judge));
    const objects = placed && new Map(placed.map((object) => [object.key, object]));
    return { kustomization, objects, lags, applies: () => (applies ??= !isAnyRefused()) };
  }
}
