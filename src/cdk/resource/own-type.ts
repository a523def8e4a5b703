import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { ResourceType } from './resource-type';
import { traitsOf } from './traits';

export const TYPE = Symbol.for('fluxcdk.type');

/** The type of an instance of a generated class. Other constructs have none. */
export function typeOf(construct: IConstruct): ResourceType | undefined {
  return (construct as { [TYPE]?: ResourceType })[TYPE];
}

/** Ours have stable names and keep every value. Foreign ones are held to what cdk8s would have written. */
export function isOurs(construct: IConstruct): boolean {
  return typeOf(construct) !== undefined || traitsOf(construct).generic === true;
}

/** Whether this is a Namespace that gives its name to the objects made in it. */
export function isNamespaceScope(construct: IConstruct): construct is ApiObject {
  const type = typeOf(construct);
  return type?.kind === 'Namespace' && type.group === '';
}

/** `instanceof` as JavaScript has it. With cdk8s's, each subclass would match every object, or every chart. */
export function hasInstance<Instance extends IConstruct>(
  this: { prototype: Instance },
  value: unknown,
): value is Instance {
  return Object.prototype.isPrototypeOf.call(this.prototype, value as object);
}

/** Unlike `instanceof`, this has no effect on the type of a value that is not one. */
export function isApiObject(construct: IConstruct): construct is ApiObject {
  return ApiObject.isApiObject(construct);
}
