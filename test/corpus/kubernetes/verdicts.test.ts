import * as fs from 'node:fs';
import type { JsonObject } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { catalogFor } from '../../../src/kubernetes/catalog';
import { validateObject } from '../../../src/kubernetes/validate';
import { readManifestPaths } from '../../../src/core/yaml/manifests';
import { parseYaml } from '../../../src/core/yaml/read';
import { corpus } from '../../support/files';

interface Case {
  file: string;
  doc: number;
  apiserver: string;
  status: number;
}

test('every document of the corpus gets the verdict that the API server gave', () => {
  const folders = ['gateway-api', 'istio', 'flux-2.9', 'sealed-secrets'].map((name) => corpus('crds', name));
  const catalog = catalogFor(readManifestPaths(folders).manifests);
  const { cases } = JSON.parse(fs.readFileSync(corpus('cases', 'apiserver-verdicts.json'), 'utf8')) as {
    cases: Case[];
  };

  const judged = cases.map((recorded) => {
    const texts = fs.readFileSync(corpus('cases', recorded.file), 'utf8').split(/^---.*$/m);
    const parsed = texts.map((text) => parseYaml(text, recorded.file)).filter(({ documents }) => documents.length > 0);
    // Duplicate keys are for the reader to find.
    const { documents, findings } = parsed[recorded.doc]!;
    const { value, origin } = documents[0]!;
    const { _err, ...body } = value as JsonObject;
    const manifest = manifestOf(body, origin);
    const definition = catalog.get(manifest.id);
    const version = definition?.versions.find(({ name }) => name === manifest.version);
    const violations = definition && version && validateObject(body, definition, version);
    return { recorded, violations, isValid: findings.length === 0 && violations?.length === 0 };
  });

  const wrong = judged.filter(({ recorded, isValid }) => (recorded.apiserver === 'valid') !== isValid);
  expect(wrong).toEqual([]);
  expect(judged.flatMap(({ violations = [] }) => violations).filter(({ type }) => type === 'unchecked-rule')).toEqual(
    [],
  );
  expect(judged.filter(({ violations }) => !violations).map(({ recorded }) => recorded.status)).toEqual([404]);
  expect(judged).toHaveLength(278);
});
