import { NAMESPACE, SERVICE, isKind } from '../../../core/identity';
import { listAt, objectAt, stringAt, type JsonObject, type JsonValue } from '../../../core/json';
import { isUnknown } from '../../../core/manifest';
import { podTemplateOf } from '../../../kubernetes/admission/pods';
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS, seesCreationOf } from '../../../kubernetes/admission/webhooks';
import { matchesSelector } from '../../../kubernetes/label-selector';
import type { Placed } from '../../facts/provider-index';
import { error, warning, type Rule } from '../rule';
import { makesPods, surroundingsOf, type Surroundings } from './surroundings';

const KINDS = [MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS];
const DECIDING = ['failurePolicy', 'namespaceSelector', 'objectSelector'];
const NAME_LABEL = 'kubernetes.io/metadata.name';
/** What Flux and the workloads' controllers add. */
const ADDED_LABELS = /fluxcd\.io\/|^pod-template-|^controller-|^job-name$|^(apps|batch|statefulset)\.kubernetes\.io\//;

const labelsOf = ({ object }: Placed, part = podTemplateOf(object.id) ?? []): JsonObject =>
  objectAt(object.body, ...part, 'metadata', 'labels') ?? {};

/** Whether a webhook's selector surely matches. Where labels are not known, only one that does not ask for them does. */
function selects(selector: JsonObject | undefined, labels: JsonObject, isKnown: (key: string) => boolean): boolean {
  const keys = [
    ...Object.keys(objectAt(selector, 'matchLabels') ?? {}),
    ...listAt(selector, 'matchExpressions').map((expression) => stringAt(expression, 'key') ?? ''),
  ];
  return keys.every((key) => isKnown(key) && !ADDED_LABELS.test(key)) && matchesSelector(selector ?? {}, labels);
}

/** What the webhook would have to admit on the way to this workload's Pods. */
function blockedStep(around: Surroundings, hooks: Placed, webhook: JsonValue, service: Placed, server: Placed) {
  const { id } = server.object;
  const isKnown =
    ({ object }: Placed) =>
    (key: string) =>
      !object.unknown?.some((path) => path.includes(key));
  const sees = (group: string, resource: string, place: Placed, labels: JsonObject): boolean =>
    seesCreationOf(webhook, group, resource) && selects(objectAt(webhook, 'objectSelector'), labels, isKnown(place));
  if (sees('', 'pods', server, labelsOf(server))) return { what: `the Pods of ${server.object.key}`, place: server };
  if (id.kind === 'Deployment' && sees('apps', 'replicasets', server, labelsOf(server)))
    return { what: `the ReplicaSets of ${server.object.key}`, place: server };
  // Flux writes webhooks last, so they are no obstacle to what it applies in the same stage.
  const place = [server, service].find(
    (each) =>
      sees(each.object.id.group, `${each.object.id.kind.toLowerCase()}s`, each, labelsOf(each, [])) &&
      each.layer !== hooks.layer &&
      !around.precedes(each, hooks),
  );
  return place && { what: place.object.key, place };
}

// "Prevent webhooks from self-triggering" in https://kubernetes.io/docs/concepts/cluster-administration/admission-webhooks-good-practices/
export const webhookBlocksItself: Rule = {
  id: 'webhook-blocks-itself',
  summary: 'A webhook that fails closed has to admit the Pods that serve it.',
  *check({ objects }, { shared }) {
    if (KINDS.every((kind) => objects.ofKind(kind).length === 0)) return;
    const around = shared(surroundingsOf);
    for (const hooks of around.ofKind(...KINDS)) {
      for (const [i, webhook] of listAt(hooks.object.body, 'webhooks').entries()) {
        const field = ['webhooks', i];
        const failsOpen = stringAt(webhook, 'failurePolicy') === 'Ignore';
        if (failsOpen || listAt(webhook, 'matchConditions').length > 0) continue;
        if (DECIDING.some((key) => isUnknown(hooks.object, [...field, key]))) continue;

        const [name, namespace = ''] = ['name', 'namespace'].map((key) =>
          stringAt(webhook, 'clientConfig', 'service', key),
        );
        const services = around
          .ofKind(SERVICE)
          .filter(({ layer }) => layer.targetCluster === hooks.layer.targetCluster);
        const service = services.find(({ object: { id } }) => id.name === name && id.namespace === namespace);
        const matchLabels = objectAt(service?.object.body, 'spec', 'selector') ?? {};
        if (!service || Object.keys(matchLabels).length === 0) continue;

        const neighbours = around.beside(service);
        const home = neighbours.find(({ object }) => isKind(object.id, NAMESPACE));
        const isKnown = (key: string): boolean =>
          key === NAME_LABEL || (home !== undefined && !isUnknown(home.object, ['metadata', 'labels', key]));
        const labels = { ...(home && labelsOf(home)), [NAME_LABEL]: namespace };
        if (!selects(objectAt(webhook, 'namespaceSelector'), labels, isKnown)) continue;

        const servers = neighbours.filter(
          (each) => makesPods(each.object) && matchesSelector({ matchLabels }, labelsOf(each)),
        );
        const steps = servers.flatMap((server) => blockedStep(around, hooks, webhook, service, server) ?? []);
        if (!steps[0] || steps.length < servers.length) continue;
        const isSure =
          steps.every(({ place }) => around.precedes(hooks, place)) &&
          !around.patchesOn(hooks, service, ...servers, home ?? hooks);
        const lines = [
          `The webhook ${stringAt(webhook, 'name')} fails closed, and has to admit ${steps[0].what}, without which it does not answer.`,
          isSure
            ? 'It is registered first, so it never starts, and refuses all that it matches.'
            : 'If it is ever registered while none of its Pods runs, it cannot start, and refuses all that it matches.',
        ];
        yield (isSure ? error : warning)(hooks.object, lines.join('\n'), {
          field,
          hint: `Leave ${namespace} out with a namespaceSelector, or set failurePolicy: Ignore.`,
        });
      }
    }
  },
};
