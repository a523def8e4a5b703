import * as fs from 'node:fs';
import * as path from 'node:path';
import { temporaryFolder } from '../core/system/write';
import { parentOf } from './files';

/** A temporary folder for one build at a time. Its subfolders stay, since making and removing them is slow. */
export class Workbench {
  readonly scratch = temporaryFolder('build');
  readonly root = path.join(this.scratch.path, 'source');
  private readonly folders = new Set(['']);
  private files: string[] = [];

  constructor() {
    fs.mkdirSync(this.root);
  }

  /** Leaves just these files in it. */
  fill(files: ReadonlyMap<string, Uint8Array>): void {
    for (const file of this.files) fs.rmSync(path.join(this.root, file), { force: true });
    this.files = [...files.keys()];
    if (this.files.some((file) => this.folders.has(file))) {
      for (const name of fs.readdirSync(this.root)) fs.rmSync(path.join(this.root, name), { recursive: true });
      this.folders.clear();
      this.folders.add('');
    }
    for (const [file, content] of files) {
      this.makeFolder(parentOf(file));
      fs.writeFileSync(path.join(this.root, file), content);
    }
  }

  private makeFolder(folder: string): void {
    if (this.folders.has(folder)) return;
    this.makeFolder(parentOf(folder));
    fs.mkdirSync(path.join(this.root, folder), { recursive: true });
    this.folders.add(folder);
  }
}
