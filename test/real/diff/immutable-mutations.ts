import { setTimeout as sleep } from 'node:timers/promises';
import { refusedChanges } from '../../../src/analysis/changes/immutable';
import {
  isObject,
  jsonEquals,
  objectAt,
  stringAt,
  valueAt,
  withoutValue,
  withValue,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { validateObject } from '../../../src/kubernetes/validate';
import { startApiServer, type ApiServer, type Reply } from '../../support/api-server';
import { FULL } from '../../support/schema-differential';
import type { Dice } from '../../support/schema-values';
import { leastValue, schemaAt, type Sample } from '../validate/built-in-server';
import { disturb } from '../validate/disturb';

export const manifest = (body: JsonObject) => manifestOf(body, NO_ORIGIN);

/** Dual-stack, and without the plugins whose verdict hangs on other objects. */
export const startServer = () =>
  startApiServer([
    '--service-cluster-ip-range=10.96.0.0/16,fd00::/112',
    '--disable-admission-plugins=Priority,RuntimeClass,PersistentVolumeClaimResize,ResourceQuota,LimitRanger',
    '--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ValidatingAdmissionPolicy',
  ]);

/** Much as Flux's trip through the Go type leaves a built-in object. */
function normalized(body: JsonObject): JsonObject {
  if (/^apiextensions|example/.test(body.apiVersion as string)) return body;
  const isLost = (key: string, value: unknown) =>
    value === null ||
    (Array.isArray(value) && value.length === 0) ||
    (value === '' && !/^(storageClassName|\d+)$/.test(key)) ||
    (jsonEquals(value as JsonValue, {}) && /^(labels|annotations|nodeSelector|matchLabels|limits|requests)$/.test(key));
  const { data, stringData, binaryData, ...rest } = body;
  const copy = JSON.parse(JSON.stringify(rest, (key, value) => (isLost(key, value) ? undefined : value)));
  if (copy.kind === 'Deployment') copy.spec.strategy ??= {};
  if (copy.kind === 'StatefulSet' || copy.kind === 'DaemonSet') copy.spec.updateStrategy ??= {};
  if (copy.spec?.template) copy.spec.template.metadata ??= {};
  const encoded = Object.entries(objectAt(stringData) ?? {}).map(([k, v]) => [
    k,
    Buffer.from(`${v as string}`).toString('base64'),
  ]);
  const all = { ...objectAt(data), ...Object.fromEntries(encoded) };
  return { ...copy, ...(Object.keys(all).length > 0 && { data: all }), ...(binaryData && { binaryData }) };
}

/** Applies as Flux does: on the server, and taking over any conflicting field. */
export function apply(server: ApiServer, route: string, body: JsonObject, dryRun = false): Promise<Reply> {
  const query = `fieldManager=kustomize-controller&force=true${dryRun ? '&dryRun=All' : ''}`;
  const address = `${route}/${manifest(body).id.name}?${query}`;
  return server.request('PATCH', address, normalized(body), 'application/apply-patch+yaml');
}

/** Creates an object, and brings it to its usual state: a claim is bound and a CRD established. */
export async function establish(server: ApiServer, route: string, body: JsonObject): Promise<Reply> {
  const reply = await apply(server, route, body);
  if (reply.status !== 201) return reply;
  const address = `${route}/${manifest(body).id.name}`;
  if (body.kind === 'PersistentVolumeClaim') {
    const status = { phase: 'Bound', capacity: { storage: reply.body.spec.resources.requests.storage } };
    await server.request('PATCH', `${address}/status`, { status }, 'application/merge-patch+json');
  }
  const isEstablished = ({ body: crd }: Reply) =>
    crd.status.conditions?.some((x: JsonObject) => x.type === 'Established' && x.status === 'True');
  while (body.kind === 'CustomResourceDefinition' && !isEstablished(await server.request('GET', address)))
    await sleep(20);
  return reply;
}

function* pathsIn(value: JsonValue, path: FieldPath = []): Iterable<FieldPath> {
  if (path.length > 0) yield path;
  if (typeof value !== 'object' || value === null) return;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (path.length > 0 || !/^(apiVersion|kind|metadata|status)$/.test(`${step}`))
      yield* pathsIn(child, [...path, step]);
  }
}

