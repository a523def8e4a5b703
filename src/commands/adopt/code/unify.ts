import { literal } from '../../import/text';
import { jsonEquals, type FieldPath } from '../../../core/json';
import {
  at,
  entriesOf,
  fingerprint,
  hasRemarks,
  mostUsual,
  unlink,
  type Entry,
  type Export,
  type Expression,
  type Scope,
} from './expression';
import { NameScope, camelCase } from './names';
import type { Module, Unit } from './slots';

/** A value that differs between the clusters that share a module, and so is passed in. */
export interface Setting {
  readonly name: string;
  readonly type: (scope: Scope) => string;
  readonly values: Map<Unit, Entry>;
}

interface Place {
  /** The name of the object. */
  readonly owner: string;
  readonly props: Export;
  readonly field: FieldPath;
  /** The same with the names of lists' items. */
  readonly words?: readonly string[];
}

type Variants = ReadonlyMap<Unit, Entry>;

const VAGUE = new Set([
  'name',
  'value',
  'enabled',
  'id',
  'tag',
  'path',
  'range',
  'url',
  'key',
  'type',
  'metadata',
  'spec',
]);

/** Finds what the clusters' expressions have in common, and makes settings of the rest. */
export class Unifier {
  readonly settings: Setting[] = [];
  readonly paths: (readonly string[])[] = [];
  private readonly names = new NameScope(['constructor']);
  private readonly shared = new Map<string, string>();

  constructor(
    private readonly module: Module,
    /** The paths of all the module's settings, from an earlier pass, so that each name can tell them apart. */
    private readonly rivals: readonly (readonly string[])[] = [],
  ) {}

  /** `count` is the number of units in which the surrounding map or statement exists. */
  unify(variants: Variants, count: number, place: Place): Entry {
    const entries = [...variants.values()];
    const [first] = entries as [Entry];
    const values = entries.map(({ value }) => value);
    const remarks = entries.find(hasRemarks) ?? first;
    if (entries.length < count) return this.setting(variants, place);
    if (entries.length === 1 || isSame(values)) return remarks;
    const plain = values.map((value) => unlink(value, () => true));
    if (values.some(({ is }) => is === 'link') && isSame(plain)) return { ...remarks, value: plain[0] as Expression };

    const template = templateOf(variants);
    if (template) return { ...remarks, value: template };

    const inner = (pick: (entry: Entry, index: number) => boolean): Variants =>
      new Map(
        [...variants].flatMap(([unit, { value }]) => {
          const found = entriesOf(value).find(pick);
          return found ? [[unit, found] as const] : [];
        }),
      );
    const below = (step: string | number): Place => {
      const name = typeof step === 'number' ? at(entriesOf(first.value)[step]?.value, 'name')?.value : undefined;
      const word = name?.is === 'scalar' ? String(name.value) : typeof step === 'string' ? step : [];
      return { ...place, field: [...place.field, step], words: (place.words ?? []).concat(word) };
    };
    const { value: model } = first;
    const itemsAt = (index: number): Variants => inner((_, other) => other === index);
    if (
      model.is === 'list' &&
      values.every((value) => value.is === 'list' && value.entries.length === model.entries.length) &&
      model.entries.every((_, index) => isOneItem(itemsAt(index)))
    ) {
      const items = model.entries.map((_, index) => this.unify(itemsAt(index), count, below(index)));
      return { ...remarks, value: { ...model, entries: items } };
    }
    if (model.is !== 'map' || !values.every((value) => value.is === 'map' && !value.isWhole))
      return this.setting(variants, place, usualOf(variants));

    const keys = new Set(values.flatMap(entriesOf).map(({ key = '' }) => key));
    const byKey = [...keys].map((key) => ({ key, found: inner((entry) => entry.key === key) }));
    // A dictionary's values cannot be undefined, so the keys that only some clusters have are spread into it.
    const odd = new Set(
      model.isDictionary ? byKey.filter(({ found }) => found.size < count).map(({ key }) => key) : [],
    );
    const fields: Entry[] = byKey
      .filter(({ key }) => !odd.has(key))
      .map(({ key, found }) => ({ ...this.unify(found, count, below(key)), key }));
    if (odd.size > 0) {
      const extras = [...variants].flatMap(([unit, { value }]) => {
        const own = entriesOf(value).filter(({ key = '' }) => odd.has(key));
        return own.length > 0 ? [[unit, { value: { ...model, entries: own } }] as const] : [];
      });
      const { value } = this.setting(new Map(extras), place);
      fields.push({ value: value.is === 'setting' ? { ...value, isSpread: true } : value });
    }
    return { ...remarks, value: { ...model, entries: fields } };
  }

