// What `build` and lint say of a layer, against what kustomize-controller does with it.
import { stringify } from 'yaml';
import { build, lint } from '../../src';
import { tempDir } from '../support/files';
import { FOLDERS, type Sample } from './layers/folders';
import { LOST, OBJECTS } from './layers/objects';
import { SOURCE, draft, namespace } from './random/objects';
import type { Observed } from './recording';
import { essenceOf, survey } from './rig/survey';
import { TIME_LIMIT } from './settings';

const alone = Object.entries({ ...OBJECTS, ...LOST }).map(([name, object]) => [
  name,
  { files: { 'a.yaml': stringify(object) } },
]);
const ALL: Record<string, Sample> = { ...FOLDERS, ...Object.fromEntries(alone) };

function filesOf(names: string[]): Record<string, string> {
  const all = names.flatMap((name) => {
    const { files = {}, ...rest } = ALL[name]!;
    const spec = { interval: '10m', prune: true, path: './apps/NAME', sourceRef: SOURCE, ...rest };
    const layer = stringify(draft('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, 'flux-system', { spec }), {
      version: '1.1',
    });
    const own = Object.entries(files).map(([file, text]) => [`apps/${name}/${file}`, text]);
    return [[`clusters/prod/${name}.yaml`, layer], ...own].map(([file, text]) => [
      file,
      text!.replaceAll('NAME', name),
    ]);
  });
  return { 'clusters/prod/namespace.yaml': stringify(namespace('shop')), ...Object.fromEntries(all) };
}

let observed: Observed;
let live: any[];
beforeAll(async () => void ({ observed, live } = await survey(filesOf(Object.keys(ALL)))), TIME_LIMIT);

const OWNER = 'kustomize.toolkit.fluxcd.io/';

test.each(Object.keys(ALL))('layer %s', async (name) => {
  // Lint would take the source of a lone layer for the one that syncs the entry.
  const [root, layer] = [tempDir(filesOf([name, 'plain'])), `Kustomization flux-system/${name}`];
  const { findings } = await lint({ root });
  const errors = findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  const failure = observed.notReady?.[layer]?.why;
  expect({ ...observed.ready, ...observed.notReady }).toHaveProperty([layer]);
  if (name in LOST) return expect({ failure, errors }).toEqual({ errors: [expect.stringContaining('Flux drops')] });
  expect({ failure, errors }).toEqual({ failure, errors: failure ? expect.arrayContaining([expect.anything()]) : [] });
  if (failure) return;

  const built = (await build({ root, layer: name })).objects.map(({ body }) => body);
  const own = live.filter(({ metadata }) => metadata.labels?.[`${OWNER}name`] === name);
  for (const { metadata } of own) for (const key of ['name', 'namespace']) delete metadata.labels[OWNER + key];
  expect(essenceOf(built.filter(({ kind }) => kind === 'ConfigMap'))).toEqual(essenceOf(own));
});
