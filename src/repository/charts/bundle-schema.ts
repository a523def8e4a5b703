import { hideCredentials } from '../../core/credentials';
import { messageOf } from '../../core/errors';
import { isObject, setKey, stepsOfPointer, stringAt, valueAt, type JsonObject, type JsonValue } from '../../core/json';

const ROOT_FILE = 'values.schema.json';
const LOCAL_BASE = `chart://chart/${ROOT_FILE}`;

const list = (words: string): ReadonlySet<string> => new Set(words.split(' '));
const PLAIN = list(
  'description default type enum const required pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf ' +
    'minLength maxLength minItems maxItems uniqueItems minProperties maxProperties dependentRequired minContains maxContains',
);
const SINGLE = list(
  'items additionalProperties not if then else contains propertyNames unevaluatedProperties unevaluatedItems',
);
const LISTS = list('allOf anyOf oneOf prefixItems');
const MAPS = list('properties patternProperties dependentSchemas');
const SINCE_2019 = list(
  'dependentRequired dependentSchemas minContains maxContains unevaluatedProperties unevaluatedItems',
);

/** 4, 6, 7, 2019 or 2020, which is Helm's default. */
function draftOf(document: JsonValue, fallback: number): number {
  const [, old, year] = /draft-0(\d)|draft\/(\d{4})/.exec(stringAt(document, '$schema') ?? '') ?? [];
  return Number(old ?? year ?? fallback);
}

/** The same constraints in the words of draft 2020-12. */
function modernize(node: JsonObject, draft: number): JsonObject {
  // Old drafts ignore all that stands beside a reference.
  if (draft <= 7 && typeof node.$ref === 'string') return { $ref: node.$ref, description: node.description ?? '' };
  const modern = Object.fromEntries(Object.entries(node).filter(([key]) => draft > 7 || !SINCE_2019.has(key)));
  // Newer drafts take a format as a mere note.
  if (draft > 7) delete modern.format;
  if (draft < 2020) delete modern.prefixItems;
  if (draft < 7) delete modern.if;
  if (draft < 6) for (const key of ['const', 'contains', 'propertyNames']) delete modern[key];
  if (Array.isArray(node.items))
    Object.assign(modern, { prefixItems: node.items, items: node.additionalItems ?? true });
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof node[flag] !== 'boolean') continue;
    delete modern[flag];
    if (node[flag] && node[bound] !== undefined) modern[flag] = node[bound];
  }
  if (isObject(node.dependencies)) {
    const entries = Object.entries(node.dependencies);
    modern.dependentRequired = Object.fromEntries(entries.filter(([, value]) => Array.isArray(value)));
    modern.dependentSchemas = Object.fromEntries(entries.filter(([, value]) => !Array.isArray(value)));
  }
  return modern;
}

interface Scope {
  /** The URL that references start from. */
  readonly base: string;
  readonly draft: number;
}

type Located = Scope & { readonly node: JsonValue };

class Bundler {
  private readonly resources = new Map<string, Located>();
  private readonly scopes = new Map<JsonValue, Scope>();
  private readonly numbers = new Map<JsonValue, number>();
  private readonly missing = new Set<string>();
  private readonly base: string;

  constructor(
    private readonly root: JsonObject,
    private readonly load: (file: string) => JsonValue | undefined,
    private readonly warn: (message: string) => void,
  ) {
    this.base = this.register(root, { base: LOCAL_BASE, draft: draftOf(root, 2020) }, true);
  }

  bundle(): JsonObject {
    const bundled = this.convert(this.root) as JsonObject;
    const $defs: JsonObject = {};
    // Converting one definition may add others, which the iterator then reaches too.
    for (const [node, number] of this.numbers) $defs[`d${number}`] = this.convert(node);
    return { ...bundled, ...(this.numbers.size > 0 && { $defs }), ...(this.missing.size > 0 && { 'x-partial': true }) };
  }

