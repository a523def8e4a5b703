import type { Construct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { checkCopyable } from '../resource/instances';
import { didYouMean } from '../../kubernetes/suggest';

const FORMS = {
  text: { name: 'a string', fits: (value: unknown) => typeof value === 'string' },
  flag: { name: 'true or false', fits: (value: unknown) => typeof value === 'boolean' },
  list: { name: 'a list', fits: (value: unknown) => Array.isArray(value) },
  names: {
    name: 'a list of strings',
    fits: (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
  },
  map: { name: 'an object', fits: isMap },
  // What goes into an object as it is gets judged there, and may be a Lazy or a variable.
  any: { name: 'anything', fits: () => true },
};

/** The form of each prop. */
export type Forms<Props> = { readonly [Key in keyof Props]-?: keyof typeof FORMS };

export interface PropsOptions {
  readonly required?: readonly string[];
  /** Lets unknown keys pass. A subclass hands its own props on to `super`, as is usual with constructs. */
  readonly open?: boolean | 'but-for-slips';
  /** What to say of an unknown key that resembles no known one. */
  readonly otherwise?: string;
}

export const CHART_PROPS = { namespace: 'any', labels: 'map', disableResourceNameHashes: 'flag' } as const;

/** tsx checks no types, and tsc passes an extra key in a variable. So `prune: false` in the wrong place would be lost. */
export function checkProps(
  owner: string,
  props: object | undefined,
  forms: Forms<Record<string, unknown>>,
  { required = [], open, otherwise }: PropsOptions = {},
): void {
  if (props !== undefined && !isMap(props)) throw new FluxcdkError(`${owner} takes an object of props.`);
  checkCopyable(owner, props);
  const given = (props ?? {}) as Record<string, unknown>;
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined) continue;
    const form = Object.hasOwn(forms, key) ? FORMS[forms[key]!] : undefined;
    if (form && !form.fits(value)) throw new FluxcdkError(`${owner}: \`${key}\` has to be ${form.name}.`);
    if (forms[key] === 'map') checkCopyable(owner, value as object);
    if (form || open === true) continue;
    const known = Object.keys(forms);
    const meant = didYouMean(key, known);
    if (open && meant === undefined) continue;
    const hint = meant ?? otherwise ?? `It takes ${known.join(', ')}.`;
    throw new FluxcdkError(`${owner} has no \`${key}\`. ${hint}`);
  }
  const missing = required.find((key) => given[key] === undefined);
  if (missing) throw new FluxcdkError(`${owner} needs \`${missing}\`.`);
}

/** Gives back an id that is still free in its scope. `constructs` would refuse it too, but with a stack trace. */
export function freeId(type: string, scope: Construct, id: string): string {
  if (typeof id !== 'string' || id === '' || !scope?.node) throw new FluxcdkError(`${type} takes (scope, id, props).`);
  if (!scope.node.tryFindChild(id)) return id;
  throw new FluxcdkError(`${scope.node.path || 'The app'} already has a construct with the id ${id}.`);
}

function isMap(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !(Symbol.iterator in value);
}
