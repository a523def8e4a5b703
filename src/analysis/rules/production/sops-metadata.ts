import { objectAt, stringAt, valueAt, type FieldPath } from '../../../core/json';
import { CIPHERTEXT, isEncrypted } from '../../../core/manifest';
import { error, type Rule } from '../rule';

export const sopsMetadata: Rule = {
  id: 'sops-metadata',
  summary: "The build changes an object's encrypted metadata, so that it no longer decrypts.",
  *check(cluster) {
    for (const { kustomization, objects } of cluster.layers) {
      for (const object of objects) {
        const { body } = object;
        if (!isEncrypted(body) || !object.id.name.includes(CIPHERTEXT)) continue;
        // `commonMetadata` is added after decryption, unlike what kustomize adds.
        const labels = Object.keys(objectAt(body, 'metadata', 'labels') ?? {}).filter(
          (key) => valueAt(kustomization.body, 'spec', 'commonMetadata', 'labels', key) === undefined,
        );
        const fields: FieldPath[] = [
          ['metadata', 'namespace'],
          ['metadata', 'name'],
          ...labels.map((key) => ['metadata', 'labels', key]),
        ];
        const suffix = stringAt(body, 'sops', 'unencrypted_suffix');
        const field = fields.find((path) => {
          const value = stringAt(body, ...path);
          const isExempt = suffix !== undefined && String(path.at(-1)).endsWith(suffix);
          return value !== undefined && !isExempt && !(value.startsWith(CIPHERTEXT) && value.endsWith(']'));
        });
        if (!field) continue;
        const message =
          "SOPS encrypted this object's metadata too, and a target namespace, a name prefix or a label puts plain text there.\n" +
          'Flux decrypts after the build, and then fails on it.';
        yield error(object, message, {
          field,
          hint: "Encrypt it again with `--encrypted-regex '^(data|stringData)$'`.",
        });
      }
    }
  },
};
