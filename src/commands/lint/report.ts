import type { FormatOptions } from '../../core/report/findings';
import { formatChecked } from '../../core/report/not-checked';
import { count, printable } from '../../core/report/terminal';
import type { LintResult } from './types';

/** What `fluxcdk lint` prints. */
export function formatLint(result: LintResult, options?: FormatOptions): string {
  return formatChecked(result, { ...options, detail: options?.detail ?? 'screen' });
}

/** `Checked 2 clusters: 8 layers, 32 objects.` */
export function summarize({ clusters, base }: LintResult): string {
  const total = (part: 'layers' | 'objects'): number => clusters.reduce((sum, cluster) => sum + cluster[part], 0);
  const names = clusters.map(({ name }) => printable(name)).join(', ');
  const rest = base ? ` Left out: ${count(base.findings, 'finding')} that ${printable(base.ref)} has too.` : '';
  return `Checked ${count(total('objects'), 'object')} in ${count(total('layers'), 'layer')} of ${count(clusters.length, 'cluster')} (${names}).${rest}`;
}
