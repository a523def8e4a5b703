import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError, UsageError, messageOf } from '../core/errors';
import { isObject, type JsonObject, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import { DownloadError, displayUrl, download, hasCredentials } from '../core/system/download';
import { displayPath, isFolder } from '../core/system/paths';
import { decodeUtf8, readFileBytes } from '../core/system/read';
import type { Settings } from './settings/settings';

/** JSON schemas by their file's name in a catalogue. */
export type Schemas = ReadonlyMap<string, JsonObject>;

/** How kubeconform's users spell this layout, so that their `-schema-location` can be pasted. */
const TEMPLATE = /\/?\{\{ *\.Group *\}\}\/\{\{ *\.ResourceKind *\}\}_\{\{ *\.ResourceAPIVersion *\}\}\.json$/;
const NAME = /^[a-z0-9][a-z0-9.-]*\/[a-z0-9-]+_[a-z0-9]+\.json$/;
const AT_ONCE = 8;

const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

/** Its schema's place in a catalogue. A name that no cluster would take has none, and so cannot lead elsewhere. */
export function schemaFileOf({ id, version }: Manifest): string | undefined {
  const name = `${id.group}/${id.kind.toLowerCase()}_${version}.json`;
  return NAME.test(name) ? name : undefined;
}

/** The catalogues to ask, in order. Without the network, a URL in the settings is passed over. */
export function cataloguesOf(given: readonly string[] = [], settings: Settings, network = false): string[] {
  const url = given.find(isUrl);
  if (url !== undefined && !network) throw new UsageError(`To fetch schemas from ${displayUrl(url)}, add --network.`);
  const locate = (written: string, from: string): string[] => {
    const location = written.replace(TEMPLATE, '');
    const name = isUrl(location) ? displayUrl(location) : location;
    if (location.includes('{{')) {
      throw new UsageError(`The catalogue ${name} must be laid out as <group>/<kind>_<version>.json. Name its top.`);
    }
    if (hasCredentials(location)) throw new UsageError(`The URL of ${name} holds credentials. Name a clone of it.`);
    if (isUrl(location)) return network ? [location] : [];
    const folder = path.resolve(from, location);
    if (isFolder(folder)) return [folder];
    throw new UsageError(`The catalogue of schemas ${name} is not a folder.`);
  };
  return [
    ...given.flatMap((each) => locate(each, '.')),
    ...settings.schemas.flatMap((each) => locate(each, settings.folder)),
  ];
}

function parse(bytes: Uint8Array, place: string): JsonObject {
  const text = decodeUtf8(bytes, place);
  let schema: JsonValue;
  try {
    schema = JSON.parse(text) as JsonValue;
  } catch (error) {
    throw new FluxcdkError(`The schema ${place} is not JSON: ${messageOf(error)}`);
  }
  if (isObject(schema) && (schema.type ?? schema.properties ?? schema.$ref) !== undefined) return schema;
  throw new FluxcdkError(`${place} is not a JSON schema: it has neither a type nor properties.`);
}

function readSchema(folder: string, name: string): JsonObject | undefined {
  const file = path.join(folder, name);
  return fs.existsSync(file) ? parse(readFileBytes(file), displayPath(file)) : undefined;
}

async function fetchSchema(catalogue: string, name: string): Promise<JsonObject | undefined> {
  const url = catalogue.replace(/\/*(?=[?#]|$)/, `/${name}`);
  try {
    return parse(await download(url), displayUrl(url));
  } catch (error) {
    if (error instanceof DownloadError && error.status === 404) return undefined;
    throw error;
  }
}

/** Each schema from the first of these folders that has it. */
export function readSchemas(folders: readonly string[], names: readonly string[]): Schemas {
  const schemas = new Map<string, JsonObject>();
  for (const folder of folders) {
    for (const name of names) {
      const schema = schemas.get(name) ?? readSchema(folder, name);
      if (schema) schemas.set(name, schema);
    }
  }
  return schemas;
}

/** The same for folders and URLs. */
export async function fetchSchemas(catalogues: readonly string[], names: readonly string[]): Promise<Schemas> {
  const schemas = new Map<string, JsonObject>();
  for (const catalogue of catalogues) {
    const queue = names.filter((name) => !schemas.has(name));
    const work = async (): Promise<void> => {
      for (let name = queue.pop(); name !== undefined; name = queue.pop()) {
        const schema = isUrl(catalogue) ? await fetchSchema(catalogue, name) : readSchema(catalogue, name);
        if (schema) schemas.set(name, schema);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
  return schemas;
}
