import { isObject, valueAt, withValue, type FieldPath, type JsonObject, type JsonValue } from '../../src/core/json';
import type { KindDefinition, Schema, VersionDefinition } from '../../src/core/kind';
import { validateObject } from '../../src/kubernetes/validate';
import { disturbed, scalarFor, type Dice } from './schema-values';

/** A place in a schema. In its path, 0 stands for any item and `key` for any key of a map. */
interface Place {
  path: FieldPath;
  schema: Schema;
  /** The strings that the rules here and above mention. */
  literals: string[];
  /** How many levels up the nearest rule is. */
  belowRule: number;
}

function childOf(parent: Place, step: string | number): Place {
  const { properties = {}, additionalProperties, items } = parent.schema;
  const values = typeof additionalProperties === 'object' ? additionalProperties : {};
  const schema =
    typeof step === 'number' ? (items ?? {}) : Object.hasOwn(properties, step) ? properties[step]! : values;
  return placeOf(schema, [...parent.path, step], parent);
}

function placeOf(schema: Schema, path: FieldPath, parent?: Place): Place {
  const rules = (schema['x-kubernetes-validations'] ?? []).map(({ rule }) => rule).join(' ');
  const own = [...rules.matchAll(/'([^']*)'|"([^"]*)"/g)].map((match) => match[1] ?? match[2]!);
  const literals = own.length > 0 ? [...new Set([...(parent?.literals ?? []), ...own])] : (parent?.literals ?? []);
  return { path, schema, literals, belowRule: rules ? 0 : (parent?.belowRule ?? Infinity) + 1 };
}

function* placesIn(place: Place): Iterable<Place> {
  yield place;
  const { properties = {}, additionalProperties, items } = place.schema;
  const steps = [...Object.keys(properties), ...(items ? [0] : []), ...(isObject(additionalProperties) ? ['key'] : [])];
  for (const step of steps) yield* placesIn(childOf(place, step));
}

/** Makes objects of one version of a kind. Each reaches one place of the schema, so that deep fields get their turn. */
export class ObjectGenerator {
  private readonly root: Place;
  private readonly groups: Place[][];

  constructor(
    readonly definition: KindDefinition,
    readonly version: VersionDefinition,
    private readonly dice: Dice,
  ) {
    this.root = placeOf(version.schema(), []);
    const places = [...placesIn(this.root)];
    const written = places.filter(({ path }) => !['apiVersion', 'kind', 'status'].includes(String(path[0])));
    const ruled = written.filter(({ belowRule }) => belowRule <= 2);
    const constrained = written.filter(({ schema }) =>
      Object.keys(schema).some((x) => /^(pattern|format|enum|m..(imum|Length|Items)|...Of|oneOf|.*list-type)$/.test(x)),
    );
    this.groups = [places, written, written, ruled, ruled, ruled, constrained, constrained].filter((x) => x.length > 0);
  }

  /** The number of places that carry rules or stand just below one. */
  get ruledPlaces(): number {
    return this.groups[0]!.filter(({ belowRule, path }) => belowRule <= 1 && path[0] !== 'status').length;
  }

  next(): JsonObject {
    const { dice } = this;
    const target = dice.pick(dice.pick(this.groups));
    let body = this.withIdentity(this.valueFor(this.root, target.path));
    // Repairs follow our own verdict and could hide a false rejection, so some objects go without.
    if (dice.chance(0.8)) body = this.repair(body, target.path);
    if (dice.chance(0.25)) return body;
    const path = dice.chance(0.2) ? target.path.slice(0, -1) : target.path;
    const { schema, literals } = path.reduce(childOf, this.root);
    const value = valueAt(body, ...path);
    const changed = value === undefined ? body : withValue(body, path, disturbed(value, schema, dice, literals));
    return path[0] === 'metadata' ? changed : this.withIdentity(changed);
  }

  /** Which object it is decides the address that it is sent to, so that part is never disturbed. */
  private withIdentity(body: JsonValue): JsonObject {
    const { group, kind } = this.definition;
    const rest = isObject(body) ? body : {};
    const name = valueAt(rest, 'metadata', 'name') ?? 'sample';
    return { ...rest, apiVersion: `${group}/${this.version.name}`, kind, metadata: { name } };
  }

  private valueFor(place: Place, toward: FieldPath = []): JsonValue {
    const { dice } = this;
    const { schema } = place;
    const [step, ...rest] = toward;
    const child = (key: string | number) => this.valueFor(childOf(place, key), key === step ? rest : []);
    if (schema.type === 'array') {
      const length = Math.max(schema.minItems ?? 0, dice.pick(step === undefined ? [0, 1, 1, 2] : [1, 1, 2, 3]));
      return Array.from({ length: Math.min(length, schema.maxItems ?? Infinity) }, (_, index) => child(index));
    }
    if (schema.type !== 'object') return scalarFor(schema, dice, place.literals);

    const names = Object.keys(schema.properties ?? {});
    const branch = dice.pick(schema.oneOf ?? schema.anyOf ?? [{}]);
    const optional = names.filter(() => dice.chance(Math.min(0.5, (place.belowRule === 0 ? 2 : 0.9) / names.length)));
    const free = schema.additionalProperties || schema['x-kubernetes-preserve-unknown-fields'] ? ['key', 'a.b/c'] : [];
    const keys = [...(schema.required ?? []), ...(branch.required ?? []), ...optional, ...free.slice(dice.below(3))];
    if (step !== undefined) keys.push(String(step));
    const object = Object.fromEntries([...new Set(keys)].map((key) => [key, child(key)]));
    const identity = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'inner' } };
    return schema['x-kubernetes-embedded-resource'] ? { ...object, ...identity } : object;
  }

  /** Draws the faulty parts again, keeping each change that leaves no more faults than before. */
  private repair(start: JsonObject, toward: FieldPath): JsonObject {
    const judge = (body: JsonObject) => ({ body, faults: validateObject(body, this.definition, this.version) });
    let best = judge(start);
    for (let round = 0; round < 30 && best.faults.length > 0; round++) {
      const { field } = this.dice.pick(best.faults);
      const path = this.dice.chance(0.2) ? field.slice(0, -1) : field;
      const isOnTheWay = path.every((step, i) => step === toward[i]);
      const value = this.valueFor(path.reduce(childOf, this.root), isOnTheWay ? toward.slice(path.length) : []);
      const attempt = judge(this.withIdentity(withValue(best.body, path, value)));
      if (attempt.faults.length <= best.faults.length) best = attempt;
    }
    return best.body;
  }
}
