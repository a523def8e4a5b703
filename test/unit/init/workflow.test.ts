import * as fs from 'node:fs';
import * as path from 'node:path';
import { init } from 'fluxcdk';
import { parse } from 'yaml';
import { workflow } from '../../../src/commands/init/workflow';
import { readFiles, tempDir, writeFiles } from '../../support/files';

const FILE = '.github/workflows/fluxcdk.yaml';
const text = workflow({ folder: '', tests: true });
const { jobs, permissions, on } = parse(text);

test('the job that runs the code cannot write, the one that writes runs no code, and no script has an expression', () => {
  expect([permissions, jobs.check.permissions]).toEqual([{ contents: 'read' }, undefined]);
  expect(Object.keys(on)).toEqual(['pull_request', 'push']);
  expect(jobs.comment.permissions).toEqual({ 'pull-requests': 'write' });
  expect(jobs.comment.steps.map(({ uses }: any) => uses?.split('@')[0])).toEqual([
    'actions/download-artifact',
    'actions/github-script',
  ]);
  const scripts = [...jobs.check.steps, ...jobs.comment.steps].map((step) => step.run ?? step.with?.script ?? '');
  expect(scripts.join('\n')).not.toContain('${{');
});

test("one comment is made and then updated, and another's with the same mark is left alone", async () => {
  const comments = [{ id: 1, user: { login: 'visitor' }, body: '<!-- fluxcdk diff --> mine' }];
  const issues = {
    createComment: ({ body }: any) => comments.push({ id: 2, user: { login: 'github-actions[bot]' }, body }),
    updateComment: ({ comment_id: id, body }: any) => (comments.find((each) => each.id === id)!.body = body),
  };
  const context = { repo: {}, issue: { number: 7 }, payload: { pull_request: { head: { sha: 'abc' } } } };
  const post = (report: string | undefined, RESULT: string): Promise<void> => {
    const folder = tempDir(report === undefined ? {} : { 'report/diff.md': report });
    const files = {
      existsSync: (file: string) => fs.existsSync(path.join(folder, file)),
      readFileSync: (file: string) => fs.readFileSync(path.join(folder, file), 'utf8'),
    };
    const scope = { github: { paginate: () => comments, rest: { issues } }, context, process: { env: { RESULT } } };
    const script = `(async () => {${jobs.comment.steps[1].with.script}})()`;
    return (require('node:vm') as typeof import('node:vm')).runInNewContext(script, { ...scope, require: () => files });
  };
  await post('first ${1} `', 'success');
  expect(comments[1]?.body).toMatch(/^<!-- fluxcdk diff -->\n\nfirst \$\{1\} `\n\n.*passed/);
  await post('x'.repeat(100_000), 'success');
  expect(comments[1]?.body.length).toBeLessThan(65_536);
  await post(undefined, 'failure');
  expect(comments.map(({ body }) => body)).toEqual([
    '<!-- fluxcdk diff --> mine',
    expect.stringMatching(/No diff could be made[^]*failed/),
  ]);
});

test('a project with an older workflow is told how to get this one, and that changes nothing else', async () => {
  const dir = tempDir();
  const again = () => init({ dir, fluxcdk: '1.0.0', importFlux: false });
  await again();
  const made = readFiles(dir);
  writeFiles(dir, { [FILE]: 'jobs: { check: { steps: [{ run: npx fluxcdk synth --check }] } }\n' });
  expect((await again()).notes).toContainEqual(expect.stringContaining('delete it and run init again'));
  fs.rmSync(path.join(dir, FILE));
  await again();
  expect(readFiles(dir)).toEqual({ ...made, [FILE]: text });
});
