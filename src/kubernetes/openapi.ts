import { formatKind } from '../core/identity';
import { isObject, objectAt, stringAt, valueAt, type JsonObject, type JsonValue } from '../core/json';
import type { KindDefinition } from '../core/kind';
import { groupBy } from '../core/object-set';
import { defineKind, linkComponents, type StoredKind, type StoredSchema } from '../core/stored-kind';

const PREFIX = '#/components/schemas/';

/** A collection such as `/apis/apps/v1/namespaces/{namespace}/deployments`, and none of its subresources. */
const COLLECTION = /^\/(?:api|apis\/[^/]+)\/[^/]+(\/namespaces\/\{namespace\})?\/([a-z0-9-]+)$/;

const KEPT = [
  'description',
  'type',
  'format',
  'enum',
  'required',
  'oneOf',
  'x-kubernetes-list-type',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-map-type',
];

/** Components that hold any map, though their schemas look like those of empty structs. */
const FREE_FORM = /\.(?:RawExtension|FieldsV1)$/;

function referenceOf(node: JsonValue | undefined): string | undefined {
  return (stringAt(node, '$ref') ?? stringAt(node, 'allOf', 0, '$ref'))?.slice(PREFIX.length);
}

/** The document gives Go's zero value as the default of most fields, required ones too. The server fills in none. */
function isRealDefault(value: JsonValue | undefined): value is JsonValue {
  return Boolean(value) && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0);
}

function readNode(node: JsonValue | undefined): JsonObject {
  if (!isObject(node)) return {};
  const schema: JsonObject = {};
  const reference = referenceOf(node);
  if (reference !== undefined) schema.$ref = reference;
  for (const keyword of KEPT) if (node[keyword] !== undefined) schema[keyword] = node[keyword];
  if (isRealDefault(node.default)) schema.default = node.default;
  if (node.format === 'int-or-string') schema['x-kubernetes-int-or-string'] = true;
  if (node.items) schema.items = readNode(node.items);
  if (node.additionalProperties) schema.additionalProperties = readNode(node.additionalProperties);
  if (isObject(node.properties)) {
    const fields = Object.entries(node.properties).map(([key, field]) => [key, readNode(field)]);
    schema.properties = Object.fromEntries(fields) as JsonObject;
  }
  if (!schema.$ref && !schema.type && !schema.oneOf) schema['x-kubernetes-preserve-unknown-fields'] = true;
  return schema;
}

function* creatableKinds(document: JsonObject): Iterable<StoredKind> {
  const paths = objectAt(document, 'paths') ?? {};
  for (const [route, item] of Object.entries(paths)) {
    const [, namespaced, plural] = COLLECTION.exec(route) ?? [];
    const type = objectAt(item, 'post', 'x-kubernetes-group-version-kind');
    const [kind, name] = [stringAt(type, 'kind'), stringAt(type, 'version')];
    const [content] = Object.values(objectAt(item, 'post', 'requestBody', 'content') ?? {});
    const schema = referenceOf(valueAt(content, 'schema'));
    if (plural === undefined || kind === undefined || name === undefined || schema === undefined) continue;
    yield {
      group: stringAt(type, 'group') ?? '',
      kind,
      plural,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      builtIn: true,
      versions: [{ name, ...(paths[`${route}/{name}/status`] && { statusSubresource: true }), schema }],
    };
  }
}

/** The kinds that can be created, from an API server's OpenAPI v3 documents: one for each group and version. */
export function definitionsOfOpenApi(documents: readonly JsonObject[]): KindDefinition[] {
  const components: Record<string, StoredSchema> = {};
  for (const document of documents) {
    for (const [name, node] of Object.entries(objectAt(document, 'components', 'schemas') ?? {})) {
      const isFreeForm = FREE_FORM.test(name);
      components[name] = { ...readNode(node), ...(isFreeForm && { 'x-kubernetes-preserve-unknown-fields': true }) };
    }
  }
  const load = linkComponents(() => components);
  const served = documents.flatMap((document) => [...creatableKinds(document)]);
  return [...groupBy(served, formatKind).values()].map((same) =>
    defineKind({ ...same[0], versions: same.flatMap(({ versions }) => versions) }, load),
  );
}
