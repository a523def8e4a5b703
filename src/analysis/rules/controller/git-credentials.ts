import { GIT_REPOSITORY } from '../../../flux/kinds';
import { error, type Rule } from '../rule';
import { visibleAt, type Visible } from './secrets';
import { has, knownText, knownTextOr } from './values';

function faultWithoutSecret(url: string, provider: string | undefined): string | undefined {
  if (url.startsWith('ssh://')) return 'An ssh:// URL needs spec.secretRef, with the keys identity and known_hosts.';
  return provider === 'github' ? 'The provider github needs spec.secretRef, with the keys of a GitHub App.' : undefined;
}

function faultOfSecret(url: string, provider: string | undefined, { key, keys }: Visible): string | undefined {
  const isApp = keys.has('githubAppID');
  if (provider === 'github' && !isApp) return `The provider github needs a GitHub App, but ${key} has no githubAppID.`;
  if (provider === 'generic' && isApp) return `${key} holds a GitHub App, so spec.provider must be github.`;
  if (url.startsWith('ssh://')) {
    const absent = ['identity', 'known_hosts'].filter((name) => !keys.has(name));
    return absent.length > 0 ? `An ssh:// URL needs ${absent.join(' and ')} in ${key}.` : undefined;
  }
  if (!url.startsWith('http') || !keys.has('password')) return undefined;
  if (keys.has('bearerToken')) return `${key} has both a password and a bearerToken, and Flux takes only one.`;
  const hasUser = keys.has('username') || /^https?:\/\/[^/]+@/.test(url);
  return hasUser ? undefined : `${key} has a password but no username.`;
}

// getAuthOpts in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/gitrepository_controller.go
// Validate in https://github.com/fluxcd/pkg/blob/git/v0.43.4/git/options.go
export const gitCredentials: Rule = {
  id: 'git-credentials',
  summary: "A GitRepository's credentials do not fit its URL or its provider.",
  *check(cluster) {
    for (const source of cluster.objects.ofKind(GIT_REPOSITORY)) {
      const field = ['spec', 'secretRef'];
      const url = knownText(source, 'spec', 'url') ?? '';
      const provider = knownTextOr('generic', source, 'spec', 'provider');
      const secret = visibleAt(cluster, source, field);
      const fault = has(source, ...field)
        ? secret && faultOfSecret(url, provider, secret)
        : faultWithoutSecret(url, provider);
      if (fault) yield error(source, fault, { field });
    }
  },
};
