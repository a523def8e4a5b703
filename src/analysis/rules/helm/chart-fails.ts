import { defineRule } from '../../../core/rule';

export const chartFails = defineRule({
  id: 'chart-fails',
  summary: "A release's chart cannot be loaded, or its templates or post-renderers fail with these values.",
});
