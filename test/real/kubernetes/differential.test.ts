import { readManifests } from '../../../src/core/yaml/manifests';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { output } from '../../support/run';
import {
  compareVerdicts,
  expectAgreement,
  FULL,
  generateObjects,
  installCrds,
} from '../../support/schema-differential';

let server: ApiServer;
beforeAll(async () => void (server = await startApiServer()));
afterAll(() => server?.stop());

test("objects made from Flux's CRDs get the verdict of the API server", async () => {
  const extra = '--components-extra=image-reflector-controller,image-automation-controller,source-watcher';
  const { manifests } = readManifests(await output('flux', ['install', '--export', extra]), 'flux.yaml');
  const crds = manifests.filter(({ id }) => id.kind === 'CustomResourceDefinition');
  const kinds = await installCrds(
    server,
    crds.map(({ body }) => body),
  );

  const result = await compareVerdicts(server, generateObjects(kinds, FULL ? 10_000 : 1500));

  expectAgreement(`${kinds.length} versions of ${crds.length} Flux CRDs`, result);
  expect(result.accepted / result.objects).toBeGreaterThan(0.35);
  expect(result.accepted / result.objects).toBeLessThan(0.65);
  expect(result.rulesBroken).toBeGreaterThan(5);
});
