import * as fs from 'node:fs';
import { jsonEquals, withValue, objectAt } from '../../../src/core/json';
import { emitManifests } from '../../../src/core/yaml/emit';
import { readManifestPaths, readManifests } from '../../../src/core/yaml/manifests';
import { corpus } from '../../support/files';
import { readByKubectl } from '../../support/go-readers';

const { manifests, findings, files } = readManifestPaths([corpus('crds'), corpus('repos')]);

test('no file has a syntax error', () => {
  expect(findings.filter(({ rule }) => rule !== 'not-a-manifest' && rule !== 'yaml-tag')).toEqual([]);
  expect(manifests.length).toBeGreaterThan(1000);
});

test('objects are read as kubectl reads them', async () => {
  const texts = files
    .map((file) => fs.readFileSync(file))
    .filter((text) => {
      const read = readManifests(text, '');
      return read.findings.length === 0 && read.manifests.every(({ id, version }) => id.kind && id.name && version);
    });
  // kubectl is made to print an object by labelling it, which leaves no empty map of labels.
  const labelled = (body: (typeof manifests)[number]['body']) =>
    withValue(body, ['metadata', 'labels'], objectAt(body, 'metadata', 'labels') ?? {});
  const ours = texts.flatMap((text) => readManifests(text, '').manifests);
  const { objects } = await readByKubectl(texts);
  expect(objects).toHaveLength(ours.length);
  expect(
    ours.filter(({ body }, index) => !jsonEquals(labelled(body), labelled(objects[index]!))).map(({ key }) => key),
  ).toEqual([]);
});

test('objects and their markers survive being written and read again', () => {
  const back = readManifests(emitManifests(manifests), 'all.yaml').manifests;
  const changed = manifests.filter(
    ({ body, markers }, index) =>
      !jsonEquals(body, back[index]?.body) || JSON.stringify(markers) !== JSON.stringify(back[index]?.markers),
  );
  expect(changed.map(({ key }) => key)).toEqual([]);
  expect(back.flatMap(({ markers = [] }) => markers)).toHaveLength(45);
});
