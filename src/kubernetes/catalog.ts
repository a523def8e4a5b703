import { CRD, formatKind, isKind, type GroupKind } from '../core/identity';
import type { KindDefinition } from '../core/kind';
import type { Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';
import { bundledKinds } from './bundled';
import { definitionOfCrd } from './crd';

/** The kinds that are known, by group and kind. */
export class Catalog {
  private readonly kinds = new Map<string, KindDefinition>();

  /** @internal Of two definitions of a kind, the earlier wins. */
  constructor(definitions: Iterable<KindDefinition>) {
    for (const definition of definitions) {
      const key = formatKind(definition);
      if (!this.kinds.has(key)) this.kinds.set(key, definition);
    }
  }

  get(kind: GroupKind): KindDefinition | undefined {
    return this.kinds.get(formatKind(kind));
  }

  /** @internal */
  all(): KindDefinition[] {
    return [...this.kinds.values()];
  }
}

/** Definitions that do not come from the objects themselves. */
export interface CatalogSources {
  /** Those of the classes that the app uses. */
  readonly imported?: Iterable<KindDefinition>;
  /** Those given with `--crds`. */
  readonly crds?: Iterable<KindDefinition>;
}

/**
 * The kinds for judging these objects: the CRDs that only charts install first, as those are at the very version that
 * the cluster gets. Then imported classes, other CRDs among the objects, `--crds`, and the bundled ones.
 */
export function catalogFor(objects: Iterable<Manifest>, { imported = [], crds = [] }: CatalogSources = {}): Catalog {
  // Using one of our own classes is no choice of schema, so it must not hide a CRD that the user supplies.
  const own = [...imported].filter((definition) => definition.bundled === undefined);
  const declared: KindDefinition[] = [];
  const installed: [KindDefinition, Manifest][] = [];
  for (const object of objects) {
    const definition = isKind(object.id, CRD) ? definitionOfCrd(object.body).definition : undefined;
    if (definition && object.helm) installed.push([definition, object]);
    else if (definition) declared.push(definition);
  }
  const inLayers = new Set(declared.map(formatKind));
  // Of two charts' copies either may win. CRDs grow with their versions, so the larger one refuses less.
  const sizeOf = ([, { body }]: [KindDefinition, Manifest]): number => JSON.stringify(body.spec).length;
  const ofCharts = [...groupBy(installed, ([kind]) => formatKind(kind))].flatMap(([key, copies]) =>
    inLayers.has(key) ? [] : copies.sort((a, b) => sizeOf(b) - sizeOf(a))[0][0],
  );
  return new Catalog([...ofCharts, ...own, ...declared, ...crds, ...bundledKinds()]);
}
