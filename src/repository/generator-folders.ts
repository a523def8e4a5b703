import { EXTERNAL_ARTIFACT } from '../flux/kinds';
import type { Finding } from '../core/finding';
import { listAt, stringAt, type JsonValue } from '../core/json';
import { amended, isUnknown, type Manifest } from '../core/manifest';
import type { Artifact } from './artifact';
import { isBelow } from './files';
import { expandPattern } from './path-pattern';
import { buildFailure, originOfField, type Blank } from './problems';
import { sourceId, type SourceContext, type Sources } from './sources';

export interface Expansion {
  readonly object: Manifest;
  readonly blank?: Blank;
  readonly finding?: Finding;
}

/** Builds are remembered by their artifact, and that by its list of copies, so each pass has to get the same lists. */
const expansions = new WeakMap<Artifact, Map<string, JsonValue[] | string>>();

/** An ArtifactGenerator with the artifacts that its `pathPattern` makes. */
export function expandGenerator(object: Manifest, sources: Sources, context: SourceContext): Expansion {
  const { id, key, body } = object;
  const [, alias, pattern] = /^@([^/]*)\/(.*)$/s.exec(stringAt(body, 'spec', 'pathPattern') ?? '') ?? [];
  if (pattern === undefined) return { object };
  const origin = originOfField(object.origin, ['spec', 'pathPattern']);
  const description = `${key} makes an ${EXTERNAL_ARTIFACT.kind} for each matching folder, and not all could be read.`;
  const blank: Blank = { cause: 'generated', description, origin };
  const stalled = (reason: string): Expansion => {
    const finding = buildFailure(origin, `ArtifactGenerator ${id.name} makes no artifact: ${reason}.`);
    return { object, blank, finding: { ...finding, object: id } };
  };
  const isHidden = ['pathPattern', 'sources', 'artifacts'].some((field) => isUnknown(object, ['spec', field]));
  if (isHidden) return { object, blank };
  const reference = listAt(body, 'spec', 'sources').find((each) => stringAt(each, 'alias') === alias);
  if (!reference) return stalled(`no source has the alias @${alias}`);
  const source = sources.resolve(sourceId(reference, id), context);
  if (!('artifact' in source)) return { object, blank };

  const templates = listAt(body, 'spec', 'artifacts');
  const known = expansions.get(source.artifact) ?? new Map<string, JsonValue[] | string>();
  const settings = JSON.stringify([key, pattern, templates]);
  const artifacts = known.get(settings) ?? expandPattern(source.artifact, pattern, templates);
  expansions.set(source.artifact, known.set(settings, artifacts));
  if (typeof artifacts === 'string') return stalled(artifacts);
  const fixed = pattern.replace(/\/?[^/]*\{.*$/s, '');
  const mayHaveMore =
    source.artifact.isPartial ||
    source.artifact.gaps.some(({ folder }) => isBelow(folder, fixed) || isBelow(fixed, folder));
  return { object: amended(object, { artifacts }), ...(mayHaveMore && { blank }) };
}
