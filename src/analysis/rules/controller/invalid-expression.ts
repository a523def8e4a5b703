import { HELM_RELEASE, KUSTOMIZATION, PROVIDER, RECEIVER } from '../../../flux/kinds';
import { formatField } from '../../../core/json';
import { error, type Rule } from '../rule';
import { textsAt } from './values';

const READINESS = [
  'dependsOn.*.readyExpr',
  ...['current', 'inProgress', 'failed'].map((state) => `healthCheckExprs.*.${state}`),
];

const EXPRESSIONS = [
  [KUSTOMIZATION, READINESS],
  [HELM_RELEASE, READINESS],
  [RECEIVER, ['resourceFilter', 'resources.*.filter']],
  [PROVIDER, ['commitStatusExpr']],
] as const;

// NewExpression in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/cel/expression.go
export const invalidExpression: Rule = {
  id: 'invalid-expression',
  summary: 'Flux cannot compile a CEL expression.',
  *check({ objects }) {
    for (const [kind, paths] of EXPRESSIONS) {
      for (const object of objects.ofKind(kind)) {
        for (const { field, text } of textsAt(object, ...paths)) {
          const { expressionFault } =
            require('../../../flux/expressions') as typeof import('../../../flux/expressions');
          const fault = expressionFault(field.at(-1), text);
          if (fault === undefined) continue;
          yield error(object, `${formatField(field)} is not valid CEL: ${fault.replace(/\.$/, '')}.`, { field });
        }
      }
    }
  },
};
