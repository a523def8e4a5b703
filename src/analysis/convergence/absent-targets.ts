import { HELM_RELEASE, KUSTOMIZATION } from '../../flux/kinds';
import { GATEWAY, isKnownGroup } from '../../flux/reference-fields';
import { releaseOf } from '../../flux/release';
import { SECRET, compareIds, formatKind, isKind, type GroupKind, type ObjectId } from '../../core/identity';
import { isObject, objectAt, type JsonObject, type JsonValue } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { memoize } from '../../core/memoize';
import { groupBy } from '../../core/object-set';
import { suggest } from '../../kubernetes/suggest';
import { mayCreate } from '../facts/chart-contents';
import { isBuiltIn, isFluxKind, liveId } from '../facts/kinds';
import type { Need } from '../facts/needs';
import type { ProviderIndex } from '../facts/provider-index';
import { PRIORITY_CLASS, comesWithClusters, isClass } from '../facts/classes';

/** What is said of a class, an issuer, a backend or the like that no manifest declares. */
export interface Absence {
  /** Never an error: such objects also come with a cloud, or are made by hand. */
  readonly severity: 'warning' | 'none';
  readonly uncertainty?: string;
  /** The declared object that was probably meant. */
  readonly meant?: ObjectId;
}

const USUAL: Absence = { severity: 'none' };

/** Judges the needs of a cluster's platform kinds that have no provider. `unread` says what else may meet one. */
export function absenceJudge(index: ProviderIndex): (need: Need, unread: string | undefined) => Absence {
  const { cluster, catalog } = index;
  const followed = new Set(cluster.layers.map((layer) => layer.kustomization.key));
  // Sorted by layer and identity, so that the order of the input decides nothing.
  const makers = index
    .everything()
    .map(({ object }) => object)
    .filter(({ id, key, body }) =>
      isFluxKind(id)
        ? isKind(id, HELM_RELEASE) || (isKind(id, KUSTOMIZATION) && !followed.has(key))
        : isKind(id, GATEWAY) || asksForCertificates(body) || (!isBuiltIn(id) && !isKnownGroup(id.group)),
    );
  const wordsOf = memoize((maker: Manifest) => new Set(textsIn(maker.body.spec).split(/[^\w.-]+/)));
  const ids = cluster.objects.all.map(({ id }) => liveId(id, catalog));
  const byKind = new Map(
    [...groupBy(ids, formatKind)].map(([kind, own]) => [kind, groupBy(own, ({ namespace }) => namespace)]),
  );

  return (need, unread) => {
    const target = liveId(need.target, catalog);
    const isClusterWide = target.namespace === undefined;
    const byNamespace = (need.kinds ?? [target]).flatMap((kind) => byKind.get(formatKind(kind)) ?? []);
    // Services and Secrets are many, and one of the same name in another namespace means little.
    const isSought = isClusterWide || isHandWritten(target);
    const declared = byNamespace
      .flatMap((each) =>
        isSought ? [...each.values()].flat() : [undefined, target.namespace].flatMap((key) => each.get(key) ?? []),
      )
      .sort(compareIds);
    // Without its CRD, nothing says that a kind has no namespace.
    const isItself = (id: ObjectId): boolean =>
      id.name === target.name && isKind(id, target) && (isClusterWide || id.namespace === undefined);
    if (comesWithClusters(target) || declared.some(isItself)) return USUAL;

    // A kind that is known to refer to the target does not also make it, and neither does its own kind.
    const isUser = ({ id, body }: Manifest): boolean => isKind(id, need.object.id) && !asksForCertificates(body);
    const isRuledOut = ({ key }: Manifest): boolean => {
      const model = index.installed.get(key)?.model;
      return model !== undefined && !mayCreate(model, target, catalog);
    };
    const possible = makers.filter(
      (maker) => !isKind(maker.id, target) && !isUser(maker) && mayMake(maker, target) && !isRuledOut(maker),
    );
    const likely = possible.find((maker) => isNamedAfter(target, maker) || wordsOf(maker).has(target.name));
    const [maker] = possible;
    const uncertainty = unread ?? (maker && `it may come from a chart or an operator, such as ${maker.key}`);
    if (likely && !(isClusterWide && isKind(likely.id, HELM_RELEASE) && isHandWritten(target))) return USUAL;

    const meant = meantBy(target, declared, uncertainty === undefined);
    if (meant) return { severity: 'warning', uncertainty, meant };
    // A repository that declares none of a kind gets them from elsewhere, and often does not hold its Secrets.
    const isExpected =
      uncertainty !== undefined
        ? !likely && isHandWritten(target) && declared.length > 0
        : need.object.declared || (!isKind(target, SECRET) && (declared.length > 0 || !isInstalledApart(target)));
    return isExpected ? { severity: 'warning', uncertainty } : USUAL;
  };
}

