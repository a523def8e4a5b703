import { GIT_REPOSITORY, IMAGE_UPDATE_AUTOMATION } from '../../../flux/kinds';
import type { ClusterModel } from '../../../core/fleet';
import { stringAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { error, warning, type Rule } from '../rule';
import { has, targetOf } from './values';

// configurePush in https://github.com/fluxcd/image-automation-controller/blob/v1.1.4/internal/source/git.go
function lacksBranch(cluster: ClusterModel, automation: Manifest): boolean {
  if (has(automation, 'spec', 'git', 'push', 'branch')) return false;
  if (has(automation, 'spec', 'git', 'checkout')) return !has(automation, 'spec', 'git', 'checkout', 'ref', 'branch');
  const source = targetOf(cluster, automation, GIT_REPOSITORY, 'spec', 'sourceRef');
  return source !== undefined && !has(source, 'spec', 'ref', 'branch');
}

// The first use, within a template's actions, of data that Flux 2.7 took away.
// checkRemovedTemplateField in https://github.com/fluxcd/image-automation-controller/blob/v1.1.4/internal/source/source.go
function removedData(template: string): string | undefined {
  const actions = template.split('{{').slice(1);
  const code = actions.map((action) => action.split('}}')[0] ?? '').filter((action) => !/^-? ?\/\*/.test(action));
  return /(?<![\w)])\.(Updated|Changed\.ImageResult)\b/.exec(code.join(' '))?.[0];
}

export const invalidImageAutomation: Rule = {
  id: 'invalid-image-automation',
  summary: 'An ImageUpdateAutomation has no branch to push to, or a commit template that Flux no longer fills.',
  *check(cluster) {
    for (const automation of cluster.objects.ofKind(IMAGE_UPDATE_AUTOMATION)) {
      if (!has(automation, 'spec', 'git')) {
        yield error(automation, 'Flux needs spec.git, although the schema lets it be left out.', {
          field: ['spec', 'git'],
        });
      } else if (lacksBranch(cluster, automation)) {
        yield error(automation, 'There is no branch to push to: the revision that is checked out names none.', {
          field: ['spec', 'git'],
          hint: 'Set spec.git.push.branch.',
        });
      }

      const field = ['spec', 'git', 'commit', 'messageTemplate'];
      const removed = removedData(stringAt(automation.body, ...field) ?? '');
      if (removed === undefined) continue;
      // The beta versions may be running under an older Flux.
      const report = automation.version.includes('beta') ? warning : error;
      yield report(automation, `The commit template uses ${removed}, which stalls Flux 2.7 and later.`, {
        field,
        hint: 'Use .Changed.FileChanges, .Changed.Objects or .Changed.Changes.',
      });
    }
  },
};
