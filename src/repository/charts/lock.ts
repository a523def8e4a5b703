import * as fs from 'node:fs';
import * as path from 'node:path';
import { allows, highestVersion, isSemverRange } from '../../flux/semver';
import { FluxcdkError } from '../../core/errors';
import { compareText } from '../../core/identity';
import { isObject, objectAt, stringAt, valueAt, type JsonValue } from '../../core/json';
import { groupBy } from '../../core/object-set';
import { hasConflictMarkers } from '../../core/system/conflict-markers';
import { gitRootOf } from '../../core/system/git';
import { displayPath, findUp, isInside, toPosix } from '../../core/system/paths';
import { readFileBytes } from '../../core/system/read';
import { compareReleases } from '../../core/version';
import { emitDocument } from '../../core/yaml/emit';
import { parseYaml } from '../../core/yaml/read';
import { tryRe2 } from '../../kubernetes/regex';
import { childOf, parentOf, textOf, typeOf, type Files } from '../files';

export const LOCK_FILE = 'fluxcdk.lock';
const FORMAT = 1;
const HEADER = '# Written by `fluxcdk lock`. Commit it.\n';

/** The user of a chart that `fluxcdk import` has read. */
export const IMPORT = 'import';

/** The exact chart that one user gets. */
export interface Pin {
  /** Its address, or in this repository its path from the lock's folder. */
  readonly chart: string;
  /** A cluster's folder and a HelmRelease, as in `clusters/production apps/web`, or `import`. */
  readonly user: string;
  /** The range, tag or digest that was asked for, unless that is the version itself. */
  readonly wanted?: string;
  /** A chart of this repository has none, and no digest: it is committed itself. */
  readonly version?: string;
  /** Of its archive, or of its files if it has none. Without it, a bot or a person has only asked for the version. */
  readonly digest?: string;
  /** The digest of its OCI manifest, which Flux adds to the version. */
  readonly manifest?: string;
}

/** A version that is asked for. A tag or a digest means only itself. */
export interface Wanted {
  readonly text: string;
  readonly is: 'range' | 'tag' | 'digest';
  /** A range counts only among the tags that this matches. */
  readonly filter?: string;
}

/** A tag such as `latest`, which is no version and may be moved. */
export const isMovingTag = ({ is, text }: Wanted): boolean =>
  is === 'tag' && !/^v?\d+(?:\.\d+){0,2}(?:$|[-+_])/.test(text);

const FIELDS = ['wanted', 'version', 'digest', 'manifest'] as const;

/** The lock that counts for a folder: its own, or the nearest above. */
export function lockFileAbove(files: Files, folder: string): string | undefined {
  const file = childOf(folder, LOCK_FILE);
  if (typeOf(files, file) === 'file') return file;
  return folder === '' ? undefined : lockFileAbove(files, parentOf(folder));
}

/** The same on disk, within the git work tree. Without one, it is where a new lock would go. */
export function lockFileFor(folder: string): string {
  const found = findUp(folder, LOCK_FILE);
  return path.join(found !== undefined && isInside(gitRootOf(folder) ?? folder, found) ? found : folder, LOCK_FILE);
}

/** How the lock names a chart of the repository, given its path from the lock's folder. */
export function localAddress(relative: string): string {
  return /^\.\.(?:[/\\]|$)/.test(relative) ? toPosix(relative) : `./${toPosix(relative)}`;
}

export const clusterOfUser = (user: string): string => user.slice(0, Math.max(0, user.lastIndexOf(' ')));

/** The release of a user, as `namespace/name`. */
export const releaseOfUser = (user: string): string => user.slice(user.lastIndexOf(' ') + 1).replace(/@[^/]*$/, '');

/** Whether the chart comes from a Helm repository or a registry, and so has versions to choose from. */
export const isRemote = ({ chart }: Pick<Pin, 'chart'>): boolean => /^(?:oci|https?):\/\/(?!.*\/\/)/.test(chart);

/** A pin goes by its chart's name or address, and by its release's name, with or without the namespace. */
export const isNamed = ({ chart, user }: Pin, name: string): boolean =>
  [chart, releaseOfUser(user)].some((each) => `/${each}`.endsWith(`/${name}`));

/** The versions of a chart that clusters have, the oldest first. */
export function versionsInUse(lock: readonly Pin[], address: string): string[] {
  const versions = lock.flatMap(({ chart, user, version }) => (chart === address && user !== IMPORT && version) || []);
  return [...new Set(versions)].sort((a, b) => compareReleases(a, b) || compareText(a, b));
}

export function readLock(file: string): Pin[] {
  return fs.existsSync(file) ? parseLock(readFileBytes(file), displayPath(file)) : [];
}

/** A lock in which these pins replace those of the same chart and user. */
export function withPins(lock: readonly Pin[], pins: readonly Pin[]): Pin[] {
  return [...lock.filter(({ chart, user }) => !pins.some((pin) => pin.chart === chart && pin.user === user)), ...pins];
}

