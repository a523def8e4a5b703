import { isFluxGroup } from '../../../flux/api-versions';
import { EXTRA_COMPONENTS, controllerOf } from '../../../flux/installation';
import { fluxOf } from '../../../flux/releases';
import { GIT_REPOSITORY } from '../../../flux/kinds';
import { referencesOf } from '../../../flux/references';
import { FLUX_NAMESPACE } from '../../../core/fleet';
import { CONFIG_MAP, NAMESPACE, SECRET, SERVICE_ACCOUNT, formatId, isKind } from '../../../core/identity';
import type { ObjectId } from '../../../core/identity';
import { isObject, objectAt, type JsonObject, type JsonValue } from '../../../core/json';
import { uniqueBy } from '../../../core/object-set';
import { apisProvidedBy, objectsMadeBy } from '../../../analysis/facts/provisions';
import { sourceIdOf } from '../../../repository/sources';
import { bundledKinds } from '../../../kubernetes/bundled';
import { clusterFolderName } from '../../../output/file-names';
import { adoptedIn, type ClusterPlan } from '../plan/model';
import { entriesOf, list, mapOf, text, type Entry, type Export, type Expression } from './expression';

const REMARKS: Readonly<Record<string, string>> = {
  pathPrefix: 'This project lies at the root of the repository.',
  existing: 'What the objects use, and nothing in this program makes.',
  apiGroups: "If a chart installs one of these, move it to that release's `provides`, so that the order is checked.",
};
const CONTROLLER_ACCOUNT = /^(source|kustomize|helm|notification|image-reflector|image-automation)-controller$/;

export function sourceOfCluster({ layers }: ClusterPlan): ObjectId {
  return sourceIdOf(layers[0].model.kustomization);
}

export function clusterProps(plan: ClusterPlan, namespace: string | undefined, defaults?: Export): Expression {
  const { model, entry, layersPath } = plan;
  const { kind, name, namespace: home = '' } = sourceOfCluster(plan);
  const isUsual = kind === GIT_REPOSITORY.kind && name === FLUX_NAMESPACE && home === FLUX_NAMESPACE;
  const { decryption, postBuild } = objectAt(plan.layers[0].model.kustomization.body, 'spec') ?? {};
  const existing = existingOf(plan);
  // Where the repository shows its controllers, synth reads them there.
  const extraComponents = EXTRA_COMPONENTS.filter(
    (name) => !fluxOf(model).components && model.objects.all.some(({ id }) => controllerOf(id) === name),
  );
  const props: JsonObject = {
    ...(entry !== `clusters/${clusterFolderName(model.name)}` && { path: entry || '.' }),
    ...(layersPath !== `layers/${clusterFolderName(model.name)}` && { layersPath }),
    pathPrefix: '.',
    ...(namespace !== undefined && { namespace }),
    ...(!isUsual && { source: { kind, name, ...(home !== FLUX_NAMESPACE && { namespace: home }) } }),
    ...((decryption ?? postBuild) && { sync: { ...(decryption && { decryption }), ...(postBuild && { postBuild }) } }),
    ...(extraComponents.length > 0 && { flux: { extraComponents } }),
    ...(model.lockdown && { lockdown: true }),
    ...(Object.keys(existing).length > 0 && { existing }),
  };
  const shared: Entry | undefined = defaults && { key: 'defaults', value: { is: 'call', callee: defaults } };
  return mapOf([shared, ...entriesOf(plain(props, true))]);
}

function plain(value: JsonValue, hasRemarks = false, isDictionary = false): Expression {
  if (Array.isArray(value)) {
    const type = value.every((item) => typeof item === 'string') ? 'string[]' : undefined;
    return { ...list(value.map((item) => plain(item))), type };
  }
  if (!isObject(value)) return typeof value === 'string' ? text(value) : { is: 'scalar', value };
  const entries = Object.entries(value).map(([key, item]): Entry => ({
    key,
    // These take only certain texts.
    value: {
      ...plain(item, key === 'existing', key === 'substitute'),
      ...(/^(kind|provider|extraComponents)$/.test(key) && { type: undefined }),
    },
    before: hasRemarks && Object.hasOwn(REMARKS, key) ? [REMARKS[key] as string] : [],
  }));
  return { is: 'map', entries, isDictionary };
}

/** A YAML repository need not say where a Secret, a namespace or a CRD comes from. An app has to. */
function existingOf(plan: ClusterPlan): JsonObject {
  const adopted = adoptedIn(plan);
  const objects = adopted.map(({ id, written }) => ({
    ...(plan.model.objects.get(id) ?? written),
    id,
    provides: written.provides,
  }));
  const made = new Set(objects.flatMap((object) => [object.id, ...objectsMadeBy(object)]).map(formatId));
  made.add(formatId(sourceOfCluster(plan)));
  const provided = objects.flatMap(apisProvidedBy);
  const builtIn = new Set(bundledKinds().flatMap(({ group, builtIn: is }) => (is ? [group] : [])));
  const isInstalled = (group: string): boolean => builtIn.has(group) || isFluxGroup(group);
  const isProvided = (id: ObjectId): boolean =>
    provided.some(({ group, kind = id.kind }) => group === id.group && kind === id.kind);
  const groups = objects
    .flatMap(({ id }) => (isInstalled(id.group) || isProvided(id) ? [] : id.group))
    .filter((group) => /^[a-z0-9.-]+$/.test(group));

  const needed = [...objects, plan.layers[0].model.kustomization].flatMap((object): ObjectId[] => [
    ...(object.id.namespace === undefined ? [] : [{ ...NAMESPACE, name: object.id.namespace }]),
    ...referencesOf(object).flatMap(({ target, optional, reference }) =>
      optional || reference.loose || reference.targets.length === 0 ? [] : target,
    ),
  ]);
  const absent = uniqueBy(needed, formatId).filter((id) => !made.has(formatId(id)));
  const isStandard = ({ name }: ObjectId): boolean =>
    /^(default|flux-system|kube-(system|public|node-lease))$/.test(name);
  const isSecret = (id: ObjectId): boolean =>
    isKind(id, SECRET) && id.namespace !== undefined && !id.name.includes('/');
  const isAccount = (id: ObjectId): boolean => isKind(id, SERVICE_ACCOUNT) && !CONTROLLER_ACCOUNT.test(id.name);
  // A source or a Kustomization that is nowhere is a fault, and is reported as one.
  const isOther = (id: ObjectId): boolean => !isKind(id, NAMESPACE) && !isSecret(id) && !isKind(id, SERVICE_ACCOUNT);
  const others = absent.filter((id) => isOther(id) && (isKind(id, CONFIG_MAP) || plan.model.objects.get(id)));
  const namespaces = absent.filter((id) => isKind(id, NAMESPACE) && !isStandard(id)).map(({ name }) => name);
  const secrets = absent.filter(isSecret).map(({ namespace, name }) => `${namespace}/${name}`);
  const lists: Record<string, JsonValue[]> = {
    namespaces: namespaces.sort(),
    apiGroups: [...new Set(groups)].sort(),
    secrets: secrets.sort(),
    objects: [...others, ...absent.filter((id) => isAccount(id) && plan.model.objects.get(id))].map(
      ({ group, kind, namespace, name }) => ({ group, kind, ...(namespace && { namespace }), name }),
    ),
  };
  return Object.fromEntries(Object.entries(lists).filter(([, items]) => items.length > 0));
}
