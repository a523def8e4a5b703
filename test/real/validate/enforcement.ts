import { formatField, isObject, valueAt, withValue, type FieldPath, type JsonObject } from '../../../src/core/json';
import type { Schema } from '../../../src/core/kind';
import type { ApiServer } from '../../support/api-server';
import { ONE_OF_EACH, create, leastValue, schemaAt, type Sample } from './built-in-server';

/** One thing that Kubernetes' OpenAPI document says of a field, at one place in one kind. */
export interface Claim {
  sample: Sample;
  component: string;
  keyword: 'required' | 'enum';
  path: FieldPath;
}

function* claimsIn(sample: Sample, schema: Schema, path: FieldPath, above: Schema[]): Iterable<Claim> {
  if (above.includes(schema)) return;
  const { component = '', properties = {}, required = [], items, additionalProperties } = schema;
  for (const [name, child] of Object.entries(properties)) {
    if (path.length === 0 && (name === 'status' || name === 'metadata')) continue;
    if (required.includes(name)) yield { sample, component, keyword: 'required', path: [...path, name] };
    if (child.enum ?? child.items?.enum) yield { sample, component, keyword: 'enum', path: [...path, name] };
    yield* claimsIn(sample, child, [...path, name], [...above, schema]);
  }
  if (items) yield* claimsIn(sample, items, [...path, 0], above);
  if (isObject(additionalProperties)) yield* claimsIn(sample, additionalProperties as Schema, [...path, 'a'], above);
}

export const CLAIMS: Claim[] = ONE_OF_EACH.flatMap((sample) => [...claimsIn(sample, sample.version.schema(), [], [])]);

/** The sample with the claim's field, and the least that leads to it. */
function reaching({ sample, path }: Claim): JsonObject {
  const schema = sample.version.schema();
  let body = { ...(leastValue(schema) as JsonObject), ...sample.body };
  path.forEach((step, index) => {
    const field = path.slice(0, index + 1);
    // A volume or a probe has one source, so the sample's own has to go.
    const isReplaced = /^(volumes|env|envFrom|\w+Probe|lifecycle)$/.test(String(step));
    if (isReplaced || valueAt(body, ...field) === undefined)
      body = withValue(body, field, leastValue(schemaAt(schema, field)));
  });
  return body;
}

/** Whether breaking the claim gives the server a new complaint. Nothing, if it refuses what lies around the field. */
export async function serverEnforces(server: ApiServer, claim: Claim): Promise<boolean | undefined> {
  const { sample, path, keyword } = claim;
  const kept = reaching(claim);
  const { [path.at(-1)!]: value, ...others } = valueAt(kept, ...path.slice(0, -1)) as JsonObject;
  const broken =
    keyword === 'required'
      ? withValue(kept, path.slice(0, -1), others)
      : withValue(kept, path, Array.isArray(value) ? ['Bogus'] : 'Bogus');

  const complaints = async (body: JsonObject): Promise<{ field?: string; message: string }[]> => {
    const reply = await create(server, { ...sample, body });
    return reply.status < 300 ? [] : (reply.body.details?.causes ?? [{ field: '', message: reply.body.message }]);
  };
  const before = new Set((await complaints(kept)).map((cause) => JSON.stringify(cause)));
  const after = await complaints(broken);
  if (after.some((cause) => !before.has(JSON.stringify(cause)))) return true;
  return after.some(({ field = '' }) => formatField(path).startsWith(field)) ? undefined : false;
}
