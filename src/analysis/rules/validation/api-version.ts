import { LEGACY_HELM_RELEASE, isFluxGroup, lastServedBy } from '../../../flux/api-versions';
import { arrivalsIn } from '../../../flux/arrivals';
import { formatApiVersion, formatKind, isKind } from '../../../core/identity';
import type { FieldPath } from '../../../core/json';
import type { KindDefinition, Schema } from '../../../core/kind';
import type { Manifest } from '../../../core/manifest';
import { removedIn } from '../../../kubernetes/releases';
import type { Catalog } from '../../../kubernetes/catalog';
import { suggest } from '../../../kubernetes/suggest';
import { compareVersions } from '../../../kubernetes/version-order';

/** Why an object's `apiVersion` cannot be right. */
export interface Mismatch {
  readonly message: string;
  readonly hint?: string;
}

/** The `apiVersion` to recommend: the most stable one that is not deprecated. */
export function bestApiVersion({ group, versions }: KindDefinition): string | undefined {
  const current = versions.filter(({ deprecated }) => !deprecated);
  const [best] = (current.length > 0 ? current : versions).toSorted((a, b) => compareVersions(a.name, b.name));
  return best && formatApiVersion(group, best.name);
}

/** No CRD can have a group without a dot. */
export const isReservedGroup = (group: string): boolean => !group.includes('.');

/** Whether Kubernetes or Flux serves this very `apiVersion`. A release that adds a kind starts it in a new version. */
function isBundledApi({ id, version }: Manifest, catalog: Catalog): boolean {
  const siblings = catalog.all().filter(({ group, bundled }) => group === id.group && bundled !== undefined);
  return siblings.some(({ versions }) => versions.some(({ name }) => name === version));
}

/** Whether an object's group cannot be that of another vendor, who may well have a kind of the same name. */
function isMistakenFor(object: Manifest, definition: KindDefinition, catalog: Catalog): boolean {
  const { group, kind } = object.id;
  if (isReservedGroup(group) || isBundledApi(object, catalog)) return true;
  if (isKind(object.id, LEGACY_HELM_RELEASE)) return object.version !== 'v1' && isFluxGroup(definition.group);

  // Vendors have groups that differ by a letter, such as one for each service of a cloud.
  const edits = definition.builtIn || isFluxGroup(definition.group) ? 1 : 0;
  if (suggest(group, [definition.group], edits) !== undefined) return true;
  if (isFluxGroup(definition.group)) return /(^|\.)fluxcd\.io$/.test(group);
  // The audit log has an Event of its own.
  return definition.builtIn === true && group.endsWith('.k8s.io') && kind !== 'Event';
}

function useOneOf(definitions: readonly KindDefinition[]): string {
  const choices = definitions.flatMap((definition) => bestApiVersion(definition) ?? []);
  return choices.length > 0 ? ` Use apiVersion: ${choices.join(' or ')}.` : '';
}

function unservedVersion(object: Manifest, definition: KindDefinition): Mismatch {
  const { id, version } = object;
  const use = useOneOf([definition]);
  const last = lastServedBy(id, version);
  // Its CRD may also be from before that version.
  if (last !== undefined && definition.versions.some(({ name }) => compareVersions(name, version) < 0)) {
    const older = 'If the cluster runs an older Flux, use its schemas: `fluxcdk import flux`, or --crds with its CRDs.';
    return {
      message: `${formatKind(id)} ${version} is not served after Flux ${last}.${use}`,
      hint: definition.bundled === undefined ? undefined : older,
    };
  }
  const server = definition.bundled ?? 'its CRD';
  const arrival = isFluxGroup(id.group) ? [...arrivalsIn(object)].find(({ field }) => field.length === 1) : undefined;
  const since = arrival ? ` It came with Flux ${arrival.minor}.` : '';
  const message = `${formatKind(id)} has no version ${JSON.stringify(version)} that ${server} serves.${since}${use}`;
  const newer = 'For a newer Flux, run `fluxcdk import flux` or pass its CRDs with --crds.';
  return { message, hint: definition.bundled !== undefined && isFluxGroup(id.group) ? newer : undefined };
}

/** What is wrong with the `apiVersion` of an object that has no schema. Nothing, if its kind is simply not known. */
export function mismatchOf(object: Manifest, catalog: Catalog): Mismatch | undefined {
  const { id, version } = object;
  const apiVersion = formatApiVersion(id.group, version);
  const definition = catalog.get(id);
  const namesakes = catalog.all().filter(({ kind }) => kind === id.kind);

  const release = removedIn(apiVersion, id.kind);
  if (release !== undefined) {
    const use = useOneOf(definition ? [definition] : namesakes.filter(({ builtIn }) => builtIn));
    return { message: `Kubernetes ${release} removed ${id.kind} from ${apiVersion}.${use || ' It has no successor.'}` };
  }
  if (definition) return unservedVersion(object, definition);

  const meant = namesakes.filter((namesake) => isMistakenFor(object, namesake, catalog));
  // `apiVersion: apps` names the group and forgets the version.
  const named = meant.filter(({ group }) => group === apiVersion);
  if (named.length > 0) return { message: `The apiVersion ${apiVersion} has no version.${useOneOf(named)}` };
  if (meant.length > 0) {
    const fault = id.group === '' ? `The apiVersion ${apiVersion} has no group` : `The group ${id.group} is wrong`;
    return { message: `${fault} for the kind ${id.kind}.${useOneOf(meant)}` };
  }
  if (version === '' || version.includes('/') || (id.group === '' && version !== 'v1')) {
    return { message: `The apiVersion ${JSON.stringify(apiVersion)} must be a group and a version, such as apps/v1.` };
  }
  return undefined;
}

/** The schema of an object in its own version, or of one of its fields. */
export function schemaAt({ id, version }: Manifest, catalog: Catalog, field: FieldPath = []): Schema | undefined {
  const versions = catalog.get(id)?.versions;
  let schema = versions?.find(({ name }) => name === version)?.schema();
  for (const step of field) {
    const { properties = {}, additionalProperties, items } = schema ?? {};
    if (typeof step === 'number') schema = items;
    else if (Object.hasOwn(properties, step)) schema = properties[step];
    else schema = typeof additionalProperties === 'object' ? additionalProperties : undefined;
  }
  return schema;
}
