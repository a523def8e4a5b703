import * as fs from 'node:fs';
import * as path from 'node:path';
import { readFileBytes, readFileText } from '../../../src/core/system/read';
import { runProgram, runProgramSync } from '../../../src/core/system/run';
import { replaceFile } from '../../../src/core/system/write';
import { PROJECT, readFiles, tempDir } from '../../support/files';
import { runTypeScript } from '../../support/run';

const FOREVER = ['-e', 'setInterval(() => {}, 1000)'];

test('a program is stopped at its time limit', async () => {
  const message = 'was stopped after 0.05 seconds, which is the limit.';
  await expect(runProgram(process.execPath, FOREVER, { seconds: 0.05 })).rejects.toThrow(message);
  expect(() => runProgramSync(process.execPath, FOREVER, { seconds: 0.05 })).toThrow(message);
});

test.each([
  ['while a program runs', `void runProgram(process.execPath, ${JSON.stringify(FOREVER)});`, ''],
  ['in synchronous code', '', 'folder.remove();'],
])('SIGTERM %s ends the process and leaves no folder', async (_, before, after) => {
  const script = `
    const { runProgram } = require(${JSON.stringify(path.join(PROJECT, 'src/core/system/run'))});
    const folder = require(${JSON.stringify(path.join(PROJECT, 'src/core/system/write'))}).temporaryFolder('test');
    require('node:fs').writeSync(1, folder.path);
    ${before} process.kill(process.pid, 'SIGTERM'); ${after}`;
  const { status, stdout } = await runTypeScript(path.join(tempDir({ 'main.js': script }), 'main.js'));
  expect(stdout).toContain('fluxcdk-test-');
  expect({ status, isLeft: fs.existsSync(stdout) }).toEqual({ status: null, isLeft: false });
});

test('what is too large, no file or not UTF-8 is refused by name', () => {
  const folder = tempDir({ big: '', latin: Buffer.from('caf\xe9', 'latin1'), marked: '\ufeffé', 'sub/a': '' });
  fs.truncateSync(path.join(folder, 'big'), 129 * 2 ** 20);
  expect(() => readFileBytes(path.join(folder, 'big'))).toThrow('big is larger than 128 MiB');
  expect(() => readFileBytes(path.join(folder, 'sub'))).toThrow('sub is not a regular file');
  expect(() => readFileText(path.join(folder, 'latin'))).toThrow('latin is not valid UTF-8');
  expect(readFileText(path.join(folder, 'marked'))).toBe('é');
});

test('a file is replaced with nothing left beside it, also when that fails', () => {
  const folder = tempDir({ a: 'old and longer', 'sub/b': 'kept' });
  replaceFile(path.join(folder, 'a'), 'new');
  expect(() => replaceFile(path.join(folder, 'sub'), 'new')).toThrow('sub cannot be written');
  expect(readFiles(folder)).toEqual({ a: 'new', 'sub/b': 'kept' });
});
