// We read private fields of cdk8s and watch its constructor, so both ends of the supported range are tried.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { PROJECT, tempDir } from '../../support/files';

/** Has fluxcdk take this package for cdk8s from now on. */
function use(name: string) {
  jest.resetModules();
  for (const file of ['', '/lib/_child_process', '/package.json'])
    jest.doMock(`cdk8s${file}`, () => jest.requireActual(name + file));
  return require('cdk8s');
}

test('the oldest cdk8s that is tried is the oldest that the package allows', () => {
  expect(`^${require('cdk8s-oldest/package.json').version}`).toBe(
    require('../../../package.json').peerDependencies.cdk8s,
  );
});

test.each(['cdk8s-oldest', 'cdk8s'])('%s shows us all that the user gave', (name) => {
  const cdk8s = use(name);
  const { FluxApp, Namespace, waive } = require('fluxcdk');

  const app = new FluxApp();
  waive(app, 'kept-null', 'That is what is tested.');
  waive(app, 'unknown-kind', 'Widgets are made up.');
  const object = new cdk8s.ApiObject(new Namespace(new cdk8s.Chart(app, 'chart'), 'shop'), 'widget', {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: 'w', generateName: 'w-' },
    spec: { z: null, a: cdk8s.Lazy.any({ produce: () => 1 }) },
  });
  object.metadata.addLabel('label', 'l');
  object.metadata.addAnnotation('annotation', 'a');
  object.metadata.addFinalizers('example.com/f');
  object.metadata.addOwnerReference({ apiVersion: 'v1', kind: 'Pod', name: 'p', uid: 'u' });
  object.addJsonPatch(cdk8s.JsonPatch.add('/spec/patched', true));

  expect(object.metadata.namespace).toBe('shop');
  const [, written] = parseAllDocuments(app.synthYaml()).map((document) => document.toJS());
  expect(written.metadata).toEqual(object.toJson().metadata);
  expect(Object.keys(written.metadata)).toHaveLength(7);
  expect(JSON.stringify(written.spec)).toBe('{"z":null,"a":1,"patched":true}');
  expect(app.preview().streams[0].objects[1].origin.locate().file).toBe('test/unit/synth/cdk8s-versions.test.ts');
});

/** A copy of cdk8s with a word replaced in all of its code. */
function altered(from: string, to: string): string {
  const lib = path.join(PROJECT, 'node_modules/cdk8s/lib');
  const files = fs.readdirSync(lib).filter((name) => name.endsWith('.js'));
  const code = files.map((name) => [`lib/${name}`, fs.readFileSync(path.join(lib, name), 'utf8').replaceAll(from, to)]);
  const folder = tempDir({
    ...Object.fromEntries(code),
    'package.json': '{"version": "2.999.0", "main": "lib/index.js"}',
  });
  fs.symlinkSync(path.join(PROJECT, 'node_modules'), path.join(folder, 'node_modules'), 'junction');
  return folder;
}

test.each([
  ['this.annotations', 'this._annotations', "An object's metadata"],
  ['_additionalAttributes', '_more', "An object's metadata"],
  ['this.props', 'this._props', "An object's props"],
  ['this.patches', 'this._patches', "An object's patches"],
  ['_toJson', '_toOperation', "An object's patches"],
  ['chart_1.Chart.of(this)', 'scope', 'The making of an object'],
  ['_synthChart', '_synthOne', 'The synthesis of a chart'],
  ['Failed serializing', 'Cannot write', 'The cause of an error'],
  ['exports._child_process', 'exports.runner', 'The run of helm'],
])('a cdk8s in which %s has become %s is refused', (from, to, part) => {
  use(altered(from, to));
  const { watchConstruction } = require('../../../src/cdk/resource/construction');
  // A caught error does not let the next app through.
  for (const _ of ['first', 'second'])
    expect(watchConstruction).toThrow(new RegExp(`cannot work with cdk8s 2.999.0 .*\n${part}`));
});

test('an app stops at such a cdk8s, but not at a copy that differs elsewhere', () => {
  use(altered('this.labels', 'this._labels'));
  expect(() => new (require('fluxcdk').FluxApp)()).toThrow('Upgrade fluxcdk');
  use(altered('parseApiGroup', 'groupOf'));
  expect(new (require('fluxcdk').FluxApp)().synthYaml()).toBe('');
});
