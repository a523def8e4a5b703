import { formatField, valueAt, withValue } from '../../../src/core/json';
import { isEnforced } from '../../../src/kubernetes/builtin';
import type { ApiServer } from '../../support/api-server';
import { FULL, SEED } from '../../support/schema-differential';
import { Dice } from '../../support/schema-values';
import { ACCEPTED, REFUSED } from '../../unit/validate/built-in-cases';
import { ONE_OF_EACH, SEEDS, create, errorsOf, forEach, sampleOf, startServer } from './built-in-server';
import { disturb, sizeOf } from './disturb';
import { CLAIMS, serverEnforces } from './enforcement';

let server: ApiServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

test('both judges accept every undisturbed object', async () => {
  await forEach(SEEDS, async (seed) => {
    expect(errorsOf(seed.body)).toEqual([]);
    expect((await create(server, seed)).body).toMatchObject({ kind: seed.definition.kind });
  });
});

test('the server gives the verdict that the unit tests expect of each of their cases', async () => {
  const cases = [...REFUSED, ...ACCEPTED].map(([title, body], index) => ({
    title,
    body,
    isValid: index >= REFUSED.length,
  }));
  const wrong: string[] = [];
  await forEach(cases, async ({ title, body, isValid }) => {
    const reply = await create(server, sampleOf(body));
    if (!(isValid ? [201] : [400, 422]).includes(reply.status)) wrong.push(`${title}: ${reply.body.message}`);
  });
  expect(wrong).toEqual([]);
});

test('of disturbed objects, none that the server accepts is rejected, and most that it refuses are', async () => {
  const dice = new Dice(SEED);
  const pool = SEEDS.flatMap((seed) => Array.from({ length: sizeOf(seed) }, () => seed));
  const samples = Array.from({ length: FULL ? 10_000 : 1500 }, () => dice.pick(pool)).map((seed) => ({
    ...seed,
    ...disturb(seed, dice),
  }));
  const falseRejections: string[] = [];
  const counts = { objects: samples.length, refused: 0, missed: 0 };
  await forEach(samples, async (sample) => {
    const [error] = errorsOf(sample.body);
    const { status } = await create(server, sample);
    expect([201, 400, 422]).toContain(status);
    if (status !== 201) counts.refused++;
    if (status !== 201 && !error) counts.missed++;
    if (status === 201 && error) falseRejections.push(`${error.message} ${JSON.stringify(sample.body)}`);
  });
  if (FULL) process.stderr.write(`${JSON.stringify({ ...counts, falseRejections: falseRejections.length })}\n`);
  expect(falseRejections).toEqual([]);
  expect(counts.refused / counts.objects).toBeGreaterThan(0.4);
  expect(counts.missed / counts.objects).toBeLessThan(0.03);
});

test('nothing is rejected on a walk from one accepted object to the next, which combines many oddities', async () => {
  const falseRejections: string[] = [];
  let steps = 0;
  await forEach(SEEDS.entries(), async ([index, seed]) => {
    const dice = new Dice(SEED + index);
    let current = seed;
    for (let left = sizeOf(seed) * (FULL ? 5 : 0.5); left > 0; left--) {
      const next = { ...current, body: disturb(current, dice).body };
      if ((await create(server, next)).status !== 201) continue;
      const [error] = errorsOf(next.body);
      if (error) falseRejections.push(`${error.message} ${JSON.stringify(next.body)}`);
      else current = next;
      steps++;
    }
  });
  if (FULL) process.stderr.write(`${JSON.stringify({ steps })}\n`);
  expect(steps).toBeGreaterThan(SEEDS.length);
  expect(falseRejections).toEqual([]);
});

test('in every kind, a name or a finalizer that we refuse is one that the server refuses', async () => {
  const changes = [
    ...['My_App', 'a.b', '1a', 'a:b', 'a'.repeat(53), 'a'.repeat(64), 'a'.repeat(254)].map((name) => ({ name })),
    { name: 'a', finalizers: ['hold'] },
  ];
  const samples = ONE_OF_EACH.flatMap((sample) =>
    changes.map((metadata) => ({ ...sample, body: withValue(sample.body, ['metadata'], metadata) })),
  );
  const wrong: string[] = [];
  const refused = samples.filter(({ body }) => errorsOf(body).some(({ field }) => field?.startsWith('metadata')));
  const ofConfigMaps = refused.filter(({ definition }) => definition.kind === 'ConfigMap');
  expect(ofConfigMaps.map(({ body }) => valueAt(body, 'metadata', 'name'))).toEqual([
    'My_App',
    'a:b',
    'a'.repeat(254),
    'a',
  ]);
  expect(refused.length).toBeGreaterThan(ONE_OF_EACH.length);
  await forEach(refused, async (sample) => {
    const { body } = await create(server, sample);
    // Some kinds cannot be created at all.
    if (body.kind === 'Status' && (body.message.includes('metadata') || [404, 405].includes(body.code))) return;
    wrong.push(`${sample.definition.kind} ${JSON.stringify(valueAt(sample.body, 'metadata'))}: ${body.message}`);
  });
  expect(wrong).toEqual([]);
});

test('each required field and enum of the OpenAPI document that we enforce, the server enforces too', async () => {
  const enforced = CLAIMS.filter(({ component, path, keyword }) => isEnforced(component, `${path.at(-1)}`, keyword));
  // A type recurs in many kinds. A short run asks about its first place only.
  const firsts = new Map(enforced.toReversed().map((x) => [`${x.component} ${x.path.at(-1)} ${x.keyword}`, x]));
  const lenient: string[] = [];
  await forEach(FULL ? enforced : firsts.values(), async (claim) => {
    if ((await serverEnforces(server, claim)) !== false) return;
    lenient.push(`${claim.sample.definition.kind} ${formatField(claim.path)} ${claim.keyword}`);
  });
  expect(firsts.size).toBeGreaterThan(200);
  expect(lenient).toEqual([]);
});
