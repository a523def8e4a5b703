import * as path from 'node:path';
import { artifactsOf } from '../../flux/generated-artifacts';
import { ARTIFACT_GENERATOR, EXTERNAL_ARTIFACT, KUSTOMIZATION, isResourceSet } from '../../flux/kinds';
import type { StandIn } from '../../core/fleet';
import { formatId, isKind, type ObjectId } from '../../core/identity';
import { jsonEquals, listAt, stringAt, valueAt, type JsonObject, type JsonValue } from '../../core/json';
import { repositoryKey } from '../../repository/other-sources/address';
import { standInsOf } from '../../repository/provenance';
import { sourceId, sourceIdOf } from '../../repository/sources';
import { destructionOf } from './destruction';
import { mayHide } from './gaps';
import type { Pair } from './pairs';
import { prunes } from './policy';
import type { Destruction } from './result';
import { SET_ROUTE } from './routes';
import { targetOf, type Placed, type Side } from './side';

/** The fields of a Kustomization that pick its files, or rename all that it applies. */
const OWN_FIELDS = ['path', 'components', 'targetNamespace', 'namePrefix', 'nameSuffix'];
/** The fields of a source that say where its files come from, and those that say which of them it packs. */
const ADDRESS = ['url', 'ref', 'endpoint', 'bucketName'];
const SELECTION = ['prefix', 'ignore', 'include', 'sparseCheckout', 'recurseSubmodules', 'layerSelector'];

/** A field without what is only spelling. */
function settingOf(body: JsonObject, field: string): JsonValue {
  const value = valueAt(body, 'spec', field);
  if (field === 'path') return path.posix.join('/', typeof value === 'string' ? value : '', '/');
  if (field === 'url' && typeof value === 'string') return repositoryKey(value);
  return !value || (typeof value === 'object' && Object.keys(value).length === 0) ? null : value;
}

/** What decides the files of a source, by field. There is nothing for one that the repository does not define. */
function contentOf(
  id: ObjectId,
  user: Placed,
  side: Side,
  fields: readonly string[],
  depth = 0,
): JsonObject | undefined {
  const source = side.find(targetOf(user.layer) + formatId(id))[0]?.manifest;
  if (source) return Object.fromEntries(fields.map((field) => [field, settingOf(source.body, field)]));
  // Generators may feed each other, also in a ring.
  if (!isKind(id, EXTERNAL_ARTIFACT) || depth > 3) return undefined;
  for (const { id: other, manifest } of side.all) {
    if (!isKind(other, ARTIFACT_GENERATOR) || other.namespace !== id.namespace) continue;
    const artifact = artifactsOf(manifest).find((each) => stringAt(each, 'name') === id.name);
    if (!artifact) continue;
    const copy = listAt(artifact, 'copy');
    const sources = listAt(manifest.body, 'spec', 'sources')
      .filter((each) => copy.some((step) => stringAt(step, 'from')?.startsWith(`@${stringAt(each, 'alias')}/`)))
      .map((each) => sourceId(each, other))
      .map((each) => contentOf(each, user, side, fields, depth + 1) ?? formatId(each));
    return { copy: [...copy], sources };
  }
  return undefined;
}

function sourceChanges({ before, after }: Pair, sides: readonly [Side, Side], fields: readonly string[]): string[] {
  const [from, to] = [sourceIdOf(before.manifest), sourceIdOf(after.manifest)];
  const [old, next] = [contentOf(from, before, sides[0], fields), contentOf(to, after, sides[1], fields)];
  if (!old || !next || from.kind !== to.kind) return formatId(from) === formatId(to) ? [] : ['its source'];
  const changed = Object.keys(old).filter((field) => !jsonEquals(old[field], next[field]));
  return changed.map((field) => `the ${field} of its source`);
}

/** Whether one folder was read for two revisions of a source, so that they only seem to be alike. */
export function standsForTwo(before: readonly StandIn[] = [], after: readonly StandIn[] = []): boolean {
  return before.some(({ folder, address }) => {
    const addresses = after.filter((each) => each.folder === folder).map((each) => each.address);
    return addresses.length > 0 && !addresses.includes(address);
  });
}

