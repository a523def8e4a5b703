import { Chart, type ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { ObjectId } from '../../core/identity';
import type { JsonObject } from '../../core/json';
import { manifestOf } from '../../core/manifest';
import { NO_ORIGIN } from '../../core/origin';
import { operationsOf } from './internals';
import { typeOf } from './own-type';
import { applyPatches } from './patch';
import { Resolver } from './resolve';
import { traitsOf, type Traits } from './traits';

/** The traits of the nearest chart that belongs to a cluster: the Layer or Cluster that applies the construct. */
export function placementOf(construct: IConstruct): Traits | undefined {
  for (let scope = construct.node.scope; scope; scope = scope.node.scope) {
    if (Chart.isChart(scope) && traitsOf(scope).cluster) return traitsOf(scope);
  }
  return undefined;
}

/** The identity that an object will have in its cluster, without rendering more of it than that takes. */
export function appliedIdOf(object: ApiObject): ObjectId {
  const resolver = new Resolver(object);
  const { apiVersion, kind, metadata } = object;
  let head = resolver.at([], { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } });
  const renames = operationsOf(object).filter(({ path }) => /^\/metadata(\/name(space)?)?$/.test(path));
  if (renames.length > 0) head = applyPatches(head as JsonObject, renames, resolver);
  const { id } = manifestOf(head as JsonObject, NO_ORIGIN);
  const renamed = placementOf(object)?.rename?.(id) ?? id;
  return typeOf(object)?.scope === 'Cluster' ? { ...renamed, namespace: undefined } : renamed;
}
