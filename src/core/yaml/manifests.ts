import * as fs from 'node:fs';
import * as path from 'node:path';
import { UsageError, codeOf, messageOf } from '../errors';
import type { Finding } from '../finding';
import { isObject, jsonEquals, stringAt, type FieldPath, type JsonObject, type JsonValue } from '../json';
import { manifestOf, type ImageMarker, type Manifest } from '../manifest';
import { fileFinding } from '../rule';
import { displayPath } from '../system/paths';
import { UnreadableFileError } from '../system/read';
import { findFiles, readBytes } from './files';
import { markersOf } from './markers';
import { parseYaml, type ReadOptions, type YamlDocument } from './read';
import { notAManifest, unreadableFile } from './rules';

export interface ReadManifests {
  readonly manifests: Manifest[];
  readonly findings: Finding[];
}

/** The objects of a YAML or JSON file, with `List`s expanded. */
export function readManifests(input: string | Uint8Array, file: string, options?: ReadOptions): ReadManifests {
  const { documents, findings } = parseYaml(input, file, options);
  const result: ReadManifests = { manifests: [], findings };
  for (const document of documents) {
    // kustomize passes over a document that is just `{}`.
    if (options?.dialect === 'kustomize' && jsonEquals(document.value, {})) continue;
    collect(document, document.value, [], markersOf(document), result);
  }
  return result;
}

/** Reads files, the YAML and JSON files below folders, and `-` for standard input. A file is read once. */
export function readManifestPaths(
  paths: readonly string[],
  options?: ReadOptions,
): ReadManifests & { files: string[] } {
  const seen = new Set<string>();
  const results: ReadManifests[] = [];
  const files: string[] = [];
  const unreadable = (file: string, error: unknown): void => {
    const problem =
      error instanceof UnreadableFileError ? error.problem : `cannot be read: ${codeOf(error) ?? messageOf(error)}`;
    const finding = fileFinding(unreadableFile, `It ${problem}.`, { file: displayPath(file) });
    results.push({ manifests: [], findings: [finding] });
  };
  for (const given of paths) {
    if (given !== '-' && !fs.existsSync(given)) throw new UsageError(`There is no file or folder ${given}.`);
    for (const file of given === '-' ? [given] : findFiles(path.resolve(given), unreadable)) {
      if (seen.has(file)) continue;
      seen.add(file);
      const name = file === '-' ? '<stdin>' : displayPath(file);
      files.push(name);
      let bytes: Uint8Array;
      try {
        bytes = readBytes(file);
      } catch (error) {
        unreadable(file, error);
        continue;
      }
      results.push(readManifests(bytes, name, options));
    }
  }
  return { manifests: results.flatMap((r) => r.manifests), findings: results.flatMap((r) => r.findings), files };
}

function collect(
  document: YamlDocument,
  value: JsonValue,
  at: FieldPath,
  markers: ImageMarker[],
  into: ReadManifests,
): void {
  const origin = document.source.origin(at);
  if (!isObject(value)) {
    const found = Array.isArray(value) ? 'a list' : value === null ? 'empty' : 'a single value';
    const message = `A Kubernetes object is a map with apiVersion, kind and metadata, but this is ${found}.`;
    into.findings.push(fileFinding(notAManifest, message, origin.locate()));
    return;
  }
  const items = listItems(value);
  for (const [index, item] of items?.entries() ?? []) collect(document, item, [...at, 'items', index], markers, into);
  if (items) return;
  const own = markers
    .filter(({ field }) => at.every((step, index) => field[index] === step))
    .map((marker) => ({ ...marker, field: marker.field.slice(at.length) }));
  into.manifests.push({ ...manifestOf(value, origin), ...(own.length > 0 && { markers: own }) });
}

/** The items of a list. Those of a typed one, such as a `ConfigMapList` from the API server, get their kind from it. */
function listItems(body: JsonObject): JsonValue[] | undefined {
  const { apiVersion = '', items } = body;
  const kind = stringAt(body, 'kind');
  if (!kind?.endsWith('List')) return undefined;
  if (!Array.isArray(items)) return items === null || (kind === 'List' && items === undefined) ? [] : undefined;
  const isUntyped = (item: JsonObject): boolean => kind !== 'List' && !item.kind && !item.apiVersion;
  return items.map((item) =>
    isObject(item) && isUntyped(item) ? { apiVersion, kind: kind.slice(0, -4), ...item } : item,
  );
}
