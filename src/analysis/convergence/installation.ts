import type { Manifest } from '../../core/manifest';
import { helmWaitsFor } from '../../flux/helm-install';
import { isHealthyOnceApplied, passesEarly } from '../facts/kinds';
import type { Need } from '../facts/needs';
import type { Installed, Provider } from '../facts/provider-index';
import type { Event, EventGraph } from './events';

/** The events of a rendered release's first install: see `installSteps`. */
export class Installation {
  /** `checkDependencies` passes. */
  readonly started: Event;
  /** It has its chart, its values and its account. */
  readonly loaded: Event;
  /** `crds/` is applied. The templates see the APIs that are served by now. */
  readonly crds: Event;
  /** The server knows the kind of each template. Helm then creates the target namespace, and stores the release. */
  readonly built: Event;
  /** The templates are applied. */
  readonly running: Event;
  readonly done: Event;
  private readonly steps = new Map<Manifest, { readonly before: Event; readonly applied: Event }>();
  private readonly health = new Map<Manifest, Event>();

  constructor(
    graph: EventGraph,
    readonly installed: Installed,
    /** Its layer has applied the HelmRelease. */
    private readonly created: Event,
  ) {
    const { object: release, layer, steps } = installed;
    const after = (previous: Event): Event => graph.addWait(graph.add(), previous).from;
    this.started = graph.addWait(graph.add(), created, { type: 'applies', layer, object: release }).from;
    this.loaded = after(this.started);
    this.crds = after(this.loaded);
    this.running = this.done = this.built = after(this.crds);
    for (const objects of steps) {
      const step = { before: this.done, applied: after(this.done) };
      this.done = after(step.applied);
      if (objects[0]?.helm?.from !== 'hook') this.running = step.applied;
      for (const object of objects) {
        this.steps.set(object, step);
        if (isHealthyOnceApplied(object.id)) continue;
        const healthy = after(step.applied);
        this.health.set(object, healthy);
        if (helmWaitsFor(release, object) && !passesEarly(release, object))
          graph.addWait(this.done, healthy, { type: 'awaits', layer, object });
      }
    }
  }

  applied(object: Manifest): Event {
    return this.steps.get(object)?.applied ?? this.crds;
  }

  healthy(object: Manifest): Event {
    return this.health.get(object) ?? this.applied(object);
  }

  /** Whether the release brings the target early enough itself, or has no use for its target namespace. */
  meetsItself(need: Need, providers: readonly Provider[]): boolean {
    const { object: release, model } = this.installed;
    const isForTarget = need.object === release && need.field?.[1] === 'targetNamespace';
    if (isForTarget && !model.isUncertain && !this.firstIn(need.target.name)) return true;
    const [attempt, waiter] = this.eventsOf(need);
    // Within a step, Helm's order of kinds puts namespaces, classes and accounts before what needs them.
    const deadline = need.blocksApply || isForTarget ? waiter : attempt;
    return providers.some(({ object, inner }) => {
      if (object !== release || !inner) return false;
      if (need.purpose === 'webhook') return true;
      const isPlain = !inner.viaController && (isHealthyOnceApplied(inner.object.id) || need.existenceOnly);
      // An install makes its events in their order.
      return isPlain && this.applied(inner.object).index <= deadline.index;
    });
  }

  /** The first object that goes into a namespace. */
  private firstIn(namespace: string): Manifest | undefined {
    return this.installed.steps.flat().find(({ id }) => id.namespace === namespace);
  }

  /** For a need of the HelmRelease or of an object in its chart: see `ResolvedNeed`. */
  eventsOf({ object, purpose, target, field, blocksApply, asked }: Need): [attempt: Event, waiter: Event] {
    if (purpose === 'dependsOn' && !object.helm) return [this.created, this.started];
    const isForTarget = !object.helm && field?.[1] === 'targetNamespace';
    const step = this.steps.get((isForTarget && this.firstIn(target.name)) || object);
    if (!step) return object.helm || asked ? [this.crds, this.built] : [this.started, this.loaded];
    // Helm looks up the kinds of all templates before it runs any hook.
    if (purpose === 'crd' && object.helm?.from === 'templates') return [this.crds, this.built];
    return blocksApply || isForTarget || purpose === 'webhook'
      ? [step.before, step.applied]
      : [step.applied, this.healthy(object)];
  }
}
