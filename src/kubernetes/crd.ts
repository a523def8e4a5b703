import { listAt, objectAt, stringAt, valueAt, type FieldPath, type JsonObject, type JsonValue } from '../core/json';
import type { KindDefinition, VersionDefinition } from '../core/kind';
import { readCrdSchema, type Warn } from './crd-schema';

export interface CrdWarning {
  /** From the root of the CRD. */
  readonly field: FieldPath;
  readonly message: string;
}

export interface ReadCrd {
  /** Missing when the CRD does not say which kind it defines. Its `versions` are empty when it serves none. */
  readonly definition?: KindDefinition;
  readonly warnings: CrdWarning[];
}

const LABEL = /^[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?$/;
const KIND = new RegExp(LABEL.source, 'i');
const GROUP = /^(?=.{1,253}$)[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)+$/;

/** What a CustomResourceDefinition (v1 or v1beta1) defines. It never throws: what is broken gets a warning. */
export function definitionOfCrd(crd: JsonObject): ReadCrd {
  const warnings: CrdWarning[] = [];
  const reported = new Set<string>();
  const warn: Warn = (field, message) => {
    // The versions of a v1beta1 CRD share one schema.
    const key = JSON.stringify([field, message]);
    if (!reported.has(key)) warnings.push({ field, message });
    reported.add(key);
  };
  const nameAt = (pattern: RegExp, what: string, ...field: FieldPath): string | undefined => {
    const name = stringAt(crd, ...field);
    if (name !== undefined && pattern.test(name)) return name;
    const problem = name === undefined ? `The ${what} is missing` : `${JSON.stringify(name)} is not a valid ${what}`;
    warn(field, `${problem}, so no cluster would accept this CRD.`);
    return undefined;
  };

  const group = nameAt(GROUP, 'API group', 'spec', 'group');
  const kind = nameAt(KIND, 'kind', 'spec', 'names', 'kind');
  const plural = nameAt(LABEL, 'plural', 'spec', 'names', 'plural');
  if (group === undefined || kind === undefined || plural === undefined) return { warnings };

  const isOld = crd.apiVersion === 'apiextensions.k8s.io/v1beta1';
  const scope = stringAt(crd, 'spec', 'scope') ?? (isOld ? 'Namespaced' : undefined);
  if (scope !== 'Namespaced' && scope !== 'Cluster') {
    warn(['spec', 'scope'], 'The scope is neither Namespaced nor Cluster, so it is taken as Namespaced.');
  }

  const versions: VersionDefinition[] = [];
  const listed = listAt(crd, 'spec', 'versions');
  const onlyVersion = isOld && listed.length === 0 && nameAt(LABEL, 'version', 'spec', 'version');
  if (onlyVersion) versions.push(readVersion(crd, onlyVersion, { storage: true }, ['spec'], warn));
  for (const [index, entry] of listed.entries()) {
    const path = ['spec', 'versions', index];
    const name = nameAt(LABEL, 'version', ...path, 'name');
    if (name === undefined || valueAt(entry, 'served') !== true) continue;
    if (versions.some((version) => version.name === name)) warn(path, `Version ${name} is listed twice.`);
    else versions.push(readVersion(crd, name, entry, path, warn));
  }
  if (versions.length === 0) warn(['spec', 'versions'], 'No version is served.');

  return {
    definition: { group, kind, plural, scope: scope === 'Cluster' ? scope : 'Namespaced', versions },
    warnings,
  };
}

function readVersion(crd: JsonObject, name: string, entry: JsonValue, path: FieldPath, warn: Warn): VersionDefinition {
  const isOld = crd.apiVersion === 'apiextensions.k8s.io/v1beta1';
  const sharesSchema = isOld && !objectAt(entry, 'schema');
  const schemaPath = [...(sharesSchema ? ['spec', 'validation'] : [...path, 'schema']), 'openAPIV3Schema'];
  const keepsUnknown = (valueAt(crd, 'spec', 'preserveUnknownFields') ?? isOld) === true;
  const schema = readCrdSchema(valueAt(crd, ...schemaPath), schemaPath, keepsUnknown, warn);

  const subresources = objectAt(entry, 'subresources') ?? (isOld ? objectAt(crd, 'spec', 'subresources') : undefined);
  const specReplicasPath = stringAt(subresources, 'scale', 'specReplicasPath');
  const statusReplicasPath = stringAt(subresources, 'scale', 'statusReplicasPath');
  return {
    name,
    ...(valueAt(entry, 'storage') === true && { storage: true }),
    ...(valueAt(entry, 'deprecated') === true && { deprecated: stringAt(entry, 'deprecationWarning') ?? true }),
    ...(objectAt(subresources, 'status') && { statusSubresource: true }),
    ...(specReplicasPath && { scale: { specReplicasPath, ...(statusReplicasPath && { statusReplicasPath }) } }),
    schema: () => schema,
  };
}
