import { RE2JS } from 're2js';
import { compareText } from '../core/identity';
import { objectAt, stringAt } from '../core/json';
import type { Manifest } from '../core/manifest';
import { compareTagVersions } from '../flux/tag-order';

/**
 * Above 0 if a policy prefers the first tag, below 0 for the second, and 0 or NaN if it cannot be told.
 * https://fluxcd.io/flux/components/image/imagepolicies/#policy
 */
export function compareTags(first: string, second: string, policy: Manifest | undefined): number {
  const [a, b] = [extracted(first, policy), extracted(second, policy)];
  if (a === undefined || b === undefined) return NaN;
  const choice = (name: string) => objectAt(policy?.body, 'spec', 'policy', name);
  const order = choice('numerical') ?? choice('alphabetical');
  if (!order) return compareTagVersions(a, b);
  return (choice('numerical') ? Number(a) - Number(b) : compareText(a, b)) * (order.order === 'desc' ? -1 : 1);
}

/** What `filterTags` leaves of a tag. */
function extracted(tag: string, policy: Manifest | undefined): string | undefined {
  const [pattern, extract] = ['pattern', 'extract'].map((key) => stringAt(policy?.body, 'spec', 'filterTags', key));
  if (!pattern || !extract) return tag;
  try {
    const match = RE2JS.compile(pattern).matcher(tag);
    if (!match.find()) return undefined;
    return extract.replace(/\$\{?(\w+)\}?/g, (_, name: string) => match.group(/^\d+$/.test(name) ? +name : name) ?? '');
  } catch {
    return undefined;
  }
}
