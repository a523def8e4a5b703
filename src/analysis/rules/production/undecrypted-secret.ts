import { isDecryptionDisabled } from '../../../flux/sops';
import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { SECRET, isKind } from '../../../core/identity';
import { objectAt } from '../../../core/json';
import { CIPHERTEXT, isEncrypted, type Manifest } from '../../../core/manifest';
import type { Catalog } from '../../../kubernetes/catalog';
import { error, warning, type Problem, type Rule } from '../rule';
import { schemaAt } from '../validation/api-version';
import { dataEntries } from './ciphertext';
import { isSpecInDoubt } from './doubts';

export const undecryptedSecret: Rule = {
  id: 'undecrypted-secret',
  summary: 'SOPS ciphertext is in a layer that does not decrypt it.',
  *check(cluster, { catalog }) {
    for (const layer of cluster.layers) {
      const decrypts = objectAt(layer.kustomization.body, 'spec', 'decryption') !== undefined;
      for (const object of layer.objects) {
        if (isDecryptionDisabled(object.body)) continue;
        const problem =
          withoutSopsBlock(object) ?? (decrypts ? undefined : withoutDecryption(object, layer, cluster, catalog));
        if (problem) yield problem;
      }
    }
  },
};

function withoutSopsBlock(object: Manifest): Problem | undefined {
  if (isEncrypted(object.body)) return undefined;
  const entry = dataEntries(object).find(({ written }) => written.startsWith(CIPHERTEXT));
  const message = 'This value is SOPS ciphertext, but the document has no `sops` block, so Flux cannot decrypt it.';
  return entry && error(object, message, { field: entry.field, hint: 'Commit the whole file as `sops` wrote it.' });
}

function withoutDecryption(
  object: Manifest,
  layer: LayerModel,
  cluster: ClusterModel,
  catalog: Catalog,
): Problem | undefined {
  const isSecret = isKind(object.id, SECRET);
  const isWhole = isEncrypted(object.body);
  const entry =
    isSecret && !isWhole ? dataEntries(object).find(({ content }) => content.includes(CIPHERTEXT)) : undefined;
  if (!isWhole && !entry) return undefined;

  // An operator's own kind may hold ciphertext for that operator to decrypt, and so may a file that a pod mounts.
  const schema = schemaAt(object, catalog);
  if (schema?.properties?.sops || object.id.kind === 'SopsSecret') return undefined;
  const isCertain = isWhole ? isSecret || schema !== undefined : entry?.content.startsWith(CIPHERTEXT);

  const file = object.origin.locate()?.file ?? 'The file';
  const effect = isWhole && isSecret ? 'Flux refuses to apply the layer' : 'the ciphertext itself would be applied';
  const message = `${file} holds SOPS ciphertext, but layer ${layer.name} has no \`decryption\`, so ${effect}.`;
  const hint = object.declared
    ? 'Give the Cluster a `decryption`, and put the file in a Layer with SopsFile.'
    : "Set `spec.decryption` on the layer's own Kustomization: it is not inherited.";
  return (isCertain && !isSpecInDoubt(cluster, layer) ? error : warning)(object, message, {
    field: entry?.field,
    hint,
  });
}
