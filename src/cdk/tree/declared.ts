import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { ObjectId } from '../../core/identity';
import { isApiObject, isNamespaceScope } from '../resource/own-type';
import { partOf } from '../constructs/parts';
import type { Dependency } from './walk';

export function contains(scope: IConstruct, construct: IConstruct): boolean {
  // A Namespace stands for itself alone.
  if (isNamespaceScope(scope)) return scope === construct;
  for (let current: IConstruct | undefined = construct; current; current = current.node.scope) {
    if (current === scope) return true;
  }
  return false;
}

/** The objects that a dependency on this construct is a dependency on. A layer is its Kustomization. */
export function objectsIn(root: IConstruct): ApiObject[] {
  if (isNamespaceScope(root)) return [root];
  const part = partOf(root);
  if (part?.is === 'layer') return [part.kustomization];
  const objects: ApiObject[] = [];
  const pending: IConstruct[] = [root];
  for (const construct of pending) {
    if (isApiObject(construct)) objects.push(construct);
    for (const child of construct.node.children) if (partOf(child)?.is !== 'layer') pending.push(child);
  }
  return objects;
}

/**
 * Turns dependencies between constructs into each object's `after`. Objects with the same dependencies share one
 * list, which keeps this linear when many depend on much. The lists are empty until `fill` knows the identities.
 */
export class DeclaredOrder {
  private readonly lists = new Map<ObjectId[], () => readonly ApiObject[]>();
  private readonly shared = new Map<readonly Dependency[] | IConstruct, ObjectId[]>();

  after(object: IConstruct, dependencies: readonly Dependency[]): readonly ObjectId[] | undefined {
    const [first] = dependencies;
    if (!first) return undefined;
    const key = dependencies.length === 1 ? first.target : dependencies;
    const overlaps = ({ source, target }: Dependency): boolean => contains(target, object) || contains(target, source);
    if (!dependencies.some(overlaps)) {
      const list = this.shared.get(key) ?? this.list(() => dependencies.flatMap(({ target }) => objectsIn(target)));
      this.shared.set(key, list);
      return list;
    }

    // Where one of the two constructs holds the other, the inner one's objects do not wait for each other.
    return this.list(() =>
      dependencies.flatMap(({ source, target }) => {
        if (contains(source, target)) return contains(target, object) ? [] : objectsIn(target);
        return partOf(target) ? [] : objectsIn(target).filter((other) => !contains(source, other));
      }),
    );
  }

  fill(idOf: (object: ApiObject) => ObjectId | undefined): void {
    for (const [list, targets] of this.lists) {
      for (const target of new Set(targets())) {
        const id = idOf(target);
        if (id) list.push(id);
      }
    }
  }

  private list(targets: () => readonly ApiObject[]): ObjectId[] {
    const list: ObjectId[] = [];
    this.lists.set(list, targets);
    return list;
  }
}
