import { CONFIG_MAP, SECRET, isKind } from '../../../core/identity';
import { objectAt, type FieldPath } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';

export interface DataEntry {
  readonly field: FieldPath;
  readonly key: string;
  /** As the file has it. */
  readonly written: string;
  /** With base64 undone. */
  readonly content: string;
}

/** The entries of a Secret or a ConfigMap, before substitution. */
export function dataEntries(object: Manifest): DataEntry[] {
  const isSecret = isKind(object.id, SECRET);
  if (!isSecret && !isKind(object.id, CONFIG_MAP)) return [];
  return ['data', 'stringData'].flatMap((map) =>
    Object.entries(objectAt((object.written ?? object).body, map) ?? {}).map(([key, value]) => {
      const written = typeof value === 'object' ? '' : String(value);
      const isBase64 = isSecret && map === 'data' && /^[\w+/=\s]*$/.test(written);
      return {
        field: [map, key],
        key,
        written,
        content: isBase64 ? Buffer.from(written, 'base64').toString() : written,
      };
    }),
  );
}
