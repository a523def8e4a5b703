import { lint } from '../../../src/commands/lint/lint';
import { validate } from '../../../src/commands/validate/validate';
import { withValue, type JsonObject, type JsonValue } from '../../../src/core/json';
import { tempDir } from '../../support/files';
import { configMap, gitRepository, yaml } from '../../support/repository';

const url = 'https://example.org/fleet';
const folderWith = (object: JsonObject) => tempDir({ 'clusters/prod/a.yaml': yaml(object) });

async function errorsOf(object: JsonObject) {
  const { findings } = await lint({ root: folderWith(object) });
  return findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
}

test('a null in a field of Flux is an error, whichever Flux gets it', async () => {
  expect(await errorsOf(gitRepository('g', { url, ignore: null }))).toEqual([
    'spec.ignore is null, which server-side apply refuses.',
  ]);
});

describe.each([
  ['a built-in kind', configMap('c')],
  ['a custom kind', gitRepository('g', { url })],
  ['a kind with no schema', { ...configMap('w'), apiVersion: 'example.org/v1', kind: 'Widget' }],
])('in %s', (_, object) => {
  const withMeta = (key: string, value: JsonValue) => withValue(object, ['metadata', key], value);

  test.each([
    ['uid', '0b9c8f0e-4b1f-4a51-9d0c-0c6a4d0e2a11'],
    ['managedFields', [{ manager: 'kubectl' }]],
  ])('an exported %s stops a layer, and not a create', async (key, value) => {
    const exported = withMeta(key, value);
    expect(await errorsOf(exported)).toEqual([expect.stringContaining(`metadata.${key} `)]);
    const { findings } = validate([folderWith(exported)]);
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  test('the rest of what was exported does no harm', async () => {
    expect(await errorsOf(withMeta('resourceVersion', '12'))).toEqual([]);
  });

  test('a label that is no text is said to cost all labels', async () => {
    expect(await errorsOf(withMeta('labels', { a: true }))).toEqual([expect.stringContaining('drops all labels')]);
    expect(await errorsOf(withMeta('labels', { a: 'b c' }))).toEqual([expect.not.stringContaining('drops')]);
  });
});

test.each([
  ['reconcile', 'disabled', 'warning'],
  ['ssa', 'Ignore', 'warning'],
  ['ssa', 'IfNotPresent', 'error'],
])('a fault in an object with %s: %s is a(n) %s', async (key, value, severity) => {
  const annotations = { [`kustomize.toolkit.fluxcd.io/${key}`]: value };
  const faulty = gitRepository('g', { url, interval: 1, ref: { semver: 'soon' } });
  const { findings } = await lint({ root: folderWith(withValue(faulty, ['metadata', 'annotations'], annotations)) });
  expect(findings.map((finding) => `${finding.severity} ${finding.rule}`).sort()).toEqual([
    `${severity} invalid-value`,
    `${severity} invalid-version-range`,
  ]);
});
