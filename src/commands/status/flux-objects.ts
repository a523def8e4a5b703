import { FluxcdkError } from '../../core/errors';
import { formatApiVersion, formatKind, type GroupKind } from '../../core/identity';
import { isObject, listAt, stringAt, type JsonObject } from '../../core/json';
import { manifestOf, type Manifest } from '../../core/manifest';
import { uniqueBy } from '../../core/object-set';
import { NO_ORIGIN } from '../../core/origin';
import { routeOf, servedKinds, versionsOf, type ServedKind } from '../../kubernetes/client/discovery';
import { KubectlError } from '../../kubernetes/client/failure';
import { mapInParallel, type Kubectl } from '../../kubernetes/client/kubectl';
import type { HiddenKind } from './status-result';

/** By group and not by a list of kinds, so that the kinds of a newer Flux show too. */
const FLUX_GROUP = /\.(toolkit|extensions)\.fluxcd\.io$/;
const PAGE_SIZE = 500;
const TRIES = 3;

interface FluxKind extends ServedKind, GroupKind {
  readonly version: string;
}

export interface FluxObjects {
  readonly objects: readonly Manifest[];
  readonly kinds: readonly GroupKind[];
  readonly hidden: readonly HiddenKind[];
}

/** Each kind in the best version that serves it: a group's preferred version need not have all of its kinds. */
async function installedKinds(kubectl: Kubectl): Promise<FluxKind[]> {
  const apis = listAt(await kubectl.reach(), 'groups').flatMap((entry) => {
    const group = stringAt(entry, 'name') ?? '';
    return isObject(entry) && FLUX_GROUP.test(group) ? versionsOf(entry).map((version) => ({ group, version })) : [];
  });
  const found = await mapInParallel(apis, async (api) => {
    const resources = await kubectl.get(routeOf(api.group, api.version));
    if (resources) return servedKinds(resources).map((kind) => ({ ...kind, ...api }));
    throw new FluxcdkError(
      `The server names ${formatApiVersion(api.group, api.version)}, but does not list its kinds.`,
    );
  });
  return uniqueBy(found.flat(), formatKind);
}

async function list(kubectl: Kubectl, kind: FluxKind, namespace: string | undefined): Promise<Manifest[]> {
  const scope = namespace === undefined || !kind.namespaced ? '' : `/namespaces/${encodeURIComponent(namespace)}`;
  const route = `${routeOf(kind.group, kind.version)}${scope}/${kind.plural}?limit=${PAGE_SIZE}`;
  const type = { apiVersion: formatApiVersion(kind.group, kind.version), kind: kind.kind };
  for (let attempt = 0; attempt < TRIES; attempt++) {
    if (attempt > 0) await kubectl.deadline.pause(attempt);
    const items = await allPages(kubectl, route);
    if (items) return items.map((item) => manifestOf({ ...item, ...type }, NO_ORIGIN));
  }
  throw new FluxcdkError(`Cannot list ${formatKind(kind)}: the list broke off ${TRIES} times.`);
}

/** There is no result when the list breaks off: its token expired, or the replica that answered lacks the kind. */
async function allPages(kubectl: Kubectl, route: string): Promise<JsonObject[] | undefined> {
  const items: JsonObject[] = [];
  let next: string | undefined;
  do {
    const page = await kubectl.get(next ? `${route}&continue=${encodeURIComponent(next)}` : route).catch((error) => {
      if (error instanceof KubectlError && ['Expired', 'Gone'].includes(error.failure.reason ?? '')) return undefined;
      throw error;
    });
    if (page?.items === undefined) return undefined;
    for (const item of listAt(page, 'items').filter(isObject)) items.push(item);
    next = stringAt(page, 'metadata', 'continue');
  } while (next);
  return items;
}

/** The live objects of all of Flux's kinds that are installed, in one namespace or in all. */
export async function readFluxObjects(kubectl: Kubectl, namespace: string | undefined): Promise<FluxObjects> {
  const lists = await mapInParallel(await installedKinds(kubectl), async (installed) => {
    const kind = { group: installed.group, kind: installed.kind };
    try {
      return { kind, objects: await list(kubectl, installed, namespace) };
    } catch (error) {
      if (!(error instanceof KubectlError)) throw error;
      if (error.failure.reason === 'Forbidden') return { kind, objects: [], refusal: error.message };
      throw new FluxcdkError(`Cannot list ${formatKind(kind)}: ${error.message}`);
    }
  });
  return {
    objects: lists.flatMap(({ objects }) => objects),
    kinds: lists.flatMap(({ kind, refusal }) => (refusal === undefined ? [kind] : [])),
    hidden: lists.flatMap(({ kind, refusal }) => (refusal === undefined ? [] : [{ ...kind, message: refusal }])),
  };
}
