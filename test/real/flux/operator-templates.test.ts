// Helm runs Go's own templates, with the library that the operator's functions are taken from.
import fc from 'fast-check';
import { isObject, type JsonValue } from '../../../src/core/json';
import { Inexact, TemplateFailure } from '../../../src/flux/operator/template/faults';
import { compileTemplate } from '../../../src/flux/operator/template/render';
import { toYaml } from '../../../src/flux/operator/template/to-yaml';
import { fromJson } from '../../../src/flux/operator/template/values';
import { tempDir } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { run } from '../../support/run';

const SCALE = process.env.FLUXCDK_FULL ? 20 : 1;
const INPUTS = {
  name: 'Shop <web> & "co"',
  word: 'a-b',
  blank: '',
  digits: '42',
  lines: 'one\ntwo',
  count: 3,
  zero: 0,
  large: 20_000_000,
  half: 1.5,
  on: true,
  off: false,
  nothing: null,
  list: ['a', 2, null, 'a-b'],
  none: [],
  map: { b: 1, a: { c: 'deep' }, word: '' },
};

beforeAll(isolateHelm);

/** Helm reads each number of its values as a float, so the inputs are built in the template. */
function inGo(value: JsonValue): string {
  if (Array.isArray(value)) return `(list ${value.map(inGo).join(' ')})`;
  if (isObject(value)) return `(dict ${Object.entries(value).flat().map(inGo).join(' ')})`;
  return Number.isInteger(value) ? `(int64 ${JSON.stringify(value)})` : value === null ? 'nil' : JSON.stringify(value);
}

async function helm(output: string, helpers = '', values: JsonValue = {}): Promise<string[] | { failure: string }> {
  const chart = tempDir({
    'Chart.yaml': 'apiVersion: v2\nname: probe\nversion: 1.0.0\n',
    'values.yaml': JSON.stringify(values),
    'templates/_helpers.tpl': helpers,
    'templates/out.yaml': `{{ $all := list }}${output}\nkind: Out\nout: {{ toJson $all | b64enc }}\n`,
  });
  const { status, stdout, stderr } = await run('helm', ['template', chart]);
  if (status !== 0) return { failure: stderr };
  return JSON.parse(Buffer.from(/^out: (.*)/m.exec(stdout)![1]!, 'base64').toString());
}

function inHelm(templates: readonly string[]): ReturnType<typeof helm> {
  const translated = (text: string) => text.replaceAll('<<', '{{').replaceAll('>>', '}}').replaceAll('inputs', '$');
  const calls = templates.map((_, index) => `{{ $all = append $all (include "${index}" ${inGo(INPUTS)}) }}`);
  const helpers = templates.map((text, index) => `{{ define "${index}" }}${translated(text)}{{ end }}`);
  return helm(calls.join(''), helpers.join('\n'));
}

function ours(template: string): string | Error {
  try {
    return compileTemplate(template)(fromJson(INPUTS));
  } catch (error) {
    if (error instanceof Inexact || error instanceof TemplateFailure) return error;
    throw error;
  }
}

