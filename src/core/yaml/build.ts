import { isObject, setKey, type JsonObject, type JsonValue } from '../json';
import { QUOTE_IT, depthError, limitError, syntaxError, type Fault } from './fault';
import { MAX_ALIASED_TEXT, MAX_ALIASED_VALUES, MAX_DEPTH } from './limits';
import { normalTimestamp, resolvePlain, type Dialect, type Scalar } from './scalars';
import type { Entry, Node, ScalarNode } from './syntax/parser';
import { NEVER_BLOCK, refold } from './syntax/refold';
import { resolveTagged } from './tags';
import { duplicateKey, yamlSyntax, yamlTag } from './rules';

export function isMergeKey(key: Node): boolean {
  return key.type === 'plain' && key.text === '<<' && (key.tag ?? '!!merge') === '!!merge';
}

/** Turns the trees of one file into values. An alias gives a copy, so no two fields share anything. */
export class Builder {
  /** Faults that leave the document readable. The others are thrown. */
  private faults: Fault[] = [];
  private aliasedValues = 0;
  private aliasedText = 0;
  /** The offset of the outermost alias that is being expanded. */
  private alias?: number;
  /** Whether kustomize writes out the node at hand in the style that it has. It writes an object's annotations anew. */
  private refolds = false;
  private annotations?: Node;

  constructor(private readonly dialect: Dialect) {}

  document(root: Node): { value: JsonValue; faults: Fault[] } {
    [this.faults, this.alias] = [[], undefined];
    this.refolds = this.dialect === 'kustomize' && entryOf(root, 'kind') !== undefined;
    this.annotations = entryOf(entryOf(root, 'metadata'), 'annotations');
    return { value: this.value(root, 0), faults: this.faults };
  }

  /** A key as JSON has it. */
  key(node: Node, depth = 0): string {
    const key = this.value(node, depth);
    if (typeof key === 'number' && !Number.isInteger(key)) return String(shortestFloat32(key));
    if (typeof key !== 'object') return String(key);
    throw syntaxError(
      node.offset,
      `A key is ${key === null ? 'null' : 'a map or a list'}, which JSON cannot hold.`,
      QUOTE_IT,
    );
  }

  private value(node: Node, depth: number): JsonValue {
    if (this.alias !== undefined) this.charge(node, this.alias);
    if (node.type === 'alias') {
      const outer = this.alias;
      this.alias ??= node.offset;
      const value = this.value(node.anchor.node as Node, depth);
      this.alias = outer;
      return value;
    }
    if ('text' in node) return this.scalar(node);
    if (depth >= MAX_DEPTH) throw depthError(this.alias ?? node.offset);
    if (this.refolds && depth === 2 && node === this.annotations) {
      this.refolds = false;
      const value = this.value(node, depth);
      this.refolds = true;
      return value;
    }
    return node.type === 'map'
      ? this.map(node.entries, depth + 1)
      : node.items.map((item) => this.value(item, depth + 1));
  }

  private charge(node: Node, offset: number): void {
    if ('text' in node) this.aliasedText += node.text.length;
    if (++this.aliasedValues <= MAX_ALIASED_VALUES && this.aliasedText <= MAX_ALIASED_TEXT) return;
    const limit = `${MAX_ALIASED_VALUES.toLocaleString('en-US')} values or ${MAX_ALIASED_TEXT / 2 ** 20} MiB of text`;
    throw limitError(offset, `The aliases of this file expand to more than ${limit}, which is the limit.`);
  }

  private report(fault: Fault): void {
    // What an alias repeats was reported where it is written.
    if (this.alias === undefined) this.faults.push(fault);
  }

