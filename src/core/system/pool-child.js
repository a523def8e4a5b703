// @ts-check
// Runs the programs of `runAllSync` side by side. It is JavaScript, so that Node runs it from src/ as from lib/.
const { execFile } = require('node:child_process');
const fs = require('node:fs');

/** @type {import('./pool').PoolRequest} */
const { calls, width, maxBuffer } = JSON.parse(fs.readFileSync(0, 'utf8'));
/** @type {import('./pool').PoolAnswer[]} */
const answers = [];
const queue = calls.entries();

async function work() {
  for (const [index, { program, args, env, input, timeout }] of queue) {
    answers[index] = await new Promise((resolve) => {
      const options = { env: { ...process.env, ...env }, timeout, maxBuffer };
      const child = execFile(program, args, { ...options, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
        const isCut = error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER';
        const code = isCut ? 'ENOBUFS' : error?.killed ? 'ETIMEDOUT' : error?.errno ? String(error.code) : undefined;
        resolve({ status: child.exitCode, stdout, stderr, code });
      });
      child.stdin?.on('error', () => {}).end(input);
    });
  }
}

void Promise.all(Array.from({ length: width }, work)).then(() => process.stdout.write(JSON.stringify(answers)));