  /** Notes the scope of every node, and what `$id` and `$anchor` name. Returns the node's own base. */
  private register(node: JsonValue, outer: Scope, isDocument = false): string {
    if (isDocument) this.resources.set(outer.base, { ...outer, node });
    if (typeof node !== 'object' || node === null) return outer.base;
    let scope = outer;
    const id = stringAt(node, outer.draft === 4 ? 'id' : '$id');
    const anchor = stringAt(node, '$anchor');
    if (id !== undefined && URL.canParse(id, outer.base)) {
      const url = new URL(id, outer.base).href.replace(/#$/, '');
      if (!url.includes('#')) scope = { ...outer, base: url };
      if (!this.resources.has(url)) this.resources.set(url, { ...scope, node });
    }
    if (anchor !== undefined) this.resources.set(`${scope.base}#${anchor}`, { ...scope, node });
    this.scopes.set(node, scope);
    for (const child of Object.values(node)) this.register(child, scope);
    return scope.base;
  }

  private resolve(reference: string, { base, draft }: Scope): JsonValue | undefined {
    if (!URL.canParse(reference, base)) return undefined;
    const url = new URL(reference, base).href;
    const [address = '', fragment = ''] = url.split('#');
    // Helm would download a neighbour of the `$id`. The chart's own copy of it serves as well.
    const folder = this.base.slice(0, this.base.lastIndexOf('/') + 1);
    if (!this.resources.has(address) && address.startsWith(folder)) {
      const document = this.load(decode(address.slice(folder.length)));
      if (document !== undefined) this.register(document, { base: address, draft: draftOf(document, draft) }, true);
    }
    if (fragment !== '' && !fragment.startsWith('/')) return this.resources.get(url)?.node;
    return valueAt(this.resources.get(address)?.node, ...stepsOfPointer(decode(fragment)));
  }

  private refer(reference: string, scope: Scope): string | undefined {
    const target = this.resolve(reference, scope);
    if (isObject(target) || typeof target === 'boolean') {
      if (!this.numbers.has(target)) this.numbers.set(target, this.numbers.size);
      return `#/$defs/d${this.numbers.get(target)}`;
    }
    const shown = hideCredentials(reference.replace(/(?<=^https?:[^?#]*)[?#].*/s, ''));
    if (!this.missing.has(shown))
      this.warn(`It refers to ${shown}, which is not in the chart. Values there are not checked.`);
    this.missing.add(shown);
    return undefined;
  }

  private convert(node: JsonValue): JsonValue {
    const scope = this.scopes.get(node);
    if (!isObject(node) || !scope) return node !== false;
    const converted: JsonObject = {};
    for (const [key, value] of Object.entries(modernize(node, scope.draft))) {
      if (PLAIN.has(key) || key === 'format') converted[key] = value;
      else if (SINGLE.has(key)) converted[key] = this.convert(value);
      else if (LISTS.has(key) && Array.isArray(value)) converted[key] = value.map((item) => this.convert(item));
      else if (MAPS.has(key) && isObject(value)) {
        const map: JsonObject = (converted[key] = {});
        for (const [name, item] of Object.entries(value)) setKey(map, name, this.convert(item));
      } else if (['$ref', '$dynamicRef', '$recursiveRef'].includes(key) && typeof value === 'string') {
        const target = this.refer(value, scope);
        if (target !== undefined) converted.$ref = target;
      }
    }
    return converted;
  }
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * A chart's `values.schema.json` with the files that it refers to, as one document of draft 2020-12 whose references
 * all lead to its own `$defs`. Nothing is downloaded: where a reference leaves the chart, `x-partial` is set.
 */
export function bundleSchema(
  read: (file: string) => Uint8Array | undefined,
  warn: (file: string, message: string) => void,
): JsonObject | undefined {
  const load = (file: string): JsonValue | undefined => {
    const text = new TextDecoder().decode(read(file));
    try {
      return text ? (JSON.parse(text) as JsonValue) : undefined;
    } catch (error) {
      warn(file, `It is not JSON, so it is passed over: ${messageOf(error)}`);
      return undefined;
    }
  };
  const root = load(ROOT_FILE);
  return isObject(root) ? new Bundler(root, load, (message) => warn(ROOT_FILE, message)).bundle() : undefined;
}

/** A bundled schema without what only the types need. */
export function withoutNotes(schema: JsonValue): JsonValue {
  if (!isObject(schema)) return schema;
  const entries = Object.entries(schema).flatMap(([key, value]): [string, JsonValue][] => {
    if (key === 'description' || key === 'default') return [];
    if (SINGLE.has(key)) return [[key, withoutNotes(value)]];
    if (LISTS.has(key) && Array.isArray(value)) return [[key, value.map(withoutNotes)]];
    if (!(MAPS.has(key) || key === '$defs') || !isObject(value)) return [[key, value]];
    return [[key, Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withoutNotes(item)]))]];
  });
  return Object.fromEntries(entries);
}