/** Takes one value from another object, where this one has a place for it. */
function graft(body: JsonObject, donor: JsonObject, dice: Dice): JsonObject {
  const fits = (path: FieldPath) =>
    !jsonEquals(valueAt(body, ...path), valueAt(donor, ...path)) &&
    path.every(
      (step, i) =>
        typeof step === 'string' ||
        (Array.isArray(valueAt(body, ...path.slice(0, i))) && valueAt(body, ...path.slice(0, i + 1)) !== undefined),
    );
  const paths = [...pathsIn(donor)].filter(fits);
  const path = dice.pick(paths);
  return paths.length === 0 ? body : withValue(body, path, valueAt(donor, ...path)!);
}

/** One edit: a disturbance, a value of a relative, one that the server filled in, an empty value, or a list reversed. */
function mutate(sample: Sample, relatives: readonly JsonObject[], stored: JsonObject, dice: Dice): JsonObject {
  const { body } = sample;
  const choice = dice.below(10);
  if (choice < 3) return disturb(sample, dice).body;
  if (choice < 5) return graft(body, dice.pick(relatives), dice);
  if (choice < 7) return graft(body, stored, dice);
  const path = dice.pick([[], ...pathsIn(body)]);
  const value = valueAt(body, ...path);
  if (Array.isArray(value)) return withValue(body, path, value.toReversed());
  if (!isObject(value)) return withoutValue(body, path);
  const properties = schemaAt(sample.version.schema(), path).properties ?? {};
  const name = dice.pick(Object.keys(properties));
  if (!name) return body;
  const empty = { object: {}, array: [], string: '', integer: 0, boolean: false }[properties[name]!.type ?? ''];
  return withValue(body, [...path, name], dice.chance(0.5) ? (empty ?? null) : leastValue(properties[name]!));
}

