import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';

export const PROJECT = path.join(__dirname, '..', '..');
/** The package as prepare-run.js built it from the source, for tests that start a process. */
export const BUILT = process.env.FLUXCDK_TEST_BUILD!;

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
});

/** A folder holding these files, removed when the test file ends. */
export function tempDir(files: Record<string, string | Uint8Array> = {}): string {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fluxcdk-test-')));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>): void {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/** Every file below a folder, by its relative path. Git's own files and symbolic links are passed over. */
export function readFiles(folder: string): Record<string, string> {
  const filesIn = (inner: string): string[] =>
    fs.readdirSync(path.join(folder, inner), { withFileTypes: true }).flatMap((entry) => {
      const name = path.posix.join(inner, entry.name);
      return entry.isFile() ? [name] : entry.isDirectory() && name !== '.git' ? filesIn(name) : [];
    });
  const files = filesIn('').sort();
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));
}

/** A path in the corpus of third-party CRDs, charts and repositories. */
export function corpus(...parts: string[]): string {
  const root = process.env.FLUXCDK_CORPUS;
  // From the project, since some tests change the working folder.
  if (!root || !fs.existsSync(path.resolve(PROJECT, root)))
    throw new Error('Set FLUXCDK_CORPUS to the corpus folder (see CONTRIBUTING.md).');
  return path.resolve(PROJECT, root, ...parts);
}
