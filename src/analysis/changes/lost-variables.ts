import { substitutesStrictly } from '../../flux/flags';
import { isSubstitutionDisabled, substituteObject } from '../../flux/substitution-object';
import { isDefault } from '../../flux/substitution-parse';
import { variablesOf } from '../../flux/substitution-variables';
import type { LayerModel } from '../../core/fleet';
import { formatField } from '../../core/json';
import { memoize } from '../../core/memoize';
import { isSuspended } from '../facts/kinds';
import { isSpecInDoubt } from '../rules/production/doubts';
import { describeVariables } from '../rules/production/substitutions';
import { destructionOf } from './destruction';
import type { Pair } from './pairs';
import type { Destruction } from './result';
import type { Side } from './side';

const variablesOn = ({ cluster }: Side) =>
  memoize((layer: LayerModel) => variablesOf(layer.kustomization, (id) => cluster?.objects.get(id)));

/**
 * For an object that Flux updates: whether a field that a variable has filled so far still names it, with no default,
 * though its layer no longer defines it. The live value then goes, and the object's own file need not show any change.
 */
export function lostVariableFinder(before: Side, after: Side): (pair: Pair) => Destruction | undefined {
  const [variablesBefore, variablesAfter] = [variablesOn(before), variablesOn(after)];
  return ({ before: old, after: next }) => {
    const [had, has] = [variablesBefore(old.layer), variablesAfter(next.layer)];
    const [was, is] = [old, next].map(({ manifest }) => (manifest.written ?? manifest).body);
    const { cluster } = after;
    if (!cluster || had.runs !== 'yes' || has.open || isSpecInDoubt(cluster, next.layer)) return undefined;
    // A strict Flux fails the layer instead, which is an error of lint's.
    if ([was!, is!].some(isSubstitutionDisabled) || (has.runs === 'yes' && substitutesStrictly(cluster)))
      return undefined;

    const isLost = (name: string): boolean =>
      had.defined.has(name) &&
      had.defined.get(name)?.value !== '' &&
      !has.defined.has(name) &&
      !has.inherited.has(name);
    if (![...had.defined.keys()].some(isLost)) return undefined;
    const used = new Set(substituteObject(was!, had).sites.map(({ text }) => text));
    for (const { field, text, expressions } of substituteObject(is!, has).sites) {
      // Without any variable Flux does not substitute, so not even a default is filled in.
      const lost = expressions.filter(
        ({ name, operator }) => isLost(name) && (has.runs === 'no' || !isDefault(operator)),
      );
      if (lost.length === 0 || !used.has(text)) continue;
      const subject = describeVariables(
        lost.map(({ name }) => name),
        { object: next.manifest, field },
      );
      const waits = isSuspended(next.layer.kustomization);
      return destructionOf(next, {
        cause: 'variable-lost',
        effect: 'erase',
        certain: !waits,
        field,
        sentences: [
          `${formatField(field)} still uses ${subject}, which layer ${next.layer.name} does not define.`,
          has.runs === 'no'
            ? 'The layer has no variables, so Flux writes that text itself over the value.'
            : 'Flux puts nothing where the value was.',
          waits && 'The layer is suspended, so this happens when it is resumed.',
        ],
        hint: 'Keep the variable, or take it out of the object too. If it is meant to be empty, define it as "".',
      });
    }
    return undefined;
  };
}
