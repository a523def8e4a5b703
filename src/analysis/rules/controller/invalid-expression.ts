import { HELM_RELEASE, KUSTOMIZATION, PROVIDER, RECEIVER, RESOURCE_SET } from '../../../flux/kinds';
import { formatField, valueAt } from '../../../core/json';
import { error, type Rule } from '../rule';
import { textsAt } from './values';

const READINESS = [
  'dependsOn.*.readyExpr',
  ...['current', 'inProgress', 'failed'].map((state) => `healthCheckExprs.*.${state}`),
];

const EXPRESSIONS = [
  [KUSTOMIZATION, READINESS],
  [HELM_RELEASE, READINESS],
  [RESOURCE_SET, ['dependsOn.*.readyExpr']],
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
          // Flux Operator only parses it, and only under `ready`.
          const isParsed = kind === RESOURCE_SET;
          if (isParsed && valueAt(object.body, ...field.with(-1, 'ready')) !== true) continue;
          const { expressionFault } =
            require('../../../flux/expressions') as typeof import('../../../flux/expressions');
          const fault = expressionFault(isParsed ? undefined : field.at(-1), text);
          if (fault === undefined) continue;
          yield error(object, `${formatField(field)} is not valid CEL: ${fault.replace(/\.$/, '')}.`, { field });
        }
      }
    }
  },
};
