import type { GroupKind } from './identity';
import type { JsonObject, JsonValue } from './json';

/**
 * What becomes of an object while its target is missing. `refused`: the API server does not take it. `unready`: it does
 * not become healthy. `broken`: it counts as healthy, and does not work.
 */
export type Outcome = 'refused' | 'unready' | 'broken';

/** A field in which one object names another. */
export interface ReferenceField {
  /** From the object's root; `*` stands for each item of a list. */
  readonly path: readonly string[];
  /** The kinds that it can name; none means any kind. */
  readonly targets: readonly GroupKind[];
  /** It can name other kinds too. Where it names no kind or no group, it means that of the first target. */
  readonly open?: boolean;
  /** A bare name, `{ name }`, `{ kind, name }`, or that with an `apiVersion` or a `group`. */
  readonly shape: 'string' | 'name' | 'kind' | 'versioned' | 'grouped';
  /**
   * Where the target may live. `own`: beside the referrer. `lock`: anywhere, but beside it under lockdown. `free`:
   * anywhere. `explicit`: anywhere, and there is no default. `source`: beside the chart's source. `none`: it is
   * cluster-scoped.
   */
  readonly namespace: 'own' | 'lock' | 'free' | 'explicit' | 'source' | 'none';
  /** A Flux object becomes ready whether or not the target exists. */
  readonly loose?: boolean;
  /** Only the fields of Flux's own kinds have none, since the proof follows its controllers step by step. */
  readonly missing?: Outcome;
  /** Synth makes the referrer's layer wait for the target's. Otherwise its controller finds a late target by itself. */
  readonly ordered?: boolean;
  /** Whether the field, in this object and with this value, names nothing that has to be declared. */
  readonly unless?: (body: JsonObject, value: JsonValue) => boolean;
}

/** Reference fields by `Kind.group`. */
export type ReferenceTable = ReadonlyMap<string, readonly ReferenceField[]>;
