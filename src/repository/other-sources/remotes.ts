import { hideCredentials } from '../../core/credentials';
import { FluxcdkError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { temporaryFolder } from '../../core/system/write';
import { artifactAt, type Artifact } from '../artifact';
import type { Files } from '../files';
import { withoutCredentials } from '../paths';

/** The fields of a GitRepository or an OCIRepository that say what it fetches. */
export interface Remote {
  readonly url: string;
  readonly ref: JsonObject;
  readonly mediaType?: string;
  readonly insecure?: boolean;
}

/** The files with the name of their revision, or the revision that the repository surely lacks. */
export type Download = { readonly files: Files; readonly revision: string } | { readonly lacks: string };

export type Fetched = { readonly artifact: Artifact } | { readonly lacks: string } | { readonly problem: string };

const AT_ONCE = 4;
const shared = new WeakMap<object, Remotes>();

/** Fetches other sources, each once. Reading is synchronous, so it notes what it wants, and is then repeated. */
export class Remotes {
  private readonly fetched = new Map<string, Fetched>();
  private readonly wanted = new Map<string, Remote>();
  private queue: Promise<unknown> = Promise.resolve();

  /** The same for all readings that share a cache, so that both sides of a diff see one revision of a branch. */
  static sharedBy(cache: object): Remotes {
    if (!shared.has(cache)) shared.set(cache, new Remotes());
    return shared.get(cache)!;
  }

  /** Repeats a reading until it has all that it asks for, since what is fetched may name further sources. */
  async supply<Result>(read: (remotes: Remotes) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (;;) {
      const { size } = this.fetched;
      const result = await read(this);
      await this.fetchWanted(signal);
      if (this.fetched.size === size) return result;
    }
  }

  get(remote: Remote, isWanted = true): Fetched | undefined {
    const key = JSON.stringify(remote);
    if (isWanted && !this.fetched.has(key)) this.wanted.set(key, remote);
    return this.fetched.get(key);
  }

  /** Two readings may ask at once, so each waits for the one before. */
  private async fetchWanted(signal?: AbortSignal): Promise<void> {
    const work = async (): Promise<void> => {
      for (const [key, remote] of this.wanted) {
        this.wanted.delete(key);
        if (!this.fetched.has(key)) this.fetched.set(key, await fetchRemote(remote, signal));
      }
    };
    await (this.queue = this.queue.then(() => Promise.all(Array.from({ length: AT_ONCE }, work))));
  }
}

async function fetchRemote(remote: Remote, signal: AbortSignal | undefined): Promise<Fetched> {
  // Files are read when they are needed, so the folder stays until the process ends.
  const scratch = temporaryFolder('source');
  try {
    const download = remote.url.startsWith('oci://')
      ? (require('./oci') as typeof import('./oci')).downloadArtifact
      : (require('./git') as typeof import('./git')).downloadRepository;
    const result = await download(remote, scratch.path, signal);
    if ('lacks' in result) return result;
    const place = `${withoutCredentials(remote.url).replace(/\/+$/, '')}@${result.revision}`;
    return { artifact: artifactAt(result.files, place) };
  } catch (error) {
    scratch.remove();
    if (!(error instanceof FluxcdkError)) throw error;
    return { problem: hideCredentials(error.message).replace(/\.$/, '') };
  }
}
