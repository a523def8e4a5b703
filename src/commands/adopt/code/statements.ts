import { posix } from 'node:path';
import { referencesOf } from '../../../flux/references';
import { encryptedText } from '../../../flux/sops';
import { isSubstitutionDisabled } from '../../../flux/substitution-object';
import { FLUX_NAMESPACE } from '../../../core/fleet';
import { formatId, formatKind, type ObjectId } from '../../../core/identity';
import { jsonEquals, stringAt, valueAt, withoutValue, type FieldPath } from '../../../core/json';
import { sourceOf } from '../../../repository/origin';
import { safeName } from '../../../output/file-names';
import { emitManifests } from '../../../core/yaml/emit';
import { commentsOn } from '../comments';
import { at, entriesOf, fields, list, mapOf, named, omit, text, type Entry, type Expression } from './expression';
import { ANYTHING } from './fit';
import { generatedData, isFile, propsOf, type Form } from './forms';
import type { Links } from './links';
import { firstForm, isCommon, isNamespace, mentions, type Module, type Slot, type Unit } from './slots';
import { Values } from './values';

/** What one slot is in one cluster. */
export interface Statement {
  readonly id: Expression;
  props: Expression;
  readonly comments: readonly string[];
  readonly patches: readonly { readonly field: FieldPath; readonly value?: Expression }[];
}

export interface StatementContext {
  readonly links: Links;
  /** The ids that are in use in the cluster. */
  readonly ids: Set<string>;
  /** The source that its layers have unless they name another. */
  readonly source?: ObjectId;
  /** The Namespace that a component is made in. */
  readonly scope?: string;
  readonly read: (file: string) => Uint8Array | undefined;
  /** Puts a file beside a module, and gives its path. */
  readonly store: (slot: Slot, name: string, content: string | Uint8Array) => string;
}

/** The Namespace that a slot is made in, if it is the same one in each cluster. */
export function scopeOf(slot: Slot): Slot | undefined {
  if (firstForm(slot).is === 'layer') return undefined;
  return slot.module.slots.find(
    (other) =>
      isNamespace(firstForm(other)) &&
      // What only some clusters have is made in a block, together with all else that just those have.
      (isCommon(other) || other.forms.size === slot.forms.size) &&
      [...slot.forms].every(([unit, { namespace }]) => namespace && other.forms.get(unit)?.id === namespace),
  );
}

/** The layer first, and each object after its Namespace and those that it refers to. */
export function orderSlots({ slots }: Module): Slot[] {
  const byId = new Map(
    slots.flatMap((slot) => [...slot.forms.values()].map(({ objects }) => [formatId(objects[0].id), slot] as const)),
  );
  const [seen, ordered] = [new Set<Slot>(), [] as Slot[]];
  const visit = (slot: Slot | undefined): void => {
    if (!slot || seen.has(slot)) return;
    seen.add(slot);
    const form = firstForm(slot);
    const [{ written, id }] = form.objects;
    if (form.is !== 'layer' && !isNamespace(form)) {
      visit(scopeOf(slot));
      for (const { target } of referencesOf({ ...written, id })) visit(byId.get(formatId(target)));
      for (const other of slots) if (mentions(form, firstForm(other))) visit(other);
    }
    ordered.push(slot);
    if (isNamespace(form)) slots.filter((other) => firstForm(other).callee && scopeOf(other) === slot).forEach(visit);
  };
  const rank = (slot: Slot): number => (firstForm(slot).is === 'layer' ? 0 : isNamespace(firstForm(slot)) ? 2 : 1);
  slots.toSorted((a, b) => rank(a) - rank(b)).forEach(visit);
  return ordered;
}

/** A unit's statements. Each can refer to those that were made before it in the same context. */
export function statementsOf(module: Module, unit: Unit, context: StatementContext): Map<Slot, Statement> {
  const statements = new Map<Slot, Statement>();
  for (const slot of orderSlots(module)) {
    const form = slot.forms.get(unit);
    if (!form || form.callee) continue;
    statements.set(slot, statementOf(slot, unit, form, context));
    context.links.add(slot, form, unit);
  }
  return statements;
}

