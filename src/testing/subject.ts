import { FluxcdkError } from '../core/errors';
import type { ClusterModel, LayerModel } from '../core/fleet';
import { formatKind, isKind, formatName, type GroupKind, type ObjectId } from '../core/identity';
import type { Manifest } from '../core/manifest';
import { didYouMean } from '../kubernetes/suggest';
import type { KindQuery } from './types';

const MAX_LISTED = 15;

/** An object, with the cluster or else the stream of charts that holds it. */
export interface Placed {
  readonly object: Manifest;
  readonly cluster?: ClusterModel;
  readonly stream: readonly Manifest[];
}

/** What a selection stands for. */
export interface Scope {
  /** `the app`, `cluster staging`. */
  readonly label: string;
  readonly objects: readonly Placed[];
  readonly cluster?: ClusterModel;
  readonly layer?: LayerModel;
}

/** Kept beside what users hold, so that their snapshots and comparisons see plain data. */
export const scopes = new WeakMap<object, Scope>();
export const places = new WeakMap<object, Placed>();

export interface Query extends GroupKind {
  /** `name` or `namespace/name`. */
  readonly name?: string;
}

export function queryOf(wanted: KindQuery | ObjectId, name?: string): Query {
  const id = (typeof wanted === 'function' ? (wanted as { type?: unknown }).type : wanted) as Partial<ObjectId> | null;
  if (typeof id?.group !== 'string' || typeof id.kind !== 'string') {
    throw new FluxcdkError("Name a kind by its generated class, or as { group, kind } with '' for the core group.");
  }
  const own = id.name && formatName({ ...id, name: id.name });
  return { group: id.group, kind: id.kind, name: name ?? own };
}

export function describeQuery(query: Query): string {
  return query.name === undefined ? formatKind(query) : `${formatKind(query)} ${query.name}`;
}

export function describePlaced({ object, cluster }: Placed): string {
  return cluster ? `${object.key} (cluster ${cluster.name}, layer ${object.layer})` : object.key;
}

export function select({ objects }: Scope, query: Query): Placed[] {
  return objects.filter(
    ({ object: { id } }) => isKind(id, query) && [undefined, id.name, formatName(id)].includes(query.name),
  );
}

export function listed(lines: readonly string[]): string {
  const more = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : [];
  return [...lines.slice(0, MAX_LISTED), ...more].map((line) => `\n  ${line}`).join('');
}

/** Says that nothing matches, and what there is instead. */
export function explainAbsence(scope: Scope, query: Query): string {
  const opening = `There is no ${describeQuery(query)} in ${scope.label}.`;
  const alike = scope.objects.filter(({ object }) => object.id.kind === query.kind);
  const kinds = [...new Set(scope.objects.map(({ object }) => formatKind(object.id)))];
  if (kinds.length === 0) return `${opening} It has no objects.`;
  if (alike.length === 0) return `${opening} Its kinds are:${listed(kinds)}`;
  const names = alike.flatMap(({ object }) => [formatName(object.id), object.id.name]);
  const hint = names.includes(query.name ?? '') ? undefined : didYouMean(query.name ?? '', names);
  return `${opening} ${hint ? `${hint} ` : ''}It has:${listed(alike.map(describePlaced))}`;
}
