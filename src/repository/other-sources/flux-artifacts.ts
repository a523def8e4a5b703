import { FluxcdkError } from '../../core/errors';
import { highestVersion } from '../../flux/semver';
import { called, type Steps } from '../steps';

// How `flux` reads a registry, with Docker's logins. It serves sources, and the charts that helm cannot fetch.

/** That of the one layer which `flux push artifact` makes. */
export const FLUX_CONTENT = 'application/vnd.cncf.flux.content.v1.tar+gzip';

export interface Registry {
  readonly url: string;
  readonly insecure?: boolean;
}

function* flux({ url, insecure }: Registry, ...args: string[]): Steps<string> {
  const all = [...args, ...(insecure ? ['--insecure-registry'] : [])];
  const result = (yield* called([{ program: 'flux', args: all, label: `Fetching ${url}` }]))[0]!;
  if (!('stdout' in result)) throw result;
  if (result.status === 0) return result.stdout.toString();
  throw new FluxcdkError(`flux says: ${result.stderr.split('✗').at(-1)!.trim().split('\n')[0]}`);
}

/** The tag that Flux would take in a range, among those that `filter` matches. Without a range, just one is to match. */
export function* findTag(
  registry: Registry,
  range = '',
  filter = '',
): Steps<{ tag: string; digest: string } | undefined> {
  const table = yield* flux(
    registry,
    'list',
    'artifacts',
    registry.url,
    `--filter-semver=${range}`,
    `--filter-regex=${filter}`,
  );
  const digests = new Map([...table.matchAll(/^\S+:([^\s:]+)\s+(sha256:\w+)/gm)].map(([, tag, id]) => [tag!, id!]));
  const tags = [...digests.keys()];
  const tag = range ? highestVersion(range, tags) : tags[0];
  return tag === undefined ? undefined : { tag, digest: digests.get(tag)! };
}

/** Unpacks the first layer of a tag or a digest. */
export function* pullArtifact(registry: Registry, revision: string, folder: string): Steps<void> {
  const address = `${registry.url}${revision.includes(':') ? '@' : ':'}${revision}`;
  yield* flux(registry, 'pull', 'artifact', address, `--output=${folder}`);
}
