import { FluxcdkError } from '../../core/errors';
import { shared, type Steps } from '../steps';
import { metadataOf, unpackChart, type ChartFiles } from './archive';
import { cacheArchive, cachedArchive, digestOf } from '../cache';
import { addressOf, fetchChart, type Fetched, type RemoteChart } from './fetch';
import { LOCK_FILE, isMovingTag, type Pin, type Wanted } from './lock';
import { failure, skip } from './rendered';

export interface StoredChart {
  readonly files: ChartFiles;
  readonly version: string;
  readonly digest: string;
  readonly manifest?: string;
}

/** `what` names the archive in a message. */
export function openArchive(archive: Uint8Array, what: string): StoredChart {
  try {
    const files = unpackChart(archive);
    return { files, version: metadataOf(files).version, digest: digestOf(archive) };
  } catch (error) {
    throw error instanceof FluxcdkError ? failure('chart', `${what} is not a usable chart: ${error.message}.`) : error;
  }
}

export function checkDigest(digest: string, pin: Pin | undefined): void {
  if (pin?.digest === undefined || digest === pin.digest) return;
  throw failure(
    'lock',
    `The chart ${pin.chart} ${pin.version} has the digest ${digest}, but ${LOCK_FILE} has ${pin.digest}.`,
    {
      hint: 'It was published again, or tampered with. If you trust it, delete its entries, and run `fluxcdk lock`.',
    },
  );
}

/** What to ask for to get a pin's chart again. */
function exactly(wanted: Wanted | undefined, { version, manifest }: Pin): Wanted | undefined {
  if (wanted?.is === 'range' && version !== undefined) return { text: version, is: 'range' };
  return wanted && isMovingTag(wanted) && manifest !== undefined ? { text: manifest, is: 'digest' } : wanted;
}

/** Gives the archives of remote charts: from the cache or, if that is allowed, from the network. */
export class ChartStore {
  private readonly opened = new Map<string, StoredChart>();
  private readonly fetched = new Map<string, () => Steps<Fetched>>();

  constructor(private readonly network = false) {}

  /** The chart that a pin names or, without one, the latest that fits. */
  *get(chart: RemoteChart, pin: Pin | undefined): Steps<StoredChart> {
    const what = `${addressOf(chart)} ${pin?.version ?? chart.wanted?.text ?? ''}`.trim();
    const open = (archive: Uint8Array, digest: string): StoredChart => {
      if (!this.opened.has(digest)) this.opened.set(digest, openArchive(archive, what));
      return this.opened.get(digest)!;
    };
    if (pin?.digest !== undefined) {
      const { digest, manifest } = pin;
      const cached = this.opened.has(digest) ? undefined : cachedArchive(digest);
      if (cached && digestOf(cached) === digest) open(cached, digest);
      const stored = this.opened.get(digest);
      if (stored && stored.version !== pin.version) {
        const message = `${LOCK_FILE} has ${what} with the digest of version ${stored.version}.`;
        throw failure('lock', message, { hint: 'Delete that entry, and run `fluxcdk lock`.' });
      }
      if (stored) return { ...stored, manifest };
      if (cached && !this.network) {
        const message = `The cached archive of ${what} does not have the digest that ${LOCK_FILE} has.`;
        throw failure('lock', message, { hint: 'Run `fluxcdk lock` to fetch it again.' });
      }
    }
    if (!this.network) {
      throw pin?.digest
        ? skip('not-cached', `The chart ${what} is not in the cache. Run \`fluxcdk lock\` to fetch it.`)
        : skip('not-locked', `The chart ${what} is not in ${LOCK_FILE}. Run \`fluxcdk lock\` to add it.`);
    }

    const exact = pin ? { ...chart, wanted: exactly(chart.wanted, pin) } : chart;
    const key = JSON.stringify(exact);
    if (!this.fetched.has(key)) this.fetched.set(key, shared(fetchChart(exact)));
    const { archive, manifest } = yield* this.fetched.get(key)!();
    const digest = digestOf(archive);
    checkDigest(digest, pin);
    const stored = open(archive, digest);
    cacheArchive(archive);
    return { ...stored, manifest };
  }
}
