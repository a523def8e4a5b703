import { Construct, type IConstruct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { ref, type ConstructOf, type Ref } from '../resource/reference';
import { nearest, type Variable } from './parts';
import { addTraits, traitsOf } from '../resource/traits';

/** The type of a variable whose value is not in the program. */
export type VariableType = StringConstructor | NumberConstructor | BooleanConstructor;

/** The ConfigMap or Secret that holds variables. It has to be in the namespace of the layers' Kustomizations. */
export type VariableSource =
  | ConstructOf<'', 'ConfigMap' | 'Secret'>
  | Ref<{ readonly optional?: boolean }>
  | {
      readonly kind: 'ConfigMap' | 'Secret';
      readonly name: string;
      readonly optional?: boolean;
      readonly node?: never;
    };

/** Each is the text `${NAME}`, typed as the value that Flux will put in its place. Do not compute with them. */
export type Variables<Declared> = {
  readonly [Name in keyof Declared]: Declared[Name] extends string | StringConstructor
    ? string
    : Declared[Name] extends number | NumberConstructor
      ? number
      : boolean;
};

/**
 * Declares post-build variables for the layers in `scope`. A layer that uses one gets it in its `postBuild`.
 * @example const { DOMAIN, REPLICAS } = variables(cluster, { DOMAIN: 'example.com', REPLICAS: 3 });
 */
export function variables<Declared extends { readonly [name: string]: string | number | boolean }>(
  scope: IConstruct,
  values: Declared,
): Variables<Declared> {
  return declare(scope, values, (name) => {
    const value: unknown = values[name];
    if (typeof value === 'string' && value.includes('\n')) {
      throw new FluxcdkError(`Flux would remove the line breaks from the variable ${name}. Use the text itself.`);
    }
    if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) {
      return { value: String(value), isText: typeof value === 'string' };
    }
    throw new FluxcdkError(`The variable ${name} needs a string, a number or a boolean as its value.`);
  });
}

/**
 * Declares post-build variables that a ConfigMap or a Secret holds.
 * @example const { DOMAIN } = variablesFrom(cluster, { kind: 'Secret', name: 'cluster-vars' }, { DOMAIN: String });
 */
export function variablesFrom<Declared extends { readonly [name: string]: VariableType }>(
  scope: IConstruct,
  source: VariableSource,
  types: Declared,
): Variables<Declared> {
  if (typeof source !== 'object' || source === null) {
    throw new FluxcdkError('variablesFrom() takes a ConfigMap or a Secret: the construct, or { kind, name }.');
  }
  const variable = { from: Construct.isConstruct(source) ? ref(source) : source };
  return declare(scope, types, () => variable);
}

function declare<Declared extends object>(
  scope: IConstruct,
  declared: Declared,
  variableOf: (name: string) => Variable,
): Variables<Declared> {
  const owner = nearest(scope, 'layer', 'cluster', 'app')?.construct;
  if (!owner) throw new FluxcdkError('Variables are declared for a Layer, a Cluster or a FluxApp.');
  const known = new Map(traitsOf(owner).variables);
  const placeholders = Object.keys(declared).map((name) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      throw new FluxcdkError(
        `Flux allows only letters, digits and _ in a variable's name, so not ${JSON.stringify(name)}.`,
      );
    }
    if (known.has(name)) {
      throw new FluxcdkError(`The variable ${name} is declared twice for ${owner.node.path || 'the app'}.`);
    }
    known.set(name, variableOf(name));
    return [name, `\${${name}}`];
  });
  addTraits(owner, { variables: known });
  return Object.fromEntries(placeholders) as Variables<Declared>;
}
