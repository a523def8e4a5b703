import { FLUX_INSTANCE, HELM_RELEASE } from '../../flux/kinds';
import { chartSourceOf } from '../../flux/chart-source';
import { holdsFluxRelease } from '../../flux/installation';
import { referencesOf } from '../../flux/references';
import { FLUX_NAMESPACE, type ClusterModel } from '../../core/fleet';
import { namespaceCreatedBy, releaseOf } from '../../flux/release';
import { CRD, NAMESPACE, SECRET, formatId, formatKind, isKind } from '../../core/identity';
import { stringAt, valueAt } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import type { Catalog } from '../../kubernetes/catalog';
import type { Event } from './events';
import type { Installation } from './installation';
import { mayCreate } from '../facts/chart-contents';
import { isClass } from '../facts/classes';
import { isFluxKind } from '../facts/kinds';
import { isOfChart, type Need } from '../facts/needs';
import { LOCAL_CLUSTER, type Layer } from '../facts/provider-index';
import { objectsMadeBy } from '../facts/provisions';
import { secretsOfOperator } from '../facts/operator-secrets';
import { grantsAccess, serviceAccountOf } from '../facts/service-accounts';
import type { Timeline } from './timeline';

/** A part of the cluster whose content is not known, and which may therefore meet a need. */
export interface UnknownProvider {
  /** Such as "it may come from layer crds, whose content is not fully known". */
  readonly description: string;
  /** The name of the layer or the chart, which may hint at what it holds. */
  readonly name?: string;
  /** When its content arrives. It cannot meet a need that has to be met before that. */
  readonly event: Event;
  /** An ordinary chart, which is unlikely to repeat what a known provider brings. */
  readonly unlikely?: boolean;
  readonly isChart?: boolean;
  /** It is there to make just such an object. */
  readonly isMaker?: boolean;
  /** It is outside the repository, so nothing can wait for it. */
  readonly outside?: boolean;
  couldMeet(need: Need): boolean;
}

export function unknownProvidersOf(timeline: Timeline): UnknownProvider[] {
  const { cluster, catalog, layers, installed } = timeline.index;
  const unseen = groupBy(cluster.unseen, (part) => part.layer);
  const unknowns: UnknownProvider[] = [];
  const fluxLayers = layers.filter(({ kustomization }) => appliesFluxRelease(kustomization, cluster));
  for (const layer of layers) {
    const { built, stages } = timeline.reconciliationOf(layer);
    for (const { cause, subject = '' } of unseen.get(layer.name) ?? []) {
      const description = `it may come from layer ${layer.name}, whose content is not fully known`;
      const unknown = { name: layer.name, description };
      if (cause === 'other-source' && fluxLayers.includes(layer))
        unknowns.push({ ...unknown, event: built, couldMeet: isPartOfFlux });
      else if (cause === 'generated') unknowns.push({ ...unknown, event: stages[2], couldMeet: () => true });
      else if (cause === 'patches')
        unknowns.push({ ...unknown, event: built, couldMeet: (need) => couldBePatched(need, layer) });
      else if (['other-source', 'remote-base', 'overlay', 'build-failed'].includes(cause)) {
        const isPermitted = permittedFor(timeline, layer);
        const address = cause === 'remote-base' ? subject : cause === 'other-source' ? addressOf(layer, cluster) : '';
        const couldMeet = (need: Need): boolean => mayHold(address, need) && isPermitted(need);
        unknowns.push({ ...unknown, event: built, couldMeet });
      }
    }
    for (const object of layer.objects) {
      unknowns.push(...secretMaker(object, stages[2]));
      if (object.unknown) unknowns.push(...unknownName(object, built));
      if (!isKind(object.id, HELM_RELEASE)) continue;
      const installation = timeline.installationOf(object);
      if (!installation && object.provides && !object.declared) continue;
      const chart = installation
        ? atRunTime(installation, catalog)
        : unknownChart(object, timeline.healthy({ object, layer }));
      // An app says what its own objects get from a chart, but it cannot know what another chart takes from it.
      if (!object.declared) unknowns.push(chart);
      else if (installed.size > 0)
        unknowns.push({ ...chart, couldMeet: (need) => isOfChart(need) && chart.couldMeet(need) });
    }
  }
  for (const { model, object: release } of installed.values()) {
    const { crds } = timeline.installationOf(release)!;
    for (const object of model.objects) {
      unknowns.push(...secretMaker(object, crds));
      if (object.unknown) unknowns.push(...unknownName(object, crds));
    }
  }
  const installers = layers.flatMap((layer) => layer.objects).filter(installsFlux);
  const installer = [...installers, ...fluxLayers.map((layer) => layer.kustomization)].find((each) => !each.declared);
  if (installer && layers[0])
    unknowns.unshift(earlierBootstrap(installer, timeline.reconciliationOf(layers[0]).dependenciesReady));
  return unknowns;
}

function installsFlux(object: Manifest): boolean {
  const { id } = object;
  if (!isKind(id, HELM_RELEASE)) return isKind(id, FLUX_INSTANCE);
  return ['flux-operator', 'flux-instance', 'flux2'].includes(chartSourceOf(object).name ?? id.name);
}

