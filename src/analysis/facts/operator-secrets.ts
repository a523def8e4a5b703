import { CONFIG_MAP, SECRET, formatKind, isKind, type ObjectId } from '../../core/identity';
import { listAt, stringAt, valueAt, type JsonValue } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { isKnownGroup } from '../../flux/reference-fields';
import { isBuiltIn } from './kinds';
import { objectsMadeBy } from './provisions';

const HAS_CREDENTIALS = /(?:User|Cluster|Database|DB)$/;
/** The annotations with which Reflector and kubernetes-replicator copy an object into other namespaces. */
const COPIED = /emberstack\.com\/reflection-auto-enabled|mittwald\.de\/replicate-to/;

/** Which Secrets and ConfigMaps an operator may make for an object, where no manifest names them in full. */
export function secretsOfOperator(object: Manifest): ((target: ObjectId) => boolean) | undefined {
  const { id, body, declared } = object;
  // Which namespaces it fills depends on their labels in the cluster.
  if (formatKind(id) === 'ClusterExternalSecret.external-secrets.io') {
    const named = stringAt(body, 'spec', 'externalSecretSpec', 'target', 'name');
    const name = named ?? stringAt(body, 'spec', 'externalSecretName') ?? id.name;
    return (target) => isKind(target, SECRET) && target.name === name;
  }
  // An app lists what comes from elsewhere.
  if (declared) return undefined;
  if (formatKind(id) === 'ClusterPolicy.kyverno.io') {
    const rules = listAt(body, 'spec', 'rules');
    return (target) => isStore(target) && rules.some((rule) => generates(valueAt(rule, 'generate'), target));
  }
  const originals = [id, ...objectsMadeBy(object)].filter(isStore);
  if (originals.length > 0 && COPIED.test(JSON.stringify([body.metadata, body.spec])))
    return (target) => originals.some((original) => isKind(original, target) && original.name === target.name);
  if (!HAS_CREDENTIALS.test(id.kind) || isBuiltIn(id) || isKnownGroup(id.group)) return undefined;
  // Operators put the resource's name into that of its credentials, as in `shop-pguser-admin`.
  return (target) =>
    isKind(target, SECRET) && target.namespace === id.namespace && `-${target.name}-`.includes(`-${id.name}-`);
}

const isStore = (id: ObjectId): boolean => isKind(id, SECRET) || isKind(id, CONFIG_MAP);

function generates(rule: JsonValue | undefined, { kind, name }: ObjectId): boolean {
  if (stringAt(rule, 'kind') === kind) return stringAt(rule, 'name') === name;
  return listAt(rule, 'cloneList', 'kinds').some((each) => each === kind || each === `v1/${kind}`);
}
