import { highestVersion } from '../../flux/semver';

// helm lists no tags, so `flux list artifacts` does, for sources and for charts alike.

/** A range of versions, among the tags that `filter` matches. Without a range, the filter is to match just one. */
export interface TagQuery {
  readonly range?: string;
  readonly filter?: string;
}

export function listCommand(url: string, { range = '', filter = '' }: TagQuery): string[] {
  return ['list', 'artifacts', url, `--filter-semver=${range}`, `--filter-regex=${filter}`];
}

/** The tag that Flux would take of those that the command has printed. */
export function chosenTag(table: string, { range }: TagQuery): { tag: string; digest: string } | undefined {
  const rows = [...table.matchAll(/^\S+:([^\s:]+)\s+(sha256:\w+)/gm)].map(([, tag = '', digest = '']) => ({
    tag,
    digest,
  }));
  if (range === undefined) return rows[0];
  const highest = highestVersion(
    range,
    rows.map(({ tag }) => tag),
  );
  return rows.find(({ tag }) => tag === highest);
}

/** Why `flux` failed. */
export const fluxSays = (stderr: string): string =>
  `flux says: ${(stderr.split('✗').at(-1) ?? '').trim().split('\n')[0]}`;

/** That of the one layer which `flux push artifact` makes. */
export const FLUX_CONTENT = 'application/vnd.cncf.flux.content.v1.tar+gzip';
