import {
  ImplicitTokenResolver,
  Lazy,
  LazyResolver,
  NumberStringUnionResolver,
  ResolutionContext,
  type ApiObject,
  type App,
  type IResolver,
} from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { emptyObject, setKey, type FieldPath, type JsonObject, type JsonValue } from '../../core/json';
import type { RuleInfo } from '../../core/rule';
import { unwritableValue } from '../../analysis/rules/synth';
import { describeInstance, isPlain, isWrapper, resolveToken, type Token } from './instances';
import { MARK } from './marks';
import { isOurs } from './own-type';
import { isRef, ref, type Ref } from './reference';

/** A value that cannot be written. */
export interface RenderProblem {
  readonly rule: RuleInfo;
  readonly field: FieldPath;
  readonly message: string;
  readonly hint?: string;
}

/** Turns a reference into the plain value for its field, or reports why not. */
export type ReferenceRenderer = (reference: Ref, field: FieldPath, problems: RenderProblem[]) => unknown;

const INT64_LIMIT = 2n ** 63n;
const MAX_DEPTH = 500;
const BUILT_IN = [LazyResolver, ImplicitTokenResolver, NumberStringUnionResolver];
const customResolvers = new WeakMap<IConstruct, readonly IResolver[]>();

function resolversOf(object: IConstruct): readonly IResolver[] {
  const app = object.node.root;
  let resolvers = customResolvers.get(app);
  if (!resolvers) {
    const all = (app as Partial<App>).resolvers ?? [];
    resolvers = all.filter((resolver) => !BUILT_IN.some((type) => resolver.constructor === type));
    customResolvers.set(app, resolvers);
  }
  return resolvers;
}

export interface ResolverOptions {
  readonly renderReference?: ReferenceRenderer;
  /** The app's resolvers have already seen the values. */
  readonly resolved?: boolean;
  /** Nobody will change the result, so a map or list that is plain data already need not be copied. */
  readonly shares?: boolean;
}

/** Turns what the user gave into plain data, resolving it as cdk8s would, but dropping nothing. */
export class Resolver {
  readonly problems: RenderProblem[] = [];
  /** Whether some string may carry a mark. */
  sawMark = false;
  /** Whether some value may be null. */
  sawNull = false;
  private readonly path: (string | number)[] = [];
  private readonly open: object[] = [];
  private readonly resolvers: readonly IResolver[];

  constructor(
    private readonly object: IConstruct,
    private readonly options: ResolverOptions = {},
  ) {
    this.resolvers = options.resolved ? [] : resolversOf(object);
  }

  at(field: FieldPath, value: unknown): JsonValue | undefined {
    this.path.push(...field);
    const result = this.resolve(value);
    this.path.length = 0;
    return result;
  }

  private resolve(value: unknown): JsonValue | undefined {
    if (value === null) this.sawNull = true;
    if (value === null || value === undefined) return value;
    if (this.resolvers.length > 0) {
      const context = new ResolutionContext(this.object as ApiObject, this.path.map(String), value);
      for (const resolver of this.resolvers) {
        resolver.resolve(context);
        if (context.replaced) return this.resolve(context.replacedValue);
      }
    }

    switch (typeof value) {
      case 'string':
        if (value.includes(MARK)) this.sawMark = true;
        return value;
      case 'boolean':
        return value;
      case 'number':
        return this.number(value);
      case 'bigint':
        if (value >= INT64_LIMIT || value < -INT64_LIMIT) return this.refuse('This integer does not fit in 64 bits.');
        return Number.isSafeInteger(Number(value)) ? Number(value) : value;
      case 'object':
        return this.nested(value);
      default:
        return this.refuse(`A ${typeof value} cannot be written as YAML.`);
    }
  }

  private number(value: number): JsonValue {
    if (!Number.isFinite(value)) return this.refuse(`${value} cannot be written: Kubernetes has no such number.`);
    if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
    return this.refuse(
      'This integer is beyond 2^53, so JavaScript may already have rounded it.',
      'Write it as a bigint (9007199254740993n) or as a string. If it comes from an Include, use a YamlFile.',
    );
  }

  private nested(value: object): JsonValue | undefined {
    if (this.open.includes(value)) return this.refuse('This value contains itself.');
    if (this.open.length >= MAX_DEPTH) return this.refuse(`This value is nested more than ${MAX_DEPTH} levels deep.`);
    this.open.push(value);
    const result = this.copy(value);
    this.open.pop();
    return result;
  }

  private copy(value: object): JsonValue | undefined {
    if (typeof (value as { resolve?: unknown }).resolve === 'function') return this.token(value as Token);
    if (Array.isArray(value)) return this.list(value);
    if (isRef(value)) return this.reference(value);
    if (isPlain(value)) return this.map(value as JsonObject);
    if (value instanceof Lazy) return this.resolve(value.produce());
    if (Construct.isConstruct(value)) return this.reference(ref(value));
    // A plain ApiObject keeps the wrapper, as in cdk8s.
    if (isWrapper(value)) return this.resolve(isOurs(this.object) ? value.value : { value: value.value });
    return this.refuse(
      `${describeInstance(value)} cannot be written as YAML.`,
      'Give a plain object, such as `{ ...instance }`, a list, a string or a number.',
    );
  }

  private token(token: Token): JsonValue | undefined {
    const resolved = resolveToken(token);
    if (resolved) return this.resolve(resolved.value);
    return this.refuse(
      'This value has a method `resolve`, whose result would be written in place of its fields.',
      'Give a plain object of the fields, or else `Lazy.any({ produce: () => value.resolve() })`.',
    );
  }

  private list(items: readonly unknown[]): JsonValue[] {
    let copy: JsonValue[] | undefined = this.options.shares ? undefined : [];
    for (let index = 0; index < items.length; index++) {
      this.path.push(index);
      const value = this.resolve(items[index]) ?? null;
      if (value !== items[index]) copy ??= items.slice(0, index) as JsonValue[];
      copy?.push(value);
      this.path.pop();
    }
    return copy ?? (items as JsonValue[]);
  }

  private map(entries: JsonObject): JsonObject {
    const shares = this.options.shares && Object.getPrototypeOf(entries) === Object.prototype;
    let copy: JsonObject | undefined = shares ? undefined : emptyObject();
    const keys = Object.keys(entries);
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!;
      if (key.includes(MARK)) this.sawMark = true;
      this.path.push(key);
      const given = entries[key];
      const value = this.resolve(given);
      if (!copy && (value !== given || value === undefined)) {
        copy = emptyObject();
        for (let earlier = 0; earlier < index; earlier++) setKey(copy, keys[earlier]!, entries[keys[earlier]!]!);
      }
      if (copy && value !== undefined) setKey(copy, key, value);
      this.path.pop();
    }
    return copy ?? entries;
  }

  private reference(reference: Ref): JsonValue | undefined {
    const { renderReference } = this.options;
    if (!renderReference) return this.refuse('A construct cannot stand here.', 'Give its `name`.');
    return this.resolve(renderReference(reference, [...this.path], this.problems));
  }

  private refuse(message: string, hint?: string): null {
    this.sawNull = true;
    this.problems.push({ rule: unwritableValue, field: [...this.path], message, hint });
    return null;
  }
}
