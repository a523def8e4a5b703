import { GIT_REPOSITORY, OCI_REPOSITORY } from '../../../flux/kinds';
import { error, type Rule } from '../rule';
import { refsOf, withSyncSource } from './refs';
import { knownText } from './values';

export const invalidRef: Rule = {
  id: 'invalid-ref',
  summary: 'A source names a Git ref, a tag or a digest in a form that can never be found.',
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
    // getRevision in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/ocirepository_controller.go
    for (const source of withSyncSource(cluster, OCI_REPOSITORY)) {
      const digest = knownText(source, 'spec', 'ref', 'digest');
      if (digest === undefined || /^sha\d+:[\da-f]{64,}$/.test(digest)) continue;
      yield error(source, `${digest} is not a digest, so Flux fetches nothing, whatever the tag.`, {
        field: ['spec', 'ref', 'digest'],
        hint: 'Write sha256: and 64 hexadecimal digits in lower case.',
      });
    }
  },
};
