import * as fs from 'node:fs';
import * as path from 'node:path';
import { looseObjects } from '../../../src/core/fleet';
import { formatApiVersion } from '../../../src/core/identity';
import type { FieldPath, JsonObject, JsonValue } from '../../../src/core/json';
import type { KindDefinition, Schema, VersionDefinition } from '../../../src/core/kind';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { runRules } from '../../../src/analysis/rules/run';
import { validationRules } from '../../../src/analysis/rules/validation';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { readManifests } from '../../../src/core/yaml/manifests';
import { startApiServer, type ApiServer, type Reply } from '../../support/api-server';

const catalog = catalogFor([]);

/** An object, with the kind that it was before it was disturbed. */
export interface Sample {
  definition: KindDefinition;
  version: VersionDefinition;
  body: JsonObject;
}

const fixture = path.join(__dirname, 'fixtures', 'built-in.yaml');

export function sampleOf(body: JsonObject): Sample {
  const { id, version } = manifestOf(body, NO_ORIGIN);
  const definition = catalog.get(id)!;
  return { definition, version: definition.versions.find(({ name }) => name === version)!, body };
}

export const SEEDS = readManifests(fs.readFileSync(fixture), fixture).manifests.map(({ body }) => sampleOf(body));

/** An object of every built-in kind and version: a seed, or else just a name. */
export const ONE_OF_EACH: Sample[] = catalog
  .all()
  .filter(({ builtIn }) => builtIn)
  .flatMap((definition) =>
    definition.versions.map((version) => {
      const body = { apiVersion: formatApiVersion(definition.group, version.name), kind: definition.kind };
      return (
        SEEDS.find((seed) => seed.version === version) ?? {
          definition,
          version,
          body: { ...body, metadata: { name: 'a' } },
        }
      );
    }),
  );

/** These plugins ask whether other objects exist, which is no part of an object's validity. */
export const startServer = () => startApiServer(['--disable-admission-plugins=Priority,RuntimeClass']);

export function create(server: ApiServer, { definition, version, body }: Sample): Promise<Reply> {
  const api = definition.group === '' ? '/api' : `/apis/${definition.group}`;
  const scope = definition.scope === 'Namespaced' ? '/namespaces/default' : '';
  return server.request(
    'POST',
    `${api}/${version.name}${scope}/${definition.plural}?dryRun=All&fieldValidation=Strict`,
    body,
  );
}

/** Our errors on an object, with no allowance for variables. */
export function errorsOf(body: JsonObject) {
  const cluster = looseObjects([{ ...manifestOf(body, NO_ORIGIN), declared: true }]);
  return runRules(validationRules, cluster, { catalog }).filter(({ severity }) => severity === 'error');
}

export function schemaAt(root: Schema, field: FieldPath): Schema {
  return field.reduce((schema: Schema, step) => {
    const values = typeof schema.additionalProperties === 'object' ? schema.additionalProperties : {};
    return (typeof step === 'number' ? schema.items : (schema.properties?.[step] ?? values)) ?? {};
  }, root);
}

/** The least that a schema asks for. */
export function leastValue(schema: Schema): JsonValue {
  if (schema.enum) return schema.enum.find((value) => value !== '')!;
  if (schema.type === 'array') return [leastValue(schema.items ?? {})];
  if (schema.type === 'object') {
    return Object.fromEntries((schema.required ?? []).map((name) => [name, leastValue(schemaAt(schema, [name]))]));
  }
  if (schema.format === 'byte') return 'YQ==';
  if (schema.format === 'date-time') return '2030-01-01T00:00:00.000000Z';
  return schema.type === 'boolean' ? true : schema.type === 'string' ? 'a' : 1;
}

/** Does the work on all items, a few at a time. */
export async function forEach<Item>(items: Iterable<Item>, work: (item: Item) => Promise<void>): Promise<void> {
  const queue = items[Symbol.iterator]();
  const worker = async () => {
    for (let next = queue.next(); !next.done; next = queue.next()) await work(next.value);
  };
  await Promise.all([worker(), worker(), worker()]);
}
