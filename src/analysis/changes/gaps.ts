import type { ClusterModel, Unseen } from '../../core/fleet';
import { compareText } from '../../core/identity';
import { groupBy } from '../../core/object-set';
import type { NotCompared } from './result';

/** What is not known of a layer's objects. */
export interface Gap extends Pick<Unseen, 'cause' | 'description' | 'refused'> {
  /** Whether none of them is known. A layer with a remote base may still show its own. */
  readonly isTotal: boolean;
  /** The same for two gaps that lack the same things. */
  readonly key: string;
}

const HIDES_OBJECTS = new Set<Unseen['cause']>(['other-source', 'remote-base', 'overlay', 'patches', 'build-failed']);

/** What a GitOpsSet makes is in no layer, whereas a ResourceSet is one. */
const hidesObjects = ({ cause, subject }: Unseen): boolean =>
  HIDES_OBJECTS.has(cause) || (cause === 'generated' && subject !== undefined);

/** By the name of the layer. */
export function gapsOf(cluster: ClusterModel | undefined): Map<string, Gap> {
  const gaps = new Map<string, Gap>();
  const empty = new Set(cluster?.layers.flatMap(({ name, objects }) => (objects.length === 0 ? name : [])));
  const hiding = cluster?.unseen.filter(hidesObjects) ?? [];
  for (const [layer, all] of groupBy(hiding, (unseen) => unseen.layer)) {
    const failure = all.find(({ cause }) => cause === 'build-failed');
    const description = failure?.description ?? [...new Set(all.map((unseen) => unseen.description))].join(' ');
    const isTotal = failure !== undefined || empty.has(layer);
    const key = [...new Set(all.map(({ cause, subject = '' }) => `${cause} ${subject}`))].sort().join('\n');
    gaps.set(layer, { cause: (failure ?? all[0]).cause, description, isTotal, key, refused: failure?.refused });
  }
  return gaps;
}

/** Whether what a layer shows on the other side may lie in this gap. It cannot when the gap is the same there. */
export function mayHide(gap: Gap | undefined, other: Gap | undefined): gap is Gap {
  return gap !== undefined && gap.key !== other?.key;
}

export function notCompared(
  before: ReadonlyMap<string, Gap>,
  after: ReadonlyMap<string, Gap>,
  existed: (layer: string) => boolean,
): NotCompared[] {
  return [...new Map([...before, ...after])]
    .sort(([a], [b]) => compareText(a, b))
    .map(([layer, { cause, description }]) => {
      const [old, next] = [before.get(layer), after.get(layer)];
      const isNew = !old || (next?.isTotal === true && !old.isTotal && mayHide(next, old));
      return {
        layer,
        side: !next ? 'before' : isNew ? 'after' : 'both',
        ...(!existed(layer) && { added: true }),
        ...((old?.refused ?? next?.refused) && { refused: true }),
        cause,
        description,
      };
    });
}
