import { listAt, stringAt, type JsonValue } from '../../core/json';

const GROUP = 'admissionregistration.k8s.io';
export const MUTATING_WEBHOOKS = { group: GROUP, kind: 'MutatingWebhookConfiguration' };
export const VALIDATING_WEBHOOKS = { group: GROUP, kind: 'ValidatingWebhookConfiguration' };

// Whether a webhook's rules take in the creation of a namespaced resource of version v1.
// Matcher in https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/admission/plugin/webhook/predicates/rules/rules.go
export function seesCreationOf(webhook: JsonValue, group: string, resource: string): boolean {
  return listAt(webhook, 'rules').some((rule) => {
    const has = (key: string, ...wanted: string[]): boolean =>
      listAt(rule, key).some((item) => item === '*' || wanted.some((each) => each === (item ?? '')));
    return (
      stringAt(rule, 'scope') !== 'Cluster' &&
      has('operations', 'CREATE') &&
      has('apiGroups', group) &&
      has('apiVersions', 'v1') &&
      has('resources', resource, `${resource}/*`, '*/*')
    );
  });
}
