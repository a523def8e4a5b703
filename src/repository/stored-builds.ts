import { SECRET } from '../core/identity';
import { isObject, type JsonObject, type JsonValue } from '../core/json';
import { hasPlainValue } from '../core/secret-values';
import { once } from '../core/stored-kind';
import { ownPackage } from '../core/system/own-package';
import { patchedSecrets } from '../core/yaml/secret-patches';
import { cachedJson, cacheJson, keyOf, survivesCache } from './cache';

/** Before version 5, a generator could take a value from the environment. */
const STEADY_VERSION = /\bv(?:[5-9]|[1-9]\d+)\.\d+\.\d+/;

const ownVersion = once(() => ownPackage().version);

/** Names what a kustomize makes of a job, from the job's digest and what the program prints as its version. */
export function storedKeyOf(job: string, version: string): string | undefined {
  // This variable adds a label.
  const { KUSTOMIZE_ENABLE_MANAGEDBY_LABEL: label } = process.env;
  return STEADY_VERSION.test(version) ? keyOf(ownVersion(), version, label, job) : undefined;
}

export const cachedBuild = (key: string): JsonObject[] | undefined =>
  cachedJson('builds', key) as JsonObject[] | undefined;

/** At any depth, since a ResourceSet or a release's values may hold one. */
function holdsSecret(value: JsonValue): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    (isObject(value) && value.kind === SECRET.kind && hasPlainValue(value)) || Object.values(value).some(holdsSecret)
  );
}

export function cacheBuild(key: string, bodies: readonly JsonObject[]): void {
  const isPrivate = (body: JsonObject): boolean =>
    holdsSecret(body) || patchedSecrets(body, () => true).some(({ secret }) => hasPlainValue(secret));
  if (!bodies.some(isPrivate) && survivesCache(bodies)) cacheJson('builds', key, bodies);
}
