import type { Finding } from '../../core/finding';
import { formatId, type ObjectId } from '../../core/identity';
import { defineRule, fileFinding } from '../../core/rule';
import type { ClusterDiff, Destruction } from './result';
import { dataAndUpTo, holdsData, worstOf } from './stakes';

/** One rule for each cause of a destructive change. */
export const DESTRUCTIVE_RULES = [
  defineRule({ id: 'pruned', summary: 'An object leaves a layer that prunes, so Flux deletes it.' }),
  defineRule({ id: 'layer-removed', summary: 'A layer is removed, and Flux deletes what it applied.' }),
  defineRule({
    id: 'layer-renamed',
    summary: 'A layer is renamed, and the old Kustomization races the new one for its objects.',
  }),
  defineRule({
    id: 'owner-changed',
    summary: 'An object moves to another layer, and the old one may delete it first.',
  }),
  defineRule({
    id: 'mixed-state',
    summary:
      'A layer can build a commit before its new spec or variables have arrived, and so delete what the commit keeps.',
  }),
  defineRule({
    id: 'repointed',
    summary: 'A Kustomization that prunes, and whose files cannot be read, gets another path or source.',
  }),
  defineRule({
    id: 'operator-pruned',
    summary: 'A FluxInstance loses its sync or a component, so Flux Operator deletes that and all that hangs on it.',
  }),
  defineRule({
    id: 'release-taken',
    summary: 'A HelmRelease takes over the Helm release of one that is removed but not suspended.',
  }),
  defineRule({
    id: 'release-replaced',
    summary: "A Helm release's identity changes, so Flux uninstalls it and installs anew.",
  }),
  defineRule({
    id: 'release-pruned',
    summary: 'A new version or new values take an object that holds state out of a release, so Helm deletes it.',
  }),
  defineRule({ id: 'immutable-field', summary: 'A field changes that the API server lets no update change.' }),
  defineRule({
    id: 'variable-lost',
    summary: 'A layer loses a variable that an object still uses, so Flux erases that value.',
  }),
  defineRule({ id: 'flux-upgrade', summary: 'Flux goes to a version that refuses what the cluster has.' }),
  defineRule({
    id: 'forced-invalid',
    summary: 'An object that Flux may force is not valid, so Flux may delete the live one.',
  }),
] as const;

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
  const { cause, effect, message, hint, file, line, field, object, release, layer, takes } = destruction;
  const taken = takes.length > 0 ? ['At stake with it:', ...listOfLosses(takes.map((loss) => loss.object))] : [];
  const rule = DESTRUCTIVE_RULES.find(({ id }) => id === cause)!;
  return fileFinding(rule, [message, ...taken].join('\n'), {
    severity: 'warning',
    hint,
    ...(file !== undefined && { file }),
    ...(line !== undefined && { line }),
    ...(field !== undefined && { field }),
    object,
    ...(release && { release }),
    cluster,
    layer,
    ...(((effect !== 'erase' && holdsData(worstOf(destruction))) || cause === 'repointed') && { losesData: true }),
  });
}
