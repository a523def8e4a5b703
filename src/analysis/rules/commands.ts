// What import and adopt find. No level or waiver applies to these.
import { defineRule } from '../../core/rule';

export const brokenCrd = defineRule({ id: 'broken-crd', summary: 'A CRD, or a part of its schema, cannot be used.' });
export const brokenChart = defineRule({
  id: 'broken-chart',
  summary: "A chart's schema or templates cannot be used in full.",
});
export const conflictingCrds = defineRule({
  id: 'conflicting-crds',
  summary: 'Two sources define a kind differently.',
});
export const offeredDependency = defineRule({
  id: 'offered-dependency',
  summary: 'A layer could wait for another, and adoption has not added that.',
});
export const offeredDefault = defineRule({
  id: 'offered-default',
  summary: "Layers or releases lack one of fluxcdk's defaults, and adoption has not added it.",
});
