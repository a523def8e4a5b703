import * as path from 'node:path';
import { MACHINE_SOURCES } from '../../repository/import-record';
import { withImport } from '../../repository/settings/add-import';
import type { Settings } from '../../repository/settings/settings';
import { readFileBytes, utf8Of } from '../../core/system/read';
import { isSameChartSource } from './helm/reference';

type Listing = Pick<Settings, 'folder' | 'imports'>;

/** How `cdk8s.yaml` spells an entry, if it lists it. */
export function listedAs({ folder, imports }: Listing, entry: string): string | undefined {
  return imports.find((listed) =>
    entry.startsWith('.')
      ? !MACHINE_SOURCES.includes(listed) && path.resolve(folder, listed) === path.resolve(folder, entry)
      : listed === entry,
  );
}

/** The entry whose place this one has: itself, or another version of its chart. */
export function placeOf(settings: Listing, entry: string): string | undefined {
  return listedAs(settings, entry) ?? settings.imports.findLast((listed) => isSameChartSource(listed, entry));
}

/** A later choice adds to a saved one, whose modules stay and have to be kept up to date. */
export function widened(earlier?: readonly string[], only?: readonly string[]): readonly string[] | undefined {
  return only ? [...new Set([...(earlier ?? []), ...only])] : earlier;
}

/** The settings with these entries, those that they lacked, and the text of `cdk8s.yaml` with them. */
export function planSettings(
  settings: Settings,
  entries: readonly string[],
  only?: readonly string[],
): { settings: Settings; saved: string[]; text?: string } {
  const [imports, importOnly] = [[...settings.imports], new Map(settings.importOnly)];
  const next = { ...settings, imports, importOnly };
  const saved: string[] = [];
  let text: string | undefined;
  for (const entry of settings.file === undefined ? [] : entries) {
    const [listed, place] = [listedAs(next, entry), placeOf(next, entry)];
    const earlier = place === undefined ? undefined : importOnly.get(place);
    const chosen = widened(earlier, only);
    if (listed !== undefined && String(chosen) === String(earlier)) continue;
    const [source, index] = [listed ?? entry, place === undefined ? imports.length : imports.lastIndexOf(place)];
    const value = chosen ? { source, only: chosen } : source;
    text = withImport(text ?? utf8Of(readFileBytes(settings.file!))!, value, index);
    imports[index] = source;
    if (chosen) importOnly.set(source, chosen);
    saved.push(source);
  }
  return { settings: next, saved, text };
}
