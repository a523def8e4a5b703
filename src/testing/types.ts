import type { IConstruct } from 'constructs';
import type { Finding } from '../core/finding';
import type { GroupKind, ObjectId } from '../core/identity';
import type { Ref } from '../cdk/resource/reference';
import type { ObjectMeta } from '../cdk/resource/resource';
import type { ResourceClass } from '../cdk/resource/resource-type';

/** A generated class, or a kind with its group, which is `''` for the core group. */
export type KindQuery = ResourceClass | GroupKind;

/** What every object has. */
export interface ObjectHeader {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectMeta & { readonly name: string };
}

/** An object whose class is not known. */
export interface AnyObject extends ObjectHeader {
  readonly [field: string]: unknown;
}

/** Props as they are written: each reference has become plain data. */
export type Written<Props> = Props extends IConstruct | Ref
  ? never
  : Props extends string | number | bigint | boolean
    ? Props
    : Props extends object
      ? { [Key in keyof Props]: Written<Props[Key]> }
      : Props;

/** The object that a class makes. */
export type ObjectOf<Kind> = Kind extends new (scope: never, id: never, props: infer Props) => unknown
  ? ObjectHeader & Written<Omit<NonNullable<Props>, 'metadata' | 'provides'>>
  : AnyObject;

/** Some of an app's objects, as Flux applies them: with their target namespace, and their variables filled in. */
export interface Selection {
  /** The findings about them. */
  readonly findings: readonly Finding[];
  /** All of them, in order. */
  all(): AnyObject[];
  all<Kind extends KindQuery>(kind: Kind): ObjectOf<Kind>[];
  /** The one that is called `name` or `namespace/name`. It throws if there is none, or more than one. */
  get<Kind extends KindQuery>(kind: Kind, name?: string): ObjectOf<Kind>;
  /** The one with this identity. */
  get(id: ObjectId): AnyObject;
}

export interface SynthesizedLayer extends Selection {
  /** The layers that it waits for, inferred and declared. */
  readonly dependsOn: readonly string[];
}

export interface SynthesizedCluster extends Selection {
  layer(name: string): SynthesizedLayer;
}

export interface SynthesizedApp extends Selection {
  /** The files of the committed tree, by their path below the root. */
  readonly files: { readonly [path: string]: string };
  cluster(name: string): SynthesizedCluster;
}
