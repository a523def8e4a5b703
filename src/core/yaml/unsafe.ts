import type { FieldPath, JsonValue } from '../json';
import type { Scalar } from './scalars';
import { NEVER_BLOCK } from './syntax/refold';

export interface Unsafe {
  readonly field: FieldPath;
  /** A sentence that quotes no value. */
  readonly reason: string;
}

// kustomize turns each object into JSON and reads that as YAML. Go's JSON leaves these characters raw.
const FRAGILE = /[\x7f-\x9f\ufffe\uffff\p{Surrogate}]/u;
/** YAML's limit on a key, which counts its quotes and escapes. */
const LONGEST_KEY = 1024;

/** What kustomize corrupts or rejects, however it is quoted. */
export function findUnsafe(body: JsonValue): Unsafe[] {
  return findFaults(body, keyFault, (value) => (typeof value === 'string' ? characterFault(value, 'text') : undefined));
}

/** What Flux corrupts or rejects when it reads an object back after substitution, even if it holds no variable. */
export function findUnsafeToSubstitute(body: JsonValue): Unsafe[] {
  return findFaults(body, rereadFault, rereadFault);
}

function findFaults(
  body: JsonValue,
  checkKey: (key: string) => string | undefined,
  checkValue: (value: Scalar) => string | undefined,
): Unsafe[] {
  const found: Unsafe[] = [];
  const path: (string | number)[] = [];
  const report = (reason: string | undefined): void => {
    if (reason) found.push({ field: [...path], reason });
  };
  const visit = (value: JsonValue | undefined): void => {
    if (typeof value !== 'object' || value === null) return report(checkValue(value ?? null));
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) {
        path.push(index);
        visit(value[index]);
        path.pop();
      }
      return;
    }
    for (const key of Object.keys(value)) {
      path.push(key);
      report(checkKey(key));
      visit(value[key]);
      path.pop();
    }
  };
  visit(body);
  return found;
}

function keyFault(key: string): string | undefined {
  if (key === '<<') return 'kustomize takes the key `<<` for a YAML merge, even in quotes.';
  if (key.length > LONGEST_KEY / 8 && goJsonLength(key) > LONGEST_KEY) {
    return `kustomize rejects a key of more than ${LONGEST_KEY} characters, counted as JSON.`;
  }
  return characterFault(key, 'key');
}

function rereadFault(value: Scalar): string | undefined {
  if (typeof value === 'bigint' && String(Number(value)) !== String(value)) {
    return 'Post-build substitution rounds an integer beyond 2^53, such as this one.';
  }
  // Go writes such text as a `|` block that it cannot read. Trailing spaces and escapes make it use quotes instead.
  if (typeof value === 'string' && value.startsWith('\t') && value.includes('\n') && !NEVER_BLOCK.test(value)) {
    return 'Post-build substitution fails on text of several lines that starts with a tab.';
  }
  return undefined;
}

function goJsonLength(text: string): number {
  return Array.from(JSON.stringify(text).replace(/[<>&\u2028\u2029]/g, '\\u0000')).length;
}

function characterFault(text: string, what: 'key' | 'text'): string | undefined {
  const code = FRAGILE.exec(text)?.[0].charCodeAt(0);
  if (code === undefined) return undefined;
  const name = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  if (code >= 0xd800 && code <= 0xdfff) return `The ${what} holds half of a surrogate pair, which UTF-8 cannot encode.`;
  return `The ${what} holds ${name}, which kustomize ${code === 0x85 ? 'takes for a line break and changes' : 'rejects'}.`;
}
