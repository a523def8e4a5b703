import { KUSTOMIZATION } from '../../flux/kinds';
import { SUBSTITUTE_KEY } from '../../flux/substitution';
import { isSubstitutionDisabled } from '../../flux/substitution-object';
import { CRD, SECRET, isKind } from '../../core/identity';
import { isObject, jsonEquals, listAt, stringAt, type FieldPath, type JsonValue } from '../../core/json';
import { isEncrypted, type Manifest } from '../../core/manifest';
import { formatOrigin } from '../../core/origin';
import { error, warning, type Rule } from './rule';

const DECRYPT_KEY = `${KUSTOMIZATION.group}/decrypt`;
const CIPHERTEXT = 'ENC[AES256_GCM,data:';
/** `$$` is matched so that it is passed over: `$${NAME}` is how one writes a literal for Flux. */
const VARIABLE = /\$\$|\$\{#?([A-Za-z_]\w*)(?=[}:=#%/^,])/g;
const SCRIPT_FILE = /\.(sh|bash|zsh|ps1|js|mjs|ts|groovy|tf)$/;

interface Text {
  readonly text: string;
  readonly field: FieldPath;
}

/** The strings and keys in a value that contain `part`. */
function* textsWith(part: string, value: JsonValue, field: FieldPath = []): Iterable<Text> {
  if (typeof value === 'string' && value.includes(part)) yield { text: value, field };
  if (typeof value !== 'object' || value === null) return;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (typeof step === 'string' && step.includes(part)) yield { text: step, field: [...field, step] };
    if (typeof child === 'object' || (typeof child === 'string' && child.includes(part))) {
      yield* textsWith(part, child, [...field, step]);
    }
  }
}

function encryptedField({ id, body }: Manifest): FieldPath | undefined {
  if (isEncrypted(body)) return ['sops'];
  for (const { text, field } of textsWith(CIPHERTEXT, body)) if (text.startsWith(CIPHERTEXT)) return field;
  if (!isKind(id, SECRET)) return undefined;
  // Flux also decrypts an entry of a Secret that is a whole SOPS file.
  for (const map of ['data', 'stringData']) {
    for (const [key, value] of Object.entries(isObject(body[map]) ? body[map] : {})) {
      if (typeof value !== 'string') continue;
      if ((map === 'data' ? Buffer.from(value, 'base64') : value).includes(CIPHERTEXT)) return [map, key];
    }
  }
  return undefined;
}

const applyCiphertext: Rule = {
  id: 'apply-ciphertext',
  summary: 'An object given to `apply` is still encrypted with SOPS.',
  *check(cluster) {
    for (const object of cluster.objects) {
      const field =
        stringAt(object.body, 'metadata', 'annotations', DECRYPT_KEY) === 'disabled'
          ? undefined
          : encryptedField(object);
      if (!field) continue;
      yield error(object, 'It is encrypted with SOPS. Only Flux decrypts, so the cluster would get the ciphertext.', {
        field,
        hint:
          'Leave it to Flux, or run `sops decrypt <file> | fluxcdk apply -`. ' +
          `If ciphertext is what the cluster needs, annotate it with ${DECRYPT_KEY}: disabled.`,
      });
    }
  },
};

/** Text in which `${…}` is at home: a schema's prose, and what a Kustomization itself substitutes later. */
function isLiteral({ id }: Manifest, field: FieldPath): boolean {
  if (isKind(id, CRD)) return field.includes('openAPIV3Schema');
  if (field[0] === 'metadata' && field[2] === 'kubectl.kubernetes.io/last-applied-configuration') return true;
  return isKind(id, KUSTOMIZATION) && field[0] === 'spec' && (field[1] === 'patches' || field[1] === 'images');
}

function isScript({ body }: Manifest, { text, field }: Text): boolean {
  const [parent, last] = [field.at(-2), field.at(-1)];
  if (text.trimStart().startsWith('#!') || last === 'script' || SCRIPT_FILE.test(String(last))) return true;
  if (parent !== 'command' && parent !== 'args') return false;
  // Kubernetes expands only `$(NAME)`, so without a shell an argument's `${NAME}` is Flux's.
  const words = ['command', 'args'].flatMap((list) => listAt(body, ...field.slice(0, -2), list));
  return text.includes('\n') || words.some((word) => typeof word === 'string' && /^-[a-z]*c[a-z]?$/.test(word));
}

export const applyVariable: Rule = {
  id: 'apply-variable',
  summary: 'An object given to `apply` still holds a variable that only Flux would substitute.',
  *check(cluster) {
    const hint =
      `Substitute it first, as with \`flux envsubst\`. If the text is meant as it is, annotate the object with ` +
      `${SUBSTITUTE_KEY}: disabled, or pass --allow-variables.`;
    for (const object of cluster.objects) {
      if (isSubstitutionDisabled(object.body)) continue;
      for (const found of textsWith('${', object.body)) {
        const { text, field } = found;
        const name = [...text.matchAll(VARIABLE)].find((match) => match[1])?.[1];
        if (name === undefined || isLiteral(object, field)) continue;
        // What looks like a name in a Secret may be part of a password.
        const variable = isKind(object.id, SECRET) ? '${…}' : `\${${name}}`;
        yield isScript(object, found)
          ? warning(object, `This script is applied with its ${variable} as it is. Flux may have substituted it.`, {
              field,
              hint,
            })
          : error(
              object,
              `${variable} is a variable that only Flux substitutes, so the cluster would get it as text.`,
              { field, hint },
            );
      }
    }
  },
};

const applyDuplicate: Rule = {
  id: 'apply-duplicate',
  summary: '`apply` is given two different manifests for one object.',
  *check(cluster) {
    for (const [first, ...others] of cluster.objects.byIdentity()) {
      for (const other of others.filter(({ body }) => first.id.name !== '' && !jsonEquals(body, first.body))) {
        const message = `${formatOrigin(first.origin)} has another manifest for it, and one would overwrite the other.`;
        yield error(other, message, { hint: 'Keep one. In `dist/`, each cluster has a file of its own.' });
      }
    }
  },
};

const applyGeneratedName: Rule = {
  id: 'apply-generated-name',
  summary: 'An object given to `apply` has `generateName` in place of a name.',
  *check(cluster) {
    for (const object of cluster.objects) {
      const field = ['metadata', 'generateName'];
      if (object.id.name !== '' || !stringAt(object.body, ...field)) continue;
      yield error(object, 'An apply finds objects by name, so generateName cannot stand in for one.', { field });
    }
  },
};

/** What the server would take, or only refuse once other objects are in, but `apply` must not send. */
export const applyRules: readonly Rule[] = [applyCiphertext, applyVariable, applyDuplicate, applyGeneratedName];
