import * as fs from 'node:fs';
import * as path from 'node:path';
import type { KindDefinition } from '../core/kind';
import { defineKind, linkComponents, type StoredKind } from '../core/stored-kind';
import { isFolder } from '../core/system/paths';
import { readFileText } from '../core/system/read';
import type { Settings } from './settings/settings';

const KIND_LINE = /^const \w+ = fluxcdk\.defineKind\((\{.*\}), (component|JSON\.parse)\);\r?$/gm;
const COMPONENTS_LINE = /^const component = fluxcdk\.linkComponents\(\(\) => JSON\.parse\((".*")\)\);\r?$/m;

/** The kinds of a generated module, read without running it. There is no result if that would miss one. */
export function readStoredKinds(code: string): KindDefinition[] | undefined {
  const lines = [...code.matchAll(KIND_LINE)];
  if (lines.length === 0 || lines.length !== code.match(/^const \w+ =\s+fluxcdk\.defineKind\(/gm)?.length)
    return undefined;
  try {
    const component = linkComponents(() => JSON.parse(JSON.parse(COMPONENTS_LINE.exec(code)?.[1] ?? '')));
    const kinds = lines.map(([, stored = '', load]) => {
      return defineKind(JSON.parse(stored) as StoredKind, load === 'component' ? component : JSON.parse);
    });
    for (const { versions } of kinds) for (const version of versions) version.schema();
    return kinds;
  } catch {
    return undefined;
  }
}

/** The kinds that `fluxcdk import` has written into a project. */
export function importedKinds({ file, folder, importDirectory }: Settings): KindDefinition[] {
  const imports = path.resolve(folder, importDirectory);
  if (file === undefined || !isFolder(imports)) return [];
  const modules = fs.readdirSync(imports, { withFileTypes: true }).filter((each) => each.isFile());
  const names = modules.map(({ name }) => name).filter((name) => name.endsWith('.ts'));
  return names.sort().flatMap((name) => readStoredKinds(readFileText(path.join(imports, name))) ?? []);
}
