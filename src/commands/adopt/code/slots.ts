import { posix } from 'node:path';
import { referencesOf } from '../../../flux/references';
import { NAMESPACE, formatId, formatKind, isKind } from '../../../core/identity';
import { formatField, textsIn, valueAt } from '../../../core/json';
import { groupBy } from '../../../core/object-set';
import { topologicalSort } from '../../../core/graph';
import type { ReferenceField } from '../../../core/reference-field';
import { sourceOf } from '../../../repository/origin';
import type { LayerPlan } from '../plan/model';
import { fingerprint, type Export } from './expression';
import { ANYTHING } from './fit';
import type { Form } from './forms';
import { Values } from './values';

/** What one call of a module's function makes: a layer of one cluster, or a part of a large one. */
export interface Unit {
  /** Plain manifests have neither a cluster nor a layer. */
  readonly cluster?: string;
  readonly layer?: LayerPlan;
  /** The unit that makes the layer itself has none. */
  readonly part?: string;
  /** The folder that it comes from, if other layers of its cluster take that too. */
  readonly component?: string;
  /** A layer's own comes first. */
  readonly forms: readonly Form[];
  /** The namespace that the layer gives to its objects. */
  readonly namespace?: string;
}

/** One statement of a module, with what it makes in each cluster. */
export interface Slot {
  readonly serial: number;
  readonly module: Module;
  readonly forms: ReadonlyMap<Unit, Form>;
  /** That of its forms, until a shorter way to write them is found. */
  class: Export;
}

/** A file with one function, which the clusters that have its units share. */
export interface Module {
  readonly units: readonly [Unit, ...Unit[]];
  readonly slots: Slot[];
}

export const firstForm = (slot: Slot): Form => slot.forms.values().next().value as Form;
export const isCommon = ({ forms, module }: Slot): boolean => forms.size === module.units.length;
export const isNamespace = ({ is, objects }: Form): boolean => is === 'typed' && isKind(objects[0].id, NAMESPACE);

export const namespaceOf = ({ namespace }: Form, forms: readonly Form[]): Form | undefined =>
  forms.find((other) => isNamespace(other) && other.id === namespace);

/** With more objects than this, a layer gets a file for each of its apps. */
const LARGE = 10;

/** Splits a cluster's layers into units, each after its parent and, as far as that can be, all that it refers to. */
export function unitsOf(layers: readonly Unit[]): Unit[] {
  const units = layers.flatMap((whole) =>
    [...partsOf(whole.forms)].map(([part, forms]): Unit => ({ ...whole, part, forms })),
  );
  const makers = new Map(
    units.flatMap((unit) => unit.forms.map(({ objects }) => [formatId(objects[0].id), unit] as const)),
  );
  const mains = new Map(units.filter(({ part, layer }) => !part && layer?.parent).map((unit) => [unit.layer, unit]));
  const needs = (unit: Unit): Unit[] => {
    const references = unit.forms.flatMap(({ objects: [{ written, id }] }) => referencesOf({ ...written, id }));
    const targets = references
      .filter(({ reference }) => crossesFiles(reference))
      .map(({ target }) => makers.get(formatId(target)));
    const around = unit.part ? unit.layer : unit.layer?.parent;
    return [around && mains.get(around), ...targets].filter(
      (other): other is Unit => other !== undefined && other !== unit,
    );
  };
  const { sorted } = topologicalSort(units, needs);
  return [...new Set([...sorted, ...units])];
}

/** Names and health checks are not worth a parameter, and often point at what comes later. */
export function crossesFiles({ shape, loose, targets }: ReferenceField): boolean {
  return shape !== 'string' && !loose && targets.length > 0;
}

/** Whether an object holds the name of a ConfigMap that ends in a hash. */
export function mentions({ objects: [{ written }] }: Form, { isHashed, objects: [{ id }] }: Form): boolean {
  return isHashed === true && textsIn(written.body, (text) => text === id.name).length > 0;
}

