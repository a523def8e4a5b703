import type { Manifest } from '../../core/manifest';
import { helmWaitsFor } from '../../flux/helm-install';
import { isHealthyOnceApplied, passesEarly } from '../facts/kinds';
import type { Need } from '../facts/needs';
import type { Installed } from '../facts/provider-index';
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

  /** The first object that goes into a namespace. */
  firstIn(namespace: string): Manifest | undefined {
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
