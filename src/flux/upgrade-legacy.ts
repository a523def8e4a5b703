import type { GroupKind, ObjectId } from '../core/identity';
import { formatField, isObject, listAt, objectAt, stringAt, valueAt } from '../core/json';
import type { FieldPath, JsonObject, JsonValue } from '../core/json';
import { manifestOf, withBody, type Manifest } from '../core/manifest';
import { GIT_REPOSITORY, HELM_RELEASE, HELM_REPOSITORY } from './kinds';
import { Rewrite, type Upgraded } from './upgrade-rewrite';

const INTERVAL = '10m';
const NO_EQUIVALENT = 'has no equivalent, and is dropped.';

/** The fields of the old spec, which notes those that were read so that none of the others is lost in silence. */
class OldSpec {
  private readonly read = new Set<string>();

  constructor(private readonly spec: JsonObject) {}

  take(...field: string[]): JsonValue | undefined {
    this.read.add(formatField(field));
    return valueAt(this.spec, ...field) ?? undefined;
  }

  text(...field: string[]): string | undefined {
    const value = this.take(...field);
    return typeof value === 'number' ? String(value) : stringAt(value);
  }

  left(map: JsonObject = this.spec, at: FieldPath = []): FieldPath[] {
    return Object.entries(map).flatMap(([key, value]) => {
      const field = [...at, key];
      if (this.read.has(formatField(field))) return [];
      return at.length === 0 && isObject(value) ? this.left(value, field) : [field];
    });
  }
}

/** Turns a HelmRelease of Flux v1's operator into a source, and a HelmRelease that takes the existing release over. */
export function upgradeLegacyRelease(object: Manifest, isTaken: (id: ObjectId) => boolean): Upgraded {
  const old = new OldSpec(objectAt(object.body, 'spec') ?? {});
  const kind =
    old.text('chart', 'git') !== undefined ? GIT_REPOSITORY : old.text('chart', 'repository') && HELM_REPOSITORY;
  if (!kind)
    return { objects: [object], changes: [], losses: ['It names no chart repository, so it is left as it is.'] };

  const { name, namespace } = object.id;
  const metadata = object.body.metadata ?? {};
  const rewrite = new Rewrite({ apiVersion: `${HELM_RELEASE.group}/v2`, kind: HELM_RELEASE.kind, metadata });
  rewrite.set(
    ['spec', 'interval'],
    INTERVAL,
    `It becomes a HelmRelease of ${HELM_RELEASE.group}/v2, with an interval of ${INTERVAL}.`,
  );
  let sourceName = name;
  while (isTaken({ ...kind, namespace, name: sourceName })) sourceName += '-chart';
  const source = {
    apiVersion: `${kind.group}/v1`,
    kind: kind.kind,
    metadata: { name: sourceName, ...(namespace !== undefined && { namespace }) },
    spec: { interval: INTERVAL, ...(kind === GIT_REPOSITORY ? gitSource(old, rewrite) : helmSource(old, rewrite)) },
  };
  rewrite.set(
    ['spec', 'chart', 'spec', 'sourceRef'],
    { kind: kind.kind, name: sourceName },
    `Its chart comes from a new ${kind.kind} ${sourceName}.`,
  );

  keepRelease(object.id, old, rewrite);
  moveActions(old, rewrite);
  moveValues(object.id, old, rewrite);
  for (const field of old.left()) rewrite.losses.push(`${formatField(['spec', ...field])} ${NO_EQUIVALENT}`);
  if (old.text('helmVersion') === 'v2')
    rewrite.losses.push('Flux cannot take over a Helm 2 release. Convert it with helm-2to3 first.');
  if (
    Object.keys(objectAt(metadata, 'annotations') ?? {}).some(
      (key) => /(^|\.)(fluxcd\.io|flux\.weave\.works)\//.test(key) && !key.includes('toolkit'),
    )
  )
    rewrite.losses.push(
      "Flux v1's annotations are kept, but do nothing now. Images are updated by an ImagePolicy and markers.",
    );

  const { body, changes, losses } = rewrite;
  return {
    objects: [manifestOf(source, { locate: () => object.origin.locate() }), withBody(object, body)],
    changes,
    losses,
  };
}

