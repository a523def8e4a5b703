import { FluxcdkError } from '../../core/errors';
import { isObject, objectAt, parseJson, stringAt, valueAt, type JsonObject } from '../../core/json';

const DEPENDENCIES = ['dependencies', 'devDependencies'];

function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

/** A file of patterns, followed by those of `wanted` that it lacks. */
export function withLines(existing: string, wanted: string): string {
  const bare = (line: string): string => line.trim().replace(/^\/|\/$/g, '');
  const present = new Set(existing.split('\n').map(bare));
  const missing = wanted.split('\n').filter((line) => line !== '' && !line.startsWith('#') && !present.has(bare(line)));
  if (missing.length === 0) return existing;
  const gap = existing === '' || existing.endsWith('\n') ? [] : [''];
  return existing + [...gap, ...missing, ''].join(lineEndOf(existing));
}

/** A package.json with the scripts, dependencies and settings that it lacks. What it has stays as it is. */
export function withPackageFields(existing: string, wanted: string, file: string): string {
  const before = parsePackage(existing, file);
  const additions = JSON.parse(wanted) as JsonObject;
  const has = (section: string, key: string): boolean => {
    if (DEPENDENCIES.includes(section)) return DEPENDENCIES.some((any) => valueAt(before, any, key) !== undefined);
    // `npm init` leaves a test script that only fails.
    return stringAt(before, section, key)?.startsWith('echo "Error: no test specified"') === false;
  };

  const after = { ...before };
  for (const section of ['scripts', ...DEPENDENCIES]) {
    const missing = Object.entries(objectAt(additions, section) ?? {}).filter(([key]) => !has(section, key));
    if (missing.length > 0) after[section] = { ...objectAt(before, section), ...Object.fromEntries(missing) };
  }
  if (additions.jest && !before.jest) after.jest = additions.jest;
  if (JSON.stringify(after) === JSON.stringify(before)) return existing;
  const indent = /^[ \t]+(?=")/m.exec(existing)?.[0] ?? '  ';
  const mark = existing.startsWith('\ufeff') ? '\ufeff' : '';
  return `${mark}${JSON.stringify(after, undefined, indent)}\n`.replaceAll('\n', lineEndOf(existing));
}

export function parsePackage(text: string, file: string): JsonObject {
  const value = parseJson(text.replace(/^\uFEFF/, ''));
  if (isObject(value)) return value;
  throw new FluxcdkError(`${file} is not a JSON object, so nothing can be added to it. Mend it first.`);
}
