import * as fs from 'node:fs';
import * as path from 'node:path';
import { UsageError } from '../../core/errors';
import { textOf, typeOf, type Files } from '../../repository/files';
import { ignoredByGit } from '../../core/system/git';
import { displayPath } from '../../core/system/paths';
import { replaceFile } from '../../core/system/write';
import type { Tree } from './project';

export function refuseUsed(output: string): void {
  const stats = fs.statSync(output, { throwIfNoEntry: false });
  if (stats && (!stats.isDirectory() || fs.readdirSync(output).length > 0))
    throw new UsageError(
      `${displayPath(output)} is not an empty folder, and adopt overwrites nothing. Choose another --output.`,
    );
}

/** Writes the whole project or nothing. It is synchronous, so a Ctrl-C takes effect before it or after it. */
export function writeOutput(output: string, tree: Tree): void {
  refuseUsed(output);
  const made = fs.mkdirSync(output, { recursive: true });
  try {
    for (const [file, content] of tree) replaceFile(path.join(output, file), content);
  } catch (error) {
    const written = made ? [made] : fs.readdirSync(output).map((name) => path.join(output, name));
    for (const each of written) fs.rmSync(each, { recursive: true, force: true });
    throw error;
  }
}

/** The proof is of these bytes, so git must neither leave a new file out nor change its line endings. */
export function keepInGit(tree: Tree, root: string, repository: Files): void {
  const added = [...tree.keys()].filter((file) => !typeOf(repository, file));
  const pattern = (file: string): string => `/${file.replace(/[\\*?[]/g, '\\$&').replace(/\s/g, '?')}`;
  const append = (name: string, files: readonly string[], lineOf: (file: string) => string): void => {
    const before = tree.get(name) ?? (typeOf(repository, name) === 'file' ? repository.read(name) : '');
    const text = typeof before === 'string' ? before : textOf(before);
    if (files.length > 0) tree.set(name, `${text.replace(/[^\n]$/, '$&\n')}${files.map(lineOf).join('\n')}\n`);
  };
  const withCrlf = added.filter((file) => Buffer.from(tree.get(file) ?? '').includes('\r\n'));
  append('.gitattributes', withCrlf, (file) => `${pattern(file)} -text`);
  // Git does not look into a folder that it ignores, so each on the way has to be let in too.
  const stepsTo = (file: string): string[] =>
    file.split('/').map((_, index, steps) => steps.slice(0, index + 1).join('/'));
  const hidden = ignoredByGit(root, added)
    .flatMap(stepsTo)
    .filter((step) => !typeOf(repository, step));
  append('.gitignore', [...new Set(hidden)], (step) => `!${pattern(step)}`);
}
