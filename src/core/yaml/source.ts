import type { FieldPath } from '../json';
import type { Origin } from '../origin';
import { Builder, isMergeKey } from './build';
import { lineFinder } from './lines';
import type { Dialect } from './scalars';
import type { Chunk } from './split';
import { parseTree, type Entry, type Node, type Tree } from './syntax/parser';

/** A document's text. Its tree is large, so it is built again only when a line or a comment is asked for. */
export class DocumentSource {
  private parsed?: Tree;
  private fields?: Map<Node, Map<string | number, Entry>>;
  private lineAt?: (offset: number) => number;

  constructor(
    private readonly file: string,
    readonly chunk: Chunk,
    private readonly dialect: Dialect,
    /** The documents just before it that hold at most comments. */
    readonly preamble: readonly Chunk[],
  ) {}

  tree(): Tree {
    return (this.parsed ??= parseTree(this.chunk.text, { dialect: this.dialect, json: this.chunk.json }));
  }

  keyOf(node: Node): string {
    return new Builder(this.dialect).key(node);
  }

  /** The origin of the value at a path. A field that is not there gets the line of the nearest one around it. */
  origin(base: FieldPath = []): Origin {
    return { locate: (field = []) => ({ file: this.file, line: this.lineOf([...base, ...field]) }) };
  }

  private lineOf(field: FieldPath): number {
    let node = this.tree().root;
    let { offset } = node;
    for (const step of field) {
      const entry = this.fieldsOf(node).get(step);
      if (!entry) break;
      [node, offset] = [entry.value, entry.key.offset];
    }
    return (this.lineAt ??= lineFinder(this.chunk.text, this.chunk.line))(offset);
  }

  /** The entries of a map, merged ones too, or the items of a list, each as its own key. */
  private fieldsOf(node: Node): Map<string | number, Entry> {
    if (node.type === 'alias') return this.fieldsOf(node.anchor.node as Node);
    let fields = (this.fields ??= new Map()).get(node) as Map<string | number, Entry> | undefined;
    if (fields) return fields;
    if (node.type === 'map') {
      const merged = node.entries
        .filter(({ key }) => isMergeKey(key))
        .flatMap(({ value }) => (value.type === 'list' ? value.items : value));
      fields = new Map(merged.reverse().flatMap((source) => [...this.fieldsOf(source)]));
      for (const entry of node.entries) fields.set(this.keyOf(entry.key), entry);
    } else
      fields = new Map(
        node.type === 'list' ? node.items.map((item, index) => [index, { key: item, value: item }]) : [],
      );
    this.fields.set(node, fields);
    return fields;
  }
}
