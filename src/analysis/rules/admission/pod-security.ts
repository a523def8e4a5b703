import { NAMESPACE, isKind } from '../../../core/identity';
import { stringAt, valueAt } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { podTemplateOf } from '../../../kubernetes/admission/pods';
import type { Placed } from '../../facts/provider-index';
import { error, type Problem, type Rule, type RuleContext } from '../rule';
import { knownRefusals, podDoubt, refused } from './refused';
import { makesPods, surroundingsOf } from './surroundings';

/** The minor version that `latest` stands for, and the first that is easier on Pods with `hostUsers: false`. */
const [LATEST, RELAXED] = [34, 35];
const VERSION = /^(?:latest|v1\.(0|[1-9]\d*))$/;

const labelField = (key: string): string[] => ['metadata', 'labels', `pod-security.kubernetes.io/${key}`];

// PolicyToEvaluate in https://github.com/kubernetes/pod-security-admission/blob/v0.34.3/api/helpers.go
function* badLabels(namespace: Manifest): Iterable<Problem> {
  for (const key of ['enforce', 'audit', 'warn'].flatMap((mode) => [mode, `${mode}-version`])) {
    const field = labelField(key);
    const value = valueAt(namespace.body, ...field);
    const [pattern, choices] = key.endsWith('-version')
      ? [VERSION, `latest, or a version such as v1.${LATEST}`]
      : [/^(privileged|baseline|restricted)$/, 'privileged, baseline or restricted'];
    if (typeof value !== 'string' || pattern.test(value) || isUnknown(namespace, field)) continue;
    yield error(namespace, `The API server refuses ${JSON.stringify(value)} for the label ${field[2]}.`, {
      field,
      hint: `Use ${choices}.`,
    });
  }
}

function* refusedPods(context: RuleContext, home: Placed, level: 'baseline' | 'restricted'): Iterable<Problem> {
  const { podSecurityRefusals } =
    require('../../../kubernetes/admission/pod-security') as typeof import('../../../kubernetes/admission/pod-security');
  const around = context.shared(surroundingsOf);
  const { id, body } = home.object;
  const pinned = VERSION.exec(stringAt(body, ...labelField('enforce-version')) ?? 'latest');
  if (!pinned || isUnknown(home.object, labelField('enforce-version'))) return;
  const minor = Number(pinned[1] ?? RELAXED);
  const neighbours = around.beside(home);
  // Of two copies of a Namespace, either may be the last to set its labels.
  if (neighbours.filter(({ object }) => isKind(object.id, NAMESPACE)).length > 1) return;

  for (const place of neighbours.filter(({ object }) => makesPods(object))) {
    const { object } = place;
    const part = podTemplateOf(object.id) ?? [];
    const pod = valueAt(object.body, ...part);
    if (['os', 'hostUsers'].some((key) => isUnknown(object, [...part, 'spec', key]))) continue;
    const refusalsAt = (version: number) => knownRefusals(object, part, podSecurityRefusals(pod, level, version));
    const refusals = refusalsAt(Math.min(minor, LATEST));
    if (refusals.length === 0) continue;
    const mayBeExempt = id.name === 'kube-system' || stringAt(pod, 'spec', 'runtimeClassName') !== undefined;
    const doubt =
      around.patchesOn(home, place) ??
      podDoubt(context, place) ??
      (refusalsAt(minor).length === 0 ? `Kubernetes 1.${RELAXED} allows it` : undefined) ??
      (mayBeExempt ? 'the API server may exempt its namespace or runtime class' : undefined) ??
      (around.precedes(home, place) ? undefined : 'its first Pods may start before the label is set');
    const isIndirect = part.length > 0;
    yield refused(context, place, {
      lines: [
        `${home.object.key} enforces the Pod Security level ${level}, which refuses ${isIndirect ? 'its Pods' : 'it'}:`,
        ...refusals.map(({ message }) => message),
      ],
      isIndirect,
      doubt,
      field: refusals[0]?.field,
      hint: `Change the Pod, or use a namespace whose label ${labelField('enforce')[2]} allows it.`,
    });
  }
}

export const podSecurity: Rule = {
  id: 'pod-security',
  summary: "A namespace's Pod Security level refuses a workload's Pods, or is invalid.",
  inCharts: true,
  *check({ objects }, context) {
    const levelOf = (namespace: Manifest) => {
      const level = isUnknown(namespace, labelField('enforce')) || stringAt(namespace.body, ...labelField('enforce'));
      return level === 'baseline' || level === 'restricted' ? level : undefined;
    };
    const namespaces = objects.ofKind(NAMESPACE);
    for (const namespace of namespaces) yield* badLabels(namespace);
    for (const home of namespaces.some(levelOf) ? context.shared(surroundingsOf).ofKind(NAMESPACE) : []) {
      const level = levelOf(home.object);
      if (level) yield* refusedPods(context, home, level);
    }
  },
};
