import { kustomizeHash } from '../../../flux/generated-name';
import { KUSTOMIZATION } from '../../../flux/kinds';
import { CONFIG_MAP, CRD, isKind } from '../../../core/identity';
import { jsonEquals, objectAt, stringAt, valueAt, withoutValue } from '../../../core/json';
import type { FieldPath, JsonObject } from '../../../core/json';
import type { Schema } from '../../../core/kind';
import { isEncrypted } from '../../../core/manifest';
import { sourceOf } from '../../../repository/origin';
import { findUnsafe } from '../../../core/yaml/unsafe';
import type { Adopted } from '../plan/model';
import { sopsFilesOf } from '../sops';
import type { Classes, TypedClass } from './classes';
import { own, type Export } from './expression';
import { METADATA, misfitsOf } from './fit';
import type { Unit } from './slots';

/** One construct: the form that one object, or one file of them, takes in the code. */
export interface Form {
  readonly is: 'typed' | 'generic' | 'layer' | 'files' | 'sops' | 'yaml' | 'call';
  readonly objects: readonly [Adopted, ...Adopted[]];
  readonly id: string;
  readonly class: Export;
  readonly props?: Export;
  /** Of the object without `apiVersion` and `kind`. */
  readonly schema: Schema;
  /** The fields that its props have no room for, and that a patch therefore sets. */
  readonly misfits: readonly FieldPath[];
  readonly isClusterScoped?: boolean;
  /** The namespace that the code has to give it. */
  readonly namespace?: string;
  readonly remark?: string;
  /** Its name is its id and a hash of its content. */
  readonly isHashed?: boolean;
  /** What it makes, if it is a call of a function that layers share. */
  readonly callee?: Unit;
}

const OPEN: Schema = {
  type: 'object',
  'x-kubernetes-preserve-unknown-fields': true,
  properties: { metadata: METADATA },
};
const NAMESPACE_FIELD = ['metadata', 'namespace'];

export function fieldsOf({ apiVersion: _version, kind: _kind, ...fields }: JsonObject): JsonObject {
  return fields;
}

function schemaOf({ schema }: TypedClass): Schema {
  const { apiVersion: _version, kind: _kind, ...properties } = schema.properties ?? {};
  const plain = { type: 'object', 'x-kubernetes-embedded-resource': false } as const;
  return { ...schema, ...plain, properties: { ...properties, metadata: METADATA } };
}

export interface FormOptions {
  readonly classes: Classes;
  /** The namespace that Flux gives to each object anyway. */
  readonly target?: string;
  /** Whether CRDs stay YAML. Thousands of lines of schema are nothing that anyone edits as code. */
  readonly crdFiles: boolean;
  /** The names with a hash that have to stay as they are, since something holds them as text. */
  readonly fixedNames?: ReadonlySet<string>;
}

export function formsOf(objects: readonly Adopted[], options: FormOptions): Form[] {
  const plain = objects.filter(({ written, layer }) => !layer && !isEncrypted(written.body));
  const crds = options.crdFiles ? plain.filter(({ id, written }) => isKind(id, CRD) && !written.id.namespace) : [];
  const file = { schema: OPEN, misfits: [], isClusterScoped: true };
  const forms: Form[] = [];
  const [first, ...others] = crds;
  if (first) forms.push({ ...file, is: 'yaml', objects: [first, ...others], id: 'crds.yaml', class: own('YamlFile') });
  for (const sops of sopsFilesOf(objects))
    forms.push({ ...file, is: 'sops', objects: sops.objects, id: sops.id, class: own('SopsFile') });
  return forms.concat(plain.filter((object) => !crds.includes(object)).map((object) => formOf(object, options)));
}

