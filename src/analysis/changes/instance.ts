// Flux Operator prunes whatever its instance no longer describes: https://fluxoperator.dev/docs/crd/fluxinstance/
import { CRD, formatId, isKind, type ObjectId } from '../../core/identity';
import { objectAt, stringAt, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import { amended, isUnknown, manifestOf, withBody, type Manifest } from '../../core/manifest';
import { NO_ORIGIN } from '../../core/origin';
import { CONTROLLERS, installedFlux } from '../../flux/installation';
import { syncOf, type Instance } from '../../flux/operator/instance';
import { isPaused } from '../../flux/operator/switches';
import { hasPolicy } from '../../flux/stages';
import { bundledKinds } from '../../kubernetes/bundled';
import { clampPath } from '../../repository/files';
import { repositoryKey } from '../../repository/other-sources/address';
import { isBuiltIn, isFluxKind, isSuspended } from '../facts/kinds';
import { instancesAmong } from '../../repository/instances';
import { Cascade, type Taken } from './deletions';
import { destructionOf, lossesOf, type Verdict } from './destruction';
import { orphanedBy, prunes, whyNotUpdated } from './policy';
import type { Destruction } from './result';
import { targetOf, type Placed, type Side } from './side';

interface PlacedInstance extends Instance {
  readonly place: Placed;
}

function instanceOn(side: Side): PlacedInstance | undefined {
  const local = side.all.filter(({ layer }) => targetOf(layer) === '');
  const [instance] = instancesAmong(local.map(({ manifest }) => manifest));
  return instance && { ...instance, place: local.find(({ manifest }) => manifest === instance.holder)! };
}

const idOf = (body: JsonObject): ObjectId => manifestOf(body, NO_ORIGIN).id;
const componentsOf = (instance: Instance) => installedFlux([], [instance])?.components;

function takesOver(instance: Instance | undefined, { manifest: { id, key, body, operator }, layer }: Placed): boolean {
  if (!instance || operator || targetOf(layer) !== '' || isPaused(instance.holder)) return false;
  if (Object.values(syncOf(instance) ?? {}).some((made) => formatId(idOf(made)) === key)) return true;
  const label = (name: string) => stringAt(body, 'metadata', 'labels', `app.kubernetes.io/${name}`);
  const isFluxOwn = isBuiltIn(id) && label('part-of') === 'flux' && label('instance') === instance.namespace;
  return isFluxOwn && [undefined, ...(componentsOf(instance) ?? [])].includes(label('component'));
}

/** What a change does through a cluster's instance. */
export class InstanceChange {
  private readonly old: PlacedInstance | undefined;
  private readonly next: PlacedInstance | undefined;

  constructor(
    private readonly before: Side,
    private readonly after: Side,
  ) {
    this.old = instanceOn(before);
    this.next = instanceOn(after);
  }

  /** Whether the operator has taken over an object of `flux bootstrap`, after which no Kustomization prunes it. */
  hasTakenOver(object: Placed): boolean {
    return takesOver(this.old, object);
  }

  /** Whether it has if the instance that this change adds was first applied by hand, as the operator's guide has it. */
  mayHaveTakenOver(object: Placed): boolean {
    return !this.old && takesOver(this.next, object);
  }

  /** Adds to what the layers destroy, which `cascade` has followed. */
  destructions(found: readonly Destruction[], cascade: Cascade): Destruction[] {
    const { old, after } = this;
    if (!old) return [...found];
    const [place] = after.find(old.place.key);
    // A release without values gets the chart's defaults.
    const next =
      this.next ??
      (place && {
        ...old,
        holder: place.manifest,
        place,
        spec: {},
        isOpen: valueAt(place.manifest.body, 'spec', 'valuesFrom') !== undefined,
      });
    const uninstalls = cascade.has(old.place) && !isPaused(old.holder) && !isSuspended(old.holder);
    const changes =
      next && !whyNotUpdated(next.holder) ? [...this.ofSync(old, next), ...this.ofComponents(old, next, cascade)] : [];
    return [...changes, ...(uninstalls ? found.map((each) => this.withUninstall(each, old.place, cascade)) : found)];
  }

  /** The operator stops the controllers and takes off their finalizers first, so Flux's objects take nothing along. */
  private withUninstall(destruction: Destruction, via: Placed, cascade: Cascade): Destruction {
    if (![destruction, ...destruction.takes].some(({ object }) => formatId(object) === via.key)) return destruction;
    const certain = cascade.has(via, true);
    const lost = this.before.all.filter((each) => isFluxKind(each.id) && !targetOf(each.layer) && !cascade.has(each));
    const taken = lost.map((object) => ({ object, via, certain }));
    return {
      ...destruction,
      message: `${destruction.message} Without its instance, Flux Operator uninstalls Flux with all of Flux's resources. Workloads and Helm releases stay.`,
      takes: [
        ...destruction.takes,
        ...lossesOf(taken, this.after).map((loss) => ({ ...loss, effect: 'delete' as const })),
      ],
    };
  }

  private *ofSync(old: PlacedInstance, next: PlacedInstance): Iterable<Destruction> {
    const [was, is] = [syncOf(old), syncOf(next)];
    if (!was) return;
    const id = idOf(was.kustomization);
    const layer = [...this.before.layers.values()].find(({ kustomization }) => kustomization.key === formatId(id));
    const live = layer?.kustomization ?? manifestOf(was.kustomization, NO_ORIGIN);
    const subject = { id, key: live.key, target: '', manifest: live, layer: old.place.layer };
    const say = (field: FieldPath, verdict: Verdict) => this.say(subject.id, next, ['sync', ...field], verdict);
    const names = [old, next].map(({ spec }) => stringAt(spec, 'sync', 'name'));

    if (is && idOf(is.kustomization).name === id.name) {
      const changed = ['kind', 'url', 'ref', 'path'].filter((key) => settingOf(old, key) !== settingOf(next, key));
      if (changed[0] === undefined || !prunes(live)) return;
      yield say([changed[0]], {
        cause: 'repointed',
        effect: 'delete',
        certain: false,
        sentences: [
          `This changes the ${changed.join(' and ')} of the instance's sync.`,
          'Flux deletes whatever it applied from the old files that the new ones lack.',
        ],
        hint: 'Compare the two yourself. To delete nothing, first commit a patch in the instance that sets prune: false on it.',
      });
    } else if (is && names.every(Boolean)) {
      yield this.say(next.place.id, next, ['sync', 'name'], {
        cause: 'immutable-field',
        effect: 'reject',
        certain: true,
        sentences: ["The name of an instance's sync cannot change, so the API server refuses this."],
        hint: `Keep the name ${id.name}.`,
      });
    } else if (!isKept(live, old) && !orphanedBy(live)) {
      // The new Kustomization races the old one for the objects.
      const certain = !is && isSure(next, ['sync']);
      const taken = new Cascade(this.before).delete(subject, certain);
      yield say(is ? ['name'] : [], {
        cause: 'operator-pruned',
        effect: is ? 'recreate' : 'delete',
        certain,
        sentences: [
          is ? "The instance's sync gets another name." : 'The instance no longer has a sync.',
          "Flux Operator deletes the cluster's own Kustomization, and Flux then deletes all that it manages.",
        ],
        hint: 'To keep the objects, use two commits: first a patch in the instance that sets deletionPolicy: Orphan on that Kustomization; then, once it is applied, this change.',
        takes: this.losses(taken, is !== undefined),
      });
    }
  }

  private *ofComponents(old: PlacedInstance, next: PlacedInstance, pruned: Cascade): Iterable<Destruction> {
    const staying = componentsOf(next);
    for (const component of componentsOf(old)?.filter((name) => staying?.includes(name) === false) ?? []) {
      for (const kind of Object.hasOwn(CONTROLLERS, component) ? CONTROLLERS[component]! : []) {
        const held = this.before.all.filter(({ id, layer }) => isKind(id, kind) && targetOf(layer) === '');
        if (held.every((object) => pruned.has(object, true)) || isKept(undefined, old)) continue;
        const id = { ...CRD, name: `${bundledKinds().find((each) => isKind(each, kind))?.plural}.${kind.group}` };
        const via = { ...old.place, id };
        const certain = isSure(next, ['components']);
        // The controller goes at the same time, and may or may not clean up first.
        const cascade = new Cascade(this.before);
        const taken = held.flatMap((object) => [{ object, via, certain }, ...cascade.delete(object, false)]);
        yield this.say(id, next, ['components'], {
          cause: 'operator-pruned',
          effect: 'delete',
          certain,
          sentences: [
            `${component} leaves the instance, so Flux Operator deletes it with its CRDs.`,
            `Kubernetes then deletes every ${kind.kind}, also those retained or not in the repository.`,
          ],
          hint: `Keep ${component} until nothing uses it. An instance's components are the whole list.`,
          takes: this.losses([...new Map(taken.map((each) => [each.object, each])).values()], false),
        });
      }
    }
  }

  private losses(taken: readonly Taken[], mayReturn: boolean): Destruction['takes'] {
    return lossesOf(taken, this.after).map((loss) => (mayReturn ? loss : { ...loss, effect: 'delete' }));
  }

  /** The object is in no file, so the place is that of the instance's field. */
  private say(object: ObjectId, { place, field }: PlacedInstance, inner: FieldPath, verdict: Verdict): Destruction {
    return { ...destructionOf(place, { ...verdict, field: [...field, ...inner] }), object };
  }
}

function settingOf({ spec }: Instance, key: string): string {
  const text = stringAt(spec, 'sync', key);
  if (key === 'kind' || key === 'ref') return text ?? (key === 'kind' ? 'GitRepository' : 'refs/heads/main');
  return key === 'url' ? repositoryKey(text ?? '') : clampPath(text ?? '');
}

/** Whether the operator is sure to get this field as the repository shows it, and to act on it now. */
function isSure({ holder, field, isOpen }: Instance, inner: FieldPath): boolean {
  return !isOpen && !isPaused(holder) && !isSuspended(holder) && !isUnknown(holder, [...field, ...inner]);
}

/** Whether something that the operator made has its switch against pruning, by a patch or by `commonMetadata`. */
function isKept(made: Manifest | undefined, { spec, holder }: Instance): boolean {
  const common = withBody(holder, { metadata: objectAt(spec, 'commonMetadata') ?? {} });
  return [common, made].some(
    (each) => each && hasPolicy(amended(each, { operator: { step: 0 } }), 'prune', 'disabled'),
  );
}
