import { nameOf } from '../recording';

/** Reasons for which an object waits its turn, without having failed. */
const WAITING = ['DependencyNotReady', 'SourceNotReady', 'Progressing'];

const conditionOf = (object: any, type: string) => object.status?.conditions?.find((one: any) => one.type === type);
export const liveNameOf = (object: any) => nameOf(object.kind, object.metadata);
export const inventoryOf = (object: any): { id: string; v: string }[] => object.status?.inventory?.entries ?? [];

/** Follows the Flux objects of one try as they take a commit. */
export class Progress {
  readonly objects = new Map<string, any>();
  /** Whatever a Kustomization or a release has applied at some time, by id. */
  readonly applied = new Map<string, { id: string; v: string }>();
  /** The first failure of each object since the commit. */
  readonly failed = new Map<string, string>();
  /** Why each object last failed or waited, unless it has been ready since. */
  readonly reasons = new Map<string, string>();
  /** When an object last came into a state that it had not been in. A retry that fails again is no news. */
  newsAt = Date.now();
  private readonly states = new Set<string>();
  private revision = '';

  expect(revision: string): void {
    this.revision = revision;
    this.newsAt = Date.now();
    this.failed.clear();
    this.states.clear();
  }

  see(object: any, gone: boolean): void {
    const { metadata, status = {} } = object;
    const name = liveNameOf(object);
    const previous = this.objects.get(name);
    // Each time, not only the first: what waits for the object may have looked while it was busy.
    if (this.isReady(object) && !(previous && this.isReady(previous))) this.newsAt = Date.now();
    if (gone || this.isReady(object)) this.reasons.delete(name);
    if (gone) this.objects.delete(name);
    else this.objects.set(name, object);
    for (const entry of inventoryOf(object)) this.applied.set(entry.id, entry);

    const [ready, stalled] = [conditionOf(object, 'Ready'), conditionOf(object, 'Stalled')];
    if (ready?.status === 'False' && !gone) {
      const why = `${stalled ? `Stalled (${stalled.reason}), ` : ''}${ready.reason}: ${ready.message.trim()}`;
      this.reasons.set(name, why);
      const hasFailed = !WAITING.includes(ready.reason) && !metadata.deletionTimestamp;
      if (hasFailed && !this.failed.has(name)) this.failed.set(name, why);
    }

    // The messages hold durations, which differ each time.
    const message = ready?.message.replace(/[\d.]+/g, '');
    const state = JSON.stringify([
      metadata.uid,
      metadata.generation,
      gone,
      ready?.reason,
      message,
      stalled?.reason,
      status.lastAppliedRevision,
    ]);
    if (!this.states.has(state)) this.newsAt = Date.now();
    this.states.add(state);
  }

  /** Whether the object is ready with its present spec, at the commit. */
  isReady(object: any): boolean {
    const { kind, metadata, status = {} } = object;
    const revisions: Record<string, string> = {
      GitRepository: status.artifact?.revision,
      HelmChart: status.observedSourceArtifactRevision,
      Kustomization: status.lastAppliedRevision,
    };
    return (
      !metadata.deletionTimestamp &&
      status.observedGeneration === metadata.generation &&
      conditionOf(object, 'Ready')?.status === 'True' &&
      (kind === 'HelmRelease' || revisions[kind] === this.revision)
    );
  }

  /** Whether a layer or a release has yet to come to any result, good or bad. */
  isUnderWay(): boolean {
    return this.active('Kustomization', 'HelmRelease').some(
      (object) => !this.isReady(object) && !this.reasons.has(liveNameOf(object)) && !object.metadata.deletionTimestamp,
    );
  }

  /** The objects that Flux has not suspended. */
  active(...kinds: string[]): any[] {
    return [...this.objects.values()].filter(
      ({ kind, spec }) => !spec.suspend && (kinds.length === 0 || kinds.includes(kind)),
    );
  }
}
