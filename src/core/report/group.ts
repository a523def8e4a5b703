import { wordsOf, type Finding } from '../finding';
import { compareText, formatId } from '../identity';
import { groupBy } from '../object-set';
import { count } from './terminal';

/** One spot in the source. Clusters that share a file report it once each. */
export interface Place {
  readonly finding: Finding;
  readonly clusters: readonly string[];
}

/** One cause: the places at which one rule says the same thing. */
export type FindingGroup = readonly [Place, ...Place[]];

function compareFindings(a: Finding, b: Finding): number {
  return (
    compareText(a.severity, b.severity) ||
    Number(!a.losesData) - Number(!b.losesData) ||
    Number(!!a.converges) - Number(!!b.converges) ||
    compareText(a.file ?? '', b.file ?? '') ||
    (a.line ?? 0) - (b.line ?? 0)
  );
}

const causeOf = ({ severity, rule, message, hint }: Finding): string => JSON.stringify([severity, rule, message, hint]);

function placeOf(finding: Finding): string {
  const { file, line, object, field, layer } = finding;
  return JSON.stringify([causeOf(finding), file, line, object && formatId(object), field, layer]);
}

/** The first finding of each cause. Where there are several, `places` has what differs between them, its own too. */
export function mergeFindings(findings: readonly Finding[]): object[] {
  const bySeverity = findings.toSorted((a, b) => compareText(a.severity, b.severity));
  return [...groupBy(bySeverity, causeOf).values()].map((same) => {
    const [first] = same;
    const places = same.map(({ rule: _rule, severity: _severity, message: _message, hint: _hint, ...place }) => place);
    return { ...first, ...wordsOf(first.message, first.hint), ...(same.length > 1 && { count: same.length, places }) };
  });
}

/** Groups repeats, with the worst first and then by file and line. */
export function groupFindings(findings: readonly Finding[]): FindingGroup[] {
  const places = [...groupBy(findings.toSorted(compareFindings), placeOf).values()].map((same) => ({
    finding: same[0],
    clusters: [...new Set(same.flatMap(({ cluster }) => cluster ?? []))],
  }));
  return [...groupBy(places, ({ finding }) => causeOf(finding)).values()];
}

/** `ClusterIssuer.cert-manager.io letsencrypt (cluster staging, layer controllers)`. */
export function describePlace({ finding, clusters }: Place): string {
  const { object, release, layer, construct } = finding;
  const named = clusters.length > 0 && `${clusters.length === 1 ? 'cluster' : 'clusters'} ${clusters.join(', ')}`;
  const context = [
    clusters.length > 3 ? count(clusters.length, 'cluster') : named,
    layer && `layer ${layer}`,
    release && `release ${release.namespace}/${release.name}`,
    // The cluster and the layer already say where it is in the tree.
    construct && !layer ? `construct ${construct}` : undefined,
  ].filter(Boolean);
  const subject = object ? formatId(object).trim() : '';
  return context.length === 0 ? subject : `${subject} (${context.join(', ')})`.trimStart();
}

/** `1 error, 2 warnings in 30 places`: each cause counts once. */
export function countFindings(groups: readonly FindingGroup[]): string {
  return (['error', 'warning'] as const)
    .map((severity) => {
      const causes = groups.filter(([{ finding }]) => finding.severity === severity);
      const places = causes.flat().length;
      return `${count(causes.length, severity)}${places > causes.length ? ` in ${places} places` : ''}`;
    })
    .join(', ');
}
