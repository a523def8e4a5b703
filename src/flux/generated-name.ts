import { createHash } from 'node:crypto';
import { compareText } from '../core/identity';

type Entries = readonly (readonly [key: string, value: string])[];

/** No word can form from these. */
const LETTERS: Readonly<Record<string, string>> = { 0: 'g', 1: 'h', 3: 'k', a: 'm', e: 't' };

/** A map as Go writes it in JSON. */
function marshal(entries: Entries): string {
  const sorted = entries.toSorted(([a], [b]) => compareText(a, b));
  const pairs = sorted.map((pair) => pair.map((text) => JSON.stringify(text)).join(':'));
  return `{${pairs.join()}}`.replace(
    /[<>&\u2028\u2029]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/**
 * The suffix that `configMapGenerator` gives a name. `binaryData` is in base64.
 * https://github.com/kubernetes-sigs/kustomize/blob/10b31b0ff183b1edb254f5797dd5966740787505/api/hasher/hasher.go
 */
export function kustomizeHash(data: Entries, binaryData: Entries = []): string {
  // kustomize breaks base64 into lines of 70 characters.
  const broken = binaryData.map(
    ([key, text]) => [key, text.length < 70 ? text : text.replace(/.{1,70}/g, '$&\n')] as const,
  );
  const binary = broken.length > 0 ? `"binaryData":${marshal(broken)},` : '';
  const json = `{${binary}"data":${data.length > 0 ? marshal(data) : '""'},"kind":"ConfigMap","name":""}`;
  return createHash('sha256')
    .update(json)
    .digest('hex')
    .slice(0, 10)
    .replace(/./g, (digit) => LETTERS[digit] ?? digit);
}
