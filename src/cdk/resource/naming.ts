import { Chart, type ApiObjectMetadata, type ApiObjectProps } from 'cdk8s';
import type { Construct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { formatKind, type GroupKind } from '../../core/identity';
import { NO_ORIGIN, formatOrigin } from '../../core/origin';
import { namespaceIn, watchConstruction } from './construction';
import type { ResourceType } from './resource-type';
import { checkCopyable } from './instances';
import { withOthers } from './internals';
import { traitsOf } from './traits';

/** The construct id of one of our objects. It has the kind in it, so that a source and a release may share an id. */
export function claimId(scope: Construct, kind: GroupKind, id: string): string {
  watchConstruction();
  if (typeof id !== 'string' || !scope?.node) {
    throw new FluxcdkError(`${formatKind(kind)} takes (scope, id, props), where the id is the object's name.`);
  }
  let chart: Construct | undefined = scope;
  while (chart && !Chart.isChart(chart)) chart = chart.node.scope;
  if (!chart) throw new FluxcdkError(`${formatKind(kind)} ${id} has to be inside a Layer, a Cluster or a Chart.`);
  const qualified = `${formatKind(kind)}:${id}`;
  const first = scope.node.tryFindChild(qualified);
  if (!first) return qualified;
  throw new FluxcdkError(
    `${scope.node.path} already has a ${formatKind(kind)} with the id ${id}, ` +
      `made at ${formatOrigin(traitsOf(first).origin ?? NO_ORIGIN)}.\n` +
      'If this is another object, make it in its own Namespace, or give it another id and set metadata.name.',
  );
}

/** An object is named by its id, with no hash: a name that followed the construct's path would get it pruned. */
export function namedProps(
  id: string,
  props: { readonly apiVersion: string; readonly kind: string; readonly metadata?: { readonly name?: string } },
): ApiObjectProps {
  checkCopyable(`${props.kind} ${id}`, props);
  return { ...props, metadata: { ...props.metadata, name: props.metadata?.name ?? id } as ApiObjectMetadata };
}

/** The same for a generated class. It knows its namespace from the start, so its making need not be intercepted. */
export function typedProps(
  scope: Construct,
  id: string,
  { apiVersion, kind }: ResourceType,
  props: { readonly metadata?: { readonly name?: string; readonly namespace?: string } },
): ApiObjectProps {
  const given = props as Partial<ApiObjectProps> | null;
  if (typeof given !== 'object' || given === null) throw new FluxcdkError(`${kind} ${id} takes an object of props.`);
  if ((given.apiVersion ?? apiVersion) !== apiVersion || (given.kind ?? kind) !== kind) {
    throw new FluxcdkError(
      `${kind} ${id} is given another apiVersion or kind than its class has: ${apiVersion} ${kind}.`,
    );
  }
  checkCopyable(`${kind} ${id}`, props);
  const name = props.metadata?.name ?? id;
  const namespace = props.metadata?.namespace || (namespaceIn(scope) ?? props.metadata?.namespace);
  const metadata = withOthers({ name, namespace }, props.metadata);
  return withOthers({ apiVersion, kind, metadata }, props);
}