/** The server drops these while their feature gates are off. Whoever writes one has turned it on. */
const GATED =
  /"(hostnameOverride|restartPolicyRules|fileKeyRef|stopSignal|podCertificate|clusterTrustBundle)"|"image":\{|"devices".*"capacity"/;

export interface Tally {
  updates: number;
  /** By the server. */
  refused: number;
  /** What the server did with the updates that diff said it may refuse. */
  maybe: { refused: number; accepted: number };
  kinds: Set<string>;
  falseRefusals: string[];
  missed: string[];
}

export const newTally = (): Tally => ({
  updates: 0,
  refused: 0,
  maybe: { refused: 0, accepted: 0 },
  kinds: new Set(),
  falseRefusals: [],
  missed: [],
});

const FAMILY_SIZE = FULL ? 5 : 4;
let named = 0;

/** The same object under a name that is still free. */
function renamed(body: JsonObject, name: string): JsonObject {
  const prefix = {
    CustomResourceDefinition: valueAt(body, 'spec', 'names', 'plural'),
    APIService: valueAt(body, 'spec', 'version'),
  }[body.kind as string];
  const { finalizers: _, ...metadata } = objectAt(body, 'metadata') ?? {};
  if (prefix === undefined) return { ...body, metadata: { ...metadata, name } };
  const group = `${name}.example.org`;
  return {
    ...withValue(body, ['spec', 'group'], group),
    metadata: { ...metadata, name: `${prefix as string}.${group}` },
  };
}

/** Without the marks of a deletion, which only the server sets. */
const undeleted = (body: JsonObject) =>
  withoutValue(withoutValue(body, ['metadata', 'deletionTimestamp']), ['metadata', 'deletionGracePeriodSeconds']);

function differences(before: JsonObject, after: JsonObject): string {
  const paths = [...pathsIn({ '': before }), ...pathsIn({ '': after })].map((path) => path.slice(1));
  const lines = paths.flatMap((path) => {
    const [old, next] = [valueAt(before, ...path), valueAt(after, ...path)];
    const isInner = [before, after].every((x) => typeof valueAt(x, ...path.slice(0, -1)) === 'object');
    const isLeaf = !old || !next || typeof old !== 'object' || typeof next !== 'object';
    return isInner && isLeaf && old !== next
      ? [`${path.join('.')}: ${JSON.stringify(old)} to ${JSON.stringify(next)}`]
      : [];
  });
  return [...new Set(lines)].join('; ');
}

/**
 * Grows a family of objects from one, each an edit away from another and each one that the server would create. Then
 * has both judges give their verdict on the update from every member to every other.
 */
export async function compareUpdates(
  server: ApiServer,
  seed: Sample,
  relatives: readonly JsonObject[],
  dice: Dice,
  tally: Tally,
  crd?: JsonObject,
): Promise<void> {
  const { definition, version } = seed;
  const api = definition.group === '' ? '/api' : `/apis/${definition.group}`;
  const route = `${api}/${version.name}${definition.scope === 'Namespaced' ? '/namespaces/default' : ''}/${definition.plural}`;
  const family: { body: JsonObject; stored: JsonObject }[] = [];
  for (let attempt = 0; attempt < (family.length === 0 ? 1 : 60) && family.length < FAMILY_SIZE; attempt++) {
    const parent = family.length > 0 ? dice.pick(family) : undefined;
    const edit = parent ? mutate({ ...seed, body: parent.body }, relatives, parent.stored, dice) : seed.body;
    const body = renamed(withoutValue(edit, ['status']), 'trial');
    if ([...pathsIn(body)].some((path) => typeof valueAt(body, ...path) === 'bigint')) continue;
    if (family.some((member) => jsonEquals(member.body, body)) || GATED.test(JSON.stringify(body))) continue;
    if (body.kind !== definition.kind || body.apiVersion !== seed.body.apiVersion) continue;
    if (validateObject(body, definition, version, [], 'apply').length > 0) continue;
    const reply = await apply(server, route, body, true);
    // What the server allocates differs from run to run.
    const stored = JSON.parse(
      JSON.stringify(reply.body, (key, x) => (/^clusterIPs?$|odePort$|uid$/.test(key) ? undefined : x)),
    );
    if (reply.status === 201) family.push({ body, stored });
  }

  for (const member of family) {
    const name = `n${named++}`;
    const before = renamed(undeleted(member.body), name);
    const created = await establish(server, route, before);
    if (created.status !== 201) continue;
    for (const other of family.filter((x) => x !== member)) {
      const after = renamed(undeleted(other.body), name);
      // Its name is made of its fields.
      if (stringAt(after, 'metadata', 'name') !== manifest(before).id.name) continue;
      const { status, body } = await apply(server, route, after, true);
      if (status !== 200 && status !== 422) throw new Error(`No verdict on ${JSON.stringify(after)}: ${body.message}`);
      const refusals = refusedChanges(manifest(before), manifest(after), crd && manifest(crd));
      const describe = () => `${definition.kind} ${differences(before, after)}`;
      tally.updates++;
      tally.kinds.add(`${definition.kind}.${definition.group}`);
      if (status === 422) tally.refused++;
      if (refusals.some(({ certain }) => certain)) {
        if (status === 200) tally.falseRefusals.push(describe());
      } else if (refusals.length > 0) tally.maybe[status === 200 ? 'accepted' : 'refused']++;
      else if (status === 422) tally.missed.push(`${describe()} (${body.message.slice(0, 200)})`);
    }
    await server.request('DELETE', `${route}/${manifest(before).id.name}`);
  }
}
