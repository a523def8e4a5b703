import { KUSTOMIZATION } from '../../flux/kinds';
import { isDecryptionDisabled } from '../../flux/sops';
import { SUBSTITUTE_KEY } from '../../flux/substitution';
import { isSubstitutionDisabled } from '../../flux/substitution-object';
import { CRD, SECRET, isKind } from '../../core/identity';
import { jsonEquals, listAt, stringAt, textsIn, type FieldPath, type Text } from '../../core/json';
import { isEncrypted, type Manifest } from '../../core/manifest';
import { formatOrigin } from '../../core/origin';
import { defineRule } from '../../core/rule';
import { dataEntries } from './production/ciphertext';
import { error, warning, type Rule } from './rule';

const DECRYPT_KEY = `${KUSTOMIZATION.group}/decrypt`;
const CIPHERTEXT = 'ENC[AES256_GCM,data:';
/** `$$` is matched so that it is passed over: `$${NAME}` is how one writes a literal for Flux. */
const VARIABLE = /\$\$|\$\{#?([A-Za-z_]\w*)(?=[}:=#%/^,])/g;
const SCRIPT_FILE = /\.(sh|bash|zsh|ps1|js|mjs|ts|groovy|tf)$/;

function encryptedField(object: Manifest): FieldPath | undefined {
  const { id, body } = object;
  if (isEncrypted(body)) return ['sops'];
  const [value] = textsIn(body, (text) => text.startsWith(CIPHERTEXT));
  if (value || !isKind(id, SECRET)) return value?.field;
  // Flux also decrypts an entry of a Secret that is a whole SOPS file.
  return dataEntries(object).find(({ content }) => content.includes(CIPHERTEXT))?.field;
}

const applyCiphertext: Rule = {
  id: 'apply-ciphertext',
  summary: 'An object given to `apply` is still encrypted with SOPS.',
  *check(cluster) {
    for (const object of cluster.objects) {
      const field = encryptedField(object);
      if (!field || isDecryptionDisabled(object.body)) continue;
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
      for (const found of textsIn(object.body, (text) => text.includes('${'))) {
        const { text, field } = found;
        const name = [...text.matchAll(VARIABLE)].find((match) => match[1])?.[1];
        if (name === undefined || isLiteral(object, field)) continue;
        // What looks like a name in a Secret may be part of a password.
        const variable = isKind(object.id, SECRET) ? '${…}' : `\${${name}}`;
        const mayBeMeant = isScript(object, found);
        const message = mayBeMeant
          ? `This script is applied with its ${variable} as it is. Flux may have substituted it.`
          : `${variable} is a variable that only Flux substitutes, so the cluster would get it as text.`;
        yield (mayBeMeant ? warning : error)(object, message, { field, hint });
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

export const applyKustomize = defineRule({
  id: 'apply-kustomize',
  summary: 'A file is input for kustomize, and has to be built first.',
});

/** What the server would take, or only refuse once other objects are in, but `apply` must not send. */
export const applyRules: readonly Rule[] = [applyCiphertext, applyVariable, applyDuplicate, applyGeneratedName];
