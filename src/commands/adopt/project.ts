import * as path from 'node:path';
import { printKindModule } from '../import/kind-module';
import { IGNORE_FILE } from '../../flux/ignore';
import { isFluxGroup } from '../../flux/api-versions';
import { groupBy } from '../../core/object-set';
import { CRD, formatKind, isKind } from '../../core/identity';
import { formatJson, listAt, objectAt, stringAt, type JsonObject } from '../../core/json';
import type { KindDefinition } from '../../core/kind';
import type { Manifest } from '../../core/manifest';
import { memoize } from '../../core/memoize';
import { IMPORT_RECORD, digestOf, formatRecord } from '../../repository/import-record';
import { projectFiles } from '../init/files';
import { withLines, withPackageFields } from '../init/merge';
import { textOf, typeOf, type Files } from '../../repository/files';
import { definitionOfCrd } from '../../kubernetes/crd';
import { toPosix } from '../../core/system/paths';
import { emitDocument, emitManifests } from '../../core/yaml/emit';
import { parseYaml } from '../../core/yaml/read';
import { SETTINGS_FILE } from '../../repository/settings/settings';
import { Classes } from './code/classes';
import { writeProgram } from './code/program';
import { STYLE, format } from './code/source-file';
import type { Places } from './places';
import type { ClusterPlan } from './plan/model';

export type Tree = Map<string, string | Uint8Array>;

export interface ProjectSettings {
  readonly fluxcdk: string;
  readonly root: string;
  readonly repository: Files;
  readonly places: Places;
  readonly crds: readonly Manifest[];
}

/** One CRD for each kind. A project has one set of imports, so it should serve what the objects of all clusters use. */
export function chooseCrds(
  candidates: readonly Manifest[],
  objects: readonly Manifest[],
  upgrade: boolean,
): Manifest[] {
  const byKind = groupBy(objects, ({ id }) => formatKind(id));
  const crds = groupBy(
    candidates.filter(({ id }) => isKind(id, CRD)),
    ({ id }) => id.name,
  );
  return [...crds.values()].flatMap((same) => {
    const [group = '', kind = ''] = [['group'], ['names', 'kind']].map((field) =>
      stringAt(same[0].body, 'spec', ...field),
    );
    const servesAll = ({ body }: Manifest): boolean =>
      (byKind.get(formatKind({ group, kind })) ?? []).every(({ version }) =>
        listAt(body, 'spec', 'versions').some((each) => stringAt(each, 'name') === version),
      );
    if (!isFluxGroup(group)) return same.find(servesAll) ?? same[0];
    // An upgrade aims at the bundled Flux, whatever the repository runs now.
    return upgrade ? [] : (same.find(servesAll) ?? []);
  });
}

export function definitionsOf(crds: readonly Manifest[]): Map<KindDefinition, Manifest> {
  const usable = crds
    .filter(({ id }) => isKind(id, CRD))
    .map((crd) => [definitionOfCrd(crd.body).definition, crd] as const);
  return new Map(usable.flatMap(([definition, crd]) => (definition?.versions.length ? [[definition, crd]] : [])));
}

/** The project's settings, with those that the repository had for lint. */
function withSettings(existing: Uint8Array | undefined, wanted: string): string {
  const [before, after] = [existing ?? '', wanted].map(readSettings) as [JsonObject, JsonObject];
  const imports = [before, after].flatMap((each) => listAt(each, 'fluxcdk', 'imports'));
  const fluxcdk = { ...objectAt(before, 'fluxcdk'), ...(imports.length > 0 && { imports }) };
  return emitDocument({ ...before, ...after, ...(Object.keys(fluxcdk).length > 0 && { fluxcdk }) });
}

export function readSettings(content: string | Uint8Array): JsonObject {
  return objectAt(parseYaml(content, SETTINGS_FILE, { dialect: 'kustomize' }).documents[0]?.value) ?? {};
}

export type ProjectWriter = (clusters: readonly ClusterPlan[]) => Promise<Tree>;

/** It is asked again once the waivers are known, so it remembers what takes time. */
export function projectWriter({ fluxcdk, root, repository, places, crds }: ProjectSettings): ProjectWriter {
  const definitions = definitionsOf(crds);
  const [formatted, modules] = [memoize(format), new Map<string, string>()];
  return async (clusters) => {
    const classes = new Classes([...definitions.keys()]);
    const contentOf = (file: string) => (typeOf(repository, file) === 'file' ? repository.read(file) : undefined);
    const read = (shown: string) => contentOf(toPosix(path.relative(root, path.resolve(shown))));
    const { code, assets } = writeProgram(clusters, { folder: places.code, classes, read });
    const tree: Tree = new Map([...assets, ...clusters.flatMap(({ files }) => [...files])]);
    for (const [file, text] of code) tree.set(file, await formatted(text));

    const imports: string[] = [];
    for (const [module, kinds] of classes.imported) {
      if (!modules.has(module)) modules.set(module, printKindModule(kinds));
      tree.set(`imports/${module}.ts`, modules.get(module) as string);
      const source = `${places.code}/crds/${module}.yaml`;
      tree.set(source, emitManifests(kinds.flatMap((kind) => definitions.get(kind) ?? [])));
      imports.push(`./${source}`);
    }

    const stamps = imports.map((source) => [source, { digest: digestOf([tree.get(source.slice(2))!]) }]);
    if (stamps.length > 0) tree.set(IMPORT_RECORD, formatRecord(Object.fromEntries(stamps)));

    const scaffold = projectFiles({ name: path.basename(root), fluxcdk, imports: imports.sort() });
    for (const [file, text] of Object.entries(scaffold)) {
      const existing = contentOf(file);
      if (file === SETTINGS_FILE) tree.set(file, withSettings(existing, text));
      else if (existing && file === 'package.json') tree.set(file, withPackageFields(textOf(existing), text, file));
      else if (existing && /^\.git[^/]*$/.test(file)) tree.set(file, withLines(textOf(existing), text));
      else tree.set(file, text);
    }
    const hasStyle = [...repository.list('').keys()].some((file) => /^\.?prettier(rc|\.config)/.test(file));
    if (!hasStyle) tree.set('.prettierrc', formatJson(STYLE));
    if (places.sourceIgnore) tree.set(IGNORE_FILE, places.sourceIgnore);
    return tree;
  };
}