  private scalar({ type, text: written, tag, offset, block }: ScalarNode): Scalar {
    const text = block === '>' && this.refolds ? refold(written) : written;
    if (block && this.dialect === 'kustomize' && written.startsWith('\t') && !NEVER_BLOCK.test(written)) {
      const message = 'kustomize fails on a block whose text starts with a tab.';
      this.report({ rule: yamlSyntax, offset, message, hint: 'Write it in double quotes.' });
    }
    let value: Scalar = text;
    if (tag !== undefined && !tag.startsWith('!!') && !tag.startsWith('!<')) {
      const message = 'A value starts with `!`, so its first word is taken for a YAML tag and dropped.';
      this.report({ rule: yamlTag, offset, message, hint: QUOTE_IT });
    }
    if (tag !== undefined && (tag !== '!' || this.dialect === 'kubectl'))
      value = resolveTagged(tag, text, this.dialect, offset);
    // kustomize writes the object out once more on the way, and there an omitted value becomes `''`.
    else if (type === 'plain' || (type === 'omitted' && this.dialect === 'kubectl'))
      value = resolvePlain(text, this.dialect);
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    throw syntaxError(offset, 'Infinity and NaN have no form in JSON.', QUOTE_IT);
  }

  private map(entries: readonly Entry[], depth: number): JsonObject {
    const map: JsonObject = {};
    let merged: Set<string> | undefined;
    for (const entry of entries) {
      const { offset } = entry.key;
      if (isMergeKey(entry.key)) {
        if (merged && this.dialect === 'kustomize') this.report(repeated('<<', offset));
        const value = this.value(entry.value, depth);
        const sources = entry.value.type === 'list' ? (value as JsonValue[]) : [value];
        this.merge(map, sources, (merged ??= new Set()), offset);
        continue;
      }
      if (this.dialect === 'kustomize' && depth > 1 && !isText(entry.key)) {
        const message = 'kustomize fails on a key that it reads as a number, a boolean or a date.';
        this.report({ rule: yamlSyntax, offset, message, hint: 'Put the key in quotes.' });
      }
      const key = this.key(entry.key, depth);
      if (Object.hasOwn(map, key) && !merged?.delete(key)) this.report(repeated(key, offset));
      setKey(map, key, this.value(entry.value, depth));
    }
    return map;
  }

  private merge(map: JsonObject, sources: JsonValue[], merged: Set<string>, offset: number): void {
    const taken = new Set<string>();
    for (const source of sources) {
      if (!isObject(source)) throw syntaxError(offset, 'The merge key `<<` needs a map or a list of maps.');
      for (const [key, item] of Object.entries(source)) {
        // kubectl lets a merge overwrite the keys above it; kustomize does not.
        const isSet = Object.hasOwn(map, key);
        if (taken.has(key) || (isSet && this.dialect === 'kustomize')) continue;
        taken.add(key);
        if (!isSet) merged.add(key);
        setKey(map, key, item);
      }
    }
  }
}

function entryOf(node: Node | undefined, name: string): Node | undefined {
  const entries = node?.type === 'map' ? node.entries : [];
  const value = entries.find(({ key }) => 'text' in key && key.text === name)?.value;
  return value?.type === 'alias' ? value.anchor.node : value;
}

function isText(key: Node): boolean {
  if (key.type === 'alias') return isText(key.anchor.node as Node);
  if ('text' in key && (key.tag ?? '!') !== '!') return key.tag === '!!str';
  if (key.type !== 'plain') return true;
  return typeof resolvePlain(key.text, 'kustomize') === 'string' && normalTimestamp(key.text) === undefined;
}

/** Go writes a fractional key with the digits of a 32-bit float. */
function shortestFloat32(value: number): number {
  const single = Math.fround(value);
  const candidates = Array.from({ length: 9 }, (_, index) => Number(single.toPrecision(index + 1)));
  return candidates.find((candidate) => Math.fround(candidate) === single) ?? value;
}

function repeated(key: string, offset: number): Fault {
  const name = /^(?:[\w./-]{1,100}|<<)$/.test(key) ? `The key \`${key}\`` : 'A key';
  const message = `${name} appears twice in the same map, so one of its values would be lost.`;
  const hint = 'Remove one. If a new object starts here, put `---` before it.';
  return { rule: duplicateKey, offset, message, hint };
}
