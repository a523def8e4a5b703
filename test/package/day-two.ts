import * as fs from 'node:fs';
import * as path from 'node:path';
import { chartIn, packChart, showing, type ChartServer } from '../support/charts';
import { PROJECT, readFiles, tempDir, writeFiles } from '../support/files';
import { commitAll, git, output, run } from '../support/run';

const PODINFO = 'https://stefanprodan.github.io/podinfo';
const PAGE = fs.readFileSync(path.join(PROJECT, 'docs', 'day-two.md'), 'utf8');

const IDENTITY = { NAME: 'test', EMAIL: 'test@example.com' };
/** npx must find the installed command, and neither git nor bash may read the developer's settings. */
export const SHELL = {
  ...Object.fromEntries(
    Object.entries(IDENTITY).flatMap(([key, value]) =>
      [`GIT_AUTHOR_${key}`, `GIT_COMMITTER_${key}`].map((name) => [name, value]),
    ),
  ),
  GIT_CONFIG_GLOBAL: '/dev/null',
  BASH_ENV: undefined,
  npm_config_offline: 'true',
  npm_config_yes: 'false',
  NO_COLOR: '1',
};

export const shell = (cwd: string, script: string, env = {}): Promise<string> =>
  output('bash', ['--norc', '-ec', `exec 2>&1\n${script}`], { cwd, env: { ...SHELL, ...env } });

/** Makes a folder a repository that uses the packages of an installed project. */
export async function withPackages(project: string, modules: string): Promise<string> {
  await git(project, 'init', '--quiet', '--initial-branch=main');
  fs.symlinkSync(modules, path.join(project, 'node_modules'));
  writeFiles(project, { '.git/info/exclude': 'node_modules\n' });
  return project;
}

/** What init makes, with its chart on this server. */
export async function starter(modules: string, { url }: ChartServer): Promise<string> {
  const project = await withPackages(tempDir(), modules);
  await shell(project, 'npx fluxcdk init --no-import-flux --fluxcdk 0.1.0');
  writeFiles(project, { 'app.ts': fs.readFileSync(path.join(project, 'app.ts'), 'utf8').replace(PODINFO, url) });
  return project;
}

export async function publish({ folder }: ChartServer, version: string): Promise<void> {
  const key = version.startsWith('6.') ? 'replicaCount' : 'replicas';
  const chart = chartIn('podinfo', {
    'values.yaml': `${key}: 1`,
    'values.schema.json': JSON.stringify({ additionalProperties: false, properties: { [key]: { type: 'integer' } } }),
    'templates/a.yaml': showing({ version: '.Chart.Version', size: `.Values.${key}` }),
  });
  await packChart(chart, version, folder);
  await output('helm', ['repo', 'index', folder]);
}

export const versionsIn = (project: string): (string | undefined)[] =>
  ['staging', 'production'].map(
    (name) => /^ +version: (.*)$/m.exec(Object.values(readFiles(path.join(project, 'layers', name))).join('\n'))?.[1],
  );

/** Runs the commands of a section of the page, and makes its edits to app.ts. Gives what they print. */
async function follow(heading: string, project: string, { url }: ChartServer): Promise<string> {
  const section = PAGE.split(/^## /m).find((each) => each.startsWith(`${heading}\n`))!;
  let printed = '';
  for (const [, language, text] of section.replaceAll(PODINFO, url).matchAll(/^```(\w+)\n([^]*?)^```/gm)) {
    if (language === 'sh') printed += await shell(project, text!.replaceAll(' && ', '\n'));
    for (const hunk of language === 'diff' ? text!.split('\n\n') : []) {
      const [before, after] = [/(?<=^-).*/gm, /(?<=^\+).*/gm].map((lines) => hunk.match(lines)!.join('\n'));
      const code = fs.readFileSync(path.join(project, 'app.ts'), 'utf8');
      expect(code).toContain(before);
      writeFiles(project, { 'app.ts': code.replace(before!, after!) });
    }
  }
  expect(await git(project, 'status', '--porcelain')).toBe('');
  return printed;
}

const CHECKS = 'for command in lock import synth; do node_modules/.bin/fluxcdk $command --check; done';

export async function expectDayTwo(modules: string, server: ChartServer): Promise<void> {
  const project = await starter(modules, server);
  const sections = PAGE.match(/(?<=^## ).*/gm)!;
  const next = (): Promise<string> => follow(sections.shift()!, project, server);

  await publish(server, '6.9.1');
  await next();
  expect(versionsIn(project)).toEqual(['6.9.1', '6.9.1']);

  await publish(server, '6.9.2');
  expect(await next()).toMatch(/ConfigMap podinfo\/podinfo[^]*dry run/);
  expect(versionsIn(project)).toEqual(['6.9.2', '6.9.1']);

  await publish(server, '6.9.3');
  await next();
  expect(versionsIn(project)).toEqual(['6.9.2', '6.9.2']);

  expect(await next()).toContain('downgrade');
  expect(versionsIn(project)).toEqual(['6.9.2', '6.9.1']);

  await publish(server, '7.0.0');
  expect(await next()).toContain('chart podinfo 6.9.1 and 7.0.0');
  expect(versionsIn(project)).toEqual(['7.0.0', '6.9.1']);

  await next();
  expect(await next()).toContain('CONFLICT');
  expect(versionsIn(project)).toEqual(['7.0.0', '6.9.3']);
  expect(readFiles(project)['layers/production/demos/manifests.yaml']).toContain('replicaCount: 3');
  await shell(project, CHECKS);

  const released = readFiles(path.join(PROJECT, 'test/unit/synth/fixtures/released/starter'));
  const old = tempDir({
    ...Object.fromEntries(Object.entries(released).map(([name, text]) => [name, text.replace(PODINFO, server.url)])),
    'package.json': '{ "dependencies": { "fluxcdk": "0.1.0" } }',
    '.github/workflows/fluxcdk.yaml': 'name: fluxcdk\n',
  });
  await commitAll(await withPackages(old, modules));
  await follow(sections.shift()!, old, server);
  expect(sections).toEqual([]);
  expect(versionsIn(old)).toEqual(['6.9.3', '6.9.3']);
  expect(readFiles(old)).toMatchObject({
    '.github/workflows/fluxcdk.yaml': expect.stringContaining('lock --check'),
    '.github/workflows/fluxcdk-renovate.yaml': expect.any(String),
    'renovate.json': expect.stringContaining('"layers/**"'),
  });
  expect(await run('actionlint', [], { cwd: old })).toMatchObject({ status: 0, stdout: '' });
  await shell(old, CHECKS);
}
