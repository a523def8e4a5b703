import { literal } from '../../import/text';
import { jsonEquals, type FieldPath } from '../../../core/json';
import { at, entriesOf, fingerprint, hasRemarks, mostUsual, unlink } from './expression';
import type { Entry, Export, Expression, Scope } from './expression';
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

const VAGUE = /^(name|value|enabled|id|tag|path|range|url|key|type|metadata|spec)$/;

/** Finds what the clusters' expressions have in common, and makes settings of the rest. */
export class Unifier {
  readonly settings: Setting[] = [];
  readonly wishes: (readonly string[])[] = [];
  private readonly names = new NameScope(['constructor']);
  private readonly shared = new Map<string, string>();

  constructor(
    private readonly module: Module,
    /** The names that each of the module's settings wished for in an earlier pass. */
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

    const inner = (pick: (entries: readonly Entry[]) => Entry | undefined): Variants =>
      new Map(
        [...variants].flatMap(([unit, { value }]) => {
          const found = pick(entriesOf(value));
          return found ? [[unit, found] as const] : [];
        }),
      );
    const below = (step: string | number): Place => {
      const name = typeof step === 'number' ? at(entriesOf(first.value).at(step)?.value, 'name')?.value : undefined;
      const word = name?.is === 'scalar' ? String(name.value) : typeof step === 'string' ? step : [];
      return { ...place, field: [...place.field, step], words: (place.words ?? []).concat(word) };
    };
    const { value: model } = first;
    if (model.is === 'list' && values.every(({ is }) => is === 'list')) {
      // Lists are compared from both ends, and only what lies between is passed in.
      const lengths = values.map((value) => entriesOf(value).length);
      const shortest = Math.min(...lengths);
      const itemsAt = (index: number): Variants => inner((entries) => entries.at(index));
      let [head, tail] = [0, 0];
      while (head < shortest && isOneItem(itemsAt(head))) head++;
      while (head + tail < shortest && isOneItem(itemsAt(-tail - 1))) tail++;
      if (head + tail === 0) return this.setting(variants, place, usualOf(variants));
      const item = (index: number): Entry => this.unify(itemsAt(index), count, below(index));
      const items = [
        ...Array.from({ length: head }, (_, index) => item(index)),
        ...this.spread(variants, place, (entries) => entries.slice(head, entries.length - tail)),
        ...Array.from({ length: tail }, (_, index) => item(index - tail)),
      ];
      return { ...remarks, value: { ...model, entries: items } };
    }
    if (model.is !== 'map' || !values.every((value) => value.is === 'map' && !value.isWhole))
      return this.setting(variants, place, usualOf(variants));

    const keys = new Set(values.flatMap(entriesOf).map(({ key = '' }) => key));
    const byKey = new Map([...keys].map((key) => [key, inner((entries) => entries.find((each) => each.key === key))]));
    // A dictionary's values cannot be undefined, so the keys that only some clusters have are spread into it.
    const isOdd = ({ key = '' }): boolean => model.isDictionary === true && byKey.get(key)!.size < count;
    const fields = [...byKey].flatMap(([key, found]) =>
      isOdd({ key }) ? [] : { ...this.unify(found, count, below(key)), key },
    );
    const extras = this.spread(variants, place, (entries) => entries.filter(isOdd));
    return { ...remarks, value: { ...model, entries: [...fields, ...extras] } };
  }

  /** A setting for some of the entries of a list or a map, if any unit has such. */
  private spread(variants: Variants, place: Place, pick: (entries: readonly Entry[]) => Entry[]): Entry[] {
    const parts = [...variants].map(
      ([unit, { value }]) => [unit, { value: { ...value, entries: pick(entriesOf(value)) } }] as const,
    );
    const given = parts.filter(([, { value }]) => value.entries.length > 0);
    if (!given[0]) return [];
    const { name } = this.setting(new Map(given), place).value as { name: string };
    return [{ value: { is: 'setting', name, spreads: given[0][1].value.is } }];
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

  /** The shortest name that no other setting has a claim to. */
  private nameOf(steps: readonly string[]): string {
    const wishes = wishesOf(steps);
    this.wishes.push(wishes);
    const isOwn = (wish: string): boolean =>
      !VAGUE.test(wish) && this.rivals.filter((rival) => rival.includes(wish)).length <= 1;
    return this.names.claim(...wishes.filter(isOwn), camelCase(steps.slice(-2).join('-')));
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
      const telling = words.filter((word) => word !== 'spec' && word !== 'metadata');
      name = this.nameOf([owner, ...(telling.length > 0 ? telling : words)]);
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

/** The ends of a path, the shortest first, and each also after the name of its object. */
function wishesOf([owner = '', ...steps]: readonly string[]): string[] {
  const ends = steps.map((_, index) => steps.slice(-index - 1).join('-'));
  return [...ends.slice(0, 2), ...ends.flatMap((end) => [end, `${owner}-${end}`])].map(camelCase);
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