function statementOf(slot: Slot, unit: Unit, form: Form, context: StatementContext): Statement {
  const [{ written }] = form.objects;
  const scope = scopeOf(slot)?.forms.get(unit)?.id ?? context.scope;
  const id = claimId(form, unit, scope, context.ids);
  if (form.is === 'yaml' || form.is === 'sops') {
    const source = sourceOf(written);
    const path =
      form.is === 'yaml'
        ? context.store(slot, 'crds.yaml', emitManifests(form.objects.map((each) => each.written)))
        : source
          ? context.store(slot, posix.basename(source.file), source.content)
          : (written.origin.locate()?.file ?? '');
    // Flux substitutes in the decrypted text today, and that may be meant.
    const isSubstituted = form.is === 'sops' && isSubstitutedIn(unit, form);
    const props = mapOf(fields({ path: text(path), substitute: isSubstituted ? TRUE : undefined }));
    const remark =
      'Flux substitutes in it, as before. If it uses no variables, `false` keeps a `$` in a password safe.';
    return { id: text(id), props, comments: isSubstituted ? [remark] : [], patches: [] };
  }

  const comments = commentsOn(written, context.read);
  const values = new Values(written, comments, context.links.refiner(slot, form, unit));
  let body = propsOf(form);
  // Under a target namespace, a layer spells its default source differently.
  const isMoved = stringAt(unit.layer?.parent?.kustomization?.written.body, 'spec', 'targetNamespace') !== undefined;
  if (form.is === 'layer' && !isMoved && hasSource(form, context.source))
    body = withoutValue(body, ['spec', 'sourceRef']);
  const all = values.of(body, form.schema, []);
  const inherited = form.is === 'layer' ? FLUX_NAMESPACE : (scope ?? unit.namespace);
  const identity = {
    name: id === form.id ? undefined : text(form.id),
    namespace: form.namespace === undefined || form.namespace === inherited ? undefined : text(form.namespace),
  };
  const head = named('metadata', [...fields(identity), ...entriesOf(at(all, 'metadata')?.value)]);

  const moved = ['metadata', 'metadata.name', 'metadata.namespace'].flatMap((field) => {
    const { before = [], inline = [] } = comments.fields.get(field) ?? {};
    return [...before, inline].flat();
  });
  const exact = new Values(written, comments);
  const patches = form.misfits.map((field) => ({
    field,
    value: exact.of(valueAt(written.body, ...field) ?? null, ANYTHING, field),
  }));
  const absent =
    form.is === 'layer' ? ['interval', 'prune'].filter((key) => valueAt(written.body, 'spec', key) === undefined) : [];
  return {
    id: text(id),
    props: mapOf(arrange(slot, unit, form, head, omit(all, 'metadata'), context)),
    comments: [...comments.head, ...moved, ...(form.remark ? [form.remark] : [])],
    patches: [...patches, ...absent.map((key) => ({ field: ['spec', key] }))],
  };
}

type Field = Entry | undefined;

const TRUE: Expression = { is: 'scalar', value: true, type: 'boolean' };

function isSubstitutedIn({ layer }: Unit, { objects }: Form): boolean {
  const hasVariables = valueAt(layer?.model.kustomization.body, 'spec', 'postBuild') !== undefined;
  return hasVariables && objects.some(({ written }) => !isSubstitutionDisabled(written.body) && encryptedText(written));
}

/** Puts an object's fields where its class takes them. */
function arrange(slot: Slot, unit: Unit, form: Form, head: Field, rest: Entry[], context: StatementContext): Field[] {
  const { body, id, version, provides } = form.objects[0].written;
  const apiVersion = text(stringAt(body, 'apiVersion') ?? '');
  if (form.is === 'generic') return [...fields({ apiVersion, kind: text(id.kind) }), head, ...rest];
  if (form.is === 'files') {
    const data = generatedData(form.objects[0]);
    const files = data.filter(isFile).map(([key, content]) => [key, context.store(slot, key, content)] as const);
    const paths: Expression = files.every(([key, file]) => posix.basename(file) === key)
      ? { ...list(files.map(([, file]) => text(file))), type: 'string[]' }
      : { is: 'map', entries: files.map(([key, file]) => ({ key, value: text(file) })), isWhole: true };
    // Without this, each `$` would be doubled in a layer that has variables.
    const substitute = data.some(([, content]) => content.includes('$')) ? TRUE : undefined;
    const texts = data.filter((each) => !isFile(each)).map(([key, value]) => ({ key, value: text(value) }));
    const own = fields({
      files: files.length > 0 ? paths : undefined,
      literals: texts.length > 0 ? { is: 'map', entries: texts, isDictionary: true } : undefined,
      hash: form.isHashed ? { is: 'scalar', value: 'kustomize' } : undefined,
      substitute,
    });
    return [head, ...own, ...rest.filter(({ key }) => key !== 'data')];
  }
  if (form.is === 'typed') {
    const apis = provides?.map(({ group, kind }) =>
      kind ? mapOf(fields({ group: text(group), kind: text(kind) })) : text(group),
    );
    return [head, ...fields({ provides: apis?.length ? list(apis) : undefined }), ...rest];
  }

  const spec = rest.find(({ key }) => key === 'spec');
  const listed = (unit.layer?.resources ?? []).map(({ entry, comments }) => ({ before: comments, value: text(entry) }));
  const own = fields({
    apiVersion: version === 'v1' ? undefined : { ...apiVersion, type: undefined },
    namespace: unit.namespace === undefined ? undefined : text(unit.namespace),
    resources: listed.length > 0 ? { is: 'list', entries: listed, type: 'string[]' } : undefined,
  });
  return [
    ...own,
    head,
    at(spec?.value, 'dependsOn'),
    { ...spec, key: 'spec', value: mapOf(omit(spec?.value, 'dependsOn')) },
  ];
}

function hasSource({ objects: [{ written }], namespace }: Form, source: ObjectId | undefined): boolean {
  const { kind = '', name = '', namespace: home = '' } = source ?? {};
  const usual = { kind, name, ...(home !== namespace && { namespace: home }) };
  return jsonEquals(valueAt(written.body, 'spec', 'sourceRef'), usual);
}

/** Its name, unless another of its kind in that scope has it already. */
function claimId(form: Form, unit: Unit, scope: string | undefined, ids: Set<string>): string {
  const layer = form.is === 'layer' ? unit.layer?.parent : unit.layer;
  const kind = form.is === 'sops' || form.is === 'yaml' ? form.is : formatKind(form.objects[0].id);
  const prefix = JSON.stringify([layer?.folder, scope, kind]);
  let id = form.is === 'yaml' && unit.part ? `${safeName(unit.part)}-${form.id}` : form.id;
  for (let count = 1; ids.has(prefix + id); count++)
    id = count === 1 && form.namespace ? `${form.namespace}-${form.id}` : `${form.id}-${count + 1}`;
  ids.add(prefix + id);
  return id;
}
