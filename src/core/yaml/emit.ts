import { FluxcdkError } from '../errors';
import type { JsonObject, JsonValue } from '../json';
import type { ImageMarker, Manifest } from '../manifest';
import { blockString, inlineString, quoted } from './quote';
import type { Scalar } from './scalars';

/** YAML allows 1,024 characters for a key that has no `?` before it. */
const LONGEST_KEY = 1000;

/** The same few keys make up most of any output, so each is quoted once. */
const labels = new Map<string, string>();
const MAX_LABELS = 2000;

type Markers = readonly ImageMarker[] | undefined;

/** One YAML document, with keys in their order. It ends in a newline and has no `---`. */
export function emitDocument(value: JsonValue, markers?: readonly ImageMarker[]): string {
  const text = isCollection(value)
    ? collection(value, '', markers?.length ? markers : undefined)
    : leaf(value, '  ', undefined);
  // Unlike `+`, `join` makes one flat string, so the pieces need not be kept in memory.
  return [text, '\n'].join('');
}

/** A stream of objects as their files have them, with `---` between them. */
export function emitManifests(manifests: readonly Pick<Manifest, 'body' | 'markers'>[]): string {
  return manifests.map(({ body, markers }) => emitDocument(body, markers)).join('---\n');
}

function isCollection(value: JsonValue): value is JsonObject | JsonValue[] {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.length > 0;
  for (const _ in value) return true;
  return false;
}

/** The lines of a map or a list that is not empty. The first is not indented, so that it can follow a dash. */
function collection(value: JsonObject | JsonValue[], indent: string, markers: Markers): string {
  const inner = `${indent}  `;
  const nextLine = `\n${indent}`;
  let text = '';
  let separator = '';
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const item = value[index] ?? null;
      const own = markers && below(markers, index);
      text += `${separator}- ${isCollection(item) ? collection(item, inner, own) : leaf(item, inner, own)}`;
      separator = nextLine;
    }
    return text;
  }
  for (const key of Object.keys(value)) {
    const item = value[key] ?? null;
    const own = markers && below(markers, key);
    text += separator + (labels.get(key) ?? labelOf(key, nextLine));
    text += isCollection(item) ? `${nextLine}  ${collection(item, inner, own)}` : ` ${leaf(item, inner, own)}`;
    separator = nextLine;
  }
  return text;
}

function labelOf(key: string, nextLine: string): string {
  const name = inlineString(key);
  if (name.length > LONGEST_KEY) return `? ${name}${nextLine}:`;
  if (labels.size < MAX_LABELS) labels.set(key, `${name}:`);
  return `${name}:`;
}

function below(markers: readonly ImageMarker[], step: string | number): Markers {
  const own = markers.filter(({ field }) => field[0] === step);
  return own.length > 0 ? own.map((marker) => ({ ...marker, field: marker.field.slice(1) })) : undefined;
}

function leaf(value: JsonValue, indent: string, markers: Markers): string {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? '[]' : '{}';
  const marker = markers?.find(({ field }) => field.length === 0);
  if (marker) return `${inlineScalar(value)} # {"$imagepolicy": ${quoted(markerReference(marker))}}`;
  return (typeof value === 'string' ? blockString(value, indent) : undefined) ?? inlineScalar(value);
}

/** `namespace:name:part`, as a marker's comment has it. */
export function markerReference({ namespace, name, part }: ImageMarker): string {
  return [namespace, name, part].filter(Boolean).join(':');
}

function inlineScalar(value: Scalar): string {
  if (typeof value === 'string') return inlineString(value);
  if (typeof value !== 'number') return String(value);
  if (!Number.isFinite(value)) throw new FluxcdkError(`${value} cannot be written: JSON has no form for it.`);
  // YAML 1.1 wants a point before an exponent.
  return String(value).replace(/^(-?\d)e/, '$1.0e');
}
