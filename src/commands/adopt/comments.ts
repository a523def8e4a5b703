import { formatField, isObject, valueAt, type FieldPath, type JsonValue } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { sourceOf } from '../../repository/origin';
import { commentsOf, type Comments, type FieldComments } from '../../core/yaml/comments';
import { parseYaml, type YamlDocument } from '../../core/yaml/read';

export interface Remarks {
  readonly before: readonly string[];
  readonly inline?: string;
}

export interface ObjectComments {
  readonly head: readonly string[];
  /** By `formatField`. */
  readonly fields: ReadonlyMap<string, Remarks>;
}

interface Commented {
  readonly document: YamlDocument;
  readonly comments: Comments;
}

const parsed = new WeakMap<Uint8Array, Commented[]>();

function documentsIn(content: Uint8Array): Commented[] {
  let documents = parsed.get(content);
  if (!documents) {
    const read = content.includes(0x23) ? parseYaml(content, '', { dialect: 'kustomize' }).documents : [];
    documents = read.map((document) => ({ document, comments: commentsOf(document.source) }));
    parsed.set(content, documents);
  }
  return documents;
}

/** Editor settings and image markers are for YAML alone. The code has its own way to say each. */
const isProse = (comment: string): boolean => !/yaml-language-server:|yamllint |"\$imagepolicy"/.test(comment);

function remarksOf({ before, inline }: FieldComments): Remarks {
  return { before: before.filter(isProse), ...(inline && isProse(inline) && { inline }) };
}

function remarksAt(content: Uint8Array | undefined, line: number | undefined, keys?: FieldPath): Remarks | undefined {
  for (const { document, comments } of content ? documentsIn(content) : []) {
    const found = comments.fields
      .filter(
        ({ field }) => (keys?.includes(field.at(-1) ?? '') ?? true) && document.origin.locate(field)?.line === line,
      )
      .map(remarksOf);
    if (found.length > 0) return { before: found.flatMap(({ before }) => before), inline: found.at(-1)?.inline };
  }
  return undefined;
}

/** The comments above and on one line of a file. */
export function commentsAt(file: { readonly content: Uint8Array } | undefined, line: number | undefined): string[] {
  const { before = [], inline } = remarksAt(file?.content, line) ?? {};
  return inline ? [...before, inline] : [...before];
}

/**
 * The comments of an object's own document, and those of the patches that set its values.
 * @param read Gives a file's content by the name that origins have for it.
 */
export function commentsOn(object: Manifest, read: (file: string) => Uint8Array | undefined): ObjectComments {
  const source = sourceOf(object);
  const original = source ? source.document() : object;
  const place = original?.origin.locate();
  const content = source?.content ?? (place && read(place.file));
  const own =
    place && content && documentsIn(content).find(({ document }) => document.origin.locate()?.line === place.line);
  const fields = new Map<string, Remarks>();
  const head = [...(own?.comments.head ?? [])];
  for (const each of own?.comments.fields ?? []) {
    const [first] = each.field;
    const isPrinted = first !== 'kind' && first !== 'apiVersion' && valueAt(object.body, ...each.field) !== undefined;
    if (isPrinted) fields.set(formatField(each.field), remarksOf(each));
    else if (first === 'kind' || first === 'apiVersion')
      head.push(...each.before, ...(each.inline ? [each.inline] : []));
  }

  const visit = (value: JsonValue, field: FieldPath): void => {
    if (Array.isArray(value)) value.forEach((item, index) => visit(item, [...field, index]));
    else if (isObject(value)) for (const [key, item] of Object.entries(value)) visit(item, [...field, key]);
    else if (value !== valueAt(original?.body, ...field)) {
      const patch = object.origin.locate(field);
      // A comment on a whole patch is not about each of its values.
      const keys = [...field.slice(-1), 'value'];
      const remarks = patch && patch.file !== place?.file ? remarksAt(read(patch.file), patch.line, keys) : undefined;
      if (remarks) fields.set(formatField(field), remarks);
    }
  };
  if (original && original.body !== object.body) visit(object.body, []);
  return { head: [...head, ...(own?.comments.foot ?? [])].filter(isProse), fields };
}
