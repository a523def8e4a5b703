import type { IConstruct } from 'constructs';

/** A construct of this group and kind, in any version and from any import. */
export interface ConstructOf<Group extends string = string, Kind extends string = string> extends IConstruct {
  readonly group: Group;
  readonly kind: Kind;
}

/** What `ref()` gives. */
export interface Ref<Fields extends object = object> {
  readonly referenceTo: IConstruct;
  readonly fields: Fields;
}

/** A field that names an object: written out, as a construct, or through `ref()`. */
export type Reference<Plain, Target extends ConstructOf> =
  // Without `node?: never`, every ApiObject would pass for `{ kind, name }`.
  | (Plain & { readonly node?: never })
  | Target
  | Ref<Partial<Omit<Plain, 'apiVersion' | 'kind' | 'name' | 'namespace'>>>;

/** A field that holds only the name of an object. */
export type NameReference<Target extends ConstructOf> = string | Target | Ref;

const REF = Symbol.for('fluxcdk.Ref');

/**
 * Refers to any construct, such as one of cdk8s-plus, whose kind is then checked at synth. `fields` are the
 * reference's other fields: `ref(configMap, { valuesKey: 'prod.yaml' })`.
 */
export function ref<const Fields extends object = {}>(construct: IConstruct, fields?: Fields): Ref<Fields> {
  const reference = { referenceTo: construct, fields: fields ?? ({} as Fields), [REF]: true };
  return reference;
}

export function isRef(value: object): value is Ref {
  return REF in value;
}
