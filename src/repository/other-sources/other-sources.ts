import { formatId, type ObjectId } from '../../core/identity';
import { stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { displayPath } from '../../core/system/paths';
import type { Artifact } from '../artifact';
import type { SubmoduleReader } from '../submodules';
import { addressOf, remoteOf, repositoryKey } from './address';
import type { SourceFolder, SourceFolders } from './folders';
import type { Remotes } from './remotes';

/** The files of the sources that are not this repository. */
export class OtherSources {
  private readonly standIns = new Map<string, Artifact | undefined>();

  constructor(
    private readonly folders?: SourceFolders,
    /** Only with `--network`. */
    private readonly remotes?: Remotes,
  ) {}

  /** The folder that stands for a source. For one that `isOwn`, only a folder under its name outranks the work tree. */
  standIn(id: ObjectId, source: Manifest | undefined, isOwn: boolean): Artifact | undefined {
    const given = this.folders?.find(id, isOwn ? undefined : stringAt(source?.body, 'spec', 'url'));
    return given && this.read(given, source ? addressOf(source) : formatId(id));
  }

  /** What a source's server has, or the revision that it lacks, or why we cannot tell. */
  fetch(source: Manifest, isWanted: boolean): { artifact: Artifact } | { lacks: string } | { why?: string } {
    const remote = remoteOf(source);
    const fetched = remote && this.remotes?.get(remote, isWanted);
    if (fetched) return 'problem' in fetched ? { why: `which could not be fetched: ${fetched.problem}` } : fetched;
    const given = this.folders?.find(source.id, stringAt(source.body, 'spec', 'url'));
    return { why: given && `whose folder ${displayPath(given.folder)} does not exist` };
  }

  readonly submodule: SubmoduleReader = (url, commit) => {
    const given = this.folders?.find(undefined, url);
    const local = given && this.read(given, `${repositoryKey(url)} ${commit}`);
    if (local || commit === undefined) return local;
    const fetched = this.remotes?.get({ url, ref: { commit } });
    if (!fetched || 'artifact' in fetched) return fetched?.artifact;
    return 'lacks' in fetched ? ', nor in its repository' : `, and could not be fetched: ${fetched.problem}`;
  };

  private read({ selector, folder }: SourceFolder, address: string): Artifact | undefined {
    const standIn = { selector, folder, address };
    const key = JSON.stringify(standIn);
    if (!this.standIns.has(key)) {
      const files = this.folders?.read(folder);
      this.standIns.set(key, files && { ...files, standIns: [standIn] });
    }
    return this.standIns.get(key);
  }
}
