import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf } from '../core/errors';
import { memoize } from '../core/memoize';
import { displayPath } from '../core/system/paths';
import { readFileBytes } from '../core/system/read';
import { plainText } from './revision';

type Entry = 'file' | 'folder' | 'link' | undefined;

/** A cached view of the tree as it is on disk. It never looks through a symbolic link, which may lead anywhere. */
export class Disk {
  constructor(readonly root: string) {}

  absolute(file: string): string {
    return path.join(this.root, file);
  }

  /** A file's path as a message gives it. */
  shown(file: string): string {
    return displayPath(this.absolute(file));
  }

  /** What is in a folder: nothing, unless it and all folders above it are real ones. */
  readonly list = memoize((folder): ReadonlyMap<string, fs.Dirent> => {
    const isThere = folder === '.' || this.entryAt(folder) === 'folder';
    return new Map(isThere ? this.entriesOf(folder).map((entry) => [entry.name, entry]) : []);
  });

  entryAt(file: string): Entry {
    const [folder, name] = [path.posix.dirname(file), path.posix.basename(file)];
    const listing = this.list(folder);
    // Where case does not count, the name may be there in another spelling.
    const entry =
      listing.get(name) ??
      (listing.size > 0 ? fs.lstatSync(this.absolute(file), { throwIfNoEntry: false }) : undefined);
    return entry && (entry.isDirectory() ? 'folder' : entry.isFile() ? 'file' : 'link');
  }

  readonly read = memoize((file) => (this.entryAt(file) === 'file' ? readFileBytes(this.absolute(file)) : undefined));

  /** The same as text, without a byte order mark, and whatever git did to its line ends. */
  readonly text = memoize((file) => {
    const content = this.read(file);
    return content && plainText(content);
  });

  holds(file: string, content: string | Uint8Array): boolean {
    return this.text(file) === (typeof content === 'string' ? content : plainText(content));
  }

  /** What keeps a file from being written here: a link or a file where a folder has to be, or the reverse. */
  obstacleTo(file: string): { path: string; is: NonNullable<Entry> } | undefined {
    for (let place = file; place !== '.'; place = path.posix.dirname(place)) {
      const entry = this.entryAt(place);
      if (entry !== undefined)
        return entry === (place === file ? 'file' : 'folder') ? undefined : { path: place, is: entry };
    }
    return undefined;
  }

  private entriesOf(folder: string): fs.Dirent[] {
    try {
      return fs.readdirSync(this.absolute(folder), { withFileTypes: true });
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
  }
}

/** Removes the folders that these files have left empty. */
export function removeEmptyFolders(root: string, removed: readonly string[]): void {
  for (const start of new Set(removed.map((file) => path.posix.dirname(file)))) {
    for (let folder = start; folder !== '.'; folder = path.posix.dirname(folder)) {
      const absolute = path.join(root, folder);
      if (!fs.existsSync(absolute)) continue;
      if (fs.readdirSync(absolute).length > 0) break;
      fs.rmdirSync(absolute);
    }
  }
}
