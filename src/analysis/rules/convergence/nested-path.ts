import type { ClusterModel } from '../../../core/fleet';
import { formatKind } from '../../../core/identity';
import type { Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import type { Layer } from '../../facts/provider-index';
import { error, warning, type Rule, type RuleContext } from '../rule';
import { areAlike } from './copies';

interface Overlaps {
  readonly pairs: readonly { readonly inner: Layer; readonly outer: Layer; readonly isAlike?: boolean }[];
  /** The outer layers' copies. What else is wrong with them follows from the overlap. */
  readonly outerCopies: ReadonlySet<Manifest>;
}

export const nestedPath: Rule = {
  id: 'nested-path',
  summary: "A layer's folder lies inside another's, which applies its objects too.",
  *check(_, { shared }) {
    for (const { inner, outer, isAlike } of shared(appliedTwice).pairs) {
      const { name, path } = outer;
      const where = path === inner.path ? 'is also' : `lies inside ${path},`;
      const outcome = isAlike ? ', and either may prune them' : ' and overwrite each other';
      const message = `Its folder ${inner.path} ${where} the folder of layer ${name}, so both apply its objects${outcome}.`;
      const hint =
        inner.kustomization.declared || path === inner.path
          ? `Give it a path outside ${path}.`
          : `Move the folder out of ${path}, or give ${path} a kustomization.yaml that does not list it.`;
      yield (isAlike ? warning : error)(inner.kustomization, message, { field: ['spec', 'path'], hint });
    }
  },
};

/** The layers whose files another layer really applies as well. */
export function appliedTwice(_: ClusterModel, { simulation }: RuleContext): Overlaps {
  const { index } = simulation.timeline;
  const placed = index.layers.filter(({ path }) => path !== undefined);
  const byFolder = groupBy(placed, ({ path }) => segmentsOf(path).join('/'));
  const indexes = new Map<Layer, Map<string, Manifest[]>>();
  const found = { pairs: [] as Overlaps['pairs'][number][], outerCopies: new Set<Manifest>() };

  for (const inner of placed) {
    const segments = segmentsOf(inner.path);
    for (let depth = 0; depth <= segments.length; depth++) {
      const same = depth === segments.length;
      // Comparing each layer of a shared folder with the first one is enough.
      const outer = byFolder.get(segments.slice(0, depth).join('/'))?.[0];
      if (!outer || outer === inner || outer.targetCluster !== inner.targetCluster) continue;
      // A generated layer lists its files, but the entry folder is scanned.
      if (inner.kustomization.declared && (outer.kustomization.declared || !outer.parent)) {
        if (same || !outer.parent) found.pairs.push({ inner, outer });
        continue;
      }
      const byName = indexes.get(outer) ?? groupBy(outer.objects, kindAndName);
      indexes.set(outer, byName);
      const copies = inner.objects.flatMap((object) =>
        (byName.get(kindAndName(object)) ?? []).filter(
          (copy) => (copy.key === object.key || (!same && copy.id.namespace === undefined)) && inOneFile(copy, object),
        ),
      );
      for (const copy of copies) found.outerCopies.add(copy);
      const hasTwin = (copy: Manifest): boolean =>
        inner.objects.some(
          (object) => object.key === copy.key && areAlike({ object, layer: inner }, { object: copy, layer: outer }),
        );
      const isAlike = !inner.kustomization.declared && copies.every(hasTwin);
      if (copies.length > 0) found.pairs.push({ inner, outer, isAlike });
    }
  }
  return found;
}

function segmentsOf(path = ''): string[] {
  return path.split('/').filter((step) => step !== '' && step !== '.');
}

function kindAndName({ id }: Manifest): string {
  return `${formatKind(id)} ${id.name}`;
}

function inOneFile(a: Manifest, b: Manifest): boolean {
  return a.origin.locate()?.file === b.origin.locate()?.file;
}
