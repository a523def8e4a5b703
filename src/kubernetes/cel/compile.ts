import { equals } from './compare';
import { compileComprehension, decide, type Compiled, type Compiler } from './comprehensions';
import { fail, Undecided } from './errors';
import { parseCel, qualifiedName, type Call, type Entry, type Expression } from './parse';
import { asBool, Box, BuiltMap, CelMap, isBox, isList, kindOf, optional, TYPE_NAMES, type Value } from './values';

/** A rule that is ready to run. */
export interface Program {
  readonly usesOldSelf: boolean;
  /** Without `oldSelf` it is evaluated as on a create, where that is an empty optional. */
  run(self: Value, oldSelf?: Value): Value;
}

const NONE = optional(undefined);
const TYPES = new Set(Object.values(TYPE_NAMES));

/** Many rules need no more than `has()` and logic, so the library is loaded when one does. */
const functionNamed: typeof import('./library').functionNamed = (name, count) =>
  (require('./library') as typeof import('./library')).functionNamed(name, count);

/** Throws a `SyntaxError` for a malformed expression. A name or function that is not known only fails when reached. */
export function compileCel(source: string): Program {
  let usesOldSelf = false;
  const compiler: Compiler = (expression, scope) => {
    // The server goes by the name alone, even where a macro has bound it anew.
    if (expression.type === 'name' && expression.name === 'oldSelf') usesOldSelf = true;
    return compileExpression(expression, scope, compiler);
  };
  const compiled = compiler(parseCel(source), ['self', 'oldSelf']);
  return { usesOldSelf, run: (self, oldSelf = NONE) => compiled([self, oldSelf]) };
}

function unsupported(reason: string): Compiled {
  return () => {
    throw new Undecided(reason);
  };
}

function compileExpression(expression: Expression, scope: readonly string[], compile: Compiler): Compiled {
  const name = qualifiedName(expression) ?? '';
  if (TYPES.has(name) && !scope.includes(name.split('.')[0] ?? '')) {
    const type = new Box('type', name);
    return () => type;
  }
  switch (expression.type) {
    case 'literal':
      return () => expression.value;
    case 'name': {
      const slot = scope.lastIndexOf(name);
      return slot < 0 ? unsupported(`the name ${name} is not known`) : (variables) => variables[slot] ?? null;
    }
    case 'select': {
      const operand = compile(expression.operand, scope);
      return (variables) => select(operand(variables), expression.field, expression.optional, true);
    }
    case 'index': {
      const [operand, index] = [compile(expression.operand, scope), compile(expression.index, scope)];
      const isLiteral = expression.index.type === 'literal';
      return (variables) => {
        const container = operand(variables);
        const isEmpty = isBox(container, 'optional') && container.value === undefined;
        return isEmpty ? NONE : select(container, index(variables), expression.optional, isLiteral);
      };
    }
    case 'list':
    case 'map':
      return compileCollection(expression.type, expression.entries, scope, compile);
    case 'message':
      return unsupported('it builds a message');
    case 'call':
      return compileComprehension(expression, scope, compile) ?? compileCall(expression, scope, compile);
  }
}

function lookUp(container: Value, key: Value): Value | undefined {
  if (container instanceof CelMap) return container.get(key);
  if (!isList(container)) return undefined;
  const index = isBox(key, 'uint') ? key.value : key;
  const isWhole = typeof index === 'bigint' || Number.isInteger(index);
  return isWhole ? container[Number(index)] : fail(`a list has no index of type ${kindOf(key)}`);
}

/** Once one step of a path is optional, the later ones are too. Only a key from the rule's own text may be quoted. */
function select(container: Value, key: Value, isOptional: boolean, isLiteral: boolean): Value {
  if (isBox(container, 'optional'))
    return container.value === undefined ? NONE : optional(lookUp(container.value, key));
  const value = lookUp(container, key);
  if (isOptional) return optional(value);
  if (value !== undefined) return value;
  if (isList(container)) return fail('an index is out of range');
  return fail(isLiteral && typeof key === 'string' ? `${key} is not set` : 'a key is missing');
}

function compileCollection(
  type: 'list' | 'map',
  entries: readonly Entry[],
  scope: readonly string[],
  compile: Compiler,
): Compiled {
  const parts = entries.map((entry) => {
    const value = compile(entry.value, scope);
    return {
      key: entry.key && compile(entry.key, scope),
      value: entry.optional ? (variables: Value[]) => unwrap(value(variables)) : value,
    };
  });
  if (type === 'list') return (variables) => parts.map(({ value }) => value(variables)).filter((x) => x !== undefined);
  return (variables) => {
    const map = new BuiltMap();
    for (const part of parts) {
      const [key = null, value] = [part.key?.(variables), part.value(variables)];
      if (value !== undefined) map.set(key, value);
    }
    return map;
  };
}

function unwrap(value: Value): Value | undefined {
  return isBox(value, 'optional') ? value.value : fail(`expected an optional, not a value of type ${kindOf(value)}`);
}

function compileCall(call: Call, scope: readonly string[], compile: Compiler): Compiled {
  const [field] = call.args;
  if (call.name === 'has' && !call.target && call.args.length === 1 && field?.type === 'select') {
    const operand = compile(field.operand, scope);
    return (variables) => {
      const value = operand(variables);
      const container = isBox(value, 'optional') ? value.value : value;
      return container instanceof CelMap && container.has(field.field);
    };
  }

  // In `sets.contains(a, b)` the part before the dot belongs to the function's name.
  const inNamespace = call.target && functionNamed(`${qualifiedName(call.target)}.${call.name}`, call.args.length);
  const inputs = call.target && !inNamespace ? [call.target, ...call.args] : call.args;
  const args = inputs.map((input) => compile(input, scope));
  const missing = unsupported(`the function ${call.name}() is not known`);
  const [a = missing, b = missing, c = missing] = args;
  switch (call.name) {
    case '&&':
    case '||': {
      const decisive = call.name === '||';
      return (variables) => decide(decisive, 2, (i) => (i === 0 ? a : b)(variables));
    }
    case '!':
      return (variables) => !asBool(a(variables));
    case '?:':
      return (variables) => (asBool(a(variables)) ? b(variables) : c(variables));
    case '==':
      return (variables) => equals(a(variables), b(variables));
    case '!=':
      return (variables) => !equals(a(variables), b(variables));
    case 'or':
    case 'orValue':
      return (variables) => {
        const first = a(variables);
        const value = unwrap(first);
        return value === undefined ? b(variables) : call.name === 'or' ? first : value;
      };
    default: {
      const apply = inNamespace ?? functionNamed(call.name, args.length);
      return apply ? (variables) => apply(args.map((arg) => arg(variables))) : missing;
    }
  }
}
