import { FluxcdkError } from '../../core/errors';
import { formatApiVersion, formatKind } from '../../core/identity';
import type { KindDefinition, Schema } from '../../core/kind';

/** One version of a kind: what a generated class knows of itself. */
export interface ResourceType<Group extends string = string, Kind extends string = string> {
  readonly group: Group;
  readonly version: string;
  readonly apiVersion: string;
  readonly kind: Kind;
  readonly plural: string;
  readonly scope: 'Namespaced' | 'Cluster';
  schema(): Schema;
  /** The kind with all its served versions. */
  readonly definition: KindDefinition<Group, Kind>;
}

/** A generated class, as a value. */
export interface ResourceClass<Group extends string = string, Kind extends string = string> {
  readonly type: ResourceType<Group, Kind>;
}

export function resourceType<Group extends string, Kind extends string>(
  definition: KindDefinition<Group, Kind>,
  version: string,
): ResourceType<Group, Kind> {
  const { group, kind, plural, scope } = definition;
  const served = definition.versions.find(({ name }) => name === version);
  if (!served) throw new FluxcdkError(`${formatKind(definition)} has no version ${version}.`);
  const apiVersion = formatApiVersion(group, version);
  return { group, version, apiVersion, kind, plural, scope, schema: () => served.schema(), definition };
}
