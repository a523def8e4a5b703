import { formatId, parseApiVersion, type GroupKind, type ObjectId } from './identity';
import { stringAt, type FieldPath, type JsonObject, type JsonValue } from './json';
import type { Origin } from './origin';

/** A rule that does not apply to an object, and why. */
export interface Waiver {
  readonly rule: string;
  readonly reason: string;
}

/** Objects of one kind, wherever a cluster gets them from. A field that is left out fits any. */
export type ObjectSelection = Partial<ObjectId> & Pick<ObjectId, 'kind'>;

/** A cluster's waiver for the objects that it names. */
export interface NamedWaiver extends Waiver {
  readonly only: ObjectSelection;
}

/** Something that a chart or an operator installs, which its manifest does not show. */
export interface Provision {
  readonly group: string;
  /** Without a kind it stands for every API of the group. */
  readonly kind?: string;
}

/** A `# {"$imagepolicy": "namespace:name:part"}` comment on a field. */
export interface ImageMarker {
  readonly field: FieldPath;
  readonly namespace: string;
  readonly name: string;
  /** The part of the image reference that Flux writes; without it, the whole. */
  readonly part?: 'name' | 'tag' | 'digest';
}

/** What an imported chart says about its values. */
export interface ChartValues {
  /** The chart's `values.yaml`. */
  defaults(): JsonObject;
  /** Its `values.schema.json`, as one document. */
  schema(): JsonObject | undefined;
}

/** How Helm brings an object of a chart. */
export interface HelmPart {
  /** The HelmRelease that installs it. */
  readonly release: ObjectId;
  /** Helm installs `crds/` first. It runs a hook at its events, and does not count it as a part of the release. */
  readonly from: 'crds' | 'templates' | 'hook';
  /** Its file, from the chart's folder. */
  readonly file: string;
}

/** One Kubernetes object. */
export interface Manifest {
  readonly id: ObjectId;
  /** `formatId(id)`: for maps and for messages. */
  readonly key: string;
  readonly version: string;
  /** The object as it reaches the API server. It is shared: never change it. */
  readonly body: JsonObject;
  readonly origin: Origin;
  /** The name of the layer that applies it. */
  readonly layer?: string;
  /**
   * An app made it. An app declares all that its cluster has, so what this object lacks is really missing. What a
   * hand-written object lacks, such as a Secret or a CRD, may well come from elsewhere.
   */
  readonly declared?: true;
  /** Helm installs it, once the layer has applied its HelmRelease. It is not among that layer's own objects. */
  readonly helm?: HelmPart;
  /** @internal Flux Operator applies it, in this step of its ResourceSet. */
  readonly operator?: { readonly step: number };
  /** @internal The object as its file has it, when Flux changes it on the way (a target namespace, substitution). */
  readonly written?: Manifest;
  /** Fields of `body` whose value cannot be known offline, such as a variable from a Secret. Never blame these. */
  readonly unknown?: readonly FieldPath[];
  /** @internal */
  readonly waivers?: readonly Waiver[];
  /** @internal */
  readonly provides?: readonly Provision[];
  /** @internal Objects that the program says come first, beyond what the body shows. */
  readonly after?: readonly ObjectId[];
  /** @internal On a Kustomization: those for which no wait is inferred. */
  readonly neverWaitsFor?: readonly ObjectId[];
  /** @internal */
  readonly markers?: readonly ImageMarker[];
  /** @internal */
  readonly chartValues?: ChartValues;
  /** @internal On an ArtifactGenerator: its `artifacts`, once for each folder that its `pathPattern` matches. */
  readonly artifacts?: readonly JsonValue[];
  /** @internal On a Kustomization: variables that the app says its `substituteFrom` sources hold. */
  readonly variables?: readonly string[];
  /** @internal Text that Flux would change although the app did not mark it: a variable, or without `name` a `$$`. */
  readonly unmarked?: readonly { readonly field: FieldPath; readonly name?: string }[];
}

/** Describes an object. A missing `apiVersion`, kind or name becomes `''`, for validation to report. */
export function manifestOf(body: JsonObject, origin: Origin): Manifest {
  const { group, version } = parseApiVersion(stringAt(body, 'apiVersion') ?? '');
  const kind = stringAt(body, 'kind') ?? '';
  const name = stringAt(body, 'metadata', 'name') ?? '';
  const namespace = stringAt(body, 'metadata', 'namespace');
  const id = namespace === undefined ? { group, kind, name } : { group, kind, namespace, name };
  return { id, key: formatId(id), version, body, origin };
}

/** The same object with another body, and the identity that follows from it. */
export function withBody(manifest: Manifest, body: JsonObject): Manifest {
  return body === manifest.body ? manifest : amended(manifest, manifestOf(body, manifest.origin));
}

/** A copy with some fields set. A spread that adds a key gives each copy a shape of its own, which slows all readers. */
export function amended(manifest: Manifest, fields: Partial<Manifest>): Manifest {
  const copy: Record<keyof Manifest, unknown> & Manifest = {
    id: manifest.id,
    key: manifest.key,
    version: manifest.version,
    body: manifest.body,
    origin: manifest.origin,
    layer: manifest.layer,
    declared: manifest.declared,
    helm: manifest.helm,
    operator: manifest.operator,
    written: manifest.written,
    unknown: manifest.unknown,
    waivers: manifest.waivers,
    provides: manifest.provides,
    after: manifest.after,
    neverWaitsFor: manifest.neverWaitsFor,
    markers: manifest.markers,
    chartValues: manifest.chartValues,
    artifacts: manifest.artifacts,
    variables: manifest.variables,
    unmarked: manifest.unmarked,
  };
  return Object.assign(copy, fields);
}

/** Whether the value of a field, of something around it or of something inside it is not known offline. */
export function isUnknown(manifest: Manifest, field: FieldPath): boolean {
  return manifest.unknown?.some((path) => path.every((step, i) => i >= field.length || step === field[i])) ?? false;
}

/** Whether SOPS encrypted this document, by the test that Flux uses. */
export function isEncrypted(body: JsonObject): boolean {
  return stringAt(body, 'sops', 'mac') !== undefined;
}

/** How every value that SOPS has encrypted begins. */
export const CIPHERTEXT = 'ENC[AES256_GCM,';

/** The kind that a CRD defines. What it leaves out is `''`. */
export function definedKind({ body }: Manifest): GroupKind {
  return { group: stringAt(body, 'spec', 'group') ?? '', kind: stringAt(body, 'spec', 'names', 'kind') ?? '' };
}

/** @internal An object's markers in a form that can be compared. */
export function markerKeysOf({ markers = [] }: Manifest): string[] {
  return markers.map(({ field, namespace, name, part }) => JSON.stringify([field, namespace, name, part]));
}
