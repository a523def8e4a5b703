import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { parse } from 'shell-quote';
import { createProgram } from '../../../src/cli/program';
import { tempDir } from '../../support/files';
import { COMMAND, fluxcdk } from '../../support/run';

const NAMES = createProgram().commands.map((command) => command.name());
const FAULTY = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndatta: {}\n';

/** Parses a command line, and runs no command. */
function parseOnly(...args: string[]): { text: string; exitCode?: number } {
  const program = createProgram();
  let text = '';
  const write = (part: string) => void (text += part);
  for (const command of [program, ...program.commands]) command.configureOutput({ writeOut: write, writeErr: write });
  for (const command of program.commands) command.action(() => {});
  try {
    program.parse(args, { from: 'user' });
    return { text };
  } catch (error) {
    return { text, exitCode: (error as { exitCode: number }).exitCode };
  }
}

describe('help', () => {
  test.each(['', ...NAMES])('of fluxcdk %s has examples that parse', (name) => {
    const { text, exitCode } = parseOnly(...[name, '--help'].filter(Boolean));
    expect(exitCode).toBe(0);
    const examples = text.split('Examples:')[1]?.match(/(?<=^ {2}|\| )fluxcdk [^|>\n]*/gm) ?? [];
    expect(examples.length).toBeGreaterThan(1);
    for (const example of examples) {
      const words = parse(example).map((word) => (typeof word === 'string' ? word : 'glob'));
      expect({ example, exitCode: parseOnly(...words.slice(1)).exitCode ?? 0 }).toEqual({ example, exitCode: 0 });
    }
  });

  test('describes each command in a sentence', () => {
    for (const command of createProgram().commands) expect(command.description()).toMatch(/^[A-Z].*\.$/);
  });
});

test.each([
  [['snyth'], 'Did you mean synth?'],
  [['synth', '--chekc'], 'Did you mean --check?'],
  [['lint', '--format', 'jsn'], 'text, json, github'],
  [['init', 'a', 'b'], 'too many arguments'],
])('fluxcdk %j says %s', (args, message) => {
  expect(parseOnly(...args).text).toContain(message);
});

test('--version prints the version', async () => {
  const { version } = require('../../../package.json');
  expect(await fluxcdk(['--version'])).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
});

test.each([
  { args: [], status: 2, says: 'Usage: fluxcdk' },
  { args: ['validate', 'no\x1b[2Jfile'], status: 2, says: 'no\\u001b[2Jfile' },
  { args: ['synth'], status: 1, says: '`fluxcdk init` makes a project' },
  { args: ['import', 'flux'], status: 1, says: '`flux`, which is not on PATH. Install it from https://fluxcd.io' },
])('$args ends with $status and no stack trace', async ({ args, status, says }) => {
  const ran = await fluxcdk(args, { cwd: tempDir(), env: { PATH: '' } });
  expect(ran).toEqual({ status, stdout: '', stderr: expect.stringContaining(says) });
  expect(ran.stderr).not.toMatch(/^\s+at /m);
});

test.each([
  { on: 'a terminal', isTTY: true, NO_COLOR: '', escapes: true },
  { on: 'a terminal with NO_COLOR', isTTY: true, NO_COLOR: '1', escapes: false },
  { on: 'a pipe', isTTY: false, NO_COLOR: '', escapes: false },
])('colour and progress on $on: $escapes', async ({ isTTY, NO_COLOR, escapes }) => {
  const cwd = tempDir({
    'tty.js': `process.stdout.isTTY = process.stderr.isTTY = ${isTTY}; process.stderr.columns = 80;`,
  });
  const env = { NO_COLOR, FORCE_COLOR: '', TERM: 'xterm', CI: 'true', NODE_OPTIONS: '-r ./tty.js' };
  const { stdout, stderr } = await fluxcdk(['init', 'new', '--fluxcdk', '1', '--no-import-flux'], { cwd, env });
  expect(stdout).toContain('new/main.ts');
  expect([stdout.includes('\x1b['), stderr.includes('\x1b['), stderr.includes('Making')]).toEqual([
    escapes,
    escapes,
    escapes,
  ]);
});

test('a closed pipe ends quietly, with the status of the job', async () => {
  const child = spawn(process.execPath, [COMMAND, 'validate', '-'], { cwd: tempDir() });
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  child.stdout.destroy();
  child.stdin.end(FAULTY);
  expect((await once(child, 'close'))[0]).toBe(1);
  expect(stderr).not.toMatch(/EPIPE|^\s+at /m);
});
