import { installRetries } from '../../../flux/release';
import { outerOf } from '../../facts/chart-contents';
import { neverWaits } from '../../facts/layer-waits';
import { stallsIfLate } from '../../facts/needs';
import { error, warning, type Rule } from '../rule';
import { fixFor, raceWith, rivalOf } from './converges-after-retries';

export const releaseStalls: Rule = {
  id: 'release-stalls',
  summary: 'A release may come before a namespace, or what else its install needs, and then gives up for good.',
  inCharts: true,
  *check(cluster, { simulation }) {
    for (const race of simulation.races) {
      const { need } = race;
      if (need.optional || !stallsIfLate(need, cluster)) continue;
      const retries = installRetries(outerOf(need.object, cluster));
      const then = retries === 0 ? 'is not tried again' : `has soon used up install.remediation.retries: ${retries}`;
      const message = `${raceWith(need, rivalOf(race))}\nIf the release comes first, its install fails and ${then}. It stays stalled until it is changed or reset.`;
      const { layer } = rivalOf(race);
      if (neverWaits(race.layer, layer)) {
        const hint = `Set install.remediation.retries to -1, or take ${layer.name} out of neverWaitsFor.`;
        yield error(need.object, message, { field: need.field, hint });
        continue;
      }
      // Only a warning: fetching the chart takes time too, and the namespace may win.
      yield warning(need.object, message, {
        field: need.field,
        hint: `Set install.remediation.retries to -1, or order the two.\n${fixFor(race, rivalOf(race), simulation.timeline)}`,
      });
    }
  },
};
