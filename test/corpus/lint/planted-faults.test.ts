import fc from 'fast-check';
import * as fs from 'node:fs';
import { parseAllDocuments, type Document } from 'yaml';
import { withChartApis } from '../../../src/analysis/facts/charts';
import { lintRepository } from '../../../src/commands/lint/lint';
import type { Finding } from '../../../src/core/finding';
import type { ClusterModel, LayerModel } from '../../../src/core/fleet';
import { formatId } from '../../../src/core/identity';
import { listAt, stringAt, valueAt } from '../../../src/core/json';
import type { Manifest } from '../../../src/core/manifest';
import { sourceOf } from '../../../src/repository/origin';
import { readRepository } from '../../../src/repository/read';
import { charts } from '../convergence/charts';
import { loadCrds } from '../../../src/repository/crds';
import { corpus } from '../../support/files';
import { yaml } from '../../support/repository';
import { FULL, NAMES, REPOSITORIES, copyOf } from '../repository/repositories';

/** A change to some files, and where it has to be reported. */
interface Fault {
  readonly name: string;
  readonly edits: () => Edit[];
  readonly rule: string;
  /** The finding is on one of these objects, in its file. */
  readonly at: readonly Manifest[];
  /** The file, if the fault takes the object elsewhere. */
  readonly file?: string;
}
type Edit = readonly [file: string, change: (text: string) => string];

const fileOf = (object: Manifest): string => object.origin.locate()!.file;

/** Changes an object's own document, or removes it. */
function edit(object: Manifest, change?: (document: Document) => void): Edit {
  const line = object.origin.locate(['kind'])!.line!;
  return [
    fileOf(object),
    (text) => {
      const offset =
        text
          .split('\n')
          .slice(0, line - 1)
          .join('\n').length + 1;
      const document = parseAllDocuments(text).findLast(({ range }, i) => i === 0 || range[0] <= offset)!;
      change?.(document);
      const rest = change ? `---\n${String(document).replace(/^---\n/m, '')}` : '';
      return text.slice(0, document.range[0]) + rest + text.slice(document.range[2]);
    },
  ];
}

const append = (beside: Manifest, object: Manifest): Edit => [
  fileOf(beside),
  (text) => `${text}\n---\n${yaml(object.body)}`,
];

function faultsOf(cluster: ClusterModel, findings: readonly Finding[]): Record<string, Fault[]> {
  const { layers } = cluster;
  const objects = cluster.objects.all;
  // A document that serves several objects, or that a patch names, cannot be edited without other effects.
  const place = (object: Manifest): string => JSON.stringify(object.origin.locate());
  const places = objects.map(place);
  const isSimple = (object: Manifest): boolean =>
    sourceOf(object)?.document()?.id.name === object.id.name &&
    places.indexOf(place(object)) === places.lastIndexOf(place(object));
  const simple = objects.filter(isSimple);
  const fluxObjects = objects.filter(({ id }) => id.group.endsWith('.toolkit.fluxcd.io'));
  // Where a repository could not start without a chart's CRDs, its owners install them beforehand.
  const preinstalled = findings.flatMap(({ rule, object }) => (rule === 'crd-not-ready' ? object!.group : []));
  const releases = objects.filter(({ id }) => id.kind === 'HelmRelease');
  const layerOf = (object: Manifest): LayerModel => layers.find(({ name }) => name === object.layer)!;
  const dependencies = ({ kustomization: { id, body } }: LayerModel): LayerModel[] =>
    listAt(body, 'spec', 'dependsOn').flatMap((entry) => {
      const key = formatId({
        ...id,
        namespace: stringAt(entry, 'namespace') ?? id.namespace,
        name: stringAt(entry, 'name')!,
      });
      return layers.filter(({ kustomization }) => kustomization.key === key);
    });
  const upstream = (layer: LayerModel): LayerModel[] =>
    dependencies(layer).flatMap((other) => [other, ...upstream(other)]);
  const users = releases.flatMap((release) =>
    simple
      .filter(({ id, layer }) => layer !== release.layer && release.provides?.some(({ group }) => group === id.group))
      .map((user) => ({ release, user })),
  );
  const waits = ({ kustomization }: LayerModel): boolean => valueAt(kustomization.body, 'spec', 'wait') === true;

  return {
    'a needed dependsOn is dropped': users
      .filter(({ user }) => !preinstalled.includes(user.id.group))
      .filter(({ release, user }) => waits(layerOf(release)) && upstream(layerOf(user)).includes(layerOf(release)))
      .map(({ user }) => ({
        name: `layer ${user.layer}`,
        edits: () => [edit(layerOf(user).kustomization, (document) => document.deleteIn(['spec', 'dependsOn']))],
        rule: 'converges-after-retries',
        at: layerOf(user).objects,
      })),
    'a Namespace is dropped': simple
      .filter(({ id }) => id.kind === 'Namespace' && !/^(default|flux-system|kube-.*)$/.test(id.name))
      .map((namespace) => ({
        name: namespace.key,
        edits: () => [edit(namespace)],
        rule: 'missing-namespace',
        at: objects.filter(
          ({ id, body }) =>
            (stringAt(body, 'spec', 'targetNamespace') ?? id.namespace) === namespace.id.name ||
            id.namespace === namespace.id.name,
        ),
      }))
      .filter(({ at }) => at.length > 0),
    'a source is dropped': simple
      .filter(({ id }) => /^(Helm|OCI)Repository$/.test(id.kind))
      .map((source) => ({
        name: source.key,
        edits: () => [edit(source)],
        rule: 'dangling-reference',
        at: fluxObjects.filter(({ id, body }) =>
          [['chartRef'], ['chart', 'spec', 'sourceRef'], ['sourceRef']].some((field) => {
            const {
              kind,
              name,
              namespace = id.namespace,
            } = (valueAt(body, 'spec', ...field) ?? {}) as Record<string, string>;
            return formatId({ group: source.id.group, kind: kind!, name: name!, namespace }) === source.key;
          }),
        ),
      }))
      .filter(({ at }) => at.length > 0),
    'a cycle is closed': layers.flatMap((layer) =>
      upstream(layer).map((first) => ({
        name: `${first.name} on ${layer.name}`,
        edits: () => {
          const { name, namespace } = layer.kustomization.id;
          const dependsOn = [...listAt(first.kustomization.body, 'spec', 'dependsOn'), { name, namespace }];
          return [edit(first.kustomization, (document) => document.setIn(['spec', 'dependsOn'], dependsOn))];
        },
        rule: 'dependency-cycle',
        at: [layer, ...upstream(layer)].map(({ kustomization }) => kustomization),
      })),
    ),
    'an object is repeated in its file': simple.map((object) => ({
      name: object.key,
      edits: () => [append(object, sourceOf(object)!.document()!)],
      rule: 'build-failed',
      at: [object],
    })),
    'an object is copied to another layer': simple
      .filter(({ id }) => /Repository$/.test(id.kind) && id.name !== 'flux-system')
      .flatMap((object) =>
        simple
          .filter((other) => other.layer !== object.layer && other.id.namespace === object.id.namespace)
          .map((other) => ({
            name: `${object.key} to ${other.layer}`,
            edits: () => [append(other, object)],
            rule: 'duplicate-owner',
            at: [object, { ...object, origin: other.origin }],
          })),
      ),
    'a custom resource moves beside its chart': users
      .filter(
        ({ release }) =>
          !layerOf(release).objects.some(({ id }) => release.provides!.some(({ group }) => group === id.group)),
      )
      .map(({ release, user }) => ({
        name: `${user.key} to ${release.layer}`,
        edits: () => [edit(user), append(release, user)],
        rule: 'crd-not-ready',
        at: [user],
        file: fileOf(release),
      })),
  };
}

