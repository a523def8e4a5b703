import type { FieldPath } from '../json';
import { isMergeKey } from './build';
import { lineEnd, lineStart } from './lines';
import type { DocumentSource } from './source';
import type { Node } from './syntax/parser';

/** The comments of one field, each without its `#` and the space after it. */
export interface FieldComments {
  readonly field: FieldPath;
  /** The lines above it. */
  readonly before: string[];
  /** The one at the end of its line. */
  inline?: string;
}

export interface Comments {
  /** The lines above the first field, and those of comment-only documents before it. */
  readonly head: string[];
  readonly fields: FieldComments[];
  /** The lines below the last field. */
  readonly foot: string[];
}

interface Place {
  readonly offset: number;
  readonly field: FieldPath;
}

/** Every comment of a document, with the field that it belongs to. */
export function commentsOf(source: DocumentSource): Comments {
  const head = source.preamble.flatMap(({ text }) => text.match(/#.*/g) ?? []).map(commentText);
  const comments: Comments = { head, fields: [], foot: [] };
  const { chunk } = source;
  if (!chunk.text.includes('#')) return comments;
  const places = placesOf(source);
  const byPlace = new Map<Place, FieldComments>();
  const entry = (place: Place): FieldComments => {
    const found = byPlace.get(place) ?? { field: place.field, before: [] };
    byPlace.set(place, found);
    return found;
  };
  let next = 0;
  for (const offset of source.tree().comments) {
    const text = commentText(chunk.text.slice(offset, lineEnd(chunk.text, offset)));
    const start = lineStart(chunk.text, offset);
    while ((places[next]?.offset ?? Infinity) < offset) next++;
    const [previous, following] = [places[next - 1], places[next]];
    const isInline = /[^\s-]/.test(chunk.text.slice(start, offset));
    if (!previous) comments.head.push(text);
    else if (isInline && entry(previous).inline === undefined) entry(previous).inline = text;
    else if (following) entry(following).before.push(text);
    else comments.foot.push(text);
  }
  return { ...comments, fields: [...byPlace.values()] };
}

function commentText(comment: string): string {
  return comment.replace(/^# ?/, '').trimEnd();
}

/** The fields in the order of the text. Those that an alias repeats count where its anchor is. */
function placesOf(source: DocumentSource): Place[] {
  const places: Place[] = [];
  const visit = (node: Node, offset: number, field: FieldPath): void => {
    if (field.length > 0) places.push({ offset, field });
    if (node.type === 'list') node.items.forEach((item, index) => visit(item, item.offset, [...field, index]));
    for (const { key, value } of node.type === 'map' ? node.entries : []) {
      visit(value, key.offset, isMergeKey(key) ? field : [...field, source.keyOf(key)]);
    }
  };
  visit(source.tree().root, 0, []);
  return places;
}
