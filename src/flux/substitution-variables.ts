import { FLUX_NAMESPACE } from '../core/fleet';
import { CONFIG_MAP, SECRET, isKind, type ObjectId } from '../core/identity';
import { listAt, objectAt, stringAt, valueAt, type FieldPath, type JsonValue } from '../core/json';
import { isEncrypted, isUnknown, type Manifest } from '../core/manifest';
import { hasPolicy } from './stages';
import { variablesUsed } from './substitution';

export type Lookup = (id: ObjectId) => Manifest | undefined;

export interface Variable {
  /** Absent when it cannot be known offline. A Secret's never is, so that it cannot reach a message or a diff. */
  readonly value?: string;
  /** The object and the field that define it. */
  readonly source: Manifest;
  readonly field: FieldPath;
}

/** The post-build variables of one Kustomization. */
export interface Variables {
  readonly defined: ReadonlyMap<string, Variable>;
  /** Whether a source that cannot be seen may define any other name. */
  readonly open: boolean;
  /** Flux substitutes only when there is at least one variable. With an optional source, that may not be known. */
  readonly runs: 'yes' | 'no' | 'maybe';
  /** Placeholders that a parent's substitution left in the Kustomization itself, since their values are not known. */
  readonly inherited: ReadonlySet<string>;
}

const POST_BUILD = ['spec', 'postBuild'];

const NONE: Variables = { defined: new Map(), open: false, runs: 'no', inherited: new Set() };

export function variablesOf(kustomization: Manifest, lookup: Lookup): Variables {
  if (!kustomization.unknown && valueAt(kustomization.body, ...POST_BUILD) === undefined) return NONE;
  const defined = new Map<string, Variable>();
  let open = false;
  let isCertain = stringAt(kustomization.body, ...POST_BUILD, 'substituteStrategy') === 'Always';

  const define = (source: Manifest, at: FieldPath): void => {
    const isHidden = isKind(source.id, SECRET) || isEncrypted(source.body);
    const values = valueAt(source.body, ...at);
    open ||= source.unknown?.some((field) => field.every((step, index) => step === at[index])) ?? false;
    for (const [name, value] of Object.entries(objectAt(values) ?? {})) {
      const field = [...at, name];
      const isKnown = !isUnknown(source, field);
      if (!isKnown && name.includes('${')) open = true;
      else defined.set(name, { source, field, ...(isKnown && !isHidden && { value: textOf(value) }) });
    }
  };

  for (const [index, entry] of listAt(kustomization.body, ...POST_BUILD, 'substituteFrom').entries()) {
    const kind = stringAt(entry, 'kind') === SECRET.kind ? SECRET : CONFIG_MAP;
    const namespace = kustomization.id.namespace ?? FLUX_NAMESPACE;
    const source = lookup({ ...kind, namespace, name: stringAt(entry, 'name') ?? '' });
    if (source) define(source, ['data']);
    if (source && kind === SECRET) define(source, ['stringData']);
    if (source && !isEditedLive(source)) continue;

    // It may overwrite what came before it. An app says which names it holds.
    const field = [...POST_BUILD, 'substituteFrom', index];
    for (const name of kustomization.variables ?? [...defined.keys()]) {
      defined.set(name, { source: kustomization, field });
    }
    open ||= kustomization.variables === undefined;
    isCertain ||= valueAt(entry, 'optional') !== true;
  }
  define(kustomization, [...POST_BUILD, 'substitute']);

  const runs = isCertain || defined.size > 0 ? 'yes' : open ? 'maybe' : 'no';
  return { defined, open, runs, inherited: inheritedNames(kustomization) };
}

function textOf(value: JsonValue): string {
  return typeof value === 'object' ? '' : String(value).replaceAll('\n', '');
}

/** Whether Flux lets the object in the cluster differ from its file. */
export function isEditedLive(object: Manifest): boolean {
  const values = ['merge', 'ifnotpresent', 'ignore', 'disabled'];
  return values.some((value) => hasPolicy(object, 'ssa', value) || hasPolicy(object, 'reconcile', value));
}

function inheritedNames({ body, unknown = [] }: Manifest): Set<string> {
  const fields = unknown.filter((field) => field[0] === 'spec' && field[1] !== 'postBuild');
  return new Set(fields.flatMap((field) => variablesUsed(stringAt(body, ...field) ?? '')));
}
