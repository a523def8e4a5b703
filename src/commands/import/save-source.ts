import * as path from 'node:path';
import { withImport } from '../../repository/settings/add-import';
import type { Settings } from '../../repository/settings/settings';
import { readFileBytes, utf8Of } from '../../core/system/read';
import { isSameChartSource } from './helm/reference';

const KEYWORDS = ['flux', 'cluster'];

/** The entries that `cdk8s.yaml` lacks, and its text with them. A chart replaces its other version. */
export function planSettings(settings: Settings, entries: readonly string[]): { saved: string[]; text?: string } {
  const { file, folder } = settings;
  const imports = [...settings.imports];
  const saved: string[] = [];
  let text: string | undefined;
  for (const entry of entries) {
    const isSame = (listed: string): boolean =>
      entry.startsWith('.')
        ? !KEYWORDS.includes(listed) && path.resolve(folder, listed) === path.resolve(folder, entry)
        : listed === entry;
    if (file === undefined || imports.some(isSame)) continue;
    const other = imports.findLastIndex((listed) => isSameChartSource(listed, entry));
    const index = other >= 0 ? other : imports.length;
    text = withImport(text ?? utf8Of(readFileBytes(file))!, entry, index);
    imports[index] = entry;
    saved.push(entry);
  }
  return { saved, text };
}