const gist = ({ rule, message, object }: Finding): string => JSON.stringify([rule, message, object]);
const planted = new Map<string, number>();

test.each(NAMES)('each fault planted in %s is found where it is', async (name) => {
  const root = copyOf(name);
  const crds = loadCrds(
    REPOSITORIES[name].crds.filter((folder) => folder.startsWith('flux')).map((folder) => corpus('crds', folder)),
  );
  const builds = new Map();
  const entries = fs.existsSync(`${root}/clusters`) ? ['clusters/production'] : undefined;
  const read = () => readRepository({ root, entries, builds });
  const original = await read();
  const baseline = (await lintRepository(original, crds, { charts })).findings;
  const known = new Set(baseline.map(gist));
  const missed: unknown[] = [];

  for (const [kind, candidates] of Object.entries(
    faultsOf(withChartApis(original.fleet.clusters[0]!, charts), baseline),
  )) {
    const distinct = [...new Map(candidates.map((fault) => [fault.name, fault])).values()];
    const size = Math.min(distinct.length, FULL ? 10 : 1);
    const [sample = []] = fc.sample(fc.shuffledSubarray(distinct, { minLength: size, maxLength: size }), {
      seed: 7,
      numRuns: 1,
    });
    for (const fault of sample) {
      const edits = fault.edits();
      const before = edits.map(([file]) => [file, fs.readFileSync(file, 'utf8')] as const);
      for (const [file, change] of edits) fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));
      const findings = (await lintRepository(await read(), crds, { charts })).findings.filter(
        (finding) => !known.has(gist(finding)),
      );
      for (const [file, text] of before) fs.writeFileSync(file, text);

      const isAt = ({ file, line, object }: Finding, { id, origin }: Manifest): boolean =>
        file === (fault.file ?? origin.locate()?.file) &&
        line !== undefined &&
        object?.kind === id.kind &&
        object.name === id.name;
      if (
        !findings.some((finding) => finding.rule === fault.rule && fault.at.some((object) => isAt(finding, object)))
      ) {
        missed.push({
          kind,
          fault: fault.name,
          instead: findings.map(({ rule, file, message }) => `${rule} ${file} ${message}`).slice(0, 3),
        });
      }
      planted.set(kind, (planted.get(kind) ?? 0) + 1);
    }
  }
  expect(missed).toEqual([]);
});

test('every kind of fault was planted in several places', () => {
  if (FULL) console.log(planted);
  expect([...planted.values()].map((amount) => amount >= 2)).toEqual(Array(7).fill(true));
});
