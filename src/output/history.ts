import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError } from '../core/errors';
import { memoize } from '../core/memoize';
import { once } from '../core/stored-kind';
import { commitFiles } from '../core/system/commit';
import { hasConflictMarkers, sidesOf, type Sides } from '../core/system/conflict-markers';
import { gitRootOf, runGit, unmergedFiles } from '../core/system/git';
import { readFileText } from '../core/system/read';
import { STATE_FILE, filesOf, mergeStates, readState, type State } from '../repository/state-file';
import type { Disk } from './disk';
import { Revision } from './revision';

export interface Merge {
  readonly ours: Revision;
  readonly theirs: Revision;
  readonly base?: Revision;
  /** The last commit is this merge, but it was made without a synth. */
  readonly isCommitted?: boolean;
}

/** What git knows of the tree. Where there is no git, or a clone is shallow, it just knows less. */
export class History {
  readonly work: Revision;
  private readonly commitAt = memoize((id) => Revision.ofCommit(id, () => commitFiles(this.disk.root, id)));
  private found?: { merge?: Merge };

  /** The files of the `skipped` clusters are not searched for conflicts. */
  constructor(
    readonly disk: Disk,
    private readonly skipped: readonly string[] = [],
  ) {
    this.work = new Revision((file) => disk.text(file));
  }

  get head(): Revision | undefined {
    return this.at('HEAD');
  }

  /** The merge, rebase, cherry-pick or the like that synth has to finish. */
  get merge(): Merge | undefined {
    return (this.found ??= { merge: this.operation() ?? this.unmerged() ?? this.committed() ?? this.marked() }).merge;
  }

  /** Whether the repository has commits that we cannot see. */
  get isPartial(): boolean {
    return gitRootOf(this.disk.root) !== undefined && this.ask('rev-parse', '--is-shallow-repository') !== 'false\n';
  }

  /** What synth owns. During a merge that includes the files of either side, whichever state git or the user kept. */
  state(): State {
    const sides = (): State[] => [this.merge?.ours.state ?? [], this.merge?.theirs.state ?? []].flat();
    const isBroken = !this.work.state && hasConflictMarkers(this.work.text(STATE_FILE) ?? '');
    const state = isBroken && sides()[0] ? sides().reduce(mergeStates) : (this.work.state ?? readState(this.disk.root));
    if (!this.operation() && !this.unmerged()) return state;
    const listed = new Set(filesOf(state));
    const isLeft = (file: string): boolean => !listed.has(file) && this.disk.entryAt(file) === 'file';
    const clusters = Object.entries(state.clusters).map(([name, record]) => {
      const left = sides().flatMap((side) => side.clusters[name]?.files.filter(isLeft) ?? []);
      return [name, { ...record, files: [...new Set([...record.files, ...left])] }] as const;
    });
    return { ...state, clusters: Object.fromEntries(clusters) };
  }

  /** The last commit, from this one back, that changed one of these files or folders. */
  lastChange(from: Revision, paths: readonly string[]): Revision | undefined {
    return this.revision(from.commit && this.ask('rev-list', '-1', from.commit, '--', ...paths));
  }

  parentsOf({ commit }: Revision): Revision[] {
    const parents = (commit && this.ask('rev-parse', `${commit}^@`)) ?? '';
    return parents.split('\n').flatMap((parent) => this.revision(parent) ?? []);
  }

  /** The sides of two commits that are merged. */
  mergeOf(ours: Revision, theirs: Revision): Merge {
    return { ours, theirs, base: this.revision(this.ask('merge-base', ours.commit!, theirs.commit!)) };
  }

  /** The files that differ between two commits, named from the root. Those outside it start with `../`. */
  changedBetween(a: Revision, b: Revision): string[] {
    const prefix = this.ask('rev-parse', '--show-prefix')?.slice(0, -1) ?? '';
    const names = this.ask('diff-tree', '-r', '-z', '--name-only', a.commit!, b.commit!)?.split('\0') ?? [];
    return names.filter(Boolean).map((name) => path.posix.relative(`/${prefix}`, `/${name}`));
  }

  /** When a side last put this text into a file, in seconds. */
  timeOf({ commit }: Revision, file: string, text: string): number {
    const time =
      commit && this.ask('log', '-1', '--no-show-signature', '--format=%at', `-S${text}`, commit, '--', file);
    return time ? Number(time) : NaN;
  }

