import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../../core/errors';
import { parseJson, listAt, stringAt } from '../../core/json';
import { UnreadableFileError, readFileBytes } from '../../core/system/read';
import { MissingToolError } from '../../core/system/run';
import { temporaryFolder } from '../../core/system/write';
import { escapeRegExp } from '../../core/text';
import { filesBelow, filesOnDisk } from '../files';
import { findTag, pullArtifact, type Registry } from '../other-sources/flux-artifacts';
import type { Steps } from '../steps';
import { packFiles } from './archive';
import { causeOf, helm } from './helm';
import { isMovingTag, type Wanted } from './lock';
import { failure, skip } from './rendered';

/** A chart in a Helm repository or an OCI registry. */
export interface RemoteChart {
  /** The repository's, or without `name` the chart's own. */
  readonly url: string;
  readonly name?: string;
  readonly wanted?: Wanted;
  /** The registry has no TLS. */
  readonly isInsecure?: boolean;
}

export interface Fetched {
  readonly archive: Uint8Array;
  /** The digest of its OCI manifest. */
  readonly manifest?: string;
}

const LOOPBACK = /^oci:\/\/(?:localhost|127\.0\.0\.1|\[::1\])[:/]/;

/** A URL as the lock has it: without credentials, a query or a slash at its end. */
export const plainUrl = (url: string): string => url.replace(/(?<=:\/\/)[^/]*@|\/*(?:[?#].*)?$/gs, '');

export const addressOf = ({ url, name }: RemoteChart): string => plainUrl(url) + (name === undefined ? '' : `/${name}`);

/** The URL of each repository that `helm repo add` has named. */
export function* knownRepositories(): Steps<Map<string, string>> {
  const [result] = yield* helm({ args: ['repo', 'list', '--output=json'], label: 'Asking helm for its repositories' });
  const list = listAt(parseJson(result!.stdout.toString()));
  return new Map(list.map((each) => [stringAt(each, 'name') ?? '', plainUrl(stringAt(each, 'url') ?? '')]));
}

/** Runs a helm command that writes one archive. Gives helm's reason if it does not. */
export function* archiveFrom(verb: string, flags: readonly string[], subject: string): Steps<Fetched | string> {
  const scratch = temporaryFolder('chart');
  try {
    const args = [verb, `--destination=${scratch.path}`, ...flags, '--', subject];
    const [result] = yield* helm({ args, label: `Fetching ${plainUrl(subject)}` });
    const [name] = fs.readdirSync(scratch.path);
    if (result!.status !== 0 || name === undefined) return causeOf(result!);
    const manifest = /^Digest: (sha256:[\da-f]{64})$/m.exec(`${result!.stdout.toString()}\n${result!.stderr}`)?.[1];
    return { archive: readFileBytes(path.join(scratch.path, name)), manifest };
  } catch (error) {
    if (error instanceof UnreadableFileError) return `its archive ${error.problem}`;
    throw error;
  } finally {
    scratch.remove();
  }
}

function* fromRegistry(chart: RemoteChart): Steps<Fetched | string> {
  const { wanted, isInsecure } = chart;
  const address = addressOf(chart);
  const subject = address + (!wanted || wanted.is === 'range' ? '' : (wanted.is === 'tag' ? ':' : '@') + wanted.text);
  const flags = wanted?.is === 'range' ? [`--version=${wanted.text}`] : [];
  const secure = isInsecure ? undefined : yield* archiveFrom('pull', flags, subject);
  // As with container tools, a registry on this machine may go without TLS.
  if (secure !== undefined && (typeof secure !== 'string' || !LOOPBACK.test(address))) return secure;
  const plain = yield* archiveFrom('pull', [...flags, '--plain-http'], subject);
  return typeof plain === 'string' && secure && !secure.includes('HTTP response') ? secure : plain;
}

/** The digest of the manifest that a tag or a range stands for now. */
function* manifestFor(registry: Registry, { is, text, filter }: Wanted): Steps<string> {
  if (is === 'digest') return text;
  const found = yield* is === 'range'
    ? findTag(registry, text, filter)
    : findTag(registry, '', `^${escapeRegExp(text)}$`);
  if (found) return found.digest;
  throw skip('fetch-failed', `${registry.url} has no tag ${is === 'range' ? `in the range ${text}` : text}.`);
}

/** An artifact from `flux push`. flux only unpacks it, so its files are packed again. */
function* repacked(registry: Registry, manifest: string): Steps<Fetched> {
  const scratch = temporaryFolder('chart');
  try {
    yield* pullArtifact(registry, manifest, scratch.path);
    const files = filesOnDisk(scratch.path);
    return { archive: packFiles([...filesBelow(files, '')].sort().map((file) => [file, files.read(file)])), manifest };
  } finally {
    scratch.remove();
  }
}

/** helm takes only a version, a range or a digest, and only what helm has pushed. flux does the rest. */
function* fromOci(chart: RemoteChart): Steps<Fetched | string> {
  const url = addressOf(chart);
  const registry = { url, insecure: chart.isInsecure };
  let { wanted } = chart;
  try {
    if (wanted && (wanted.filter !== undefined || isMovingTag(wanted)))
      wanted = { is: 'digest', text: yield* manifestFor(registry, wanted) };
    const fetched = yield* fromRegistry({ ...chart, wanted });
    // Only an OCIRepository, which has no `name`, takes any artifact.
    const isPlain = typeof fetched === 'string' && chart.name === undefined && /mediatype|descriptors/i.test(fetched);
    return isPlain && wanted ? yield* repacked(registry, yield* manifestFor(registry, wanted)) : fetched;
  } catch (error) {
    if (error instanceof MissingToolError)
      throw skip('other-source', `helm alone cannot fetch ${url}. ${error.message}`);
    if (!(error instanceof FluxcdkError)) throw error;
    const advice = /unauthorized|denied/i.test(error.message) ? '\nIf it is private, run `docker login` first.' : '';
    throw skip('fetch-failed', `${url} cannot be fetched: ${error.message}${advice}`);
  }
}

function* fromRepository({ url, name, wanted }: RemoteChart): Steps<Fetched | string> {
  if (name === undefined) return yield* archiveFrom('pull', [], url);
  const flags = wanted ? [`--version=${wanted.text}`] : [];
  const open = yield* archiveFrom('pull', [...flags, `--repo=${url}`], name);
  if (typeof open !== 'string') return open;
  // helm uses the login and the certificates of `helm repo add` only under the name that they were added with.
  const [alias] = [...(yield* knownRepositories())].find(([, known]) => known === plainUrl(url)) ?? [];
  if (alias === undefined) return open;
  const [update] = yield* helm({ args: ['repo', 'update', '--', alias], label: `Fetching ${plainUrl(url)}` });
  return update!.status === 0 ? yield* archiveFrom('pull', flags, `${alias}/${name}`) : open;
}

/** Downloads a chart with helm, and so with the user's logins. */
export function* fetchChart(chart: RemoteChart): Steps<Fetched> {
  const isOci = chart.url.startsWith('oci://');
  const fetched = yield* isOci ? fromOci(chart) : fromRepository(chart);
  if (typeof fetched !== 'string') return fetched;
  const what = `helm cannot read the chart ${addressOf(chart)}${chart.wanted ? ` ${chart.wanted.text}` : ''}: ${fetched}`;
  // A registry says the same of a chart that it only hides.
  if (!isOci && /^chart ".*" not found in /.test(fetched)) throw failure('chart', what);
  const login = isOci ? 'helm registry login' : 'helm repo add';
  const isRefused = /\b40[13]\b|unauthorized|denied|credential/i.test(fetched);
  throw skip('fetch-failed', isRefused ? `${what}\nIf it is private, run \`${login}\` first.` : what);
}
