import { isObject, jsonEquals, type JsonValue } from '../../core/json';
import { parseTimestamp } from '../formats/time';
import { didYouMean } from '../suggest';
import { all, each, fields, keys, needs, text, values, type Check, type TextRule } from './checks';
import type { Field } from './field';
import { asPrefix, dnsLabel, inAnyCase, labelValue, qualifiedName } from './names';

const MAX_ANNOTATION_BYTES = 256 * 1024;

export const labels = all(keys(qualifiedName), values(text(labelValue)));

function annotationSize(field: Field): void {
  let bytes = 0;
  for (const { step, text: value = '' } of field.entries()) {
    bytes += Buffer.byteLength(String(step)) + Buffer.byteLength(value);
  }
  if (bytes > MAX_ANNOTATION_BYTES) field.refuse(`holds ${bytes} bytes, but the limit is ${MAX_ANNOTATION_BYTES}`);
}

export const annotations = all(keys(inAnyCase(qualifiedName)), annotationSize);

// No schema describes the metadata of a custom resource, so its types are spelt out here.

function typed(description: string, accepts: (value: JsonValue | undefined) => boolean): Check {
  return (field) => {
    if (!field.isSet || accepts(field.value)) return;
    const hint = description === 'a string' && typeof field.value !== 'object' ? 'Put it in quotes.' : undefined;
    const actual = typeof field.value === 'bigint' ? 'number' : typeof field.value;
    const kind = Array.isArray(field.value) ? 'list' : actual === 'object' ? 'map' : actual;
    field.refuse(`must be ${description}, not a ${kind}`, hint);
  };
}

const string = typed('a string', (value) => typeof value === 'string');
const boolean = typed('true or false', (value) => typeof value === 'boolean');
const integer = typed('an integer', (value) => Number.isInteger(value) || typeof value === 'bigint');
const map = typed('a map', isObject);
const list = typed('a list', Array.isArray);
const time: Check = (field) => {
  if (!parseTimestamp(field.text ?? '')) field.invalid('must be a time such as 2006-01-02T15:04:05Z');
};

function struct(checks: Readonly<Record<string, Check>>, ...whole: Check[]): Check {
  const names = Object.keys(checks);
  const closed: Check = (field) => {
    for (const key of Object.keys(field.value ?? {})) {
      if (!names.includes(key)) field.at(key).report('unknown-field', 'is not a known field', didYouMean(key, names));
    }
  };
  return all(map, fields(checks, closed, ...whole));
}

const ownerReference = struct(
  { apiVersion: string, kind: string, name: string, uid: string, controller: boolean, blockOwnerDeletion: boolean },
  needs('apiVersion', 'kind', 'name', 'uid'),
);

function oneController(field: Field): void {
  const controllers = field.items().filter((owner) => owner.at('controller').value === true);
  // The server drops exact repeats.
  const second = controllers.find((owner) => !jsonEquals(owner.value, controllers[0]?.value));
  second?.at('controller').refuse('is true for a second owner, but an object can have only one controller');
}

/** All of ObjectMeta but the rules for the name and the namespace, which depend on the kind. */
export const objectMeta = struct({
  name: string,
  generateName: string,
  namespace: string,
  labels: all(map, values(string), labels),
  annotations: all(map, values(string), annotations),
  finalizers: all(list, each(string, text(qualifiedName))),
  ownerReferences: all(list, each(ownerReference), oneController),
  managedFields: all(list, each(map)),
  uid: string,
  resourceVersion: string,
  selfLink: string,
  generation: integer,
  creationTimestamp: time,
  deletionTimestamp: time,
  deletionGracePeriodSeconds: integer,
});

const EXPORTED = 'It was exported from a cluster. Remove the field.';

/** What a create ignores, and server-side apply does not. */
export const exportedMeta = fields({
  uid(field) {
    if (field.text) field.refuse('names an object that exists, so server-side apply cannot create this one', EXPORTED);
  },
  managedFields(field) {
    if (field.items().length > 0) field.refuse('is set, which server-side apply refuses', EXPORTED);
  },
});

export function checkName(metadata: Field, rule: TextRule): void {
  text(rule)(metadata.at('name'));
  const prefix = metadata.at('generateName');
  if (prefix.isSet) text(asPrefix(rule))(prefix);
}

/** Kubernetes' older groups ask for a domain in every finalizer but their own. */
export const domainFinalizers = each(
  text((name) =>
    name.includes('/') || ['kubernetes', 'orphan', 'foregroundDeletion'].includes(name)
      ? undefined
      : 'must start with a domain, as in example.org/name',
  ),
);

export const namespaceName = text(dnsLabel);

/** The metadata of a pod template, of which the server checks little. */
export const templateMeta = fields({ labels, annotations });
