import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '../../src/core/json';
import type { KindDefinition, VersionDefinition } from '../../src/core/kind';
import { definitionOfCrd } from '../../src/kubernetes/crd';
import { validateObject } from '../../src/kubernetes/validate';
import type { ApiServer, Reply } from './api-server';
import { ObjectGenerator } from './schema-objects';
import { Dice } from './schema-values';

export const FULL = process.env.FLUXCDK_FULL === '1';
export const SEED = Number(process.env.FLUXCDK_SEED ?? 1);

export interface Served {
  definition: KindDefinition;
  version: VersionDefinition;
}

export const routeOf = ({ definition, version }: Served) =>
  `/apis/${definition.group}/${version.name}/${definition.scope === 'Namespaced' ? 'namespaces/default/' : ''}${definition.plural}`;

/** JSON in which a `bigint` is a number. */
const toJson = (value: unknown) =>
  JSON.stringify(value, (_, x) => (typeof x === 'bigint' ? `bigint:${x}` : x)).replace(/"bigint:(-?\d+)"/g, '$1');

/** The server spends most of its time with a big CRD on the prose. */
function withoutProse(value: any): any {
  if (Array.isArray(value)) return value.map(withoutProse);
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key, x]) => key !== 'description' || typeof x !== 'string');
  return Object.fromEntries(kept.map(([key, x]) => [key, withoutProse(x)]));
}

let installed = 0;

/** Installs CRDs, each in a group of its own so that none can clash, and waits until their versions are served. */
export async function installCrds(server: ApiServer, crds: readonly any[]): Promise<Served[]> {
  const served: Served[] = [];
  const refusals: string[] = [];
  for (const { apiVersion, kind, spec } of crds) {
    const group = `g${installed++}.example.com`;
    const metadata = { name: `${spec.names.plural}.${group}` };
    // No conversion webhook runs here.
    const crd = {
      apiVersion,
      kind,
      metadata,
      spec: { ...withoutProse(spec), group, conversion: { strategy: 'None' } },
    };
    const reply = await server.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', toJson(crd));
    if (reply.status !== 201) refusals.push(reply.body.message);
    const definition = definitionOfCrd(crd).definition!;
    served.push(...definition.versions.map((version) => ({ definition, version })));
  }
  if (refusals.length > 0) throw new Error(refusals.join('\n'));
  for (const kind of served) {
    for (let attempt = 0; (await server.request('GET', routeOf(kind))).status !== 200; attempt++) {
      if (attempt > 600) throw new Error(`${routeOf(kind)} is not served.`);
      await sleep(100);
    }
  }
  // For five seconds after a CRD is established, the server holds each create back for two.
  await sleep(5000);
  return served;
}

export async function dryRun(server: ApiServer, kind: Served, body: JsonObject): Promise<Reply> {
  const reply = await server.request('POST', `${routeOf(kind)}?dryRun=All&fieldValidation=Strict`, toJson(body));
  if (![201, 400, 422].includes(reply.status)) throw new Error(`No verdict on ${toJson(body)}: ${toJson(reply.body)}`);
  return reply;
}

export interface Comparison {
  objects: number;
  /** By the server. */
  accepted: number;
  /** Objects that the server refused and in which we found nothing but broken CEL rules. */
  refusedByRules: number;
  /** The different CEL rules that those objects broke. */
  rulesBroken: number;
  falseRejections: string[];
  missed: string[];
  unchecked: string[];
}

/** Has both judges give their verdict on each object. */
export async function compareVerdicts(server: ApiServer, samples: Iterable<[Served, JsonObject]>): Promise<Comparison> {
  const result: Comparison = {
    objects: 0,
    accepted: 0,
    refusedByRules: 0,
    rulesBroken: 0,
    falseRejections: [],
    missed: [],
    unchecked: [],
  };
  const rules = new Set<string>();
  const queue = samples[Symbol.iterator]();
  const work = async () => {
    for (let next = queue.next(); !next.done; next = queue.next()) {
      const [kind, body] = next.value;
      const all = validateObject(body, kind.definition, kind.version);
      const faults = all.filter(({ type }) => type !== 'unchecked-rule');
      const reply = await dryRun(server, kind, body);
      const isAccepted = reply.status === 201;
      result.objects++;
      if (isAccepted) result.accepted++;
      if (all.length > faults.length) result.unchecked.push(`${toJson(all)} in ${toJson(body)}`);
      if (isAccepted && faults.length > 0) result.falseRejections.push(`${faults[0]!.message} in ${toJson(body)}`);
      if (!isAccepted && faults.length === 0) result.missed.push(`${reply.body.message} in ${toJson(body)}`);
      if (!isAccepted && faults.length > 0 && faults.every(({ type }) => type === 'failed-rule')) {
        result.refusedByRules++;
        for (const { message, hint } of faults) rules.add(hint ?? message.replace(/^\S+/, ''));
      }
    }
  };
  await Promise.all([work(), work(), work()]);
  return { ...result, rulesBroken: rules.size };
}

/** So many objects, spread over the kinds; one with many CEL rules gets up to five shares. */
export function* generateObjects(kinds: readonly Served[], count: number): Iterable<[Served, JsonObject]> {
  const dice = new Dice(SEED);
  const shares = kinds
    .map(({ definition, version }) => new ObjectGenerator(definition, version, dice))
    .flatMap((generator) =>
      Array<ObjectGenerator>(Math.min(5, 1 + Math.ceil(generator.ruledPlaces / 25))).fill(generator),
    );
  for (let made = 0; made < count; made++) {
    const generator = shares[made % shares.length]!;
    yield [generator, generator.next()];
  }
}

/** No false rejection, no rule left unchecked, and at least 99.9% agreement. A full run prints its figures. */
export function expectAgreement(title: string, result: Comparison): void {
  const { falseRejections, missed, unchecked, ...counts } = result;
  const figures = {
    ...counts,
    falseRejections: falseRejections.length,
    missed: missed.length,
    unchecked: unchecked.length,
  };
  if (FULL)
    process.stderr.write(`${title}: ${JSON.stringify(figures)}\n${missed.map((x) => `missed: ${x}\n`).join('')}`);
  expect(falseRejections).toEqual([]);
  expect(unchecked).toEqual([]);
  expect(missed.length > result.objects / 1000 ? missed : []).toEqual([]);
}

/** A CRD of the kind `Sample` with this schema. */
export function sampleCrd(openAPIV3Schema: object, subresources?: object): JsonObject {
  const versions = [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema }, ...(subresources && { subresources }) },
  ];
  const spec = { group: 'example.com', scope: 'Namespaced', names: { kind: 'Sample', plural: 'samples' }, versions };
  return { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec } as JsonObject;
}

export function sampleOf({ definition }: Served, fields: object): JsonObject {
  return { apiVersion: `${definition.group}/v1`, kind: 'Sample', metadata: { name: 'sample' }, ...fields };
}
