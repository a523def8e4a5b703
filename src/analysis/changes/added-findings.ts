import type { Finding } from '../../core/finding';
import { formatId } from '../../core/identity';
import { groupBy } from '../../core/object-set';

/** Places and positions in lists, which an edit nearby moves. */
const POSITIONS = /[^\s(]+\.(?:ya?ml|json|ts|js):\d+|\[\d+\]/g;

/** A message's first line says what is wrong. The others say what follows from it, which changes as a cluster grows. */
const faultOf = (message: string): string => message.split('\n', 1).join('').replace(POSITIONS, '');

function keyOf({ rule, cluster, object, file, field = '', message, noSchema }: Finding): string {
  // Any one object stands for its kind.
  const subject = noSchema ? '' : object ? formatId(object) : file;
  return JSON.stringify([rule, cluster, subject, field.replace(POSITIONS, ''), faultOf(message)]);
}

/** Each object that a finding is about, with the cause. Which of them holds the finding depends on their order. */
function subjectsOf({ rule, cluster, object, others = [], message }: Finding): string[] {
  return (object ? [object, ...others] : []).map((id) =>
    JSON.stringify([rule, cluster, faultOf(message), formatId(id)]),
  );
}

/** A warning with a summary is a doubt about the whole repository, which one more object of a group does not renew. */
const doubtOf = ({ rule, cluster, severity, summary, object }: Finding): string | undefined =>
  severity === 'warning' && summary && object ? JSON.stringify([rule, cluster, summary, object.group]) : undefined;

const covers = (old: Finding, next: Finding): boolean => old.severity === 'error' || next.severity === 'warning';

/** The findings that a change adds or makes worse. One that has only moved, in its file or to another, is not new. */
export function addedFindings(before: readonly Finding[], after: readonly Finding[]): Finding[] {
  const unclaimed: Map<string, Finding[]> = groupBy(before, keyOf);
  const shared = groupBy(
    before.filter(({ others }) => others).flatMap((old) => subjectsOf(old).map((subject) => ({ subject, old }))),
    ({ subject }) => subject,
  );
  const doubts = new Set(before.flatMap((old) => doubtOf(old) ?? []));
  const files = new Set(before.map((old) => `${keyOf(old)} ${old.file}`));
  const hasMoved = (finding: Finding): number => Number(!files.has(`${keyOf(finding)} ${finding.file}`));
  // Of findings that look alike, the old one is the one that is still in its file.
  const added = after
    .toSorted((a, b) => hasMoved(a) - hasMoved(b))
    .filter((finding) => {
      if (doubts.has(doubtOf(finding) ?? '')) return false;
      const subjects = subjectsOf(finding);
      const wasShared = (subject: string): boolean =>
        (shared.get(subject) ?? []).some(({ old }) => covers(old, finding));
      if (subjects.length > 0 && subjects.every(wasShared)) return false;

      const candidates = unclaimed.get(keyOf(finding)) ?? [];
      const index = candidates.findIndex((old) => covers(old, finding));
      const [old] = index < 0 ? [] : candidates.splice(index, 1);
      const known = new Set(old?.others?.map(formatId));
      return !old || (finding.others ?? []).some((id) => !known.has(formatId(id)));
    });
  const isAdded = new Set(added);
  return after.filter((finding) => isAdded.has(finding));
}
