import { Dice } from '../../support/schema-values';
import { commitBetween, type History } from '../recording';
import { Fleet, type Layer } from './fleet';
import { claim, configMap, draft, namespace, release, widget, widgetCrd } from './objects';

/** Gives one layer something that another, or the same one, needs. */
type Need = (provider: Layer, user: Layer, dice: Dice) => void;

const NEEDS: Record<string, Need> = {
  'a namespace'(provider, user, dice) {
    provider.objects.push(namespace('shop'));
    user.objects.push(dice.pick([configMap, claim])('web', 'shop'));
  },
  'a CRD'(provider, user) {
    provider.objects.push(widgetCrd('example.com'));
    user.objects.push(widget('example.com', 'first', 'default'));
  },
  variables(provider, user, dice) {
    provider.objects.push(configMap('vars', 'flux-system', { COLOUR: 'red' }));
    user.spec.postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'vars', optional: dice.chance(0.2) }] };
    user.objects.push(configMap('theme', 'default', { colour: 'dark-${COLOUR}' }));
  },
  "a release's values"(provider, user) {
    provider.objects.push(configMap('tuning', 'default', { 'values.yaml': 'size: 2' }));
    user.objects.push(release('cache', 'default', { valuesFrom: [{ kind: 'ConfigMap', name: 'tuning' }] }));
  },
  "a release's target namespace"(provider, user, dice) {
    const install = dice.pick([undefined, { createNamespace: true }, { remediation: { retries: -1 } }]);
    provider.objects.push(namespace('blog'));
    user.objects.push(release('press', 'default', { targetNamespace: 'blog', install }));
  },
  'an object under a health check'(provider, user) {
    provider.objects.push(claim('checked', 'default'));
    user.spec.healthChecks = [
      { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name: 'checked', namespace: 'default' },
    ];
  },
  'an account'(provider, user) {
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' };
    const subjects = [{ kind: 'ServiceAccount', name: 'deployer', namespace: 'flux-system' }];
    provider.objects.push(
      draft('v1', 'ServiceAccount', 'deployer', 'flux-system'),
      draft('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'deployer-admin', undefined, { roleRef, subjects }),
    );
    user.spec.serviceAccountName = 'deployer';
  },
};

/** Two to five nested layers with up to three needs between them, in an order that may or may not work. */
export function randomFleet(seed: number): History {
  const dice = new Dice(seed);
  const fleet = new Fleet();
  for (let left = 2 + dice.below(4); left > 0; left--) {
    const earlier = [...fleet.layers];
    const layer = fleet.add(dice.chance(0.6) ? fleet.entry : dice.pick([fleet.entry, ...earlier]));
    layer.objects.push(configMap(`in-${layer.name}`, 'default'));
    layer.dependsOn = earlier.filter(() => dice.chance(0.2));
    if (dice.chance(0.3)) layer.spec.wait = true;
  }

  const needs = new Set(Array.from({ length: 1 + dice.below(3) }, () => dice.pick(Object.keys(NEEDS))));
  for (const need of needs) {
    // Most needs point back to an earlier layer, so that most fleets converge.
    const pair = [dice.below(fleet.layers.length), dice.below(fleet.layers.length)];
    const [provider, user] = (dice.chance(0.7) ? pair.sort((a, b) => a - b) : pair).map((at) => fleet.layers[at]) as [
      Layer,
      Layer,
    ];
    const giver = provider === user && dice.chance(0.6) ? fleet.entry : provider;
    NEEDS[need]!(giver, user, dice);
    if (giver !== user && dice.chance(0.5)) user.dependsOn.push(giver);
  }

  return {
    title: `A random fleet, seed ${seed}.`,
    kinds: ['fleet', ...[...needs].map((need) => `fleet: needs ${need}`)],
    commits: [commitBetween('Start', {}, fleet.files())],
  };
}
