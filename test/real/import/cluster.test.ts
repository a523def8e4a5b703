import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { generateImports } from '../../../scripts/imports/generate';
import { importSources } from '../../../src/commands/import/import';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { loadModule, typeErrors } from '../../support/compile';
import { crd, stream } from '../../support/crds';
import { PROJECT, readFiles, tempDir } from '../../support/files';

let server: ApiServer;
beforeAll(async () => {
  server = await startApiServer();
});
afterAll(() => server.stop());

it('finds imports/ as `npm run imports` would write it', async () => {
  const [committed, generated] = [readFiles(path.join(PROJECT, 'imports')), await generateImports(server.kubeconfig)];
  const names = [...new Set([...Object.keys(committed), ...Object.keys(generated)])];
  expect(names.filter((name) => committed[name] !== generated[name])).toEqual([]);
});

it("imports a cluster's CRDs and built-in kinds, and the Flux on PATH", async () => {
  const widget = crd('Widget', { size: { type: 'integer', description: 'How many.' } });
  await server.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', widget);
  while (!JSON.stringify((await server.request('GET', '/openapi/v3')).body).includes('example.org')) await sleep(100);

  const cwd = tempDir({ 'widget.yaml': stream(widget) });
  const access = { cwd, kubeconfig: server.kubeconfig, context: 'test' };
  const { modules, findings } = await importSources(['cluster', 'flux'], access);
  expect(findings).toEqual([]);
  expect(modules.filter(({ file }) => file.includes('fluxcd.io')).flatMap(({ kinds }) => kinds)).toHaveLength(15);
  expect(typeErrors(cwd)).toEqual([]);

  const k8s = loadModule(path.join(cwd, 'imports', 'k8s.ts'));
  expect([k8s.Widget, k8s.Event.type.group, k8s.HorizontalPodAutoscaler.type.version]).toEqual([undefined, '', 'v2']);
  expect(k8s.Deployment.type.schema().properties.spec.properties.replicas.description).toContain('pods');

  const again = [await importSources(['cluster'], access), await importSources(['widget.yaml'], { cwd })];
  expect(again.flatMap((result) => result.modules).filter(({ changed }) => changed)).toEqual([]);
});

it("fails with kubectl's reason for a context that does not exist", async () => {
  const importing = importSources(['cluster'], { cwd: tempDir(), kubeconfig: server.kubeconfig, context: 'other' });
  await expect(importing).rejects.toThrow(/context.*other/);
});