  /** A switch for the statements that only some of the clusters have. */
  flag(units: readonly Unit[], wish: string): string {
    const signature = `flag ${units.map((unit) => this.module.units.indexOf(unit)).join()}`;
    const name = this.shared.get(signature) ?? this.names.claim(camelCase(`with-${wish}`));
    const values = new Map(units.map((unit): [Unit, Entry] => [unit, { value: { is: 'scalar', value: true } }]));
    if (!this.shared.has(signature)) this.settings.push({ name, type: () => 'boolean', values });
    this.shared.set(signature, name);
    return name;
  }

  /** The shortest end of a path that no other setting has. */
  private nameOf(steps: readonly string[]): string {
    this.paths.push(steps);
    const endOf = (path: readonly string[], length: number): string => camelCase(path.slice(-length).join('-'));
    const isOwn = (wish: string, index: number): boolean =>
      !VAGUE.has(wish) && this.rivals.filter((rival) => endOf(rival, index + 1) === wish).length <= 1;
    const wishes = steps.map((_, index) => endOf(steps, index + 1));
    return this.names.claim(...wishes.filter(isOwn), endOf(steps, 2));
  }

  /** @param usual The units whose value is written in the function, so that only the others pass theirs. */
  private setting(
    variants: Variants,
    { owner, props, field, words = field.map(String) }: Place,
    usual: readonly Unit[] = [],
  ): Entry {
    // The caller cannot refer to what the function has yet to make.
    const values = new Map(
      [...variants].map(([unit, entry]) => [
        unit,
        { ...entry, value: unlink(entry.value, ({ module }) => module === this.module) },
      ]),
    );
    const types = [...new Set([...values.values()].map(({ value }) => value.type))];
    // One key with the same texts in every cluster is one thing. Numbers and switches may agree by chance.
    const key = field.at(-1) === 'namespace' ? 'name' : field.at(-1);
    const isText = types.join() === 'string' && ![...values.values()].some(hasRemarks);
    const signature =
      isText && values.size > 1
        ? JSON.stringify([key, usual.length, ...this.module.units.map((unit) => fingerprint(values.get(unit)?.value))])
        : undefined;
    let name = signature && this.shared.get(signature);
    if (!name) {
      name = this.nameOf([owner, ...words.filter((word) => word !== 'spec' && word !== 'metadata')]);
      const named = types.includes('unknown') ? 'unknown' : types.join(' | ');
      const type = (scope: Scope): string => (types.includes(undefined) ? indexedType(scope, props, field) : named);
      for (const unit of usual) values.delete(unit);
      this.settings.push({ name, type, values });
      if (signature) this.shared.set(signature, name);
    }
    const otherwise = usual[0] && variants.get(usual[0]);
    return { ...otherwise, value: { is: 'setting', name, otherwise: otherwise?.value } };
  }
}

function isSame(values: readonly Expression[]): boolean {
  return new Set(values.map(fingerprint)).size === 1;
}

/** The units that agree, if they are the majority. A null cannot be passed in their value's place. */
function usualOf(variants: Variants): Unit[] {
  const most = mostUsual([...variants.keys()], (unit) => variants.get(unit)?.value);
  const hasNull = [...variants.values()].some(({ value }) => value.is === 'scalar' && value.value === null);
  return most.length * 2 > variants.size && !hasNull ? most : [];
}

/** Texts that differ only in the name of their cluster are one text. */
function templateOf(variants: Variants): Expression | undefined {
  const split = [...variants].map(([{ cluster = '' }, { value, before, inline }]) => {
    const isText = value.is === 'scalar' && value.type === 'string' && !before?.length && !inline;
    return isText ? String(value.value).split(cluster) : [];
  });
  const [parts = []] = split;
  return parts.length > 1 && split.every((other) => jsonEquals(other, parts)) ? { is: 'template', parts } : undefined;
}

/** Whether the items at one place of some lists are the same thing, so that it makes sense to compare them. */
function isOneItem(variants: Variants): boolean {
  const values = [...variants.values()].map(({ value }) => value);
  const identity = (value: Expression): string =>
    value.is !== 'map' || value.isWhole
      ? fingerprint(value)
      : fingerprint(at(value, 'name')?.value) ||
        value.entries
          .map(({ key = '' }) => key)
          .sort()
          .join();
  return new Set(values.map(identity)).size === 1 || templateOf(variants) !== undefined;
}

function indexedType(scope: Scope, props: Export, field: FieldPath): string {
  const hasSpecType = props.module === 'fluxcdk' && field[0] === 'spec' && props.name !== 'NamespaceProps';
  const root = scope.use(hasSpecType ? { ...props, name: props.name.replace(/Props$/, 'Spec') } : props);
  return field
    .slice(hasSpecType ? 1 : 0)
    .reduce<string>(
      (type, step, index) =>
        `${index === 0 ? type : `NonNullable<${type}>`}[${typeof step === 'number' ? 'number' : literal(step)}]`,
      root,
    );
}
