import { groupBy } from '../../../core/object-set';
import type { Rule } from '../rule';
import { homeOf, surroundingsOf } from './surroundings';

const KINDS = ['ResourceQuota', 'LimitRange'].map((kind) => ({ group: '', kind }));

export const resourceQuota: Rule = {
  id: 'resource-quota',
  summary: 'A ResourceQuota or LimitRange refuses an object or its Pods.',
  inCharts: true,
  *check({ objects }, context) {
    if (KINDS.every((kind) => objects.ofKind(kind).length === 0)) return;
    const { checkBudget } = require('./budget') as typeof import('./budget');
    const policies = context.shared(surroundingsOf).ofKind(...KINDS);
    for (const group of groupBy(policies, homeOf).values()) yield* checkBudget(context, group);
  },
};
