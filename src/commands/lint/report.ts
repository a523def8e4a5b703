import type { FormatOptions } from '../../core/report/findings';
import { formatChecked } from '../../core/report/not-checked';
import { count, printable } from '../../core/report/terminal';
import { groupBy } from '../../core/object-set';
import { describeFlux } from '../../flux/releases';
import { describeAhead } from '../../repository/base';
import type { LintResult } from './types';

/** What `fluxcdk lint` prints. */
export function formatLint(result: LintResult, options?: FormatOptions): string {
  return formatChecked(result, { ...options, detail: options?.detail ?? 'screen' });
}

/** The versions of the clusters, with their names where they differ. */
function judgedBy(clusters: LintResult['clusters']): string {
  const groups = groupBy(clusters, ({ flux, kubernetes }) => {
    const version = flux.from === 'default' ? `${flux.version} (assumed)` : describeFlux(flux);
    return `Flux ${printable(version)} and Kubernetes ${printable(kubernetes)}`;
  });
  const parts = [...groups].map(([versions, some]) =>
    groups.size === 1 ? versions : `${versions} for ${some.map(({ name }) => printable(name)).join(', ')}`,
  );
  return parts.length === 0 ? '' : `\nJudged by ${parts.join('; ')}.`;
}

/** `Checked 2 clusters: 8 layers, 32 objects.` */
export function summarize({ clusters, base }: LintResult): string {
  const total = (part: 'layers' | 'objects'): number => clusters.reduce((sum, cluster) => sum + cluster[part], 0);
  const names = clusters.map(({ name }) => printable(name)).join(', ');
  const rest = base ? ` Left out: ${count(base.findings, 'finding')} that ${printable(base.ref)} has too.` : '';
  const ahead = base && describeAhead(base);
  return `Checked ${count(total('objects'), 'object')} in ${count(total('layers'), 'layer')} of ${count(clusters.length, 'cluster')} (${names}).${rest}${judgedBy(clusters)}${ahead ? `\n${printable(ahead)}` : ''}`;
}
