import type { ObjectId } from '../core/identity';

/** Short enough to stay within the 255 bytes of a name, and within Windows' 260 of a path in most checkouts. */
const MAX_LENGTH = 120;
const PLAIN = /^[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?$/;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/;

/**
 * Joins names into a file name that is valid everywhere. Different names never share one, even where case does not
 * count: whenever a name has to be changed, a hash of the original is added after a `__`, which no plain name has.
 */
export function safeName(...names: readonly string[]): string {
  const joined = names.join('_');
  if (joined.length <= MAX_LENGTH && names.every((name) => PLAIN.test(name)) && !WINDOWS_DEVICE.test(joined))
    return joined;

  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  const hash = createHash('sha256').update(JSON.stringify(names)).digest('hex').slice(0, 10);
  const readable = joined
    .toLowerCase()
    .replace(/[^a-z0-9._-]+/g, '-')
    .replace(/^[.-]+/, '')
    .slice(0, MAX_LENGTH);
  return `${readable.replace(WINDOWS_DEVICE, '$1-')}__${hash}`;
}

/** A cluster's folder has just its name, as `flux bootstrap` is given it, if every system can have such a folder. */
export function clusterFolderName(name: string): string {
  const isOdd = /^$|^[. ]|[. ]$|[<>:"/\\|?*\p{Cc}]/u.test(name) || WINDOWS_DEVICE.test(name.toLowerCase());
  return isOdd || Buffer.byteLength(name) > MAX_LENGTH ? safeName(name) : name;
}

/** `helm.toolkit.fluxcd.io_helmrelease_shop_api`. No CRD can have the group `core`, since its group needs a dot. */
export function objectFileName({ group, kind, namespace, name }: ObjectId): string {
  return safeName(group || 'core', kind.toLowerCase(), ...(namespace === undefined ? [] : [namespace]), name);
}