/** The URL of a layer's source with its path, as a remote base would have them. */
function addressOf({ kustomization }: Layer, { objects }: ClusterModel): string {
  const url = referencesOf(kustomization)
    .map(({ target }) => stringAt(objects.get(target)?.body, 'spec', 'url'))
    .find(Boolean);
  return url ? `${url}/${stringAt(kustomization.body, 'spec', 'path') ?? ''}` : '';
}

/**
 * A release's file, or a folder in the layout of Kubebuilder or Operator SDK, installs a program or only its CRDs. As with
 * a chart, Flux's objects are not part of that.
 */
function mayHold(address: string, { purpose, target }: Need): boolean {
  if (/flux|tenant|gitops|fleet/i.test(address)) return true;
  if (/\/(?:config|deploy)\/crds?(?:[/?]|$)/.test(address)) return purpose === 'crd' || isKind(target, CRD);
  return !isFluxKind(target) || !/\/releases\/(?:latest\/)?download\/|\/config\/default\b/.test(address);
}

function appliesFluxRelease(kustomization: Manifest, { objects }: ClusterModel): boolean {
  return referencesOf(kustomization)
    .flatMap(({ target }) => objects.get(target) ?? [])
    .some(holdsFluxRelease);
}

/** That artifact has the controllers with their accounts and roles, and no source, Secret, webhook or CRD but Flux's own. */
function isPartOfFlux({ purpose, target }: Need): boolean {
  if (purpose === 'crd' || isFluxKind(target) || isKind(target, SECRET)) return false;
  if (target.group === 'admissionregistration.k8s.io') return false;
  return !isKind(target, NAMESPACE) || target.name === FLUX_NAMESPACE;
}

/** Flux cannot install itself, so a script has run first. Such scripts commonly bring CRDs and namespaces along. */
function earlierBootstrap({ key }: Manifest, event: Event): UnknownProvider {
  return {
    description: `whatever first installs Flux (${key}) may install it too`,
    event,
    outside: true,
    couldMeet: ({ purpose }) => purpose === 'crd' || purpose === 'namespace',
  };
}

/** Patches add no object, but they can change what the layer's objects name. */
function couldBePatched(need: Need, layer: Layer): boolean {
  return need.purpose !== 'crd' && need.object.layer === layer.name;
}

/** A layer that was not read creates only what the bindings of its ServiceAccount allow. */
function permittedFor({ index }: Timeline, layer: Layer): (need: Need) => boolean {
  if (layer.targetCluster !== LOCAL_CLUSTER) return () => false;
  const account = serviceAccountOf(layer.kustomization);
  const bindings = account
    ? index.bindingsOf(account, layer.targetCluster).map((each) => (each.inner ?? each).object)
    : [];
  return ({ purpose, target }) =>
    bindings.length === 0 || grantsAccess(bindings, purpose === 'crd' ? undefined : target.namespace);
}

/** An object whose name, or the name of what it makes, holds an unknown variable may be any object of that kind. */
function unknownName(object: Manifest, event: Event): UnknownProvider[] {
  const kinds = new Set<string>();
  if (['name', 'namespace'].some((key) => isUnknown(object, ['metadata', key]))) kinds.add(formatKind(object.id));
  const naming = namespaceCreatedBy(object) ? ['targetNamespace'] : ['target', 'secretName', 'artifacts'];
  if (kinds.size > 0 || naming.some((key) => isUnknown(object, ['spec', key])))
    for (const made of objectsMadeBy(object)) kinds.add(formatKind(made));
  if (kinds.size === 0) return [];
  const description = `${formatId(object.id)} has a name that depends on a variable`;
  const couldMeet = ({ purpose, target }: Need): boolean => kinds.has(formatKind(purpose === 'crd' ? CRD : target));
  return [{ description, event, couldMeet }];
}

function unknownChart(release: Manifest, event: Event): UnknownProvider {
  const { targetNamespace } = releaseOf(release);
  const names = `${chartSourceOf(release).name ?? ''} ${release.id.name}`;
  return {
    description: `it may come from ${release.key}, whose chart's content is not known`,
    event,
    name: names,
    isChart: true,
    unlikely: !/crd|namespace/.test(names),
    couldMeet: ({ purpose, target }) => {
      if (purpose === 'crd' || isKind(target, NAMESPACE)) return true;
      if (isClass(target)) return true;
      if (!isFluxKind(target)) return target.namespace === targetNamespace;
      // Flux's own charts make no source or Kustomization that their values do not name.
      if (installsFlux(release))
        return JSON.stringify(valueAt(release.body, 'spec', 'values') ?? {}).includes(target.name);
      return /flux|tenant/.test(names);
    },
  };
}

/** What a rendered chart lacks can still come from its Pods, as far as their roles allow, or from values unknown here. */
function atRunTime(
  { installed: { object: release, model }, running }: Installation,
  catalog: Catalog,
): UnknownProvider {
  const chart = unknownChart(release, running);
  const why = model.isUncertain ? 'whose values are not all known' : 'whose Pods may make it';
  return {
    ...chart,
    description: `it may come from ${release.key}, ${why}`,
    unlikely: true,
    couldMeet: (need) => chart.couldMeet(need) && mayCreate(model, need.purpose === 'crd' ? CRD : need.target, catalog),
  };
}

function secretMaker(object: Manifest, event: Event): UnknownProvider[] {
  const makes = secretsOfOperator(object);
  if (!makes) return [];
  return [
    { description: `it may come from ${object.key}`, event, isMaker: true, couldMeet: ({ target }) => makes(target) },
  ];
}
