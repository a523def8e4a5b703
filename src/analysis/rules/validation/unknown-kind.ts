import { LEGACY_HELM_RELEASE } from '../../../flux/api-versions';
import { formatKind, isKind, type GroupKind } from '../../../core/identity';
import { isNewerKubernetes, isTooEarly } from '../../../kubernetes/releases';
import { didYouMean, suggest } from '../../../kubernetes/suggest';
import { error, warning, type Rule } from '../rule';
import { isWaived } from '../../../core/rule';
import { bestApiVersion, isReservedGroup, mismatchOf } from './api-version';
import { unmatchedKinds } from './pass';

function howToGetSchema(kind: GroupKind): string {
  const legacy = isKind(kind, LEGACY_HELM_RELEASE)
    ? "It is Flux v1's kind: `fluxcdk adopt --upgrade` converts it.\n"
    : '';
  return `${legacy}Import its CRD with \`fluxcdk import <file, URL, helm:chart or cluster>\`, or pass it with --crds <path>.`;
}

/** Unrelated projects also have a Bucket or a Provider, so a namesake counts only in a group of the same or nearly that domain. */
function areKin(a: string, b: string): boolean {
  const [ours, theirs] = [a, b].map((group) => group.split('.').at(-2) ?? group) as [string, string];
  return ours === theirs || suggest(ours, [theirs]) !== undefined;
}

export const unknownKind: Rule = {
  id: 'unknown-kind',
  summary: 'No schema is known for a kind, so its objects are not checked.',
  inCharts: true,
  *check(cluster, context) {
    const reported = new Set<string>();
    for (const objects of unmatchedKinds(context)) {
      const { id } = objects[0];
      if (mismatchOf(objects[0], context.catalog) || isTooEarly(objects[0], cluster)) continue;
      const siblings = context.catalog.all().filter(({ group }) => group === id.group);
      const kinds = siblings.map(({ kind }) => kind);
      const spelling = didYouMean(id.kind, kinds);

      // A newer release may add a kind to its own group, but not one that is a slip away from another.
      const isClosed = siblings.some(({ bundled }) => bundled !== undefined);
      const mayBeNew = isClosed && isNewerKubernetes(cluster);
      if ((isReservedGroup(id.group) && !mayBeNew) || (isClosed && spelling)) {
        const message = `There is no kind ${JSON.stringify(id.kind)} in ${id.group === '' ? 'the core group' : `the group ${id.group}`}.`;
        const hint = spelling ?? "A custom resource needs its CRD's whole group in apiVersion.";
        for (const object of objects) yield error(object, message, { field: ['kind'], hint });
        continue;
      }

      const namesake = context.catalog
        .all()
        .find(({ kind, group, builtIn }) => kind === id.kind && !builtIn && areKin(group, id.group));
      const other = namesake && `If you mean ${formatKind(namesake)}, use apiVersion: ${bestApiVersion(namesake)}.`;
      const hint = [spelling ?? other, howToGetSchema(id)].filter(Boolean).join('\n');
      const message = `There is no schema for ${formatKind(id)}, so only the metadata of such objects was checked.`;
      for (const object of objects) {
        if (reported.has(formatKind(id))) break;
        const problem = warning(object, message, { field: ['kind'], hint });
        if (isWaived(problem, unknownKind)) continue;
        reported.add(formatKind(id));
        yield (spelling ?? other) || isKind(id, LEGACY_HELM_RELEASE)
          ? problem
          : { ...problem, facts: { noSchema: true } };
      }
    }
  },
};
