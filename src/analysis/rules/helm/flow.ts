/** Stands for a key or an index that is only known when the chart is rendered. */
export const ANY = Symbol('any');
export type Key = string | number | typeof ANY;

/** An entry of a map or list that a template builds. */
type Entry = readonly [key: Key, value: Cell];

/** An expression or a variable of a template, with all that it may ever hold. */
export class Cell {
  /** The cells that may hold what this one does, and the other way round. */
  readonly targets = new Set<Cell>();
  readonly sources: Cell[] = [];
  readonly fields = new Map<Key, Cell>();
  readonly entries = new Set<Entry>();

  /** A change to a `copy` stays there. One to a `field` reaches every other way to the same map. */
  constructor(readonly kind?: 'copy' | 'field') {}
}

/**
 * Where values go in a chart's templates, whichever branches are taken and in whatever order. So it may find a value
 * read that is not, but never the reverse.
 */
export class Flow {
  /** What arrives here is used as a whole: printed, or given to a function that is not followed. */
  readonly used = new Cell();
  private readonly changes: (readonly [target: Cell, source: Cell])[] = [];
  private readonly pending: (readonly [Cell, Entry])[] = [];

  constructor() {
    this.used.fields.set(ANY, this.used);
  }

  link(source: Cell, target: Cell): boolean {
    if (source === target || source.targets.has(target)) return false;
    source.targets.add(target);
    target.sources.push(source);
    for (const entry of source.entries) this.pending.push([target, entry]);
    return true;
  }

  either(sources: readonly Cell[], kind?: 'copy'): Cell {
    const cell = new Cell(kind);
    for (const source of sources) this.link(source, cell);
    return cell;
  }

  field(cell: Cell, ...keys: readonly Key[]): Cell {
    return keys.reduce((outer, key) => {
      if (!outer.fields.has(key)) outer.fields.set(key, new Cell('field'));
      return outer.fields.get(key)!;
    }, cell);
  }

  collection(entries: readonly Entry[]): Cell {
    const cell = new Cell('copy');
    for (const entry of entries) this.pending.push([cell, entry]);
    return cell;
  }

  /** `set` and `merge` change their first argument in place. */
  change(target: Cell, source: Cell): void {
    this.changes.push([target, source]);
  }

  /** Follows entries to where they are taken out again. It comes after the last template. */
  settle(): void {
    do {
      for (let next; (next = this.pending.pop());) this.hold(...next);
    } while (this.changes.filter((change) => this.spread(...change)).length > 0);
  }

  private hold(cell: Cell, entry: Entry): void {
    if (cell.entries.has(entry)) return;
    cell.entries.add(entry);
    const [key, value] = entry;
    for (const [name, field] of cell.fields) if (name === key || name === ANY || key === ANY) this.link(value, field);
    for (const target of cell.targets) this.pending.push([target, entry]);
  }

  private spread(target: Cell, source: Cell): boolean {
    let isNews = false;
    const aliases = new Set([target]);
    for (const alias of aliases) {
      if (alias.kind === 'field') isNews = this.link(source, this.used) || isNews;
      else if (alias.kind !== 'copy') for (const earlier of alias.sources) if (earlier !== source) aliases.add(earlier);
      isNews = this.link(source, alias) || isNews;
    }
    return isNews;
  }
}

/** What the templates do with one place in the values. */
export class Reads {
  private readonly cells: ReadonlySet<Cell>;
  private readonly below = new Map<Key, Reads | undefined>();

  constructor(
    start: readonly Cell[],
    private readonly used: Cell,
  ) {
    const cells = new Set(start);
    for (const cell of cells) for (const target of cell.targets) cells.add(target);
    this.cells = cells;
  }

  /** Whether all that it holds counts: it is used as it is, or nothing is ever taken out of it. */
  get isWhole(): boolean {
    return this.cells.has(this.used) || [...this.cells].every(({ fields }) => fields.size === 0);
  }

  /** The keys that are asked for by name. */
  get keys(): string[] {
    const keys = new Set([...this.cells].flatMap(({ fields }) => [...fields.keys()]));
    return [...keys].filter((key) => typeof key === 'string');
  }

  /** There is nothing for a key that is never read. */
  at(key: Key): Reads | undefined {
    if (!this.below.has(key)) {
      const start = [...this.cells].flatMap(({ fields }) => [fields.get(key) ?? [], fields.get(ANY) ?? []].flat());
      this.below.set(key, start.length > 0 ? new Reads(start, this.used) : undefined);
    }
    return this.below.get(key);
  }
}
