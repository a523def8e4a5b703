import { readManifestPaths } from '../../../src/core/yaml/manifests';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { corpus } from '../../support/files';
import {
  compareVerdicts,
  expectAgreement,
  FULL,
  generateObjects,
  installCrds,
} from '../../support/schema-differential';

if (FULL) jest.setTimeout(3_600_000);

let server: ApiServer;
beforeAll(async () => void (server = await startApiServer()));
afterAll(() => server?.stop());

test('objects made from every CRD of the corpus get the verdict of the API server', async () => {
  const crds = readManifestPaths([corpus('crds')]).manifests.filter(({ id }) => id.kind === 'CustomResourceDefinition');
  const kinds = await installCrds(
    server,
    crds.map(({ body }) => body),
  );

  const result = await compareVerdicts(server, generateObjects(kinds, FULL ? 15_000 : 1000));

  expectAgreement(`${kinds.length} versions of ${crds.length} CRDs`, result);
  expect(result.accepted / result.objects).toBeGreaterThan(0.35);
  expect(result.accepted / result.objects).toBeLessThan(0.65);
  expect(result.rulesBroken).toBeGreaterThan(30);
});
