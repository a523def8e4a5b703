import { PROVIDER } from '../../../flux/kinds';
import type { Manifest } from '../../../core/manifest';
import { error, warning, type Problem, type Rule } from '../rule';
import { visibleAt } from './secrets';
import { has, knownText } from './values';

const LOST = 'Flux shows no fault, but sends nothing.';

/** The keys of which the Secret needs one. */
function credentialsOf(type: string): string[] {
  if (type.startsWith('github')) return ['token', 'password', 'githubAppID'];
  if (/^(gitlab|gitea|bitbucketserver$)/.test(type)) return ['token', 'password'];
  return ['generic-hmac', 'telegram', 'opsgenie', 'datadog', 'bitbucket'].includes(type) ? ['token'] : [];
}

function* checkChannel(provider: Manifest, type: string): Iterable<Problem> {
  const field = ['spec', 'channel'];
  if (has(provider, ...field)) {
    if (type !== 'zulip' || (knownText(provider, ...field) ?? '/').includes('/')) return;
    yield error(provider, `spec.channel must have the form channel/topic for zulip. ${LOST}`, { field });
  } else if (['telegram', 'nats', 'googlepubsub', 'zulip'].includes(type)) {
    yield error(provider, `A Provider of the type ${type} needs spec.channel. ${LOST}`, { field });
  } else if (['pagerduty', 'matrix', 'webex'].includes(type)) {
    yield warning(provider, `A Provider of the type ${type} takes its recipient from spec.channel, which is not set.`, {
      field,
    });
  }
}

// createNotifier in https://github.com/fluxcd/notification-controller/blob/v1.8.4/internal/server/event_handlers.go
// The constructor of each type is listed in https://github.com/fluxcd/notification-controller/blob/v1.8.4/internal/notifier/factory.go
export const incompleteProvider: Rule = {
  id: 'incomplete-provider',
  summary: 'A notification Provider lacks the address, credentials or channel that its type needs.',
  *check(cluster) {
    for (const provider of cluster.objects.ofKind(PROVIDER)) {
      const type = knownText(provider, 'spec', 'type');
      if (type === undefined) continue;
      const field = ['spec', 'secretRef'];
      const secret = visibleAt(cluster, provider, field);
      const lacks = (keys: string[]): boolean =>
        !has(provider, ...field) || (secret !== undefined && !keys.some((key) => secret.keys.has(key)));
      const where = secret?.key ?? 'a Secret that spec.secretRef names';

      if (type !== 'telegram' && !has(provider, 'spec', 'address') && lacks(['address'])) {
        yield error(provider, `The Provider has no address. ${LOST}`, {
          field: ['spec', 'address'],
          hint: `Set spec.address, or put the key address in ${where}.`,
        });
      }
      const credentials = credentialsOf(type);
      if (credentials.length > 0 && lacks(credentials)) {
        const hint = `Put the key token in ${where}.`;
        yield error(provider, `A Provider of the type ${type} needs credentials. ${LOST}`, { field, hint });
      }
      yield* checkChannel(provider, type);
    }
  },
};
