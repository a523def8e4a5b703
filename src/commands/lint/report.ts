import type { FormatOptions } from '../../core/report/findings';
import { formatChecked } from '../../core/report/not-checked';
import { count, printable } from '../../core/report/terminal';
import type { LintResult } from './types';

/** What `fluxcdk lint` prints. */
export function formatLint(result: LintResult, options?: FormatOptions): string {
  return formatChecked(result, options);
}

/** `Checked 2 clusters: 8 layers, 32 objects.` */
export function summarize({ clusters }: LintResult): string {
  const total = (part: 'layers' | 'objects'): number => clusters.reduce((sum, cluster) => sum + cluster[part], 0);
  const names = clusters.map(({ name }) => printable(name)).join(', ');
  return `Checked ${count(total('objects'), 'object')} in ${count(total('layers'), 'layer')} of ${count(clusters.length, 'cluster')} (${names}).`;
}
