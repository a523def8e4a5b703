import { HELM_RELEASE } from '../../flux/kinds';
import { compareTagVersions } from '../../flux/tag-order';
import { isKind } from '../../core/identity';
import { formatField, type JsonValue } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { FieldChange } from './result';

/** The image and the tag in a whole reference, or in a tag alone. */
function referenceOf(value: JsonValue | undefined, isTag: boolean): { image: string; tag: string } | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).replace(/@.*/, '');
  const [, image, tag] = /^(.+):([^:/]+)$/.exec(text) ?? (isTag ? ['', '', text] : []);
  if (image === undefined || tag === undefined) return undefined;
  return { image: image.replace(/^(?:index\.)?docker\.io\//, '').replace(/^library\//, ''), tag };
}

/** The fields beside a tag that say of which image it is. */
const NAMING = /^(?:registry|repository|repo|name|newName|image|imageName|imageRepository)$/;

/** The changes of an object that set an image to a lower version of itself. */
export function downgradesAmong(changes: readonly FieldChange[], { id, markers = [] }: Manifest): FieldChange[] {
  const marked = new Set(markers.flatMap(({ field, part = 'tag' }) => (part === 'tag' ? formatField(field) : [])));
  const split = (field: string): [string, string] => [field.replace(/\w*$/, ''), /\w*$/.exec(field)![0]];
  const renamed = new Set(
    changes.map(({ field }) => split(field)).flatMap(([map, key]) => (NAMING.test(key) ? map : [])),
  );
  return changes.filter(({ field, before, after }) => {
    const [map, key] = split(field);
    const isTag =
      /image_?tag$/i.test(key) ||
      (/^(?:tag|version)$/.test(key) && /image\.$|images(?:\.\w+|\[\d+\])\.$/i.test(map)) ||
      (key === 'tag' && isKind(id, HELM_RELEASE) && map.startsWith('spec.values.') && !/\b(?:git|ref)\.$/.test(map)) ||
      key === 'newTag';
    if (!isTag && !marked.has(field) && !/image(?:Name)?$/i.test(key)) return false;
    const [old, next] = [before, after].map((value) => referenceOf(value, isTag || marked.has(field)));
    if (!old || !next || old.image !== next.image || (old.image === '' && renamed.has(map))) return false;
    return compareTagVersions(next.tag, old.tag) < 0;
  });
}