  /** The files that name an operation in progress: https://git-scm.com/docs/gitrevisions */
  private operation(): Merge | undefined {
    const folder = this.ask('rev-parse', '--absolute-git-dir')?.slice(0, -1);
    if (folder === undefined) return undefined;
    const has = (name: string): boolean => fs.existsSync(path.join(folder, name));
    const named = (name: string): Revision | undefined => (has(name) ? this.at(name) : undefined);
    const squash = has('SQUASH_MSG') && /^commit (\w+)/m.exec(readFileText(path.join(folder, 'SQUASH_MSG')))?.[1];
    const merged = named('MERGE_HEAD') ?? (squash ? this.at(squash) : undefined);
    // REBASE_HEAD can outlast its rebase.
    const isRebasing = has('rebase-merge') || has('rebase-apply');
    const picked = named('CHERRY_PICK_HEAD') ?? (isRebasing ? named('REBASE_HEAD') : undefined);
    const reverted = named('REVERT_HEAD');
    const ours = (merged ?? picked ?? reverted) && this.head;
    if (!ours) return undefined;
    if (merged) return this.mergeOf(ours, merged);
    if (picked) return { ours, theirs: picked, base: this.parentsOf(picked)[0] };
    const [theirs] = this.parentsOf(reverted!);
    return theirs && { ours, theirs, base: reverted };
  }

  /** `git stash pop` and `git am` name no commit, and leave their sides only in the index. */
  private unmerged(): Merge | undefined {
    const files = this.conflicts();
    if (files.size === 0) return undefined;
    const side = (stage: 1 | 2 | 3): Revision =>
      new Revision((file) => (files.has(file) ? files.get(file)!(stage) : this.work.read(file)));
    return { base: side(1), ours: side(2), theirs: side(3) };
  }

  private readonly conflicts = once((): ReturnType<typeof unmergedFiles> =>
    this.isInGit() ? unmergedFiles(this.disk.root) : new Map(),
  );

  private isInGit(): boolean {
    return fs.existsSync(this.disk.root) && gitRootOf(this.disk.root) !== undefined;
  }

  /** A merge that was committed with its markers, or with a generated file from one side only. */
  private committed(): Merge | undefined {
    const { head } = this;
    const [ours, theirs] = head ? this.parentsOf(head) : [];
    if (!head || !ours || !theirs) return undefined;
    const merge = { ...this.mergeOf(ours, theirs), isCommitted: true };
    const generated = new Set(filesOf(this.work.state));
    const drops = (kept: Revision, other: Revision): boolean => {
      const [taken, differing] = [head, other].map((side) => new Set(this.changedBetween(kept, side)));
      const changed = this.changedBetween(merge.base!, other);
      return changed.some((file) => generated.has(file) && differing!.has(file) && !taken!.has(file));
    };
    return this.hasMarkers() || (merge.base && (drops(ours, theirs) || drops(theirs, ours))) ? merge : undefined;
  }

  /** Without git's help, the markers themselves are all that there is. */
  private marked(): Merge | undefined {
    if (!this.hasMarkers()) return undefined;
    const side = (name: keyof Sides): Revision =>
      new Revision((file) => {
        const text = this.work.text(file);
        const sides = sidesOf(text ?? '');
        return sides ? sides[name] : text;
      });
    return { ours: side('ours'), theirs: side('theirs'), base: side('base') };
  }

  private hasMarkers(): boolean {
    const records = Object.entries(this.work.state?.clusters ?? {}).filter(([name]) => !this.skipped.includes(name));
    return [STATE_FILE, ...records.flatMap(([, { files }]) => files)].some((file) =>
      hasConflictMarkers(this.work.text(file) ?? ''),
    );
  }

  private at(ref: string): Revision | undefined {
    return this.revision(this.ask('rev-parse', '--quiet', '--verify', `${ref}^{commit}`));
  }

  private revision(answer: string | undefined): Revision | undefined {
    const commit = answer?.trim();
    return commit ? this.commitAt(commit) : undefined;
  }

  private readonly ask = (...args: string[]): string | undefined => this.answerTo(JSON.stringify(args));

  private readonly answerTo = memoize((question) => {
    if (!this.isInGit()) return undefined;
    try {
      const result = runGit(this.disk.root, ['--literal-pathspecs', ...(JSON.parse(question) as string[])]);
      return result.status === 0 ? result.stdout.toString() : undefined;
    } catch (error) {
      if (error instanceof FluxcdkError) return undefined;
      throw error;
    }
  });
}
