import { posix } from 'node:path';
import { hasErrors } from '../core/finding';
import {
  formatField,
  isObject,
  listAt,
  withValue,
  scalarText,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../core/json';
import { manifestOf, type Manifest } from '../core/manifest';
import { sortedRecord, type Digests } from '../repository/state-file';
import { markerReference } from '../core/yaml/emit';
import type { OutputFile } from './build';
import { fingerprintOf } from './fingerprint';
import { KUSTOMIZATION_FILE } from './layout';
import { plainText } from './revision';
import { HEADER } from './text';

export const COMMENTS = 'comments';

/** What is judged as one: an object, a `kustomization.yaml` or a copied file. It holds nothing that the file does not. */
export interface Piece {
  /** With each marked value replaced by its marker, since that value is Flux's to change. */
  readonly body: JsonObject;
  readonly comments?: readonly string[];
}

export type Pieces = ReadonlyMap<string, Piece>;

export const isCopy = (file: string): boolean => file.endsWith('.sops.yaml');
const isList = (file: string): boolean => posix.basename(file) === KUSTOMIZATION_FILE;
const documentsOf = (text: string): string[] => text.replace(HEADER, '').split(/(?<=\n)---\n/);

function entryOf(object: Manifest, comments?: readonly string[]): [string, Piece] {
  const { key, markers = [], body } = object.written ?? object;
  const blank = markers.reduce((rest, marker) => withValue(rest, marker.field, { $: markerReference(marker) }), body);
  return [key, comments?.length ? { body: blank, comments } : { body: blank }];
}

/** Takes generated files apart. A document that the app gives too, or that was seen before, is not parsed again. */
export class PieceReader {
  private readonly documents = new Map<string, [string, Piece][] | undefined>();

  /** The pieces of a file that synth is to write. */
  of({ path, content, objects }: OutputFile): Pieces {
    if (objects.length === 0 || isCopy(path)) return this.read(path, plainText(content))!;
    const entries = objects.map((object) => entryOf(object));
    documentsOf(plainText(content)).forEach((text, index) => this.documents.set(text, [entries[index]!]));
    return new Map(entries);
  }

  /** There are none in a file that is not valid YAML. */
  read(file: string, text: string): Pieces | undefined {
    const name = posix.basename(file);
    if (isCopy(file)) return new Map([[name, { body: { content: text } }]]);
    const pieces = new Map<string, Piece>();
    for (const document of documentsOf(text)) {
      if (!this.documents.has(document)) this.documents.set(document, parse(document));
      const entries = this.documents.get(document);
      if (!entries) return undefined;
      for (const [key, piece] of entries) {
        const own = isList(file) ? name : key;
        pieces.set(pieces.has(own) ? `${own} (again)` : own, piece);
      }
    }
    return pieces;
  }
}

function parse(text: string): [string, Piece][] | undefined {
  const { parseYaml } = require('../core/yaml/read') as typeof import('../core/yaml/read');
  const { commentsOf } = require('../core/yaml/comments') as typeof import('../core/yaml/comments');
  const { markersOf, parseMarker } = require('../core/yaml/markers') as typeof import('../core/yaml/markers');
  const { documents, findings } = parseYaml(text, '', { dialect: 'kustomize' });
  if (hasErrors(findings) || !documents.every(({ value }) => isObject(value))) return undefined;
  if (documents.length === 0) return text.includes('#') ? [[COMMENTS, { body: {}, comments: [text] }]] : [];
  return documents.map((document) => {
    const { head, fields, foot } = commentsOf(document.source);
    const comments = [...head, ...fields.flatMap(({ before, inline }) => [...before, inline ?? '']), ...foot];
    const object = { ...manifestOf(document.value as JsonObject, document.origin), markers: markersOf(document) };
    const byHand = comments.filter((comment) => comment && !parseMarker(comment) && `# ${comment}\n` !== HEADER);
    return entryOf(object, byHand);
  });
}

const jsonOf = (value: unknown): string =>
  JSON.stringify(value, (_, item: unknown) =>
    typeof item !== 'bigint' ? item : Number.isSafeInteger(Number(item)) ? Number(item) : { $: String(item) },
  );

/** A list's digest leaves out synth's own files, so that it stays the same when two branches each add one. */
export function digestOf(file: string, piece: Piece, isOwn: (file: string) => boolean): string {
  if (!isList(file)) return hashOf(piece);
  const isOther = (item: JsonValue): boolean => typeof item !== 'string' || !isOwn(posix.join(file, '..', item));
  return hashOf({ ...piece, body: { ...piece.body, resources: listAt(piece.body, 'resources').filter(isOther) } });
}

function hashOf({ body, comments }: Piece): string {
  return fingerprintOf(comments ? [body, ...comments] : body);
}

export function digestsOf(files: readonly OutputFile[]): Digests {
  const own = new Set(files.map((file) => file.path));
  const folders: Record<string, Record<string, string[]>> = Object.create(null);
  for (const { path, content, objects, list } of files) {
    const folder: Record<string, string[]> = (folders[posix.dirname(path)] ??= Object.create(null));
    if (list) folder[KUSTOMIZATION_FILE] = [digestOf(path, { body: list }, (file) => own.has(file))];
    const pieces = isCopy(path)
      ? new PieceReader().read(path, plainText(content))!
      : objects.map((object) => entryOf(object));
    for (const [key, piece] of pieces) folder[key] = [hashOf(piece)];
  }
  return sortedRecord(Object.entries(folders));
}

/** Each value of a piece by its field. The entries of a list of files count by their names. */
export function fieldsOf(file: string, piece: Piece | undefined): Map<string, string> {
  const fields = new Map<string, string>();
  const visit = (value: JsonValue, field: FieldPath): void => {
    const inner = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
    if (isList(file) && field.join() === 'resources' && Array.isArray(value))
      for (const item of value) fields.set(`resources: ${scalarText(item)}`, '');
    else if (inner.length === 0 || (isObject(value) && '$' in value)) fields.set(formatField(field), jsonOf(value));
    else for (const [step, item] of inner) visit(item, [...field, step]);
  };
  for (const [key, value] of Object.entries(piece?.body ?? {})) visit(value, [key]);
  if (piece?.comments) fields.set(COMMENTS, jsonOf(piece.comments));
  return fields;
}
