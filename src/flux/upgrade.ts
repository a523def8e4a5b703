import { formatApiVersion, isKind, parseApiVersion, type ObjectId } from '../core/identity';
import { formatField, isObject, listAt, stringAt, valueAt } from '../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../core/json';
import { withBody, type Manifest } from '../core/manifest';
import { emitDocument } from '../core/yaml/emit';
import { LEGACY_HELM_RELEASE, lastServedBy, newestVersion } from './api-versions';
import * as kinds from './kinds';
import { referenceFields } from './reference-fields';
import { upgradeLegacyRelease } from './upgrade-legacy';
import { Rewrite, type Upgraded } from './upgrade-rewrite';

/**
 * An object at the newest version of its kind, with the field changes that go with it.
 * @param isTaken Whether the cluster already has an object, so that a new source needs another name.
 */
export function upgradeObject(object: Manifest, isTaken: (id: ObjectId) => boolean = () => false): Upgraded {
  if (isKind(object.id, LEGACY_HELM_RELEASE)) return upgradeLegacyRelease(object, isTaken);
  const rewrite = new Rewrite(object.body);
  const newest = newestVersion(object.id);
  if (newest !== undefined && lastServedBy(object.id, object.version) !== undefined) {
    rewrite.set(['apiVersion'], formatApiVersion(object.id.group, newest), `${object.version} becomes ${newest}.`);
    FIELD_CHANGES[object.id.kind]?.(rewrite);
  }
  upgradeReferences(object, rewrite);
  const { body, changes, losses } = rewrite;
  return { objects: [body === object.body ? object : withBody(object, body)], changes, losses };
}

const dropAccessFrom = (rewrite: Rewrite): void =>
  rewrite.drop(['spec', 'accessFrom'], 'is dropped: Flux never enforced it.');

const FIELD_CHANGES: Readonly<Record<string, (rewrite: Rewrite) => void>> = {
  [kinds.GIT_REPOSITORY.kind](rewrite) {
    rewrite.drop(['spec', 'gitImplementation'], 'is dropped: there is only one implementation now.');
    dropAccessFrom(rewrite);
    if (rewrite.has('spec', 'verify') && !rewrite.has('spec', 'verify', 'secretRef'))
      rewrite.losses.push('spec.verify now needs a secretRef with the public keys. Add one.');
  },
  [kinds.BUCKET.kind]: dropAccessFrom,
  [kinds.HELM_CHART.kind](rewrite) {
    dropAccessFrom(rewrite);
    foldValuesFile(rewrite, ['spec']);
  },
  [kinds.KUSTOMIZATION.kind](rewrite) {
    rewrite.drop(['spec', 'validation'], 'is dropped: the server validates every apply.');
    foldPatches(rewrite, ['spec']);
  },
  [kinds.HELM_RELEASE.kind](rewrite) {
    foldValuesFile(rewrite, ['spec', 'chart', 'spec']);
    listAt(rewrite.body, 'spec', 'postRenderers').forEach((_, index) =>
      foldPatches(rewrite, ['spec', 'postRenderers', index, 'kustomize']),
    );
    const source = ['spec', 'chart', 'spec', 'sourceRef'];
    if (!rewrite.has(...source) || rewrite.has(...source, 'kind')) return;
    const { kind } = kinds.HELM_REPOSITORY;
    rewrite.set([...source, 'kind'], kind, 'The sourceRef needs a kind: HelmRepository is assumed.');
  },
  [kinds.RECEIVER.kind](rewrite) {
    if (!rewrite.has('spec', 'secretRef')) rewrite.losses.push('spec.secretRef is now required. Add one.');
  },
  [kinds.IMAGE_REPOSITORY.kind](rewrite) {
    const host = stringAt(rewrite.body, 'spec', 'image')?.split('/')[0] ?? '';
    const provider = CLOUD_REGISTRIES.find(([, pattern]) => pattern.test(host))?.[0];
    if (!provider || ['provider', 'secretRef', 'serviceAccountName'].some((key) => rewrite.has('spec', key))) return;
    rewrite.losses.push(
      `The controller's auto-login flags are gone. If it relied on one, set spec.provider to ${provider}.`,
    );
  },
  [kinds.IMAGE_UPDATE_AUTOMATION.kind]: upgradeTemplate,
};

const CLOUD_REGISTRIES = [
  ['aws', /\.dkr\.ecr\..*\.amazonaws\.com/],
  ['azure', /\.azurecr\./],
  ['gcp', /(^|\.)gcr\.io$|-docker\.pkg\.dev$/],
] as const;

