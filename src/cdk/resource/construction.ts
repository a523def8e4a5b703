import { ApiObject, Chart, type ApiObjectMetadataDefinition } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { callSiteOf } from './call-site';
import { internalsOf } from './internals';
import { isNamespaceScope } from './own-type';
import { addTraits } from './traits';

const WATCHED = Symbol.for('fluxcdk.watched');

/**
 * Sees each ApiObject while it is being made, to note the line that makes it and to put it in the Namespace around
 * it. That cannot wait for synth: cdk8s-plus copies the namespace into RoleBinding subjects at once. cdk8s has no
 * hook for it, but the constructor's first step is to call `Chart.of` with the new object.
 */
export function watchConstruction(): void {
  if (WATCHED in Chart) return;
  const chartOf = Chart.of.bind(Chart);
  Object.assign(Chart, {
    [WATCHED]: true,
    of(construct: IConstruct): Chart {
      if (isUnfinishedObject(construct)) {
        addTraits(construct, { origin: callSiteOf(construct) });
        enterNamespace(construct);
      }
      return chartOf(construct);
    },
  });
}

function isUnfinishedObject(construct: IConstruct): construct is ApiObject {
  return Object.prototype.isPrototypeOf.call(ApiObject.prototype, construct) && !(construct as ApiObject).metadata;
}

/** The name of the Namespace around what is made in `start`. A chart in between takes over if it has a namespace. */
export function namespaceIn(start: IConstruct | undefined): string | undefined {
  for (let scope = start; scope; scope = scope.node.scope) {
    if (isNamespaceScope(scope)) return scope.name;
    if (Chart.isChart(scope) && scope.namespace !== undefined) return undefined;
  }
  return undefined;
}

function enterNamespace(object: ApiObject): void {
  if (internalsOf(object).props.metadata?.namespace) return;
  const namespace = namespaceIn(object.node.scope);
  if (namespace === undefined) return;
  Object.defineProperty(object, 'metadata', {
    configurable: true,
    set(metadata: ApiObjectMetadataDefinition) {
      const value = Object.assign(metadata, { namespace });
      Object.defineProperty(object, 'metadata', { value, enumerable: true, writable: true, configurable: true });
    },
  });
}
