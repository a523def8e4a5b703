import * as fs from 'node:fs';
import * as path from 'node:path';
import ts from 'typescript';
import { importSources } from '../../../src/commands/import/import';
import { formatError } from '../../support/compile';
import { crd, stream } from '../../support/crds';
import { PROJECT, tempDir } from '../../support/files';
import { isolateHelm } from '../../support/helm';
import { output } from '../../support/run';

isolateHelm();

const MAIN = `
import { Testing } from 'cdk8s';
import { shopChart } from './imports/charts/shop';
import { Widget } from './imports/example.org';
const widget = new Widget(Testing.chart(), 'a', { spec: { size: 1 } });
console.log(widget.toJson().apiVersion, Widget.type.schema().type, shopChart.defaults().replicas);
`;
const PRINTED = 'example.org/v1 object 2\n';

/** A user's project, in which `fluxcdk/resource` is compiled as it is in the package. */
async function project(type: 'commonjs' | 'module'): Promise<string> {
  const cwd = tempDir({
    'package.json': JSON.stringify({ type }),
    'main.ts': MAIN,
    'chart/Chart.yaml': stream({ apiVersion: 'v2', name: 'shop', version: '1.0.0' }),
    'chart/values.yaml': 'replicas: 2',
    'chart/crds/widget.yaml': stream(crd('Widget', { size: { type: 'integer' } })),
  });
  fs.symlinkSync(modules, path.join(cwd, 'node_modules'), 'junction');
  await importSources(['helm:chart'], { cwd });
  return cwd;
}

const modules = path.join(
  tempDir({ 'node_modules/fluxcdk/package.json': fs.readFileSync(path.join(PROJECT, 'package.json')) }),
  'node_modules',
);
beforeAll(() => {
  for (const name of ['cdk8s', 'constructs']) {
    fs.symlinkSync(path.join(PROJECT, 'node_modules', name), path.join(modules, name), 'junction');
  }
  const { config } = ts.readConfigFile(path.join(PROJECT, 'tsconfig.build.json'), (file) => ts.sys.readFile(file));
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, PROJECT);
  const outDir = path.join(modules, 'fluxcdk', 'lib');
  ts.createProgram([path.join(PROJECT, 'src', 'cdk', 'resource', 'index.ts')], {
    ...options,
    outDir,
    noCheck: true,
  }).emit();
});

it('compiles and runs as CommonJS with the old library of the cdk8s template', async () => {
  const cwd = await project('commonjs');
  const program = ts.createProgram([path.join(cwd, 'main.ts')], {
    strict: true,
    declaration: true,
    noUnusedLocals: true,
    module: ts.ModuleKind.CommonJS,
    target: ts.ScriptTarget.ES2017,
    lib: ['lib.es2016.d.ts'],
    types: [],
  });
  const errors = ts.getPreEmitDiagnostics(program).map(formatError);
  expect(errors.filter((error) => !error.includes("'console'"))).toEqual([]);
  program.emit();
  expect(await output(process.execPath, ['main.js'], { cwd })).toBe(PRINTED);
});

it('runs as an ES module', async () => {
  const cwd = await project('module');
  expect(await output(process.execPath, [require.resolve('tsx/cli'), 'main.ts'], { cwd })).toBe(PRINTED);
});
