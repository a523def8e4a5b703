import { SECRET, isKind } from '../../core/identity';
import { jsonEquals, scalarText } from '../../core/json';
import { releaseIn } from './destruction';
import { downgradesAmong } from './downgrades';
import { fieldChanges } from './fields';
import type { Pair } from './pairs';
import type { Destruction, Downgrade, FieldChange, ObjectChange } from './result';
import { copiesOf } from './secrets';
import type { Placed, Side } from './side';

/** Collects what a comparison finds, in layers and in charts alike. */
export class Report {
  readonly changes: ObjectChange[] = [];
  readonly destructive: Destruction[] = [];
  readonly downgrades: Downgrade[] = [];
  private isCopy?: (text: string) => boolean;

  /** @param isDetailed Otherwise no fields are compared. */
  constructor(
    private readonly sides: readonly Side[],
    private readonly isDetailed = true,
  ) {}

  fieldsOf({ before, after }: Pair): FieldChange[] {
    if (!this.isDetailed || jsonEquals(before.manifest.body, after.manifest.body)) return [];
    this.isCopy ??= copiesOf(
      this.sides
        .flatMap(({ all, installed }) => [...all, ...installed])
        .flatMap(({ id, manifest }) => (isKind(id, SECRET) ? manifest : [])),
    );
    return fieldChanges(before.manifest, after.manifest, this.isCopy);
  }

  added(object: Placed, note?: string): void {
    this.add('added', object, note === undefined ? {} : { note });
  }

  /** @param whyLeft Why it stays in the cluster, if it does. */
  removed(object: Placed, whyLeft: string | undefined, held?: string): void {
    const note = whyLeft === undefined ? held : `left in the cluster: ${whyLeft}`;
    this.add('removed', object, { orphaned: whyLeft !== undefined, ...(note && { note }) });
  }

  /** Only an edit that is applied can be a downgrade. */
  changed(object: Placed, details: Partial<ObjectChange>, isApplied: boolean): void {
    this.add('changed', object, details);
    for (const { field, before, after } of isApplied ? downgradesAmong(details.fields ?? [], object.manifest) : []) {
      const place = { object: object.id, ...releaseIn(object), layer: object.layer.name };
      this.downgrades.push({ ...place, field, before: scalarText(before), after: scalarText(after) });
    }
  }

  private add(change: ObjectChange['change'], object: Placed, details: Partial<ObjectChange>): void {
    this.changes.push({
      change,
      object: object.id,
      ...releaseIn(object),
      layer: object.layer.name,
      fields: [],
      ...details,
    });
  }
}
