import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import { FluxcdkError, codeOf, messageOf } from '../../core/errors';
import { listAt, stringAt, type JsonValue } from '../../core/json';
import { PROGRAM_SECONDS } from '../../core/system/limits';
import type { Remote } from './remotes';

// flux has no way to choose a layer, so this asks the registry: https://github.com/opencontainers/distribution-spec

const MANIFESTS = 'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json';

/** What `docker login` has stored for a host, unless a credential helper has it. */
function loginFor(host: string): Record<string, string> {
  const file = path.join(process.env.DOCKER_CONFIG ?? path.join(os.homedir(), '.docker'), 'config.json');
  const auth = fs.existsSync(file) && stringAt(JSON.parse(fs.readFileSync(file, 'utf8')), 'auths', host, 'auth');
  return auth ? { authorization: `Basic ${auth}` } : {};
}

/** The header that answers a registry's challenge. */
async function answer(challenge: string, host: string, signal: AbortSignal): Promise<Record<string, string>> {
  const { realm, ...query } = Object.fromEntries([...challenge.matchAll(/(\w+)="([^"]*)"/g)].map((m) => [m[1], m[2]]));
  if (!/^bearer/i.test(challenge)) return loginFor(host);
  const response = await fetch(`${realm}?${new URLSearchParams(query).toString()}`, {
    headers: loginFor(host),
    signal,
  });
  const body = response.ok ? ((await response.json()) as JsonValue) : {};
  return { authorization: `Bearer ${stringAt(body, 'token') ?? stringAt(body, 'access_token') ?? ''}` };
}

/**
 * Unpacks the layer of the remote's `mediaType` into a folder, unless it is the first, which flux can pull.
 * `unknown` is for a registry that does not let us see.
 */
export async function pullLayer(
  { url, mediaType, insecure }: Remote,
  revision: string,
  folder: string,
  abort?: AbortSignal,
): Promise<'unpacked' | 'first' | 'unknown'> {
  const [, host = '', name] = /^oci:\/\/([^/@]+)\/(.+)$/.exec(url) ?? [];
  const scheme = insecure || /^(?:localhost|127\.0\.0\.1)(?::|$)/.test(host) ? 'http' : 'https';
  const base = `${scheme}://${host === 'docker.io' ? 'index.docker.io' : host}/v2/${name}`;
  const signal = AbortSignal.any([AbortSignal.timeout(PROGRAM_SECONDS.flux! * 1000), ...(abort ? [abort] : [])]);
  let login = {};
  const get = (resource: string) => fetch(`${base}/${resource}`, { headers: { accept: MANIFESTS, ...login }, signal });

  const manifestOf = async (): Promise<JsonValue | undefined> => {
    let response = await get(`manifests/${revision}`);
    if (response.status === 401) {
      login = await answer(response.headers.get('www-authenticate') ?? '', host, signal);
      response = await get(`manifests/${revision}`);
    }
    return response.ok ? ((await response.json()) as JsonValue) : undefined;
  };
  const layers = listAt(await manifestOf().catch(() => undefined), 'layers');
  abort?.throwIfAborted();
  if (layers.length === 0) return 'unknown';
  const index = layers.findIndex((layer) => stringAt(layer, 'mediaType') === mediaType);
  if (index < 0) throw new FluxcdkError(`it has no layer of the type ${mediaType}`);
  if (index === 0) return 'first';

  try {
    const { ok, status, body } = await get(`blobs/${stringAt(layers[index], 'digest')}`);
    if (!ok || !body) throw new Error(`the registry answered ${status}`);
    const unpack = extract({
      cwd: folder,
      strict: true,
      filter: (_, entry) => 'type' in entry && entry.type === 'File',
    });
    await pipeline(Readable.fromWeb(body), unpack, { signal });
    return 'unpacked';
  } catch (error) {
    abort?.throwIfAborted();
    throw new FluxcdkError(`its layer ${mediaType} cannot be unpacked: ${codeOf(error) ?? messageOf(error)}`);
  }
}
