import { highestVersion } from '../../flux/semver';
import { FluxcdkError } from '../../core/errors';
import { stringAt } from '../../core/json';
import { commitFiles, commitOf } from '../../core/system/commit';
import { runRemoteGit } from '../../core/system/git';
import { filesInCommit } from '../checkout';
import type { Download, Remote } from './remotes';

/**
 * Fetches the commit that a GitRepository's `ref` picks. Nothing is checked out, so no filter or hook runs.
 * The order of the fields is that of clone in https://github.com/fluxcd/pkg/blob/git/v0.43.4/git/gogit/client.go
 */
export async function downloadRepository(
  { url, ref }: Remote,
  folder: string,
  signal?: AbortSignal,
): Promise<Download> {
  if (!/^(?:https?|ssh):\/\//.test(url)) throw new FluxcdkError('its URL is not an HTTP or SSH one');
  const git = async (...args: string[]): Promise<string> => {
    const { status, stdout, stderr } = await runRemoteGit(folder, args, signal);
    if (status === 0) return stdout.toString();
    throw new FluxcdkError(
      `git says: ${stderr
        .trim()
        .split('\n')[0]
        ?.replace(/^fatal: |\r$/g, '')}`,
    );
  };
  const fetch = (...args: string[]) => git('fetch', '--quiet', '--no-tags', '--no-auto-gc', ...args);
  const filesAt = (name: string, revision: string): Download => {
    const id = commitOf(folder, name);
    return id ? { files: filesInCommit(commitFiles(folder, id)), revision } : { lacks: `commit ${revision}` };
  };
  const [commit, name, tag, semver, branch] = ['commit', 'name', 'tag', 'semver', 'branch'].map(
    (field) => stringAt(ref, field) || undefined,
  );
  await git('init', '--quiet', '--template=');

  if (commit !== undefined) {
    if (!/^[\da-f]{40,}$/i.test(commit)) throw new FluxcdkError('its commit is not a full hash');
    // Not every server hands out a commit by its hash.
    await fetch('--depth=1', '--', url, commit).catch(() => fetch('--', url, '+refs/*:refs/all/*'));
    return filesAt(commit, commit.slice(0, 12));
  }

  const names = (await git('ls-remote', '--refs', '--', url)).split('\n').flatMap((line) => line.split('\t')[1] ?? []);
  const tags = names.flatMap((each) => /^refs\/tags\/(.+)/.exec(each)?.[1] ?? []);
  const picked = tag ?? (semver && highestVersion(semver, tags));
  if (name === undefined && semver !== undefined && !picked) return { lacks: `tag in the range ${semver}` };
  const wanted = name ?? (picked ? `refs/tags/${picked}` : `refs/heads/${branch ?? 'master'}`);
  if (wanted !== 'HEAD' && !names.includes(wanted)) return { lacks: wanted };
  await fetch('--depth=1', '--', url, wanted);
  return filesAt('FETCH_HEAD', wanted.replace(/^refs\/(?:heads|tags)\//, ''));
}
