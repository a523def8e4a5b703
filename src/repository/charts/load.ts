import { posix } from 'node:path';
import { withLineFeeds } from '../../core/text';
import { overlay } from '../../flux/chart-values';
import { listAt, scalarText, stringAt, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { emitDocument } from '../../core/yaml/emit';
import { childOf, clampPath, parentOf, typeOf } from '../files';
import type { Steps } from '../steps';
import { BrokenChartError, metadataOf, readMap, type ChartFiles } from './archive';
import type { StandIn } from '../../core/fleet';
import { digestOfFiles, keyOf } from '../cache';
import { addressOf, type RemoteChart } from './fetch';
import { addDependencies, missingFile, readLocalChart } from './local';
import { locateChart, type ChartPlace, type LocalChart, type Surroundings } from './locate';
import { LOCK_FILE, fits, isAskedFor, isInRange, localAddress, pinFor, type Pin } from './lock';
import { Unrendered, failure, skip } from './rendered';
import { checkDigest, type ChartStore, type StoredChart } from './store';

/** A chart as helm-controller gets it. */
export interface LoadedChart {
  readonly name: string;
  readonly version: string;
  readonly appVersion?: string;
  readonly digest: string;
  readonly standIns?: readonly StandIn[];
  readonly files: ChartFiles;
  /** It is a folder, so its `.helmignore` has not had its say yet. */
  readonly isFolder: boolean;
}

/** Stands for the commit in a chart's version. It never changes, or each commit would change every such release. */
const ANY_REVISION = '0a0a0a0a0a0a';

/** Gets the chart of one release, and notes what the lock should say of it. */
export class ChartLoader {
  readonly pins: Pin[] = [];
  /** Whether the lock has the chart, and each of its dependencies that came up. */
  isLocked = false;
  private readonly lock: readonly Pin[];

  constructor(
    private readonly context: { readonly store: ChartStore; readonly lock: readonly Pin[]; readonly lockFile: string },
    private readonly user: string,
    /** When the lock is made anew: the pins to keep if they fit. They need not agree with another source's files. */
    private readonly kept?: readonly Pin[],
  ) {
    this.lock = kept ?? context.lock;
  }

  *load(release: Manifest, surroundings: Surroundings): Steps<LoadedChart> {
    // Until its source is found, all that is known is whether the lock has files of another source for the release.
    this.isLocked = this.context.lock.some(({ user, chart }) => user === this.user && /[^:]\/\//.test(chart));
    const place = locateChart(release, surroundings);
    const { from, object, at, isDirect } = place;
    try {
      const stored = 'url' in from ? yield* this.remote(from) : yield* this.local(from);
      const metadata = metadataOf(stored.files);
      const changes = new Map<string, Buffer>();
      const values = valuesFilesOf(place, stored.files);
      if (values) changes.set('values.yaml', Buffer.from(emitDocument(values)));
      const build = buildMetadataOf(place, stored, values !== undefined);
      const version = `${metadata.version.replace(/^v|\+.*/g, '')}+${build}`;
      if (build !== '') changes.set('Chart.yaml', Buffer.from(emitDocument({ ...metadata, version })));
      return {
        name: metadata.name,
        version: metadata.version,
        ...((metadata.appVersion ?? null) !== null && { appVersion: scalarText(metadata.appVersion) }),
        digest: changes.size === 0 ? stored.digest : keyOf(stored.digest, digestOfFiles(changes)),
        files: changes.size === 0 ? stored.files : new Map([...stored.files, ...changes]),
        standIns: 'artifact' in from ? from.artifact.standIns : undefined,
        isFolder: 'artifact' in from && !isDirect && typeOf(from.artifact, from.path) === 'folder',
      };
    } catch (thrown) {
      const error =
        thrown instanceof BrokenChartError ? failure('chart', `The chart cannot be read: ${thrown.message}.`) : thrown;
      if (!(error instanceof Unrendered) || error.outcome.status !== 'failed') throw error;
      throw new Unrendered({ object, field: isDirect ? at : [...at, 'chart'], ...error.outcome });
    }
  }

  private *remote(chart: RemoteChart, isDependency = false): Steps<StoredChart> {
    const address = addressOf(chart);
    const { lock } = this;
    const asked = lock.find((each) => each.chart === address && each.user === this.user && isAskedFor(each));
    if (asked && chart.wanted && !fits(asked, chart.wanted)) {
      this.isLocked = true;
      const message = `Version ${asked.version} of ${address} is not within ${chart.wanted.text}, which the release asks for.`;
      throw failure('lock', message, { hint: "Change the release's version first." });
    }
    const pin = pinFor(lock, address, this.user, chart.wanted);
    this.isLocked = pin !== undefined && (this.isLocked || !isDependency);
    const note = ({ version, digest, manifest }: Pick<Pin, 'version' | 'digest' | 'manifest'>): void => {
      const wanted = chart.wanted?.text === version ? undefined : chart.wanted?.text;
      // A chart may depend on two versions of another.
      const isSecond = this.pins.some((other) => other.chart === address && other.version !== version);
      const user = isSecond ? `${this.user}@${version}` : this.user;
      this.pins.push({ chart: address, user, wanted, version, digest, manifest });
    };
    if (pin?.digest) note(pin);
    const stored = yield* this.context.store.get(chart, pin);
    if (pin?.digest) return stored;
    // A version that is locked already has to be the same archive still.
    const { version, digest } = stored;
    checkDigest(
      digest,
      this.context.lock.find((each) => each.chart === address && each.version === version && each.digest),
    );
    note(stored);
    return stored;
  }

  private *local(chart: LocalChart): Steps<StoredChart> {
    const { artifact, path, source } = chart;
    const file = typeOf(artifact, path) === 'file' ? path : childOf(path, 'Chart.yaml');
    const own = artifact.isOther ? undefined : (artifact.repositoryPath(file) ?? file);
    const address =
      own === undefined
        ? `${source}//${path}`
        : localAddress(posix.relative(`/${parentOf(this.context.lockFile)}`, `/${own.replace(/Chart\.yaml$/, '')}`));
    const pin = pinFor(this.context.lock, address, this.user);
    this.isLocked = pin !== undefined;
    const files = readLocalChart(chart);
    const { version } = metadataOf(files);
    const digest = own === undefined ? digestOfFiles(withPlainLineEnds(files)) : undefined;
    // Files that were fetched from another source are here only with `--network`, so nothing may rest on them.
    const isAtHand = !artifact.isOther || Boolean(artifact.standIns?.length);
    if (isAtHand) this.pins.push({ chart: address, user: this.user, ...(digest && { version, digest }) });
    if (pin && pin.digest !== digest && !this.kept) {
      const message = `The chart ${address} has other files than ${LOCK_FILE} was made with.`;
      throw failure('lock', message, { hint: 'If those are what the source holds now, run `fluxcdk lock`.' });
    }
    const remote = this.remote.bind(this);
    yield* addDependencies(files, chart, function* (dependency) {
      return (yield* remote(dependency, true)).files;
    });
    return { files, version, digest: digestOfFiles(files) };
  }
}

/** git may check text out with CRLF, and the lock has to hold on every machine. */
const withPlainLineEnds = (files: ChartFiles): ChartFiles =>
  new Map([...files].map(([name, content]) => [name, withLineFeeds(content)]));

// The values that take the place of the chart's own. In a source of files their paths start at the source's root.
// mergeFileValues in https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/helm/chart/builder_local.go
function valuesFilesOf({ from, object, at }: ChartPlace, files: ChartFiles): JsonObject | undefined {
  const names = listAt(object.body, ...at, 'valuesFiles').map(scalarText);
  if (names.length === 0) return undefined;
  if (isUnknown(object, [...at, 'valuesFiles'])) throw skip('unknown', 'Only the cluster knows its valuesFiles.');
  const read = (name: string, field: FieldPath): Uint8Array | undefined => {
    const file = 'url' in from ? posix.normalize(name) : clampPath(name);
    if ('url' in from ? files.has(file) || file === 'values.yaml' : typeOf(from.artifact, file) === 'file') {
      return 'url' in from ? files.get(file) : from.artifact.read(file);
    }
    const hint =
      'path' in from && files.has(file)
        ? `These paths start at the root of the source, not at the chart. Write ${childOf(from.path, file)}.`
        : undefined;
    const { outcome } =
      'url' in from
        ? failure('chart', `The chart has no values file ${name}.`)
        : missingFile(from, file, `The source has no values file ${name}`, hint);
    if (outcome.status === 'skipped') throw new Unrendered(outcome);
    if (valueAt(object.body, ...at, 'ignoreMissingValuesFiles') === true) return undefined;
    throw new Unrendered({ ...outcome, field });
  };
  return names.map((name, index) => readMap(read(name, [...at, 'valuesFiles', index]), name)).reduce(overlay, {});
}

// What Flux puts after a `+` in the chart's version: the source's revision, and with valuesFiles the object's generation.
// https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/helmchart_controller.go
// mutateChartWithSourceRevision in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/controller/helmrelease_controller.go
function buildMetadataOf({ from, object, at, isDirect }: ChartPlace, chart: StoredChart, hasValues: boolean): string {
  if (!isDirect) {
    const byRevision = 'artifact' in from && stringAt(object.body, ...at, 'reconcileStrategy') === 'Revision';
    return [...(byRevision ? [ANY_REVISION] : []), ...(hasValues ? ['1'] : [])].join('.');
  }
  const tag = 'url' in from && from.wanted?.is === 'tag' ? from.wanted.text.replaceAll('_', '+') : '';
  if (/^v?\d+\.\d+\.\d+(?:$|[-+])/.test(tag) && !isInRange(chart.version, tag)) {
    throw failure(
      'chart',
      `The tag ${tag} holds version ${chart.version} of the chart, and Flux wants the two to agree.`,
    );
  }
  return chart.manifest?.slice('sha256:'.length).slice(0, 12) ?? ANY_REVISION;
}