/** A submodule whose old commit is missing, and a folder that stands for two revisions, hide what changes. */
function unreadRevisions(layer: string, sides: readonly [Side, Side]): string[] {
  const [old, next] = sides.map(({ cluster }) => ({
    commits: cluster?.unseen.flatMap((each) => (each.layer === layer && each.commit) || []) ?? [],
    standIns: cluster ? standInsOf(cluster, layer) : [],
  }));
  return [
    ...(old!.commits.some((commit) => !next!.commits.includes(commit)) ? ['the commit of a submodule'] : []),
    ...(standsForTwo(old!.standIns, next!.standIns) ? ['the revision of a source that one folder stands for'] : []),
  ];
}

/** Whether a ResourceSet that could not be expanded loses an input or a template. */
function shrunk({ before, after }: Pair, [side]: readonly [Side, Side]): Destruction | undefined {
  if (side.gaps.get(side.layerOf(before)?.name ?? '')?.cause !== 'generated') return undefined;
  const sizeOf = ({ manifest: { body } }: Placed, field: string): number =>
    stringAt(body, 'spec', field)?.match(/^kind:/gm)?.length ?? listAt(body, 'spec', field).length;
  const fields = ['inputs', 'inputsFrom', 'resources', 'resourcesTemplate', 'steps'];
  const field = fields.find((each) => sizeOf(after, each) < sizeOf(before, each));
  if (field === undefined) return undefined;
  return destructionOf(after, {
    cause: 'repointed',
    effect: 'delete',
    certain: false,
    field: ['spec', field],
    sentences: [
      `There is less in its ${field}, and what it makes cannot be worked out from here.`,
      'Flux Operator deletes whatever it no longer makes.',
    ],
    hint: SET_ROUTE,
  });
}

/** Whether a Kustomization gets other files than those that it applied, where neither can be compared. */
export function repointed(pair: Pair, sides: readonly [before: Side, after: Side]): Destruction | undefined {
  const { before, after } = pair;
  if (isResourceSet(after)) return shrunk(pair, sides);
  if (!isKind(after.id, KUSTOMIZATION)) return undefined;
  const layer = sides[0].layerOf(before);
  const [gap, nextGap] = sides.map(({ gaps }) => layer && gaps.get(layer.name));
  const isUnread = !layer || gap?.cause === 'other-source' || (gap?.isTotal === true && gap.cause !== 'build-failed');

  // A field of its own arrives together with its new `prune`. A source or a base may change before that does.
  const own = OWN_FIELDS.filter(
    (field) =>
      isUnread &&
      prunes(after.manifest) &&
      !jsonEquals(settingOf(before.manifest.body, field), settingOf(after.manifest.body, field)),
  );
  const changes = own.map((field) => `its ${field}`);
  if (prunes(before.manifest) || prunes(after.manifest)) {
    if (isUnread) changes.push(...sourceChanges(pair, sides, [...ADDRESS, ...SELECTION]));
    // The working tree stands for the cluster's own source only while that stays where it is.
    else if (layer === sides[0].entry) changes.push(...sourceChanges(pair, sides, ADDRESS));
    if (changes.length === 0 && layer) changes.push(...unreadRevisions(layer.name, sides));
    if (
      changes.length === 0 &&
      gap?.cause === 'remote-base' &&
      mayHide(gap, nextGap) &&
      nextGap?.cause !== 'build-failed'
    )
      changes.push('what it fetches');
  }
  if (changes.length === 0) return undefined;
  return destructionOf(after, {
    cause: 'repointed',
    effect: 'delete',
    certain: false,
    field: own[0] === undefined ? undefined : ['spec', own[0]],
    sentences: [
      `This changes ${changes.join(' and ')}, and the files cannot be read from here.`,
      'Flux deletes whatever it applied from the old ones that the new ones lack.',
    ],
    hint: 'Compare the two yourself. To delete nothing, commit prune: false on it first, and keep that until Flux has applied this change.',
  });
}
