import { hideCredentials } from '../../core/credentials';
import { SECRET, isKind } from '../../core/identity';
import {
  isObject,
  objectAt,
  setKey,
  stringAt,
  valueAt,
  withoutValue,
  type JsonObject,
  type JsonValue,
} from '../../core/json';
import { CIPHERTEXT, isEncrypted, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { isStrayValue } from '../../core/secret-values';
import { secretsInPatch, targetsSecret } from '../../core/yaml/secret-patches';
import { HELM_RELEASE } from '../../flux/kinds';

/** Stands for a secret inside a larger value. */
export const MASK = '(masked)';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A Secret inside a string: a patch, Helm values, a template. */
const SECRET_IN_TEXT = /\bkind["']?\s*:\s*["']?Secret\b|\bstringData\b/;

function holdsSecret(text: string): boolean {
  return text.includes(CIPHERTEXT) || (SECRET_IN_TEXT.test(text) && /\b(?:data|stringData)\b/.test(text));
}

/** The rest of a Secret is masked whatever it is called, since a misspelt `stringData` is as secret. */
const OPEN_FIELDS = new Set(['apiVersion', 'kind', 'metadata', 'type', 'immutable']);

/** What a chart puts into Secrets shows only in its render, and not every chart is rendered. So the key tells too. */
const PASSWORD_KEY =
  /(?:pass(?:word|wd|phrase)|token|(?:api|private|license|secret_?access)[-_]?key|client[-_]?secret)$/i;

/** An environment variable has its name beside its value. A variable or a template is no password. */
function isPassword(map: JsonObject, key: string): boolean {
  const [name, value] = [key === 'value' ? stringAt(map, 'name') : key, map[key]];
  return typeof value === 'string' && PASSWORD_KEY.test(name ?? '') && !/^(?:\$\{\w+\})?$|\{\{/.test(value);
}

/** Shorter values turn up by chance, alone or within other text. */
const [SHORTEST_COPY, SHORTEST_PART] = [6, 12];

/** Tells text that repeats a value of one of these Secrets, as kustomize's `replacements` make it do. */
export function copiesOf(secrets: readonly Manifest[]): (text: string) => boolean {
  const textsAt = ({ body }: Manifest, key: string) =>
    isEncrypted(body) ? [] : Object.values(objectAt(body, key) ?? {}).filter((value) => typeof value === 'string');
  const all = secrets.flatMap((secret) => [
    ...textsAt(secret, 'stringData'),
    ...textsAt(secret, 'data').flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
  ]);
  const values = new Set(all.map((value) => value.trim()).filter((value) => value.length >= SHORTEST_COPY));
  // A replacement may take one piece, such as the password of `user:password`.
  const pieces = new Set(
    [...values]
      .flatMap((value) => (value.includes('\n') ? [] : value.split(/[:@/=,;|]/)))
      .filter((piece) => piece.length >= SHORTEST_COPY),
  );
  // Indexed by their beginnings, so that the time does not grow with the number of Secrets.
  const long = groupBy(
    [...values].filter((value) => value.length >= SHORTEST_PART),
    (value) => value.slice(0, SHORTEST_PART),
  );
  return (text) => {
    for (let start = 0; long.size > 0 && start + SHORTEST_PART <= text.length; start++) {
      if (long.get(text.slice(start, start + SHORTEST_PART))?.some((value) => text.startsWith(value, start)))
        return true;
    }
    return values.has(text.trim()) || pieces.has(text.trim());
  };
}

function mapValues(map: JsonObject, change: (value: JsonValue, key: string) => JsonValue): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}

/** An object's body as it may be shown. A Secret may also lie within another object. */
export function masked(body: JsonObject, isCopy: (text: string) => boolean): JsonValue {
  const hideValues = (value: JsonValue) =>
    isObject(value) && !Object.entries(value).some((entry) => isStrayValue(...entry))
      ? mapValues(value, () => MASK)
      : MASK;
  const values = body.kind === HELM_RELEASE.kind ? objectAt(body, 'spec', 'values') : undefined;
  const visit = (value: JsonValue, isHelmValue = false): JsonValue => {
    if (typeof value === 'string') return holdsSecret(value) || isCopy(value) ? MASK : hideCredentials(value);
    if (Array.isArray(value)) return value.map((item) => visit(item, isHelmValue));
    if (!isObject(value)) return value;
    const isSecret = value.kind === SECRET.kind;
    return mapValues(value, (item, key) => {
      if (isSecret && (value === body ? !OPEN_FIELDS.has(key) : key === 'data' || key === 'stringData'))
        return hideValues(item);
      if (isHelmValue && isPassword(value, key)) return MASK;
      const isSecretPatch =
        key === 'patch' && (targetsSecret(value.target) || secretsInPatch(item, value.target, () => true).length > 0);
      return isSecretPatch || (key === LAST_APPLIED && body.kind === SECRET.kind)
        ? MASK
        : visit(item, isHelmValue || item === values);
    });
  };
  return visit(body);
}

/**
 * An object's body with all that is only notation taken out: SOPS's own bookkeeping, and the choice between a
 * Secret's `data` and `stringData`, where `other` makes that choice differently.
 */
export function comparableBody({ id, body }: Manifest, other: Manifest): JsonObject {
  if (isEncrypted(body)) return withoutValue(body, ['sops']);
  const [own, others] = [objectAt(body, 'stringData'), objectAt(other.body, 'stringData')];
  const encoded = objectAt(body, 'data');
  if (!isKind(id, SECRET) || !encoded || !(own ?? others) || isEncrypted(other.body)) return body;

  const [data, stringData]: [JsonObject, JsonObject] = [{}, { ...own }];
  for (const [key, value] of Object.entries(encoded)) {
    if (Object.hasOwn(stringData, key)) continue;
    if (valueAt(others, key) === undefined || typeof value !== 'string') setKey(data, key, value);
    else setKey(stringData, key, Buffer.from(value, 'base64').toString());
  }
  const filled = Object.entries({ data, stringData }).filter(([, map]) => Object.keys(map).length > 0);
  return { ...withoutValue(body, ['data']), ...Object.fromEntries(filled) };
}
