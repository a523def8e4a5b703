import * as path from 'node:path';
import type { ChartLocation } from '../../../cdk/resource/chart-definition';
import { FluxcdkError, UsageError } from '../../../core/errors';
import { displayPath } from '../../../core/system/paths';
import { readFileBytes } from '../../../core/system/read';
import { MissingToolError } from '../../../core/system/run';
import { isSemverRange } from '../../../flux/semver';
import type { ChartFiles } from '../../../repository/charts/archive';
import {
  addressOf,
  archiveFrom,
  fetchChart,
  knownRepositories,
  type RemoteChart,
} from '../../../repository/charts/fetch';
import { IMPORT, localAddress, pinFor, type Pin } from '../../../repository/charts/lock';
import { Unrendered } from '../../../repository/charts/rendered';
import { ChartStore, checkDigest, openArchive } from '../../../repository/charts/store';
import { runSteps, type Steps } from '../../../repository/steps';
import type { SourceContext } from '../sources/context';
import type { ChartReference } from './reference';

type Locking = Pick<SourceContext, 'lockFile' | 'lock'>;

export interface GottenChart {
  readonly files: ChartFiles;
  readonly location?: ChartLocation;
  /** For the lock. An archive's URL has none, since no release can name it. */
  readonly pin?: Pin;
}

function* urlOfAlias(alias: string, name: string): Steps<string> {
  const url = (yield* knownRepositories()).get(alias);
  if (url !== undefined) return url;
  throw new UsageError(
    `There is no folder ${alias}/${name}, and helm knows no repository called ${alias}. ` +
      `Give its URL: helm:https://<repository>/${name}.`,
  );
}

/** Packed, so that `.helmignore` has had its say. */
function* packed(folder: string): Steps<Uint8Array> {
  const result = yield* archiveFrom('package', [], folder);
  if (typeof result !== 'string') return result.archive;
  throw new FluxcdkError(`helm cannot read the chart ${displayPath(folder)}: ${result}`);
}

function* get(reference: ChartReference, shown: string, { lockFile, lock: read }: Locking): Steps<GottenChart> {
  if (reference.type === 'archive-url') return openArchive((yield* fetchChart(reference)).archive, shown);
  if ('path' in reference) {
    const archive = reference.type === 'folder' ? yield* packed(reference.path) : readFileBytes(reference.path);
    const chart = localAddress(path.relative(path.dirname(lockFile), reference.path));
    return { files: openArchive(archive, shown).files, pin: { chart, user: IMPORT } };
  }
  const { version: text } = reference;
  const url = reference.type === 'alias' ? yield* urlOfAlias(reference.alias, reference.name) : reference.url;
  const name = reference.type === 'oci' ? undefined : reference.name;
  const remote: RemoteChart = {
    url,
    name,
    wanted: text === undefined ? undefined : { text, is: isSemverRange(text) ? 'range' : 'tag' },
  };
  const [chart, lock] = [addressOf(remote), read()];
  const pinOf = (version?: string): Pin | undefined =>
    pinFor(
      lock.filter((pin) => pin.version === version && pin.digest),
      chart,
      IMPORT,
    );
  const { files, version, digest, manifest } = yield* new ChartStore(true).get(remote, pinOf(text));
  checkDigest(digest, pinOf(version));
  const location = name === undefined ? url : { repository: url, name };
  return { files, location, pin: { chart, user: IMPORT, version, digest, manifest } };
}

/** The chart as helm would install it. A remote one goes into the cache, and has to agree with the lock. */
export function getChart(reference: ChartReference, shown: string, locking: Locking): Promise<GottenChart> {
  return runSteps(get(reference, shown, locking)).catch((error: unknown) => {
    if (!(error instanceof Unrendered)) throw error;
    const { outcome, message } = error;
    if (outcome.status === 'skipped' && outcome.missingTool) throw new MissingToolError(outcome.missingTool);
    throw new FluxcdkError(outcome.status === 'failed' && outcome.hint ? `${message}\n${outcome.hint}` : message);
  });
}