function partsOf(forms: readonly Form[]): Map<string | undefined, Form[]> {
  const declared = new Set(forms.filter(isNamespace).map(({ id }) => id));
  const partOf = (form: Form): string | undefined => {
    const scope = form.callee && namespaceOf(form, forms);
    if (form.is === 'layer' || form.callee) return scope && partOf(scope);
    // It has to be made before all that use its name.
    const users = form.isHashed ? forms.filter((other) => !other.isHashed && mentions(other, form)).map(partOf) : [];
    if (users.length > 0) return new Set(users).size === 1 ? users[0] : undefined;
    const namespace = isNamespace(form) ? form.id : form.namespace;
    if (declared.size > 1 && namespace !== undefined && declared.has(namespace)) return namespace;
    return posix.basename(posix.dirname(sourceOf(form.objects[0].written)?.file ?? ''));
  };
  const own = forms.filter(({ is }) => is !== 'layer' && is !== 'call');
  const groups = groupBy(own, partOf);
  const isSplit = own.length > LARGE && groups.size > 1;
  return groupBy(forms, (form) => (isSplit && (groups.get(partOf(form))?.length ?? 0) > 1 ? partOf(form) : undefined));
}

/** Puts together the units that are much the same: a layer in several clusters, or a component in several layers. */
export function modulesOf(units: readonly Unit[]): Module[] {
  const keys = new Map<Unit, Map<string, Form>>();
  const groups: [Unit, ...Unit[]][] = [];
  const byName = new Map<string, [Unit, ...Unit[]][]>();
  const indexOf = (unit: Unit): number => groups.findIndex((group) => group.includes(unit));
  const calls = units.flatMap(({ forms }) => forms.filter(({ callee }) => callee));
  const all = [
    ...calls.map(({ callee, id }) => [callee!, [`call ${id}`]] as const),
    ...units.map((unit) => {
      const { layer, part } = unit;
      const names = layer?.parent ? [`name ${layer.model.name}`, `path ${layer.model.path}`] : ['entry'];
      return [unit, names.map((name) => `${name} ${part}`)] as const;
    }),
  ];
  for (const [unit, names] of all) {
    const own = [...keys.set(unit, keysOf(unit, indexOf)).get(unit)!.keys()];
    const isAlike = (group: readonly [Unit, ...Unit[]]): boolean => {
      const other = keys.get(group[0])!;
      const isSameLayer = unit.forms[0]?.is !== 'layer' || other.has(own[0] ?? '');
      const isFree = unit.component !== undefined || group.every(({ cluster }) => cluster !== unit.cluster);
      return (
        isSameLayer && isFree && own.filter((key) => other.has(key)).length * 2 >= Math.min(own.length, other.size)
      );
    };
    const found = names.flatMap((name) => byName.get(name) ?? []).find(isAlike);
    if (found) found.push(unit);
    else groups.push([unit]);
    for (const name of names) byName.set(name, [...new Set([...(byName.get(name) ?? []), found ?? groups.at(-1)!])]);
  }

  let serial = 0;
  return groups.map((group) => {
    const module: Module = { units: group, slots: [] };
    const forms = group.flatMap((unit) => [...(keys.get(unit) ?? [])].map(([key, form]) => ({ key, unit, form })));
    for (const same of groupBy(forms, ({ key }) => key).values()) {
      const byUnit = new Map(same.map(({ unit, form }) => [unit, form]));
      module.slots.push({ serial: serial++, module, class: same[0].form.class, forms: byUnit });
    }
    return module;
  });
}

/** Forms with one key can be one statement. An overlay may rename an object, so the key has the name in its file. */
function keysOf({ forms }: Unit, moduleOf: (callee: Unit) => number): Map<string, Form> {
  const keyOf = (form: Form): string => {
    if (form.callee) return `call ${moduleOf(form.callee)}`;
    const { written } = form.objects[0];
    const name = sourceOf(written)?.document()?.id.name ?? form.id.replace(/-[a-z0-9]{10}$/, '');
    const values = new Values(written, { head: [], fields: new Map() });
    const patches = form.misfits.map(
      (field) => formatField(field) + fingerprint(values.of(valueAt(written.body, ...field) ?? null, ANYTHING, field)),
    );
    const isNameless = form.is === 'layer' || form.is === 'yaml';
    return JSON.stringify([form.is, formatKind(written.id), written.version, isNameless ? '' : name, patches]);
  };
  const alike = groupBy(forms, keyOf);
  const keys = new Map<string, Form>();
  for (const form of forms) {
    let key = keyOf(form);
    // The copies of one base are told apart by the names that they were given.
    if (alike.get(key)?.[1]) key += formatId(form.objects[0].written.id).replace(/-[a-z0-9]{10}$/, '');
    while (keys.has(key)) key += '+';
    keys.set(key, form);
  }
  return keys;
}
