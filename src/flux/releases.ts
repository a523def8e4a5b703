import type { FluxModel } from '../core/platform';
import { compareReleases, minorOf } from '../core/version';
import { allows } from './semver';

/**
 * The releases whose schemas and behaviour we know, each with its kustomize-controller.
 * https://github.com/fluxcd/flux2/blob/v2.9.4/manifests/crds/kustomization.yaml, and the same file at each tag
 */
const RELEASES: Readonly<Record<string, string>> = {
  '2.8.0': '1.8.0',
  '2.8.1': '1.8.1',
  '2.8.2': '1.8.2',
  '2.8.3': '1.8.2',
  '2.8.4': '1.8.2',
  '2.8.5': '1.8.3',
  '2.8.6': '1.8.4',
  '2.8.7': '1.8.5',
  '2.8.8': '1.8.5',
  '2.9.0': '1.9.1',
  '2.9.1': '1.9.2',
  '2.9.2': '1.9.3',
  '2.9.3': '1.9.4',
  '2.9.4': '1.9.4',
};
const KNOWN = Object.keys(RELEASES);

export const KNOWN_MINORS = [...new Set(KNOWN.map(minorOf))];

export const isKnownRelease = (release: string): boolean => KNOWN.includes(release);

/** The last of each minor. */
function newestPatches(releases: readonly string[]): string[] {
  return [...new Map(releases.map((release) => [minorOf(release), release])).values()];
}

/** What a version or a range stands for. Flux Operator takes the newest match among the minors that it knows. */
export function releasesOf(version: string): string[] {
  const exact = /^v?(\d+\.\d+\.\d+)(?:[-+][\w.+-]+)?$/.exec(version.trim())?.[1];
  if (exact !== undefined) return [exact];
  const known = newestPatches(KNOWN.filter((release) => allows(version, release)));
  if (known.length > 0) return known;
  // A range outside what we know is placed by the first version in it.
  const [, major, minor = '0', patch = '0'] = /(\d+)(?:\.(\d+))?(?:\.(\d+))?/.exec(version) ?? [];
  return major === undefined ? [] : [`${major}.${minor}.${patch}`];
}

export const DEFAULT_FLUX: FluxModel = { version: '2.8', releases: releasesOf('2.8'), from: 'default' };

export function fluxOf({ flux }: { readonly flux?: FluxModel }): FluxModel {
  return flux ?? DEFAULT_FLUX;
}

/** The release that has this kustomize-controller. `labelled` settles it where several have, or none that we know. */
export function releaseWith(controller: string, labelled: string | undefined): string | undefined {
  const matches = KNOWN.filter((release) => RELEASES[release] === controller);
  if (labelled !== undefined && (matches.length === 0 || matches.includes(labelled) || !(labelled in RELEASES)))
    return labelled;
  const minor = /^1\.(\d+)\./.exec(controller)?.[1];
  return matches.at(-1) ?? (minor === undefined ? undefined : `2.${minor}`);
}

/** Whether it could be of a minor that came after those that we know. */
export function isNewerThanKnown({ releases }: FluxModel): boolean {
  return compareReleases(releases.at(-1)!, KNOWN_MINORS.at(-1)!) > 0;
}

/** `2.8.8`, `2.9 (as 2.9.4)` or `2.x (2.8.8 or 2.9.4)`. */
export function describeFlux({ version, releases }: FluxModel): string {
  if (releases.length > 1) return `${version} (${releases.join(' or ')})`;
  return version.includes(releases[0]!) || !KNOWN.includes(releases[0]!) ? version : `${version} (as ${releases[0]})`;
}

/** The bundled minors by which it is judged: for a release that is older or newer than those, the nearest. */
export function schemaMinorsOf({ releases }: FluxModel): string[] {
  const nearest = (release: string): string =>
    KNOWN_MINORS.findLast((minor) => compareReleases(minor, release) <= 0) ?? KNOWN_MINORS[0]!;
  return [...new Set(releases.map(nearest))];
}

/** Whether the app or the files give its version. */
export function isStated({ from, found }: FluxModel): boolean {
  return from === 'app' || found !== undefined;
}