function foldValuesFile(rewrite: Rewrite, at: FieldPath): void {
  const file = stringAt(rewrite.body, ...at, 'valuesFile');
  const files = listAt(rewrite.body, ...at, 'valuesFiles');
  if (file !== undefined) rewrite.set([...at, 'valuesFiles'], [file, ...files]);
  rewrite.drop([...at, 'valuesFile'], 'goes first in valuesFiles.');
}

/** In the order in which kustomize applied the three lists. */
function foldPatches(rewrite: Rewrite, at: FieldPath): void {
  const list = (key: string): readonly JsonValue[] => listAt(rewrite.body, ...at, key);
  const merges = list('patchesStrategicMerge').map((patch): JsonValue => ({ patch: emitDocument(patch) }));
  const operations = list('patchesJson6902').map((entry): JsonValue => ({
    ...(isObject(entry) && entry),
    patch: emitDocument(valueAt(entry, 'patch') ?? []),
  }));
  if (merges.length + operations.length > 0)
    rewrite.set([...at, 'patches'], [...merges, ...list('patches'), ...operations]);
  for (const key of ['patchesStrategicMerge', 'patchesJson6902']) rewrite.drop([...at, key], 'is folded into patches.');
}

function upgradeTemplate(rewrite: Rewrite): void {
  const field = ['spec', 'git', 'commit', 'messageTemplate'];
  const before = stringAt(rewrite.body, ...field) ?? '';
  const after = before
    .replace(
      /(range\s+)\.(?:Updated|Changed\.ImageResult)\.Images(\s*-?\}\}[^{]*\{\{-?\s*(?:println\s+|print\s+)?)\.(?=\s*-?\}\})/g,
      '$1.Changed.Changes$2.NewValue',
    )
    // The keys of these maps mean what they did. Their values have other fields now.
    .replace(/(range\s+\$\w+\s*,\s*\$_\s*:=\s*)\.Updated\.Files\b/g, '$1.Changed.FileChanges')
    .replace(/(range\s+\$\w+\s*,\s*\$_\s*:=\s*)\.Updated\.Objects\b/g, '$1.Changed.Objects');
  if (after !== before) rewrite.set(field, after, `${formatField(field)} uses .Changed in place of .Updated.`);
  if (/\.Updated\b|\.Changed\.ImageResult\b/.test(after))
    rewrite.losses.push(
      `${formatField(field)} uses a part of .Updated that .Changed does not have. Rewrite it by hand.`,
    );
}

/** A health check or a Receiver that names a version which is no longer served would never find its object. */
function upgradeReferences({ id }: Manifest, rewrite: Rewrite): void {
  const places = referenceFields(id).flatMap(({ path }): FieldPath[] => {
    const star = path.indexOf('*');
    return star < 0
      ? [path]
      : listAt(rewrite.body, ...path.slice(0, star)).map((_, i) => (path as FieldPath).with(star, i));
  });
  for (const place of places) {
    const reference = valueAt(rewrite.body, ...place);
    const upgraded = isObject(reference) && servedVersion(reference);
    const field = [...place, 'apiVersion'];
    if (upgraded) rewrite.set(field, upgraded, `${formatField(field)} becomes ${upgraded}.`);
  }
  const patches = listAt(rewrite.body, 'spec', 'patches');
  for (const [index, patch] of isKind(id, kinds.KUSTOMIZATION) ? patches.entries() : []) {
    const target = ['spec', 'patches', index, 'target'];
    const [group = '', kind = '', version = ''] = ['group', 'kind', 'version'].map((key) =>
      stringAt(rewrite.body, ...target, key),
    );
    if (lastServedBy({ group, kind }, version) !== undefined)
      rewrite.losses.push(`${formatField(target)} selects ${version} only. Check that it still matches.`);
    else if (
      !valueAt(patch, 'target') &&
      /apiVersion: \S+\.toolkit\.fluxcd\.io\/v\dbeta[12]\b/.test(stringAt(patch, 'patch') ?? '')
    )
      rewrite.losses.push(`${formatField(target.slice(0, -1))} names an old API version. Check that it still matches.`);
  }
}

function servedVersion(reference: JsonObject): string | undefined {
  const { group, version } = parseApiVersion(stringAt(reference, 'apiVersion') ?? '');
  const kind = { group, kind: stringAt(reference, 'kind') ?? '' };
  if (isKind(kind, LEGACY_HELM_RELEASE)) return `${kinds.HELM_RELEASE.group}/${newestVersion(kinds.HELM_RELEASE)}`;
  return lastServedBy(kind, version) && `${group}/${newestVersion(kind)}`;
}
