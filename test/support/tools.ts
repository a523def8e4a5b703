import * as fs from 'node:fs';
import * as path from 'node:path';
import { tempDir } from './files';

/** Runs a job with nothing on PATH but git. */
export function withoutKustomize<Result>(job: () => Result): Result {
  const { PATH = '' } = process.env;
  const git = PATH.split(path.delimiter)
    .map((folder) => path.join(folder, 'git'))
    .find((file) => fs.existsSync(file));
  process.env.PATH = tempDir();
  fs.symlinkSync(git!, path.join(process.env.PATH, 'git'));
  try {
    return job();
  } finally {
    process.env.PATH = PATH;
  }
}
