import * as path from 'node:path';
import { LOCK_FILE, formatLock, readLock } from '../../../src/repository/charts/lock';
import { finishMerges } from '../../../src/repository/finish-merges';
import { IMPORT_RECORD, formatRecord } from '../../../src/repository/import-record';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { commitAll, git } from '../../support/run';

/** A repository in which git has given up on a merge of these versions of a file. */
async function conflict(file: string, base: string | undefined, ours: string, theirs: string): Promise<string> {
  const folder = tempDir(base === undefined ? {} : { [file]: base });
  await commitAll(folder);
  await git(folder, 'branch', 'ours');
  await git(folder, 'checkout', '-b', 'theirs');
  writeFiles(folder, { [file]: theirs });
  await commitAll(folder);
  await git(folder, 'checkout', 'ours');
  writeFiles(folder, { [file]: ours });
  await commitAll(folder);
  await expect(git(folder, 'merge', 'theirs')).rejects.toThrow('CONFLICT');
  return folder;
}

const lock = (versions: Record<string, string>): string =>
  formatLock(
    Object.entries(versions).map(([name, version]) => ({
      chart: `oci://example.com/${name}`,
      user: `clusters/a apps/${name}`,
      version,
      digest: `sha256:${Buffer.from(version).toString('hex').padEnd(64, '0')}`,
    })),
  );

test('a lock gets what each side added, removed or rolled back, and the higher of two bumps', async () => {
  const folder = await conflict(
    LOCK_FILE,
    lock({ back: '2.0.0', both: '1.0.0', gone: '1.0.0' }),
    lock({ back: '1.0.0', both: '1.9.0', gone: '1.0.0', ours: '1.0.0' }),
    lock({ back: '2.0.0', both: '1.10.0', theirs: '3.0.0' }),
  );
  expect(() => readLock(path.join(folder, LOCK_FILE))).toThrow('finishes a merge in progress');
  expect(finishMerges({ folder: tempDir(), root: folder })).toEqual([path.join(folder, LOCK_FILE)]);
  expect(readFiles(folder)[LOCK_FILE]).toBe(lock({ back: '1.0.0', both: '1.10.0', ours: '1.0.0', theirs: '3.0.0' }));
});

test('a conflict that was settled by hand stays so', async () => {
  const folder = await conflict(LOCK_FILE, undefined, lock({ web: '1.0.0' }), lock({ web: '2.0.0' }));
  writeFiles(folder, { [LOCK_FILE]: lock({ web: '1.0.0' }) });
  expect(finishMerges({ folder })).toEqual([]);
  expect(readFiles(folder)[LOCK_FILE]).toBe(lock({ web: '1.0.0' }));
});

test('the first imports of two branches are both on record', async () => {
  const [ours, theirs] = [{ 'a.yaml': { digest: '1' } }, { 'b.yaml': { digest: '2', only: ['B'] } }];
  const folder = await conflict(IMPORT_RECORD, undefined, formatRecord(ours), formatRecord(theirs));
  finishMerges({ folder });
  expect(readFiles(folder)[IMPORT_RECORD]).toBe(formatRecord({ ...ours, ...theirs }));
});
