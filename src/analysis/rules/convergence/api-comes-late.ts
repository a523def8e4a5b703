import { groupBy } from '../../../core/object-set';
import { othersOf } from '../../../core/rule';
import { neverWaits } from '../../facts/layer-waits';
import { describeApi, nameOf } from '../../facts/wording';
import { warning, type Rule } from '../rule';
import { fixFor, rivalOf } from './converges-after-retries';

export const apiComesLate: Rule = {
  id: 'api-comes-late',
  summary: 'A chart leaves an object out in silence, because the API that it asks for may come only after the release.',
  inCharts: true,
  *check(_, { simulation: { timeline, races } }) {
    const late = races.filter(({ need }) => need.asked && need.optional);
    const causes = groupBy(late, ({ need }) => `${nameOf(need.object.helm!.release)} ${need.target.group}`);
    for (const [race, ...rest] of causes.values()) {
      const { need, layer } = race;
      const provider = rivalOf(race);
      const facts = othersOf([race, ...rest].map((each) => ({ object: each.need.object })));
      const lines = [
        `The chart makes it only if the cluster serves ${describeApi(need.target)}, which comes from ${provider.object.key} in layer ${provider.layer.name}.`,
        'Nothing makes the release wait for that. Installed first, it turns ready without this object, until its next upgrade.',
      ];
      const isImpossible = timeline.follows(timeline.mustPrecede(need, provider), race.attempt);
      const hint =
        isImpossible || neverWaits(layer, provider.layer)
          ? 'That cannot come first as it is. Install its CRDs in an earlier layer, or write this object in a later one.'
          : fixFor(race, provider, timeline);
      yield { ...warning(need.object, lines.join('\n'), { hint }), facts };
    }
  },
};
