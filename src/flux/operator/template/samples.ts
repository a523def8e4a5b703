// A provider's inputs are known only in the cluster, but their keys follow from its type. A template that fails on a
// sample with placeholders for values fails on every real input.
import type { JsonObject } from '../../../core/json';

/** Stands for text that a server gives, which is never empty. */
export const GIVEN = '${INPUT_GIVEN}';
/** Stands for any text, such as what a function makes of the former. */
export const DERIVED = '${INPUT_DERIVED}';

// https://fluxoperator.dev/docs/crd/resourcesetinputprovider/#type
const KEYS: readonly (readonly [type: RegExp, keys: readonly string[]])[] = [
  [/ArtifactTag$/, ['tag', 'digest']],
  [/(?:Pull|Merge)Request$/, ['sha', 'branch', 'author', 'title']],
  [/^GitLabEnvironment$/, ['sha', 'branch', 'author', 'title']],
  [/Branch$/, ['sha', 'branch']],
  [/Tag$/, ['sha', 'tag']],
];

/** An input with every key that a provider of this type can export, unless its server chooses them. */
export function sampleInput(type: string): JsonObject | undefined {
  const keys = KEYS.find(([pattern]) => pattern.test(type))?.[1];
  if (!keys) return undefined;
  return {
    ...Object.fromEntries(['id', ...keys].map((key) => [key, GIVEN])),
    ...(type.startsWith('GitLab') && { slug: DERIVED }),
    ...(type.endsWith('Request') && { labels: [DERIVED] }),
  };
}

export const holdsSample = (value: unknown): boolean =>
  typeof value === 'string' && (value.includes(GIVEN) || value.includes(DERIVED));

/** A plain word is at home anywhere in YAML, so a fault that remains is the template's. */
export const withPlainSamples = (text: string): string => text.replaceAll(GIVEN, 'x').replaceAll(DERIVED, 'x');