function formOf(object: Adopted, { classes, target, fixedNames }: FormOptions): Form {
  const { id, version, body } = object.written;
  const typed = classes.find(id, version);
  const isClusterScoped = typed?.definition.scope === 'Cluster';
  const isGiven = target !== undefined && id.namespace === target && !(isClusterScoped && typed?.definition.builtIn);
  const namespace = isGiven || isClusterScoped ? undefined : id.namespace;
  const base = { objects: [object], id: id.name, isClusterScoped, namespace } as const;
  const ignored = isClusterScoped && !isGiven && id.namespace !== undefined ? [NAMESPACE_FIELD] : [];
  const fields = fieldsOf(body);
  const remark = object.keptBecause && `Flux applies this from where it did before. ${object.keptBecause}`;

  const misfits = typed && misfitsOf(fields, schemaOf(typed));
  if (!typed || !misfits || misfits.some(([key, inner]) => key === 'spec' && inner === undefined)) {
    return {
      ...base,
      is: 'generic',
      class: own('GenericResource'),
      schema: OPEN,
      misfits: [...(misfitsOf(fields, OPEN) ?? []), ...ignored],
      remark: remark ?? (typed && `It does not fit the schema of the class ${typed.exports.class.name}.`),
    };
  }
  const form = { ...base, ...typed.exports, schema: schemaOf(typed), misfits: [...misfits, ...ignored] };
  const data = misfits.length === 0 ? generatedData(object) : [];
  const stem = id.name.slice(0, -11);
  const hasHash = data.length > 0 && id.name === `${stem}-${kustomizeHash(data)}`;
  const isHashed = hasHash && !fixedNames?.has(id.name);
  const isFixed = !isHashed && sourceOf(object.written)?.generatedFrom && /-[245-9bcdfghkmt]{10}$/.test(id.name);
  const note = isFixed ? 'Its name keeps the hash that kustomize gave it, and no longer follows the content.' : remark;
  if (!isHashed && !data.some(isFile)) return { ...form, is: 'typed', remark: note };
  const files = { class: own('FilesConfigMap'), props: own('FilesConfigMapProps') };
  return { ...form, ...files, is: 'files', id: isHashed ? stem : id.name, isHashed, remark: note };
}

/** Whether a ConfigMap's key is better kept as a file, and as one is not taken for a part of the project. */
export function isFile([key, value]: readonly [string, string]): boolean {
  return /^\w[\w.-]*$/.test(key) && !/\.[cm]?tsx?$|^package\.json$/.test(key) && value.includes('\n');
}

/** The data of a ConfigMap that was generated, if a FilesConfigMap can make it again. */
export function generatedData({ written }: Adopted): [string, string][] {
  const data = objectAt(written.body, 'data') ?? {};
  const fits =
    isKind(written.id, CONFIG_MAP) &&
    sourceOf(written)?.generatedFrom !== undefined &&
    Object.keys(fieldsOf(written.body)).every((key) => ['data', 'metadata', 'immutable'].includes(key)) &&
    Object.values(data).every((value) => typeof value === 'string' && !value.includes('\0')) &&
    findUnsafe(data).length === 0;
  return fits ? (Object.entries(data) as [string, string][]) : [];
}

export function layerForm(object: Adopted, classes: Classes): Form {
  const { body, id } = object.written;
  const whole = schemaOf(classes.find(KUSTOMIZATION, 'v1') as TypedClass);
  const spec = { ...whole.properties?.spec, required: [] };
  const schema: Schema = { type: 'object', properties: { metadata: METADATA, spec } };
  // A layer leaves out an empty list.
  const empty = jsonEquals(valueAt(body, 'spec', 'dependsOn'), []) ? [['spec', 'dependsOn']] : [];
  const misfits = [...(misfitsOf(fieldsOf(body), schema) ?? []), ...empty];
  const namespace = stringAt(body, ...NAMESPACE_FIELD) ?? object.id.namespace;
  const types = { class: own('Layer'), props: own('LayerProps') };
  return { ...types, is: 'layer', objects: [object], id: id.name, schema, misfits, namespace };
}

/** What goes into its props, but for its name and its namespace. */
export function propsOf({ objects: [{ written }], misfits }: Form): JsonObject {
  return [...misfits, ['metadata', 'name'], NAMESPACE_FIELD].reduce(withoutValue, fieldsOf(written.body));
}
