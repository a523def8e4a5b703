import { once } from 'node:events';
import * as http from 'node:http';
import type { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { importSources } from '../../../src/commands/import/import';
import { overlay } from '../../../src/flux/chart-values';
import type { JsonObject } from '../../../src/core/json';
import { loadModule, typeErrors } from '../../support/compile';
import { corpus, readFiles, tempDir, writeFiles } from '../../support/files';
import { helmAccepts, isolateHelm, randomValues, valueProblems } from '../../support/helm';

isolateHelm();
const RUNS = process.env.FLUXCDK_FULL ? 400 : 25;

// Helm downloads the other files of this chart's schema from beside its `$id`, so its copy points here.
const common = readFiles(corpus('charts', 'bjw-s-common'));
const server = http.createServer(({ url = '' }, response) => response.end(localized(common[url.slice(1)] ?? '')));
const localized = (text: string) =>
  text.replace(/https:[^"]*\/library\/common\//g, `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

function installable(name: string): string {
  if (name !== 'bjw-s-common') return corpus('charts', name);
  return tempDir({
    'Chart.yaml': common['Chart.yaml']!.replace('type: library', 'type: application'),
    'values.yaml': common['values.yaml']!,
    'values.schema.json': localized(common['values.schema.json']!),
  });
}

const APP: JsonObject = {
  controllers: {
    main: {
      replicas: 1,
      containers: { app: { image: { repository: 'a', tag: '1' }, env: { TZ: 'UTC' }, args: ['a'] } },
    },
  },
  service: { main: { controller: 'main', ports: { http: { port: 80, protocol: 'HTTP' } } } },
  persistence: { data: { type: 'emptyDir', globalMounts: [{ path: '/a' }] } },
};

it.each([
  ['cert-manager', 'certManagerChart', {}],
  ['traefik', 'traefikChart', {}],
  ['bjw-s-common', 'commonChart', APP],
])('%s gives the verdicts of helm, and what helm accepts compiles', async (name, exported, start) => {
  const cwd = tempDir();
  const { modules, findings } = await importSources([`helm:${corpus('charts', name)}`], { cwd });
  expect(findings).toEqual([]);
  const chart = loadModule(modules[0]!.file)[exported];
  const folder = installable(name);

  const accepted: JsonObject[] = [];
  const disagreements: object[] = [];
  for (const values of [start, ...randomValues(overlay(chart.defaults(), start), RUNS, start)]) {
    const problems = valueProblems(chart, { values });
    const isAccepted = await helmAccepts(folder, values);
    if (isAccepted) accepted.push(values);
    const agrees = isAccepted ? problems.length === 0 : problems.some(({ severity }) => severity === 'error');
    if (!agrees) disagreements.push({ values, isAccepted, problems: problems.map(({ message }) => message) });
  }
  expect(disagreements).toEqual([]);
  expect(accepted.length).toBeGreaterThan(1);
  expect(accepted.length).toBeLessThan(RUNS);

  const uses = [chart.defaults(), ...accepted].map((values) => `${exported}.provides(${JSON.stringify(values)});`);
  const module = path.basename(modules[0]!.file, '.ts');
  writeFiles(cwd, { 'use.ts': [`import { ${exported} } from './imports/charts/${module}';`, ...uses].join('\n') });
  expect(typeErrors(cwd)).toEqual([]);
});
