import type { Finding } from '../../../core/finding';
import { defineRule, findingsOf, warning } from '../../../core/rule';
import type { Provenance } from '../../../repository/provenance';
import { findUnlisted } from '../../../repository/unlisted';

export const unlistedApp = defineRule({
  id: 'unlisted-app',
  summary: 'An app or a manifest is committed beside a kustomization file, but nothing lists its file.',
});

export function unlistedApps(fleet: readonly { readonly provenance?: Provenance }[]): Finding[] {
  const read = fleet.flatMap(({ provenance }) => provenance ?? []);
  const builds = read.flatMap((provenance) => provenance.builds);
  const unlisted = read[0] ? findUnlisted(read[0].files, builds) : [];
  const problems = unlisted.map(({ object, list, entry }) =>
    warning(object, 'Nothing lists its file, so no cluster applies it.', {
      hint: `Add ${entry}, or a folder that leads to it, to the resources of ${list.displayPath}. If it is switched off on purpose, leave that entry there as a comment.`,
    }),
  );
  return findingsOf(problems, unlistedApp);
}
