import './windows-paths';
import { formatFindings } from '../../../src/core/report/findings';
import { parseAppCommand } from '../../../src/output/app/app-command';
import { displayPath, isInside, toPosix } from '../../../src/core/system/paths';
import { fileFinding } from '../../../src/core/rule';

beforeEach(() => void jest.spyOn(process, 'cwd').mockReturnValue('C:\\repo\\platform'));
afterEach(() => void jest.restoreAllMocks());

test('paths are shown and stored with forward slashes', () => {
  expect(toPosix('clusters\\staging')).toBe('clusters/staging');
  expect(displayPath('C:\\repo\\platform\\apps\\main.ts')).toBe('apps/main.ts');
  expect(displayPath('D:\\crds\\a.yaml')).toBe('D:/crds/a.yaml');
});

test('a drive letter counts, and case does not', () => {
  expect(isInside('C:\\Repo', 'c:\\repo\\a')).toBe(true);
  expect(isInside('C:\\repo', 'D:\\repo\\a')).toBe(false);
  expect(isInside('C:\\repo', 'C:\\repository')).toBe(false);
});

test("a backslash in the app's command is no escape", () => {
  expect(parseAppCommand('node out\\main.js', 'C:\\repo')).toMatchObject([{ program: 'node', args: ['out\\main.js'] }]);
});

test('an annotation names its file from the top of the checkout', () => {
  jest.replaceProperty(process, 'env', { GITHUB_WORKSPACE: 'C:\\repo' });
  const finding = fileFinding({ id: 'a', summary: '' }, 'm', { file: 'C:/repo/platform/main.ts', line: 3 });
  expect(formatFindings([finding], { format: 'github' })).toContain('::error file=platform/main.ts,line=3,');
});
