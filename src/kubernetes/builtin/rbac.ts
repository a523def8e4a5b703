import { each, fields, needs, oneOf, text, type Check } from './checks';
import type { Field } from './field';
import { dnsSubdomain, pathSegment } from './names';
import { labelSelector } from './selectors';

export const RBAC = 'rbac.authorization.k8s.io';

function rules(isNamespaced: boolean): Check {
  const targets: Check = (rule) => {
    const urls = rule.at('nonResourceURLs');
    if (urls.isEmpty) {
      if (rule.at('apiGroups').isEmpty) rule.at('apiGroups').missing(undefined, 'The core group is [""].');
      needs('resources')(rule);
    } else if (isNamespaced) urls.refuse('can only be set in a ClusterRole');
    else if (['apiGroups', 'resources', 'resourceNames'].some((name) => !rule.at(name).isEmpty)) {
      urls.refuse('cannot be in one rule with resources');
    }
  };
  return each(fields({}, needs('verbs'), targets));
}

export const role = fields({ rules: rules(true) });

export const clusterRole = fields({
  rules: rules(false),
  aggregationRule: fields({ clusterRoleSelectors: each(labelSelector) }, needs('clusterRoleSelectors')),
});

function checkSubject(subject: Field, isNamespaced: boolean): void {
  const [kind, group] = [subject.at('kind').text, subject.at('apiGroup')];
  if (kind === 'User' || kind === 'Group') oneOf(RBAC)(group);
  if (kind !== 'ServiceAccount') return;
  text(dnsSubdomain)(subject.at('name'));
  if (!group.isEmpty) group.invalid('must be left out for a ServiceAccount');
  if (!isNamespaced && subject.at('namespace').isEmpty) {
    subject.at('namespace').missing('for a ServiceAccount in a ClusterRoleBinding');
  }
}

function binding(isNamespaced: boolean): Check {
  const kind = isNamespaced ? oneOf('Role', 'ClusterRole') : oneOf('ClusterRole');
  const subject = fields({ kind: oneOf('ServiceAccount', 'User', 'Group') }, needs('kind', 'name'), (field) =>
    checkSubject(field, isNamespaced),
  );
  return fields(
    {
      roleRef: fields({ apiGroup: oneOf(RBAC), kind, name: text(pathSegment) }, needs('kind', 'name')),
      subjects: each(subject),
    },
    needs('roleRef'),
  );
}

export const roleBinding = binding(true);
export const clusterRoleBinding = binding(false);
