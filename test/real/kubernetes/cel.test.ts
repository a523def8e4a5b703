import { validateObject } from '../../../src/kubernetes/validate';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { dryRun, FULL, installCrds, sampleCrd, sampleOf, SEED, type Served } from '../../support/schema-differential';
import { Dice } from '../../support/schema-values';
import { GROUPS } from './cel-cases';

/** A rule that always fails, so that its message shows the value of the expression, or else that there is none. */
function probe(schema: object, expression: string): object {
  const messageExpression = `'<%s>'.format([${expression}\n])`;
  return { ...schema, 'x-kubernetes-validations': [{ rule: 'false', message: '<error>', messageExpression }] };
}

let server: ApiServer;
let kinds: Served[];

beforeAll(async () => {
  server = await startApiServer();
  const crds = Object.values(GROUPS).map(({ schema, expressions }) => {
    const properties = Object.fromEntries(expressions.map((expression, i) => [`e${i}`, probe(schema, expression)]));
    return sampleCrd({ type: 'object', properties });
  });
  kinds = await installCrds(server, crds);
});
afterAll(() => server?.stop());

const shownIn = (message = '') => /<[^]*>/.exec(message)?.[0].replace(/\s+/g, ' ');

test.each(Object.entries(GROUPS))(
  'expressions on %s have the values that the server gives them',
  async (name, { inputs, expressions }) => {
    const kind = kinds[Object.keys(GROUPS).indexOf(name)]!;
    const dice = new Dice(SEED);
    const texts = inputs.filter((input) => typeof input === 'string');
    const near = texts.flatMap((input) => Array.from({ length: FULL ? 30 : 2 }, () => dice.misspell(input)));
    const differences: string[] = [];
    const values = new Set<string | undefined>();

    for (const input of [...inputs, ...near]) {
      const body = sampleOf(kind, Object.fromEntries(expressions.map((_, i) => [`e${i}`, input])));
      const { causes } = (await dryRun(server, kind, body)).body.details as {
        causes: { field: string; message: string }[];
      };
      const violations = validateObject(body, kind.definition, kind.version);
      for (const [i, expression] of expressions.entries()) {
        const theirs = shownIn(
          causes.find(({ field }) => field === `e${i}`)?.message.replace(/^Invalid value: ("(\\.|[^"\\])*": )?/, ''),
        );
        const ours = shownIn(violations.find(({ field }) => field[0] === `e${i}`)?.message);
        if (ours !== theirs)
          differences.push(
            `${expression} of ${JSON.stringify(input, (_, x) => (typeof x === 'bigint' ? `${x}` : x))} is ${theirs}, not ${ours}`,
          );
        values.add(theirs);
      }
    }

    expect(differences).toEqual([]);
    expect(values).not.toContain(undefined);
    expect(values.size).toBeGreaterThan(1);
  },
);
