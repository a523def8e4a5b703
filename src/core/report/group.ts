import { wordsOf, type Finding } from '../finding';
import { compareText, formatId, formatKind, formatName } from '../identity';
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

/** A line that several layers or clusters build is one mistake, though its words may differ with the namespace. */
function spotOf(finding: Finding): string | Finding {
  const { rule, severity, file, line, field, object, construct, release, losesData } = finding;
  if (severity === 'error' || losesData || (construct ?? release) || !object || line === undefined) return finding;
  return JSON.stringify([rule, file, line, field, formatKind(object)]);
}

/** For the findings that have one cause and say it differently, the words that they share. */
function sharedWords(findings: readonly Finding[]): Map<Finding, Pick<Finding, 'message' | 'hint'>> {
  const words = new Map<Finding, Pick<Finding, 'message' | 'hint'>>();
  const key = (finding: Finding) =>
    finding.summary ? `${finding.severity} ${finding.rule} ${finding.summary}` : spotOf(finding);
  for (const same of groupBy(findings, key).values()) {
    const [{ summary, message, hint }] = same;
    if (new Set(same.map(causeOf)).size === 1) continue;
    // Two findings from one build are two mistakes.
    if (!summary && new Set(same.map(({ cluster, layer }) => `${cluster} ${layer}`)).size < same.length) continue;
    for (const finding of same) words.set(finding, summary ? { message: summary, hint: undefined } : { message, hint });
  }
  return words;
}

/** The first finding of each cause. Where there are several, `places` has what differs between them, its own too. */
export function mergeFindings(findings: readonly Finding[]): object[] {
  const words = sharedWords(findings);
  const bySeverity = findings.toSorted((a, b) => compareText(a.severity, b.severity));
  return [...groupBy(bySeverity, (finding) => causeOf({ ...finding, ...words.get(finding) })).values()].map((same) => {
    const [first] = same;
    const places = same.map((finding) => {
      const { rule: _rule, severity: _severity, summary: _summary, message, hint, ...place } = finding;
      return message === first.message && hint === first.hint ? place : { ...place, ...wordsOf(message, hint) };
    });
    return { ...first, ...wordsOf(first.message, first.hint), ...(same.length > 1 && { count: same.length, places }) };
  });
}

/** A finding, and a copy of it at each of its `others`. */
function withOthers(finding: Finding): Finding[] {
  const copies = (finding.others ?? []).map(({ file, line, field, layer, release, construct, ...object }) => ({
    ...finding,
    file,
    line,
    field,
    layer,
    release,
    construct,
    object,
  }));
  return [finding, ...copies];
}

/** Groups repeats, with the worst first and then by file and line. With `verbatim`, only those in the same words. */
export function groupFindings(findings: readonly Finding[], verbatim = false): FindingGroup[] {
  const words = sharedWords(verbatim ? [] : findings);
  const worded = findings.map((finding) => ({ ...finding, ...words.get(finding) })).flatMap(withOthers);
  const places = [...groupBy(worded.sort(compareFindings), placeOf).values()].map((same) => ({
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
    release && `release ${formatName(release)}`,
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