function helmSource(old: OldSpec, rewrite: Rewrite): JsonObject {
  const url = old.text('chart', 'repository') ?? '';
  const version = old.text('chart', 'version');
  rewrite.set(['spec', 'chart', 'spec'], { chart: old.text('chart', 'name') ?? '', ...(version && { version }) });
  return { ...(url.startsWith('oci://') && { type: 'oci' }), url };
}

function gitSource(old: OldSpec, rewrite: Rewrite): JsonObject {
  const url = (old.text('chart', 'git') ?? '').replace(/^([^/@:]+@[^/:]+):\/?/, 'ssh://$1/');
  const revision = old.text('chart', 'ref') ?? 'master';
  const kind = /^[0-9a-f]{40}$/.test(revision) ? 'commit' : /^v?\d+\.\d+/.test(revision) ? 'tag' : 'branch';
  rewrite.set(
    ['spec', 'chart', 'spec'],
    { chart: old.text('chart', 'path') ?? '.', reconcileStrategy: 'Revision' },
    `spec.chart.ref, ${revision}, is taken for a ${kind}.`,
  );
  const secret = stringAt(old.take('chart', 'secretRef'), 'name');
  if (secret === undefined && url.startsWith('ssh://'))
    rewrite.losses.push(
      "The operator's own SSH key is gone. Give the GitRepository a secretRef with identity and known_hosts.",
    );
  return { url, ref: { [kind]: revision }, ...(secret && { secretRef: { name: secret } }) };
}

/** The two controllers have different defaults for a release's name and for where Helm stores it. */
function keepRelease({ name, namespace = 'default' }: ObjectId, old: OldSpec, rewrite: Rewrite): void {
  const target = old.text('targetNamespace');
  const given = old.text('releaseName');
  const derived = [namespace, ...(target !== undefined && target !== namespace ? [target] : []), name].join('-');
  rewrite.set(
    ['spec', 'releaseName'],
    given ?? derived,
    given ? undefined : `spec.releaseName is set to the operator's default, ${derived}.`,
  );
  if (target === undefined) return;
  rewrite.set(['spec', 'targetNamespace'], target);
  rewrite.set(
    ['spec', 'storageNamespace'],
    target,
    `spec.storageNamespace is set to ${target}, where the release is stored.`,
  );
}

function moveActions(old: OldSpec, rewrite: Rewrite): void {
  const move = (
    from: string,
    to: readonly string[],
    convert = (value: JsonValue): JsonValue | undefined => value,
  ): void => {
    const given = old.take(...from.split('.'));
    const value = given === undefined ? undefined : convert(given);
    if (value === undefined) return;
    for (const field of to) rewrite.set(['spec', ...field.split('.')], value);
    if (to[0] !== from || value !== given)
      rewrite.changes.push(
        `spec.${from} becomes ${to.map((field) => `spec.${field}`).join(' and ')}: ${JSON.stringify(value)}.`,
      );
  };
  const seconds = (value: JsonValue): JsonValue => (typeof value === 'object' ? value : `${value}s`);
  const both = (key: string): string[] => [`install.${key}`, `upgrade.${key}`];

  move('timeout', ['timeout'], seconds);
  move('maxHistory', ['maxHistory']);
  if (!rewrite.has('spec', 'maxHistory'))
    rewrite.set(['spec', 'maxHistory'], 10, "spec.maxHistory is set to the operator's default, 10.");
  const rollsBack = old.take('rollback', 'enable') === true;
  if (!(old.take('wait') ?? (rollsBack || old.take('test', 'enable') === true))) {
    for (const action of ['install', 'upgrade']) rewrite.set(['spec', action, 'disableWait'], true);
    rewrite.changes.push('It did not wait, so disableWait is set for installs and upgrades.');
  }
  move('forceUpgrade', ['upgrade.force']);
  move('resetValues', ['upgrade.preserveValues'], (reset) => (reset === false ? true : undefined));
  move('skipCRDs', both('crds'), (skip) => (skip === true ? 'Skip' : undefined));
  move('disableOpenAPIValidation', both('disableOpenAPIValidation'));

  const [retry, retries = 5] = [old.take('rollback', 'retry'), old.take('rollback', 'maxRetries')];
  if (rollsBack) {
    const remediation = {
      remediateLastFailure: true,
      ...(retry === true && { retries: retries === 0 ? -1 : retries }),
    };
    rewrite.set(
      ['spec', 'upgrade', 'remediation'],
      remediation,
      'spec.rollback.enable and its retries become spec.upgrade.remediation.',
    );
  }
  for (const key of ['force', 'recreate', 'disableHooks']) move(`rollback.${key}`, [`rollback.${key}`]);
  move('rollback.timeout', ['rollback.timeout'], seconds);
  if (old.take('rollback', 'wait') !== true && rollsBack)
    rewrite.set(
      ['spec', 'rollback', 'disableWait'],
      true,
      'Rollbacks did not wait, so spec.rollback.disableWait is set.',
    );
  for (const key of ['enable', 'ignoreFailures']) move(`test.${key}`, [`test.${key}`]);
  move('test.timeout', ['test.timeout'], seconds);

  rewrite.losses.push(
    'A failed first install is no longer uninstalled and tried again, unless you set spec.install.remediation.',
  );
  if (valueAt(rewrite.body, 'spec', 'upgrade', 'force') === true)
    rewrite.losses.push('spec.upgrade.force has no effect under server-side apply.');
  if (valueAt(rewrite.body, 'spec', 'rollback', 'recreate') === true)
    rewrite.losses.push('spec.rollback.recreate has no effect since Flux 2.8.');
}

