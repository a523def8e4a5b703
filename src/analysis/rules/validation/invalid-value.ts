import { ALERT, FLUX_INSTANCE } from '../../../flux/kinds';
import { isWithin, stringAt, valueAt } from '../../../core/json';
import { warning, type Problem, type Rule } from '../rule';
import { problemOf } from './by-version';
import { violationsOf, type ObjectViolation } from './pass';

const OPERATOR_KINDS = [FLUX_INSTANCE.kind, 'ResourceSet', 'ResourceSetInputProvider'];

/** Flux Operator adds its own kinds to those that an Alert or a Receiver may list. */
function namesOperatorKind({ object, field }: ObjectViolation): boolean {
  if (object.id.group !== ALERT.group || field.at(-1) !== 'kind') return false;
  return OPERATOR_KINDS.includes(stringAt(object.body, ...field) ?? '');
}

// Flux reads the labels as texts before it adds its own, and finds none if one is not.
// SetOwnerLabels in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/manager.go
function withLostLabels(problem: Problem): Problem {
  const { object, field = [], message } = problem;
  const isLabel = field.length === 3 && isWithin(field, ['metadata', 'labels']);
  if (!isLabel || !object.layer || object.helm || typeof valueAt(object.body, ...field) === 'string') return problem;
  return { ...problem, message: `${message}\nFlux drops all labels of such an object without a word, or refuses it.` };
}

export const invalidValue: Rule = {
  id: 'invalid-value',
  summary: 'A value has a type, form or size that the API server refuses.',
  inCharts: true,
  *check(cluster, context) {
    for (const violation of violationsOf(context, 'invalid-value')) {
      const { object, field } = violation;
      if (!namesOperatorKind(violation)) {
        yield withLostLabels(problemOf(violation, cluster, context.catalog));
      } else if (cluster.objects.ofKind(FLUX_INSTANCE).length === 0) {
        const doubt = `The kind ${stringAt(object.body, ...field)} is accepted here only if Flux Operator installed Flux.`;
        yield warning(object, doubt, { field });
      }
    }
  },
};