const ARITIES = [
  'quote squote toString toJson not len empty first last int int64 lower upper trim b64enc sha256sum until list',
  `eq ne lt le gt ge and or index default coalesce get hasKey has add sub mul trunc trimPrefix trimSuffix contains
   hasPrefix hasSuffix splitList indent nindent join list dict printf quote`,
  'ternary replace dig eq and or printf index',
];
const CONSTANTS = ['"a"', '"-"', '""', '`b`', '"%s-%v"', '"%d"', '"%q\\n"', '0', '2', '-1', 'true', 'inputs.map.a.c'];
const atom = fc.constantFrom(...Object.keys(INPUTS).map((key) => `inputs.${key}`), ...CONSTANTS);
const { call } = fc.letrec<{ call: string }>((tie) => ({
  call: fc.integer({ min: 1, max: 3 }).chain((count) => {
    const operand = fc.oneof(
      { maxDepth: 2 },
      { arbitrary: atom, weight: 5 },
      { arbitrary: tie('call').map((inner) => `(${inner})`), weight: 1 },
    );
    const name = fc.constantFrom(...ARITIES[count - 1]!.split(/\s+/));
    return fc
      .tuple(name, fc.array(operand, { minLength: count, maxLength: count }), fc.boolean())
      .map(([name, args, isPiped]) =>
        (isPiped ? [args.at(-1), '|', name, ...args.slice(0, -1)] : [name, ...args]).join(' '),
      );
  }),
}));
const FRAMES = [
  'a << X >> b',
  'a \n<<- X ->>\n b',
  '<< if X >>yes<< else if inputs.off >>never<< else >>no<< end >>',
  '<< with X >><< . >><< else with inputs.word >><< . >><< end >>',
  '<< range $k, $v := X >><< $k >>=<< $v >>;<< else >>none<< end >>',
  '<< $x := 1 >><< range $i := inputs.list >><< $x = X >><< $x := $i >><< end >><< $x >> <<- /* note */ ->> !',
  '<< $d := dict >><< $_ := set $d "k" (X) >><< ($d).k >> << $d | toYaml | trimSuffix "\\n" >>',
];
const template = fc.tuple(fc.constantFrom(...FRAMES), fc.oneof(call, call, call, atom));
const templates = fc
  .sample(template, { seed: 1, numRuns: 2500 * SCALE, unbiased: true })
  .map(([frame, inner]) => frame.replace('X', () => inner));

test('a template that is evaluated gives the text that Go gives', async () => {
  const exact = [...new Set(templates)].filter((text) => typeof ours(text) === 'string');
  expect(exact.length).toBeGreaterThan(700);
  for (let start = 0; start < exact.length; start += 2000) {
    const some = exact.slice(start, start + 2000);
    const theirs = await inHelm(some);
    expect(theirs).toHaveLength(some.length);
    expect(some.filter((text, index) => ours(text) !== (theirs as string[])[index])).toEqual([]);
  }
});

test('a template that is said to fail does fail in Go', async () => {
  // Helm does not ask Go to fail on a missing key. Each of the other faults gets a run of its own.
  const faults = new Map(
    templates
      .map((text) => [ours(text), text] as const)
      .flatMap(([fault, text]) =>
        fault instanceof TemplateFailure && !fault.message.startsWith('There is no') ? [[fault.message, text]] : [],
      ),
  );
  const broken = ['<< if true >>', '<< end >>', '<< $x >>', '<< (list >>', 'cat <<EOF'];
  expect(broken.filter((text) => !(ours(text) instanceof TemplateFailure))).toEqual([]);
  for (const text of [...broken, ...[...faults.values()].slice(0, 10 * SCALE)])
    expect([text, await inHelm([text])]).toEqual([text, { failure: expect.any(String) }]);
});

test('a value is printed as YAML with the quotes and line breaks that Go gives it', async () => {
  const words = [
    '<< inputs.a | quote >>',
    'some-longer-word',
    ' ',
    ' ',
    ' ',
    ...`: # ' " - \\ \n \t é yes 1 1.5 1:30 2024-01-02 ~ * [ ---`.split(' '),
  ];
  const text = fc.array(fc.constantFrom(...words), { maxLength: 3 }).map((parts) => parts.join(''));
  const long = fc
    .array(fc.tuple(text, fc.constantFrom(' word ', ' some-longer-word ')), { maxLength: 9 })
    .map((parts) => parts.flat().join('').trim());
  const key = fc.constantFrom('a', 'B', 'a_b', 'a-b', 'a10', 'a9', 'a.b', 'y', '1', 'a b', '<< inputs.key >>');
  const { value } = fc.letrec<{ value: JsonValue }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, long, fc.constantFrom(null, true, 7, 20_000_000, 0.5)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 4 }),
    ),
  }));
  const printed = fc.sample(value, { seed: 1, numRuns: 500 * SCALE, unbiased: true }).flatMap((sample) => {
    try {
      return { sample: [sample], yaml: toYaml(fromJson([sample])).replace(/\n$/, '') };
    } catch (error) {
      if (error instanceof Inexact) return [];
      throw error;
    }
  });
  expect(printed.length).toBeGreaterThan(400);
  const theirs = await helm('{{ range .Values.all }}{{ $all = append $all (toYaml .) }}{{ end }}', '', {
    all: printed.map(({ sample }) => sample),
  });
  expect(printed.map(({ yaml }) => yaml)).toEqual(theirs);
});
