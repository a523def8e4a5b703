// https://fluxoperator.dev/docs/crd/resourceset/#inputs-configuration
import { compareText, formatApiVersion, formatId, type ObjectId } from '../../core/identity';
import { isObject, listAt, objectAt, stringAt, valueAt, type JsonObject } from '../../core/json';
import { isEncrypted, isUnknown, type Manifest } from '../../core/manifest';
import { matchesSelector } from '../../kubernetes/label-selector';
import { INPUT_PROVIDER } from '../kinds';
import { fail, inexact } from './template/faults';
import { sampleInput } from './template/samples';

/** Stands for the `id` of a Static provider's input, which is a checksum of the live object's UID. */
export const STATIC_ID = '${INPUT_ID}';

const MAX_PERMUTATIONS = 10_000;

/** The cluster around a ResourceSet. */
export interface Surroundings {
  readonly lookup: (id: ObjectId) => Manifest | undefined;
  readonly providers: () => readonly Manifest[];
}

/** The providers that a set takes inputs from, in the order in which it does. */
export function providersOf(set: Manifest, { lookup, providers }: Surroundings): Manifest[] {
  const { namespace } = set.id;
  if (isUnknown(set, ['spec', 'inputsFrom'])) inexact('providers that depend on a variable');
  const entries = listAt(set.body, 'spec', 'inputsFrom');
  if (entries.some((entry) => (stringAt(entry, 'kind') ?? INPUT_PROVIDER.kind) !== INPUT_PROVIDER.kind))
    fail(`An entry of inputsFrom has another kind than ${INPUT_PROVIDER.kind}, which is the only one.`);
  const found = entries.flatMap((entry) => {
    const name = stringAt(entry, 'name');
    if (name !== undefined) {
      const id = { ...INPUT_PROVIDER, namespace, name };
      return lookup(id) ?? inexact(`${formatId(id)}, which is not in the repository`);
    }
    const selector = objectAt(entry, 'selector') ?? fail('An entry of inputsFrom has neither a name nor a selector.');
    return providers().filter(
      ({ id, body }) =>
        id.namespace === namespace && matchesSelector(selector, objectAt(body, 'metadata', 'labels') ?? {}),
    );
  });
  const distinct = new Map(found.map((provider) => [provider.id.name, provider]));
  return [...distinct.values()].sort((a, b) => compareText(a.id.name, b.id.name));
}

export const asksServer = ({ body }: Manifest): boolean => stringAt(body, 'spec', 'type') !== 'Static';

/** Of a provider that asks a server, it is only a sample. */
function exportedBy(provider: Manifest): JsonObject[] {
  if (isEncrypted(provider.body)) inexact(`${provider.key}, which is encrypted`);
  const own = asksServer(provider) ? sampleInput(stringAt(provider.body, 'spec', 'type') ?? '') : { id: STATIC_ID };
  return [{ ...objectAt(provider.body, 'spec', 'defaultValues'), ...(own ?? inexact('inputs of any shape')) }];
}

/** What `inputs` gives in each rendering of a set's templates. */
export function inputsOf(set: Manifest, providers: readonly Manifest[]): JsonObject[] {
  const groups = [set, ...providers].map((owner) => {
    const { group, kind, namespace = '', name } = owner.id;
    const provider = { apiVersion: formatApiVersion(group, 'v1'), kind, name, namespace };
    const own = owner === set ? listAt(set.body, 'spec', 'inputs').filter(isObject) : exportedBy(owner);
    return { name, inputs: own.map((input) => ({ ...input, provider })) };
  });
  const strategy = stringAt(set.body, 'spec', 'inputStrategy', 'name') ?? 'Flatten';
  if (strategy === 'Flatten') return groups.flatMap(({ inputs }) => inputs);
  if (strategy !== 'Permute') inexact('an input strategy other than Flatten and Permute');

  const keepsEmpty = valueAt(set.body, 'spec', 'inputStrategy', 'includeEmptyProviders') === true;
  const factors = groups.filter(({ inputs }) => keepsEmpty || inputs.length > 0);
  let rows = factors.length > 0 ? [{ input: {}, picks: [] as string[] }] : [];
  for (const { name, inputs } of factors) {
    if (rows.length * inputs.length > MAX_PERMUTATIONS) fail('Its inputs make more than 10,000 permutations.');
    const key = name.replace(/[-.]+/g, '_');
    rows = rows.flatMap(({ input, picks }) =>
      inputs.map((next, at) => ({ input: { ...input, [key]: next }, picks: [...picks, `${key}=${at}`] })),
    );
  }
  return rows.map(({ input, picks }) => ({ ...input, id: adler32(picks.join('/')) }));
}

function adler32(text: string): string {
  let [a, b] = [1, 0];
  for (const byte of Buffer.from(text)) b = (b + (a = (a + byte) % 65521)) % 65521;
  return String(b * 65536 + a);
}
