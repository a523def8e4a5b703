import { formatId } from '../../core/identity';
import { jsonEquals, listAt, stringAt, valueAt, withValue } from '../../core/json';
import { withBody, type Manifest } from '../../core/manifest';
import { INPUT_PROVIDER } from '../../flux/kinds';
import type { Lookup } from '../../flux/substitution-variables';
import { afterBuild } from '../../flux/transform';
import { buildResourceSet } from '../../repository/resource-set';
import type { Side } from './side';

/** A label that no provider can have. */
const NO_PROVIDER = { selector: { matchLabels: { '': '' } } };

const providersOn = ({ cluster }: Side): readonly Manifest[] => cluster?.objects.ofKind(INPUT_PROVIDER) ?? [];

/**
 * What a ResourceSet of one side of a change makes of the providers of the other, if they differ and that is known. A
 * provider exports its inputs only once it is reconciled, and the set waits for that only if its `dependsOn` says so.
 */
export function madeWithOtherInputs(
  set: Manifest,
  sides: readonly [before: Side, after: Side],
  isOld: boolean,
): Manifest[] | undefined {
  const [own, side] = isOld ? sides : [sides[1], sides[0]];
  const entries = listAt(set.body, 'spec', 'inputsFrom');
  const bodiesOn = (each: Side) => providersOn(each).map(({ body }) => body);
  if (entries.length === 0 || jsonEquals(bodiesOn(side), bodiesOn(own))) return undefined;

  const idOf = (name: string) => ({ ...INPUT_PROVIDER, namespace: set.id.namespace, name });
  const awaited = (isOld ? [] : listAt(set.body, 'spec', 'dependsOn'))
    .filter((entry) => stringAt(entry, 'kind') === INPUT_PROVIDER.kind && valueAt(entry, 'ready') === true)
    .map((entry) => formatId(idOf(stringAt(entry, 'name') ?? '')));
  const providers = [
    ...providersOn(side).filter(({ key }) => !awaited.includes(key)),
    ...providersOn(own).filter(({ key }) => awaited.includes(key)),
  ];
  const lookup: Lookup = (id) =>
    id.kind === INPUT_PROVIDER.kind ? providers.find(({ key }) => key === formatId(id)) : own.lookup(id)?.manifest;
  // A named provider that is new exports nothing at first. One that is gone stalls the set, which then prunes nothing.
  const isNew = (name?: string): boolean =>
    !isOld && name !== undefined && !lookup(idOf(name)) && !!own.lookup(idOf(name));
  const inputsFrom = entries.map((entry) => (isNew(stringAt(entry, 'name')) ? NO_PROVIDER : entry));
  const lagging = withBody(set, withValue(set.body, ['spec', 'inputsFrom'], inputsFrom));
  const { objects, blanks } = buildResourceSet(lagging, { lookup, providers: () => providers });
  return blanks.length > 0 ? undefined : afterBuild(objects, set, lookup);
}
