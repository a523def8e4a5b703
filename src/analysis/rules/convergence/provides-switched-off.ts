import { formatKind } from '../../../core/identity';
import type { Provision } from '../../../core/manifest';
import { uniqueBy } from '../../../core/object-set';
import { skipsCrds } from '../../../flux/release';
import { covers, definesApi, unusedCrdFile } from '../../facts/chart-contents';
import { apisProvidedBy } from '../../facts/provisions';
import { error, warning, type Rule } from '../rule';

const nameOf = ({ group, kind }: Provision): string => (kind === undefined ? group : formatKind({ group, kind }));

export const providesSwitchedOff: Rule = {
  id: 'provides-switched-off',
  summary: 'A release is said to provide an API whose CRD its chart has, and its values leave out.',
  *check({ objects, existing }, { simulation: { timeline } }) {
    for (const { object, model } of timeline.index.installed.values()) {
      // `missing-crd` explains a release that is told to skip CRDs.
      if (!object.provides || model.isUncertain || skipsCrds(object)) continue;
      // A group that is there may still lack the one kind that is needed.
      const needed = timeline.resolvedNeeds
        .filter(({ need, providers }) => need.purpose === 'crd' && !need.optional && providers[0]?.object === object)
        .map(({ need: { target } }): Provision => ({ group: target.group, kind: target.kind }))
        .filter(({ group }) => definesApi(model, { group }));
      const unused = [...object.provides, ...needed].flatMap((api) => {
        const file = unusedCrdFile(model, api);
        return file === undefined ? [] : { api, file };
      });
      for (const { api, file } of uniqueBy(unused, (each) => each.api.group)) {
        const others = objects.all.flatMap((other) => (other.provides ? [] : apisProvidedBy(other)));
        const isThere = [...others, ...existing.apis].some((other) => covers(api, other) || covers(other, api));
        const message = `It is said to provide ${nameOf(api)}, but with these values its chart leaves out the CRD in ${file}.`;
        yield (isThere ? warning : error)(object, message, {
          field: ['spec', 'values'],
          hint: isThere ? 'The CRD comes from elsewhere, so take it out of provides.' : "Turn the chart's CRDs on.",
        });
      }
    }
  },
};
