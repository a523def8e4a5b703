import type { ReleaseModel } from '../../core/fleet';
import { isKind } from '../../core/identity';
import { listAt, objectAt, stringAt, type JsonValue } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { releaseOf } from '../../flux/release';
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS, seesCreationOf } from '../../kubernetes/admission/webhooks';
import { definesApi } from './chart-contents';
import { needsOf, type Need } from './needs';
import type { Installed, ProviderIndex } from './provider-index';

/** What the objects of a rendered release need, and those that it would have if an API came first. */
export function needsInside({ object: release, model, steps }: Installed, index: ProviderIndex): Need[] {
  // The HelmRelease needs these two itself.
  const given = [release.id.namespace, releaseOf(release).targetNamespace];
  const of = (object: Manifest): Need[] =>
    needsOf(object, index.cluster, index.catalog).filter(
      ({ purpose, target }) => purpose !== 'namespace' || !given.includes(target.name),
    );
  const needs = [...steps.flat().flatMap(of), ...askedFor(release, model, of)];
  return model.isUncertain ? needs.map((need) => ({ ...need, uncertain: true })) : needs;
}

function askedFor(release: Manifest, { asks = [] }: ReleaseModel, of: (object: Manifest) => Need[]): Need[] {
  return asks.flatMap(({ api, leftOut }): Need[] => {
    const target = { ...api, name: '' };
    if (!leftOut) return [{ object: release, purpose: 'crd', target, blocksApply: true, asked: true }];
    // An inferred wait brings these objects back, so what else they need is better there too.
    const others = leftOut.flatMap(of).filter(({ inert, target: { group } }) => !inert && group !== api.group);
    const own = leftOut.map((object): Need => {
      return { object, purpose: 'crd', target: object.id.group === api.group ? object.id : target, asked: true };
    });
    return [...own, ...others].map((need) => ({ ...need, optional: true, blocksApply: false }));
  });
}

/** Whether a webhook refuses what it matches while its Pods start, whatever labels that has. */
function failsClosed(webhook: JsonValue): boolean {
  const isChoosy = (key: string): boolean =>
    Object.keys(objectAt(webhook, key, 'matchLabels') ?? {}).length > 0 ||
    listAt(webhook, key, 'matchExpressions').some((each) => /^(?:In|Exists)$/.test(stringAt(each, 'operator') ?? ''));
  return (
    stringAt(webhook, 'failurePolicy') !== 'Ignore' &&
    objectAt(webhook, 'clientConfig', 'service') !== undefined &&
    !['objectSelector', 'namespaceSelector'].some(isChoosy)
  );
}

/** Finds the releases whose webhooks have to admit an object. One that brings its CRD is waited for anyway. */
export function webhookNeeds(index: ProviderIndex): ((object: Manifest) => Need[]) | undefined {
  const configurations = [...index.installed.values()].flatMap(({ model, steps }) =>
    steps
      .flat()
      .filter(({ id }) => isKind(id, VALIDATING_WEBHOOKS) || isKind(id, MUTATING_WEBHOOKS))
      .map(({ id, body }) => ({ id, model, webhooks: listAt(body, 'webhooks').filter(failsClosed) })),
  );
  if (configurations.length === 0) return undefined;
  return (object) => {
    const { group } = object.id;
    const plural = index.catalog.get(object.id)?.plural;
    // One that takes in everything can order nothing.
    const admits = (webhook: JsonValue): boolean =>
      plural !== undefined && seesCreationOf(webhook, group, plural) && !seesCreationOf(webhook, '?', plural);
    return configurations
      .filter(({ model, webhooks }) => webhooks.some(admits) && !definesApi(model, object.id))
      .map(({ id }) => ({ object, purpose: 'webhook', target: id, optional: true }));
  };
}
