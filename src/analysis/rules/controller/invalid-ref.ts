import { GIT_REPOSITORY, OCI_REPOSITORY } from '../../../flux/kinds';
import { error, type Rule } from '../rule';
import { refsOf, withSyncSource } from './refs';
import { knownText } from './values';

export const invalidRef: Rule = {
  id: 'invalid-ref',
  summary: 'A source names a Git ref or a tag in a form that can never be found.',
  *check(cluster) {
    // cloneRefName in https://github.com/fluxcd/pkg/blob/git/v0.43.4/git/gogit/clone.go
    for (const source of withSyncSource(cluster, GIT_REPOSITORY)) {
      const name = refsOf(source)[0] === 'name' ? knownText(source, 'spec', 'ref', 'name') : undefined;
      if (name === undefined || name === 'HEAD' || name.startsWith('refs/')) continue;
      yield error(source, `Flux looks for a ref that is called just ${name}, and Git has none.`, {
        field: ['spec', 'ref', 'name'],
        hint: `Write refs/heads/${name}, or refs/tags/${name}.`,
      });
    }
    // https://github.com/opencontainers/distribution-spec/blob/v1.1.1/spec.md#pulling-manifests
    for (const source of withSyncSource(cluster, OCI_REPOSITORY)) {
      const tag = refsOf(source)[0] === 'tag' ? knownText(source, 'spec', 'ref', 'tag') : undefined;
      if (!tag?.includes('/')) continue;
      yield error(source, `${tag} cannot be the tag of an artifact, since it has a "/".`, {
        field: ['spec', 'ref', 'tag'],
        hint: 'Give the tag that `flux push artifact` gets.',
      });
    }
  },
};
