import { freeNames } from '../kubernetes/cel/free-names';
import { celSyntaxError, parseCel } from '../kubernetes/cel/parse';

/** By field, the expressions that Flux compiles: their variables and their type. Those of health are only parsed. */
const COMPILED = new Map<string | number | undefined, readonly [variables: readonly string[], type: string]>([
  // evalReadyExpr in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
  ['readyExpr', [['self', 'dep'], 'bool']],
  // https://github.com/fluxcd/notification-controller/blob/v1.9.3/internal/server/receiver_resource_filter.go
  ['resourceFilter', [['res', 'req', 'claims'], 'bool']],
  ['filter', [['res', 'req', 'claims'], 'bool']],
  // https://github.com/fluxcd/notification-controller/blob/v1.8.4/internal/server/provider_commit_status.go
  ['commitStatusExpr', [['event', 'alert', 'provider'], 'string']],
]);

// Why Flux refuses the CEL expression in a field of this name, if it does.
// NewExpression in https://github.com/fluxcd/pkg/blob/runtime/v0.100.4/runtime/cel/expression.go
export function expressionFault(key: string | number | undefined, text: string): string | undefined {
  const [syntax, compiled] = [celSyntaxError(text), COMPILED.get(key)];
  if (syntax !== undefined || !compiled) return syntax;
  const [variables, type] = compiled;
  const expression = parseCel(text);
  const unknown = freeNames(expression).find((name) => !variables.includes(name));
  if (unknown !== undefined) return `the name ${unknown} is not known. It can use ${variables.join(', ')}`;
  // The variables have no schema, and Flux wants the very type.
  let inner = expression;
  while (inner.type === 'select' || inner.type === 'index') inner = inner.operand;
  if (inner.type !== 'name' || !variables.includes(inner.name)) return undefined;
  return `a field alone has the type dyn, and Flux wants a ${type}. ${type === 'bool' ? 'Add == true' : 'Write string(…) around it'}`;
}
