import { CONFIG_MAP, SECRET, isKind } from '../core/identity';
import { isObject, stringAt, type FieldPath, type JsonObject, type JsonValue } from '../core/json';
import { CIPHERTEXT, isEncrypted, type Manifest } from '../core/manifest';
import { SUBSTITUTE_KEY } from './substitution';

export function isDecryptionDisabled(body: JsonObject): boolean {
  return stringAt(body, 'metadata', 'annotations', 'kustomize.toolkit.fluxcd.io/decrypt') === 'disabled';
}

/**
 * The first encrypted value that may hold a `$` when Flux substitutes, which it does after it decrypts. Base64 has none.
 * `build` in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
 */
export function encryptedText({ id, body }: Manifest): FieldPath | undefined {
  if (!isEncrypted(body) || isDecryptionDisabled(body)) return undefined;
  // The exemption may be encrypted itself, and the key has no other use.
  if (['labels', 'annotations'].some((map) => stringAt(body, 'metadata', map, SUBSTITUTE_KEY)?.startsWith(CIPHERTEXT)))
    return undefined;
  const base64 = isKind(id, SECRET) ? 'data' : isKind(id, CONFIG_MAP) ? 'binaryData' : undefined;
  const find = (value: JsonValue, field: FieldPath): FieldPath | undefined => {
    if (typeof value === 'string')
      return value.startsWith(CIPHERTEXT) && value.endsWith('type:str]') ? field : undefined;
    for (const [step, item] of Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : []) {
      const isText =
        field.length > 0 || ![base64, 'sops', 'apiVersion', 'kind', 'type', 'metadata'].includes(String(step));
      const found = isText ? find(item, [...field, step]) : undefined;
      if (found) return found;
    }
    return undefined;
  };
  return find(body, []);
}

/** Whether SOPS leaves a field unencrypted by the document's own settings. Plain text in any other fails to decrypt. */
export function staysPlain(body: JsonObject, field: readonly string[]): boolean {
  const suffixed = (suffix: string): boolean => field.some((key) => key.endsWith(suffix));
  const matched = (pattern: string): boolean => {
    // JavaScript has no inline flags, and `(?i)` is the one in use.
    const regex = new RegExp(pattern.replace(/^\(\?i\)/, ''), pattern.startsWith('(?i)') ? 'i' : '');
    return field.some((key) => regex.test(key));
  };
  const settings: Record<string, (value: string) => boolean> = {
    encrypted_regex: (pattern) => !matched(pattern),
    unencrypted_regex: matched,
    encrypted_suffix: (suffix) => !suffixed(suffix),
    unencrypted_suffix: suffixed,
  };
  try {
    return Object.entries(settings).some(([name, test]) => {
      const value = stringAt(body, 'sops', name);
      return value ? test(value) : false;
    });
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}