const VALUE_SOURCES: Readonly<Record<string, GroupKind['kind']>> = {
  configMapKeyRef: 'ConfigMap',
  secretKeyRef: 'Secret',
};

function moveValues({ namespace }: ObjectId, old: OldSpec, rewrite: Rewrite): void {
  const sources = listAt(old.take('valueFileSecrets')).map((secret): JsonObject => ({
    kind: 'Secret',
    name: stringAt(secret, 'name') ?? '',
  }));
  const files: string[] = [];
  for (const [index, entry] of listAt(old.take('valuesFrom')).entries()) {
    for (const [type, source] of Object.entries(objectAt(entry) ?? {})) {
      const place = formatField(['spec', 'valuesFrom', index, type]);
      const [name = '', key, home, file] = ['name', 'key', 'namespace', 'path'].map((field) => stringAt(source, field));
      const kind = Object.hasOwn(VALUE_SOURCES, type) ? VALUE_SOURCES[type] : undefined;
      if (kind)
        sources.push({
          kind,
          name,
          ...(key && { valuesKey: key }),
          ...(valueAt(source, 'optional') === true && { optional: true }),
        });
      else if (type === 'chartFileRef' && file) files.push(file);
      else rewrite.losses.push(`${place} ${NO_EQUIVALENT}`);
      if (kind && home !== undefined && home !== namespace)
        rewrite.losses.push(`${place} is in namespace ${home}, which Flux cannot reach. Copy it beside the release.`);
      if (file && sources.length > 0)
        rewrite.losses.push(`${place} now comes before the ConfigMaps and Secrets, so their values win.`);
    }
  }
  if (sources.length > 0)
    rewrite.set(['spec', 'valuesFrom'], sources, 'Its ConfigMaps and Secrets of values are listed in spec.valuesFrom.');
  if (files.length > 0) {
    // In a GitRepository these paths start at the repository's root.
    const chart = valueAt(rewrite.body, 'spec', 'chart', 'spec');
    const folder = valueAt(chart, 'reconcileStrategy') ? `${stringAt(chart, 'chart')?.replace(/\/$/, '')}/` : '';
    const paths = ['values.yaml', ...files].map((file) => folder + file);
    rewrite.set(
      ['spec', 'chart', 'spec', 'valuesFiles'],
      paths,
      "Each chartFileRef goes in valuesFiles, after the chart's own values.yaml.",
    );
  }
  const values = old.take('values');
  if (values !== undefined) rewrite.set(['spec', 'values'], values);
}
