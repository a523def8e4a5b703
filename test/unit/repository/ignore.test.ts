import { sourceIgnore, type IgnoreOptions } from '../../../src/flux/ignore';
import { tempDir } from '../../support/files';

function ignored(ignoreFiles: Record<string, string>, files: string[], options?: IgnoreOptions): string[] {
  return files.filter(sourceIgnore(tempDir(ignoreFiles), options));
}

test("leaves out Flux's default list at any depth", () => {
  const dropped = [
    '.sops.yaml',
    'a/.sops.yaml',
    'a/cloudbuild.yaml',
    '.github/workflows/ci.yaml',
    'a/b.png',
    '.gitignore',
  ];
  expect(ignored({}, [...dropped, 'a/secret.sops.yaml', 'a/Cloudbuild.yaml'])).toEqual(dropped);
});

test("one pattern anywhere turns the default list off, but not git's own files", () => {
  const files = ['.sops.yaml', '.gitignore', 'far/away/x.md'];
  expect(ignored({ 'far/away/.sourceignore': '*.md\n' }, files)).toEqual(['.gitignore', 'far/away/x.md']);
  expect(ignored({}, files, { patterns: '*.md' })).toEqual(['.gitignore', 'far/away/x.md']);
  expect(ignored({ '.sourceignore': '# a comment\r\n\r\n' }, files)).toEqual(['.sops.yaml', '.gitignore']);
});

test('brings back a file below an excluded folder, which git would not', () => {
  const files = ['deploy/prod/a.yaml', 'deploy/test/a.yaml', 'a.yaml'];
  expect(ignored({ '.sourceignore': '/*\n!/deploy/prod\n' }, files)).toEqual(['deploy/test/a.yaml', 'a.yaml']);
});

test('a deeper file outranks the root, and spec.ignore outranks both', () => {
  const ignoreFiles = { '.sourceignore': '*.yaml', 'a/.sourceignore': '!/x.yaml\n!/y.yaml' };
  const files = ['x.yaml', 'a/x.yaml', 'a/y.yaml', 'a/b/x.yaml'];
  expect(ignored(ignoreFiles, files, { patterns: 'y.yaml' })).toEqual(['x.yaml', 'a/y.yaml', 'a/b/x.yaml']);
});

test("a Bucket has no default list and reads only the root's file", () => {
  const ignoreFiles = { '.sourceignore': 'x.yaml', 'a/.sourceignore': 'y.yaml' };
  expect(ignored(ignoreFiles, ['a/x.yaml', 'a/y.yaml', '.sops.yaml'], { bucket: true })).toEqual(['a/x.yaml']);
});
