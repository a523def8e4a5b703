import { FluxcdkError, codeOf, messageOf } from '../errors';

export interface DownloadLimits {
  /** @default 60 */
  readonly timeoutSeconds?: number;
  /** @default 64 MiB */
  readonly maxBytes?: number;
}

/** @internal */
export class DownloadError extends FluxcdkError {
  constructor(
    message: string,
    /** The server's answer, if it gave one. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** A password may hold a slash, which a port is told from by its digits. */
const USER = /(?<=:\/\/)(?:[^/]*@|[^/:[]*:(?!\d+\/)[^@]*@)/;

export function hasCredentials(url: string): boolean {
  return USER.test(url);
}

/** A URL as messages and committed files show it. Its user, password and query may be credentials. */
export function displayUrl(url: string): string {
  return url.replace(USER, '').replace(/[?#].*/s, '');
}

export async function download(url: string, limits: DownloadLimits = {}): Promise<Uint8Array> {
  const { timeoutSeconds = 60, maxBytes = 64 * 1024 * 1024 } = limits;
  const failure = (cause: string, status?: number) =>
    new DownloadError(`${displayUrl(url)} cannot be downloaded: ${cause}.`, status);
  if (hasCredentials(url.replace(/\?[^@/]*=.*/s, ''))) {
    throw failure('it holds credentials. Download it with another tool, and pipe that into `fluxcdk import -`');
  }
  if (!URL.canParse(url)) throw failure('it is not a valid URL');

  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  try {
    const response = await fetch(url, { signal });
    const isPage = response.headers.get('content-type')?.startsWith('text/html');
    if (!response.ok) {
      await response.body?.cancel();
      throw failure(`the server answered ${response.status} ${response.statusText}`.trim(), response.status);
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) throw failure(`it is larger than ${maxBytes.toLocaleString('en')} bytes`);
    }
    const bytes = Buffer.concat(chunks);
    if (isPage && /^\s*</.test(bytes.toString('utf8', 0, 1024)))
      throw failure("it is a web page. Give the raw file's URL");
    return bytes;
  } catch (error) {
    if (error instanceof FluxcdkError) throw error;
    if (signal.aborted) throw failure(`it took longer than ${timeoutSeconds} s`);
    const cause = (error as { cause?: unknown }).cause ?? error;
    throw failure(codeOf(cause) ?? messageOf(cause));
  }
}