export function parseLock(content: Uint8Array, name: string): Pin[] {
  const broken = (problem: string): FluxcdkError =>
    new FluxcdkError(`${name} ${problem}. Mend it or restore it from git, or delete it and run \`fluxcdk lock\`.`);
  if (hasConflictMarkers(textOf(content))) {
    throw new FluxcdkError(
      `${name} has merge conflict markers. \`fluxcdk synth\` or \`fluxcdk lock\` finishes a merge in progress. After it, keep the entries of both sides.`,
    );
  }
  const { documents, findings } = parseYaml(content, name);
  if (findings[0])
    throw broken(`cannot be read at line ${findings[0].line}: ${findings[0].message.replace(/\.$/, '')}`);
  const lock = documents[0]?.value;
  const format = valueAt(lock, 'lockVersion');
  if (typeof format === 'number' && format > FORMAT) {
    throw new FluxcdkError(`${name} has format ${format}, which needs a newer fluxcdk.`);
  }
  if (format !== FORMAT || documents.length > 1) throw broken(`is not one document with lockVersion: ${FORMAT}`);
  const entriesOf = (map: JsonValue, what: string): [string, JsonValue][] => {
    if (!isObject(map)) throw broken(`has no map for ${what}`);
    return Object.entries(map);
  };
  return entriesOf(valueAt(lock, 'charts') ?? {}, 'its charts').flatMap(([chart, users]) =>
    entriesOf(users, chart).map(([user, entry]): Pin => {
      const given = entriesOf(entry, `${user} under ${chart}`).filter(([key]) => FIELDS.some((field) => field === key));
      const digests = [stringAt(entry, 'digest'), stringAt(entry, 'manifest')];
      const isSound =
        given.every(([, value]) => typeof value === 'string') &&
        digests.every((digest) => digest === undefined || /^sha256:[\da-f]{64}$/.test(digest)) &&
        (chart.startsWith('.') || stringAt(entry, 'version') !== undefined);
      if (!isSound) throw broken(`lacks a valid version or digest for ${user} under ${chart}`);
      return { chart, user, ...objectAt(Object.fromEntries(given)) };
    }),
  );
}

/** The lines that name an entry never change with its version, so git merges changes to two entries. */
export function formatLock(pins: readonly Pin[]): string {
  const sorted = pins.toSorted((a, b) => compareText(a.chart, b.chart) || compareText(a.user, b.user));
  const entryOf = (pin: Pin) => Object.fromEntries(FIELDS.flatMap((key) => (pin[key] ? [[key, pin[key]]] : [])));
  const charts = [...groupBy(sorted, ({ chart }) => chart)].map(([chart, users]) => [
    chart,
    Object.fromEntries(users.map((pin) => [pin.user, entryOf(pin)])),
  ]);
  return HEADER + emitDocument({ lockVersion: FORMAT, charts: Object.fromEntries(charts) as JsonValue });
}

/** Helm takes `1.2` for `1.2.0`. */
const padded = (version: string): string =>
  version.replace(/^v?[\d.]+/, (numbers) => `${numbers}.0.0`.split('.').slice(0, 3).join('.'));

export const isInRange = (version: string, range: string): boolean => allows(range, padded(version));

export const isExact = (range: string): boolean => /^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(range);

/** A remote chart's version that has not been fetched yet. */
export const isAskedFor = ({ version, digest }: Pin): boolean => version !== undefined && digest === undefined;

export function fits({ wanted, version = '', manifest }: Pin, { text, is, filter }: Wanted): boolean {
  if (is === 'digest') return manifest === text;
  // What a moving tag held need not be under the tag of its version.
  if (wanted !== undefined && wanted !== text && !isSemverRange(wanted) && isMovingTag({ is: 'tag', text: wanted }))
    return false;
  const pattern = filter === undefined ? undefined : tryRe2(filter);
  if (pattern && (pattern instanceof SyntaxError || !pattern.test(version))) return false;
  // A tag has `_` for the `+` of a version.
  if (is === 'tag') return wanted === text || version === text.replaceAll('_', '+');
  return version === text || isInRange(version, text);
}

/** The user's own pin if it still fits, or else the latest that does: in its own cluster if there is one. */
export function pinFor(pins: readonly Pin[], chart: string, user: string, wanted?: Wanted): Pin | undefined {
  const fitting = pins.filter((pin) => pin.chart === chart && (!wanted || fits(pin, wanted)));
  const near = fitting.filter((pin) => user !== IMPORT && clusterOfUser(pin.user) === clusterOfUser(user));
  const others = near.length > 0 ? near : fitting;
  const latest = highestVersion(
    '>=0.0.0-0',
    others.map(({ version = '' }) => version),
  );
  return fitting.find((pin) => pin.user === user) ?? others.find(({ version }) => version === latest) ?? others[0];
}
