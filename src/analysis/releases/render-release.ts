import type { ReleaseModel } from '../../core/fleet';
import type { GroupKind } from '../../core/identity';
import { groupBy } from '../../core/object-set';
import type { Steps } from '../../repository/steps';
import type { Rendered } from '../../repository/charts/rendered';
import { isBuiltIn } from '../facts/kinds';
import type { Api, Capabilities } from './capabilities';

/**
 * What a fresh cluster gets of a release, and what the APIs that come late would change. Flux tries a failing template
 * again until its API is there, but never renders a release again that has left an object out.
 * @param named The APIs that the chart names, which may also come from where we cannot see.
 */
export function* renderRelease(
  render: (apis: readonly Api[]) => Steps<Rendered>,
  { early, late, versionsOf }: Capabilities,
  named: readonly Api[],
): Steps<Rendered> {
  const first = yield* render(early);
  const isCurable = first.status === 'failed' && first.stage === 'template';
  if (first.status !== 'rendered' && !isCurable) return first;
  const isShown = ({ group }: GroupKind): boolean => [...early, ...late].some((api) => api.group === group);
  // Helm cannot install a kind that is not served. So the render that counts sees it, wherever it comes from.
  const presumed = (first.status === 'rendered' ? first.model.objects : [])
    .filter(({ id, helm }) => helm?.from === 'templates' && !isBuiltIn(id) && !isShown(id))
    .flatMap(
      ({ id: { group, kind } }) => versionsOf?.({ group, kind }).map((version) => ({ group, kind, version })) ?? [],
    );
  if (presumed.length > 0)
    return yield* renderRelease(render, { early: [...early, ...presumed], late, versionsOf }, named);
  const unseen = isCurable ? named.filter((api) => !isBuiltIn(api) && !isShown(api)) : [];
  const groups = groupBy([...late, ...unseen], ({ group }) => group);
  if (groups.size === 0) return first;

  const renderWith = (some: readonly string[]): Steps<Rendered> =>
    render([...early, ...some.flatMap((group) => groups.get(group) ?? [])]);
  const all = [...groups.keys()];
  const full = yield* renderWith(all);
  if (full.status !== 'rendered') {
    if (first.status !== 'failed' || full.status !== 'failed' || full.message === first.message) return first;
    // An API that the cluster does not have may be what fails now.
    return unseen.length > 0 ? { ...full, isCertain: false } : full;
  }
  const lackedBy = ({ objects }: ReleaseModel) => {
    const keys = new Set(objects.map(({ key }) => key));
    return full.model.objects.filter(({ key }) => !keys.has(key));
  };
  const versionsIn = ({ objects }: ReleaseModel): string => objects.map(({ version }) => version).join();
  const isSame = (model: ReleaseModel): boolean =>
    lackedBy(model).length === 0 &&
    (model.objects.length > full.model.objects.length || versionsIn(model) === versionsIn(full.model));
  if (first.status === 'rendered' && isSame(first.model)) return first;

  const asks: NonNullable<ReleaseModel['asks']>[number][] = [];
  const awaited: string[] = [];
  for (const [group, apis] of groups) {
    const without = all.length === 1 ? first : yield* renderWith(all.filter((other) => other !== group));
    const used = apis.find(({ kind }) => full.model.objects.some(({ id }) => id.group === group && id.kind === kind));
    const api = { group, kind: (used ?? apis[0]).kind };
    // Helm does not start before the cluster has the kind of each template, whether or not the chart asks for it.
    const isUsed = ({ objects }: ReleaseModel) =>
      objects.some(
        ({ id, helm }) => helm?.from === 'templates' && apis.some(({ kind }) => id.group === group && id.kind === kind),
      );
    if (without.status !== 'rendered' || isUsed(without.model)) awaited.push(group);
    if (without.status !== 'rendered') asks.push({ api });
    else if (!awaited.includes(group) && late.includes(apis[0])) asks.push({ api, leftOut: lackedBy(without.model) });
  }
  const fresh = awaited.length === 0 ? first : yield* renderWith(awaited);
  // Where one of several APIs will do, none of them is required.
  return { status: 'rendered', model: { ...(fresh.status === 'rendered' ? fresh : full).model, asks } };
}
