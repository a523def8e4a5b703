import { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { NAMESPACE } from '../../core/identity';
import { once } from '../../core/stored-kind';
import { currentRequest } from '../../output/protocol';
import { nearest, partOf } from '../constructs/parts';
import { stringAt } from '../../core/json';
import { callSiteOf } from './call-site';
import { hookIntoCdk8s, internalsOf, type Hooks } from './internals';
import { isNamespaceScope } from './own-type';
import { addTraits, traitsOf } from './traits';
import { Resolver } from './resolve';

const chosenCluster = once(() => currentRequest()?.cluster);

/** Under `synth --cluster` no finding is about the other clusters, and noting lines is a third of making them. */
function isSkipped(object: IConstruct): boolean {
  const chosen = chosenCluster();
  return chosen !== undefined && (nearest(object, 'cluster')?.part.name ?? chosen) !== chosen;
}

const HOOKS: Hooks = {
  // The namespace cannot wait for synth: cdk8s-plus copies it into RoleBinding subjects at once.
  onObject(object) {
    if (!isSkipped(object)) addTraits(object, { origin: callSiteOf(object) });
    return internalsOf(object).props.metadata?.namespace ? undefined : namespaceIn(object.node.scope);
  },
  keepsDependencies: (app) => partOf(app)?.is === 'app',
  helmNamespace(scope) {
    if (partOf(scope.node.root)?.is !== 'app') return undefined;
    const name = namespaceIn(scope) ?? Chart.of(scope).namespace ?? 'default';
    // Flux moves the objects to the layer's `targetNamespace`, but not the mentions of it in their text.
    const layer = scope.node.scopes.map(traitsOf).findLast(({ cluster }) => cluster);
    const applied = layer?.rename?.({ ...NAMESPACE, name }).name ?? name;
    return stringAt(new Resolver(scope, { resolved: true }).at([], applied));
  },
};

/** Has each object note the line that makes it, and go into the Namespace around it. */
export function watchConstruction(): void {
  hookIntoCdk8s(HOOKS);
}

/** The name of the Namespace around what is made in `start`. A chart in between takes over if it has a namespace. */
export function namespaceIn(start: IConstruct | undefined): string | undefined {
  for (let scope = start; scope; scope = scope.node.scope) {
    if (isNamespaceScope(scope)) return scope.name;
    if (Chart.isChart(scope) && scope.namespace !== undefined) return undefined;
  }
  return undefined;
}