/** A chart works in its namespace and at the cluster's scope, and an operator beside its resource. */
function mayMake(maker: Manifest, target: ObjectId): boolean {
  const { id, provides } = maker;
  if (isKind(id, KUSTOMIZATION) || isUnknown(maker, ['metadata', 'namespace'])) return true;
  if (isKind(id, GATEWAY) || asksForCertificates(maker.body)) {
    // A Gateway's controller may run its proxy beside it.
    const isMade = isKind(target, SECRET)
      ? asksForCertificates(maker.body)
      : isKind(id, GATEWAY) && isBuiltIn(target) && isNamedAfter(target, maker);
    return isMade && id.namespace === target.namespace;
  }
  if (!isKind(id, HELM_RELEASE))
    return id.namespace === undefined || [undefined, id.namespace].includes(target.namespace);
  if (target.namespace !== undefined)
    return releaseOf(maker).targetNamespace === target.namespace || isUnknown(maker, ['spec', 'targetNamespace']);
  // An operator's own chart brings the kind, and leaves its issuers or stores to the user.
  return !isHandWritten(target) || !provides?.some(({ group }) => group === target.group);
}

/** Charts, operators and clouds make Services, workloads and most classes all the time, but seldom these. */
function isHandWritten(kind: GroupKind): boolean {
  return isBuiltIn(kind) ? isKind(kind, PRIORITY_CLASS) : !isClass(kind);
}

/** What a platform often installs apart from its apps. Not the classes of a Pod, since admission insists on those. */
function isInstalledApart(kind: GroupKind): boolean {
  return !isBuiltIn(kind) || kind.kind === 'StorageClass' || kind.kind === 'IngressClass';
}

/** cert-manager makes the Secrets that such an Ingress or Gateway names. */
function asksForCertificates(body: JsonObject): boolean {
  return Object.keys(objectAt(body, 'metadata', 'annotations') ?? {}).some((key) =>
    /^cert-manager\.io\/(?:cluster-)?issuer$|\/tls-acme$/.test(key),
  );
}

function isNamedAfter({ name }: ObjectId, { id }: Manifest): boolean {
  return name.includes(id.name);
}

function textsIn(value: JsonValue | undefined): string {
  if (isObject(value)) return Object.values(value).map(textsIn).join(' ');
  return Array.isArray(value) ? value.map(textsIn).join(' ') : typeof value === 'string' ? value : '';
}

/** One of that name as another kind or in another namespace, or one of nearly that name. */
function meantBy(target: ObjectId, declared: readonly ObjectId[], isSure: boolean): ObjectId | undefined {
  const inReach = declared.filter((id) => id.namespace === undefined || id.namespace === target.namespace);
  const namesake = [...inReach, ...declared].find(({ name }) => name === target.name);
  if (namesake) return namesake;
  // gp2 is no misspelling of gp3.
  const stem = (name: string): string => name.replace(/\d+/g, '');
  const others = inReach.filter((id) => isKind(id, target) && stem(id.name) !== stem(target.name));
  const names = others.map((id) => id.name);
  const name = suggest(target.name, names, isSure ? 2 : 1);
  return others.find((id) => id.name === name);
}
