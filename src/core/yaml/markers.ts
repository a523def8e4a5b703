import { parseJson, stringAt, valueAt } from '../json';
import type { ImageMarker } from '../manifest';
import { commentsOf } from './comments';
import type { YamlDocument } from './read';

/** The image markers of a document. Flux heeds one only at the end of a scalar's line. */
export function markersOf({ value, source }: YamlDocument): ImageMarker[] {
  if (!source.chunk.text.includes('$imagepolicy')) return [];
  return commentsOf(source).fields.flatMap(({ field, inline }) => {
    const marked = valueAt(value, ...field);
    const policy = inline === undefined ? undefined : parseMarker(inline);
    return policy && (typeof marked !== 'object' || marked === null) ? [{ field, ...policy }] : [];
  });
}

/** The policy that a comment names. A malformed reference becomes a name that no policy has, for a rule to report. */
export function parseMarker(comment: string): Omit<ImageMarker, 'field'> | undefined {
  const reference = stringAt(parseJson(comment.replace(/^#+/, '')), '$imagepolicy');
  if (reference === undefined) return undefined;
  const [, namespace = '', name = '', part] = /^(?:([^:]*):)?(.*?)(?::(name|tag|digest))?$/s.exec(reference) ?? [];
  return part === undefined ? { namespace, name } : { namespace, name, part: part as ImageMarker['part'] };
}
