import { refusedChanges } from '../../../src/analysis/changes/immutable';
import { whyProtected } from '../../../src/analysis/changes/policy';
import { formatKind } from '../../../src/core/identity';
import { objectAt, type JsonObject } from '../../../src/core/json';
import { groupBy } from '../../../src/core/object-set';
import { LIMITS } from '../../../src/kubernetes/updates/built-in';
import type { ApiServer } from '../../support/api-server';
import { FULL, SEED, installCrds, sampleCrd } from '../../support/schema-differential';
import { ObjectGenerator } from '../../support/schema-objects';
import { Dice } from '../../support/schema-values';
import { SEEDS, sampleOf } from '../validate/built-in-server';
import { CASES, RULED_SPECS, edited } from './immutable-cases';
import { apply, compareUpdates, establish, manifest, newTally, startServer, type Tally } from './immutable-mutations';

if (FULL) jest.setTimeout(3_600_000);

let server: ApiServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.stop());

const cases = CASES.map((entry, index) => ({
  ...entry,
  body: { ...entry.body, metadata: { name: `case-${index}`, ...objectAt(entry.body, 'metadata') } } as JsonObject,
}));

test.each(cases)(
  'the API server refuses exactly the edits of a $body.kind that are called immutable',
  async ({ route, body, edits }) => {
    expect(await establish(server, route, body)).toMatchObject({ status: 201 });
    const disagreements = [];
    for (const edit of edits) {
      const next = edited(body, edit);
      const reply = await apply(server, route, next, true);
      const refusals = refusedChanges(manifest(body), manifest(next), undefined);
      const expected = refusals.some(({ certain }) => certain) ? 422 : refusals.length === 0 ? 200 : 'a verdict';
      if (reply.status !== expected)
        disagreements.push({ edit, expected, status: reply.status, message: reply.body.message });
    }
    await server.request('DELETE', `${route}/${manifest(body).id.name}`);
    expect(disagreements).toEqual([]);
  },
);

test('those edits reach every field that the table freezes, and every kind in it', () => {
  const reached = cases.flatMap(({ body, edits }) =>
    edits.flatMap((edit) =>
      refusedChanges(manifest(body), manifest(edited(body, edit)), undefined).map(
        ({ field }) => `${formatKind(manifest(body).id)} ${field.join('.')}`,
      ),
    ),
  );
  const listed = Object.entries(LIMITS).flatMap(([kind, limits]) => [
    `${kind} `,
    ...Object.entries(limits).flatMap(([path, { refuses }]) => (refuses ? [] : [`${kind} ${path.replace('*', '')}`])),
  ]);
  expect(listed.filter((start) => !reached.some((field) => field.startsWith(start)))).toEqual([]);
});

function expectAgreement({ falseRefusals, missed, kinds, ...counts }: Tally): void {
  const figures = { ...counts, kinds: kinds.size, falseRefusals: falseRefusals.length, missed: missed.length };
  if (FULL) process.stderr.write(`${JSON.stringify(figures)}\n${missed.map((x) => `missed: ${x}\n`).join('')}`);
  expect(falseRefusals).toEqual([]);
  expect(counts.refused / counts.updates).toBeGreaterThan(0.1);
  expect(missed.length > counts.updates / 100 ? missed : []).toEqual([]);
}

test('of random updates of built-in kinds, none that the server accepts is called refused, and few are missed', async () => {
  const bodies = [
    ...SEEDS.map(({ body }) => body),
    ...CASES.flatMap(({ body, edits }) => [body, ...edits.map((edit) => edited(body, edit))]),
  ];
  const [dice, tally] = [new Dice(SEED), newTally()];
  for (const [kind, relatives] of groupBy(bodies, (body) =>
    formatKind(manifest({ ...body, metadata: { name: 'a' } }).id),
  )) {
    // Kinds with many fields and many limits get more turns.
    const share = /^(Pod|Job\.|Service$|PersistentVolume|StatefulSet\.)(?![TD])/.test(kind) ? 4 : 1;
    for (let left = share * (FULL ? 8 : 1); left > 0; left--) {
      const seed = sampleOf({ metadata: { name: 'a' }, ...dice.pick(relatives) });
      await compareUpdates(server, seed, relatives, dice, tally);
    }
  }
  expectAgreement(tally);
});

test("random updates of custom resources get the server's verdict from their transition rules", async () => {
  const crds = RULED_SPECS.map((spec) => sampleCrd({ type: 'object', required: ['spec'], properties: { spec } }));
  const [dice, tally] = [new Dice(SEED), newTally()];
  for (const [index, { definition, version }] of (await installCrds(server, crds)).entries()) {
    const generator = new ObjectGenerator(definition, version, dice);
    const relatives = Array.from({ length: 30 }, () => generator.next());
    for (let left = FULL ? 20 : 2; left > 0; left--) {
      const seed = { definition, version, body: dice.pick(relatives) };
      await compareUpdates(server, seed, relatives, dice, tally, crds[index]);
    }
  }
  expectAgreement(tally);
  expect(tally.missed).toEqual([]);
});

test.each(['default', 'kube-public', 'kube-system', 'kube-node-lease'])(
  'Namespace %s is called permanent only if it is',
  async (name) => {
    const { status } = await server.request('DELETE', `/api/v1/namespaces/${name}?dryRun=All`);
    const reason = whyProtected(manifest({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
    expect(status).toBe(reason ? 403 : 200);
  },
);
