import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError, UsageError } from '../../../core/errors';
import type { ChartLocation } from '../../../cdk/resource/chart-definition';
import { displayPath } from '../../../core/system/paths';
import { readFileBytes } from '../../../core/system/read';
import { runProgram, type RunResult } from '../../../core/system/run';
import { displayUrl } from '../../../core/system/download';
import type { ChartReference } from './reference';

export interface FetchedChart {
  readonly archive: Uint8Array;
  readonly location?: ChartLocation;
}

const LOOPBACK = /^oci:\/\/(?:localhost|127\.0\.0\.1|\[::1\])[:/]/;

const helm = (args: readonly string[]): Promise<RunResult> => runProgram('helm', args);

/** Why helm failed, without the advice on its own flags. */
export function causeOf({ stderr }: RunResult): string {
  const cause = stderr.slice(Math.max(stderr.indexOf('Error: '), 0)).replace(/^Error: |\s*Use --debug flag.*/gs, '');
  return cause.replace(/https?:\/\/[^\s"]+/g, displayUrl).trim();
}

async function urlOfAlias(alias: string, name: string): Promise<string> {
  const { status, stdout } = await helm(['repo', 'list', '--output=json']);
  const repositories = status === 0 ? (JSON.parse(stdout.toString() || '[]') as { name: string; url: string }[]) : [];
  const url = repositories.find((repository) => repository.name === alias)?.url;
  if (url !== undefined) return displayUrl(url).replace(/\/+$/, '');
  throw new UsageError(
    `There is no folder ${alias}/${name}, and helm knows no repository called ${alias}. ` +
      `Give its URL: helm:https://<repository>/${name}.`,
  );
}

/** The chart as helm would install it: packed, so that `.helmignore` has had its say. `scratch` is an empty folder. */
export async function fetchChart(reference: ChartReference, scratch: string): Promise<FetchedChart> {
  const archiveOf = async (what: string, ...attempts: [string[], ...string[][]]): Promise<Uint8Array> => {
    const causes = new Set<string>();
    for (const args of attempts) {
      const result = await helm([...args, `--destination=${scratch}`]);
      const [name] = fs.readdirSync(scratch);
      if (result.status === 0 && name !== undefined) return readFileBytes(path.join(scratch, name));
      causes.add(causeOf(result));
    }
    throw new FluxcdkError(`helm cannot read the chart ${what}: ${[...causes].join('\n')}`);
  };
  const version = 'version' in reference && reference.version ? [`--version=${reference.version}`] : [];

  switch (reference.type) {
    case 'archive':
      return { archive: readFileBytes(reference.path) };
    case 'folder':
      return { archive: await archiveOf(displayPath(reference.path), ['package', reference.path]) };
    case 'archive-url':
      return { archive: await archiveOf(displayUrl(reference.url), ['pull', reference.url]) };
    case 'oci': {
      const pull = ['pull', reference.url, ...version];
      // As with container tools, a registry on this machine may go without TLS.
      const plain = LOOPBACK.test(reference.url) ? [[...pull, '--plain-http']] : [];
      return { archive: await archiveOf(reference.url, pull, ...plain), location: reference.url };
    }
    case 'repository': {
      const { url, name } = reference;
      const archive = await archiveOf(`${url}/${name}`, ['pull', name, `--repo=${url}`, ...version]);
      return { archive, location: { repository: url, name } };
    }
    case 'alias': {
      const { alias, name } = reference;
      const location = { repository: await urlOfAlias(alias, name), name };
      return { archive: await archiveOf(`${alias}/${name}`, ['pull', `${alias}/${name}`, ...version]), location };
    }
  }
}
