import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { variablesUsed } from '../../../flux/substitution';
import type { Variables } from '../../../flux/substitution-variables';
import type { ClusterModel } from '../../../core/fleet';
import { SECRET, isKind } from '../../../core/identity';
import { stringAt, valueAt } from '../../../core/json';
import { CIPHERTEXT, manifestOf, type Manifest } from '../../../core/manifest';
import { patchedSecrets, type Selects } from '../../../core/yaml/secret-patches';
import { error, warning, type Rule } from '../rule';
import { dataEntries, type DataEntry } from './ciphertext';
import { analyse } from './substitutions';

const CREDENTIAL = /(?:pass(?:word|wd|phrase)?|token|secret|credentials?|key|identity|dockerconfigjson|dockercfg)$/i;

export const plainSecret: Rule = {
  id: 'plain-secret',
  summary: 'A Secret would be committed with its data in the clear.',
  *check(cluster, { shared }) {
    const { variables } = shared(analyse);
    const byKustomization = new Map([...variables].map(([layer, own]) => [layer.kustomization.key, own]));
    for (const [layer, around] of variables) {
      for (const object of layer.objects) {
        const isSecret = isKind(object.id, SECRET);
        const all = isSecret ? dataEntries(object) : patchEntries(object, cluster);
        // A Kustomization's own variables are substituted into what its patches bring.
        const own = byKustomization.get(object.key);
        const entries = all.filter((entry) => isPlain(entry, object, own ? [around, own] : [around]));
        if (entries.length === 0) continue;
        // Hand-written repositories also keep harmless settings in Secrets, and a remote base is not theirs to encrypt.
        const isRemote = cluster.unseen.some((unseen) => unseen.layer === layer.name && unseen.cause === 'remote-base');
        const credential = entries.find(({ key, content }) => isCredential(key, content));
        const report = object.declared || (credential && !isRemote) ? error : warning;
        const how = object.declared ? 'add it with SopsFile' : 'set `spec.decryption`';
        const what = isSecret ? 'This Secret holds plain data' : 'This patch gives a Secret plain data';
        yield report(object, `${what}, which anyone who can read the repository can read.`, {
          field: (credential ?? entries[0])?.field,
          hint: `Encrypt ${isSecret ? 'it' : 'the Secret'} with SOPS and ${how}, or let an operator make it. If nothing in it is secret, waive this rule.`,
        });
      }
    }
  },
};

/** The entries that a Kustomization's patches, or a release's post-renderers, put into Secrets. */
function patchEntries(object: Manifest, { objects }: ClusterModel): DataEntry[] {
  const isRelease = isKind(object.id, HELM_RELEASE);
  if (!isRelease && !isKind(object.id, KUSTOMIZATION)) return [];
  const field = isRelease ? ['spec', 'postRenderers'] : ['spec'];
  const selects: Selects = (target) => objects.ofKind(SECRET).some(({ id }) => id.name === stringAt(target, 'name'));
  return patchedSecrets(valueAt((object.written ?? object).body, ...field), selects, field).flatMap((patch) =>
    dataEntries(manifestOf({ ...patch.secret, apiVersion: 'v1', kind: SECRET.kind }, object.origin))
      .filter(({ key }) => key !== '$patch')
      .map((entry) => ({ ...entry, written: entry.written.replaceAll('$${', '${'), field: patch.field })),
  );
}

function isPlain({ key, written, content }: DataEntry, { body }: Manifest, scopes: readonly Variables[]): boolean {
  const suffix = stringAt(body, 'sops', 'unencrypted_suffix');
  if (content.trim() === '' || content.includes(CIPHERTEXT) || (suffix && key.endsWith(suffix))) return false;
  const names = variablesUsed(written);
  // Text around a value that comes from elsewhere is a template, such as a URL with a password in it.
  const isTemplate = ({ defined, open, runs }: Variables): boolean =>
    runs !== 'no' && names.some((name) => (defined.has(name) ? defined.get(name)?.value === undefined : open));
  if (scopes.some(isTemplate)) return false;
  const isInRepository = (name: string): boolean => scopes.some(({ defined }) => defined.get(name)?.value);
  return !/^(?:\$\{\w+\})+$/.test(written.trim()) || names.some(isInRepository);
}

function isCredential(key: string, content: string): boolean {
  if (content.includes('PRIVATE KEY-----')) return true;
  return CREDENTIAL.test(key) && !/pub(?:lic)?[-_.]?key/i.test(key) && !/\{\{|\$\{/.test(content);
}
