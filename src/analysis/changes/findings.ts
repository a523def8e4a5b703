import type { Finding } from '../../core/finding';
import { formatId, type ObjectId } from '../../core/identity';
import type { ClusterDiff, Destruction, DestructionCause } from './result';
import { dataAndUpTo, holdsData, worstOf } from './stakes';

/** The rule of each warning is its cause. */
export const DESTRUCTIVE_RULES: readonly { readonly id: DestructionCause; readonly summary: string }[] = [
  { id: 'pruned', summary: 'An object leaves a layer that prunes, so Flux deletes it.' },
  { id: 'layer-removed', summary: 'A layer is removed, and Flux deletes what it applied.' },
  { id: 'layer-renamed', summary: 'A layer is renamed, and the old Kustomization races the new one for its objects.' },
  { id: 'owner-changed', summary: 'An object moves to another layer, and the old one may delete it first.' },
  {
    id: 'repointed',
    summary: 'A Kustomization that prunes, and whose files cannot be read, gets another path or source.',
  },
  {
    id: 'release-taken',
    summary: 'A HelmRelease takes over the Helm release of one that is removed but not suspended.',
  },
  { id: 'release-replaced', summary: "A Helm release's identity changes, so Flux uninstalls it and installs anew." },
  { id: 'immutable-field', summary: 'A field changes that the API server lets no update change.' },
  { id: 'forced-invalid', summary: 'An object that Flux may force is not valid, so Flux may delete the live one.' },
];

const MAX_LISTED = 20;

/** A line for each object that will go. They come with data first, and none of that is left out. */
export function listOfLosses(objects: readonly ObjectId[]): string[] {
  const lines = dataAndUpTo(objects, MAX_LISTED, (id) => id).map((id) => `  ${formatId(id)}`);
  return lines.length < objects.length ? [...lines, `  and ${objects.length - lines.length} more`] : lines;
}

/** A warning for each thing that Flux will delete or recreate. */
export function destructiveFindings({ cluster, destructive }: Pick<ClusterDiff, 'cluster' | 'destructive'>): Finding[] {
  return destructive.map((destruction) => findingOf(destruction, cluster));
}

function findingOf(destruction: Destruction, cluster: string): Finding {
  const { cause, message, hint, file, line, field, object, layer, takes } = destruction;
  const taken = takes.length > 0 ? ['At stake with it:', ...listOfLosses(takes.map((loss) => loss.object))] : [];
  return {
    rule: cause,
    severity: 'warning',
    message: [message, ...taken].join('\n'),
    hint,
    ...(file !== undefined && { file }),
    ...(line !== undefined && { line }),
    ...(field !== undefined && { field }),
    object,
    cluster,
    layer,
    ...((holdsData(worstOf(destruction)) || cause === 'repointed') && { losesData: true }),
  };
}
