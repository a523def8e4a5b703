import type { Rule } from '../rule';
import { problemOf } from './by-version';
import { violationsOf } from './pass';

export const failedRule: Rule = {
  id: 'failed-rule',
  summary: 'An object breaks a CEL rule of its CRD.',
  inCharts: true,
  check: (cluster, context) =>
    violationsOf(context, 'failed-rule').map((violation) => problemOf(violation, cluster, context.catalog)),
};
