import * as fs from 'node:fs';
import * as path from 'node:path';
import { parse, stringify } from 'yaml';
import { PROJECT, tempDir, writeFiles } from '../support/files';
import { configMap, layer, yaml } from '../support/repository';
import { commitAll, git, output, run } from '../support/run';

interface Action {
  inputs: Record<string, { default: string }>;
  runs: { steps: [install: { run: string }, check: { run: string; env: Record<string, string> }] };
}

const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), 'utf8');
const { inputs, runs } = parse(read(PROJECT, 'action.yml')) as Action;
const [install, check] = runs.steps;
const BASH = ['--noprofile', '--norc', '-eo', 'pipefail', '-c'];
const claim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data', namespace: 'default' },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};
const typo = (name: string) => yaml({ ...configMap(name), dta: {} });
// A name that runs a command, if a shell gets to read it.
const ENTRY = 'live/$(touch ran) "a"';

let action: string;
beforeAll(async () => {
  action = tempDir();
  for (const name of ['package.json', 'package-lock.json', 'tsconfig.json', 'src', 'imports'])
    fs.cpSync(path.join(PROJECT, name), path.join(action, name), { recursive: true });
  await output('bash', [...BASH, install.run], { cwd: action, env: { npm_config_prefer_offline: 'true' } });
});

/** Runs the action as GitHub would, on a pull request of two commits to a repository with no Node project. */
async function pullRequest(change: Record<string, string>, given: Record<string, string> = {}, target = 'main') {
  const cwd = tempDir({
    [`${ENTRY}/apps.yaml`]: yaml(layer('apps')),
    'apps/old.yaml': typo('old'),
    'apps/data.yaml': yaml(claim),
    'tsconfig.json': JSON.stringify({ compilerOptions: { paths: { commander: ['./apps/old.yaml'] } } }),
  });
  await commitAll(cwd);
  await git(cwd, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  writeFiles(cwd, change);
  await commitAll(cwd);
  await commitAll(cwd);

  const summary = path.join(tempDir({ summary: '' }), 'summary');
  const values: Record<string, string> = { entries: `${ENTRY}\n`, ...given };
  const variables = Object.entries(check.env).map(([name, expression]) => {
    const input = /inputs\.([\w-]+)/.exec(expression)![1]!;
    return [name, values[input] ?? inputs[input]!.default];
  });
  const github = { GITHUB_ACTION_PATH: action, GITHUB_BASE_REF: target, GITHUB_STEP_SUMMARY: summary };
  const ran = await run('bash', [...BASH, check.run], { cwd, env: { ...Object.fromEntries(variables), ...github } });
  expect(await git(cwd, 'status', '--porcelain')).toBe('');
  return { ...ran, summary: read(summary) };
}

test('it installs no cdk8s, passes old findings, and fails on new ones', async () => {
  expect(fs.existsSync(path.join(action, 'node_modules', 'cdk8s'))).toBe(false);
  const broken = await pullRequest({ 'apps/new.yaml': typo('new') });
  expect(broken).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^::error file=apps\/new\.yaml.*\n1 error,/),
  });
});

test('a destructive change fails unless it is allowed', async () => {
  const removal = { 'apps/data.yaml': '' };
  expect(await pullRequest(removal)).toMatchObject({ status: 1, stderr: expect.stringContaining('destructive') });
  const allowed = await pullRequest(removal, { 'allow-destructive': 'true' });
  expect(allowed).toMatchObject({ status: 0, stdout: '', summary: expect.stringContaining('default/data') });
});

test.each([
  [{ network: 'yes' }, 'main', 'must be true or false'],
  [{}, 'unfetched', 'fetch-depth: 0'],
])('with %j on %s it says what is wrong', async (given, target, message) => {
  expect(await pullRequest({}, given, target)).toMatchObject({ status: 2, stdout: expect.stringContaining(message) });
});

test("actionlint accepts it, its steps, and the manual's workflow", async () => {
  const [, workflow = ''] = /```yaml\n(name: flux\n[^]*?)```/.exec(read(PROJECT, 'docs', 'ci.md')) ?? [];
  // actionlint reads only the inputs of an action, so the steps are also given to it as a job.
  const declared = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }]));
  const job = { 'runs-on': 'ubuntu-latest', steps: runs.steps };
  const cwd = tempDir({
    'action/action.yml': read(PROJECT, 'action.yml'),
    '.github/workflows/manual.yaml': workflow.replace(/\S+\/fluxcdk@\S+/, './action'),
    '.github/workflows/steps.yaml': stringify({ on: { workflow_call: { inputs: declared } }, jobs: { job } }),
  });
  await commitAll(cwd);
  expect(await output('actionlint', [], { cwd })).toBe('');
  expect(runs.steps.map((step) => step.run).join('')).not.toContain('${{');
});
