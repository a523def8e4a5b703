import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import * as path from 'node:path';
import { FluxcdkError } from '../../../core/errors';
import { hasErrors, type Finding } from '../../../core/finding';
import { childOf, filesBelow, filesOnDisk, type Files } from '../../../repository/files';
import { LAYERS_FILE, MANIFESTS_FILE } from '../../../output/layout';
import { REQUEST_VARIABLE, type SynthReply, type SynthRequest } from '../../../output/protocol';
import { ownPackage } from '../../../core/system/own-package';
import { toPosix } from '../../../core/system/paths';
import { UnreadableFileError, readFileBytes, readFileText } from '../../../core/system/read';
import { runProgram } from '../../../core/system/run';
import { temporaryFolder, writeFiles } from '../../../core/system/write';
import { objectAt, scalarText, withValue } from '../../../core/json';
import { emitDocument } from '../../../core/yaml/emit';
import { SETTINGS_FILE } from '../../../repository/settings/settings';
import { readSettings, type Tree } from '../project';

/** A file past the size limit is of no use to any build, and must not stop the rest. */
function readable(repository: Files, file: string): [string, Uint8Array][] {
  try {
    return [[file, repository.read(file)]];
  } catch (error) {
    if (error instanceof UnreadableFileError) return [];
    throw error;
  }
}

/** A temporary copy of a repository, in which the switch is made for real. */
export class Rehearsal {
  private readonly temporary = temporaryFolder('adopt');
  private readonly scratch = this.temporary.path;
  private readonly folder = path.join(this.scratch, 'repository');

  constructor(
    private readonly repository: Files,
    private readonly root: string,
  ) {}

  /** Copies the project over a fresh copy, and runs it. Gives synth's findings, and the files that it wrote. */
  async run(project: Tree, entries: readonly string[]): Promise<{ findings: readonly Finding[]; written: Tree }> {
    const { folder, repository } = this;
    fs.rmSync(folder, { recursive: true, force: true });
    const replaced = new Set(entries.flatMap(replacedIn));
    const files = [...filesBelow(repository, '', (name) => name === 'node_modules')];
    const kept = files.flatMap((file) => (replaced.has(file) ? [] : readable(repository, file)));
    writeFiles(folder, [...kept, ...project, [SETTINGS_FILE, this.relocated(project.get(SETTINGS_FILE) ?? '')]]);

    const replies = path.join(this.scratch, 'replies');
    fs.rmSync(replies, { force: true });
    const request: SynthRequest = { mode: 'write', outdir: path.join(this.scratch, 'dist'), replies };
    const env = { [REQUEST_VARIABLE]: JSON.stringify(request), TSX_TSCONFIG_PATH: undefined };
    const { status, stderr } = await runProgram(process.execPath, ['--require', this.link(), 'main.ts'], {
      cwd: folder,
      env,
    });
    const reply = fs.existsSync(replies) ? (JSON.parse(readFileText(replies)) as SynthReply) : undefined;
    if (!reply || (status !== 0 && !hasErrors(reply.findings)))
      throw new FluxcdkError(`The generated program does not run, so nothing was written:\n${stderr.trim()}`);
    const written = reply.owned.map((file) => [toPosix(path.relative(folder, file)), readFileBytes(file)] as const);
    return { findings: reply.findings, written: new Map(written) };
  }

  /** The copy as it is now. */
  files(): Files {
    return filesOnDisk(this.folder);
  }

  close(): void {
    this.temporary.remove();
  }

  /** The folders of other sources are not copied, so the settings have to lead to where they are. */
  private relocated(content: string | Uint8Array): string {
    const settings = readSettings(content);
    const sources = Object.entries(objectAt(settings, 'fluxcdk', 'sources') ?? {});
    const absolute = sources.map(([source, folder]) => [source, path.resolve(this.root, scalarText(folder))]);
    return emitDocument(withValue(settings, ['fluxcdk', 'sources'], Object.fromEntries(absolute)));
  }

  /** Lets the program find the fluxcdk that is running, and its cdk8s. Gives the module that loads TypeScript. */
  private link(): string {
    const { folder } = ownPackage();
    const { resolve } = createRequire(path.join(folder, 'package.json'));
    const modules = path.join(this.scratch, 'node_modules');
    const forward = (name: string, target: string): [string, string] => [
      `${name}.js`,
      `module.exports = require(${JSON.stringify(target)});\n`,
    ];
    const shims = ['cdk8s', 'constructs'].map((name) => forward(`${name}/index`, resolve(name)));
    if (__filename.endsWith('.ts')) {
      // Run from source, there may be no build to link to.
      const imports = fs.readdirSync(path.join(folder, 'imports')).filter((name) => name.endsWith('.ts'));
      const entries = { index: 'src/index.ts', resource: 'src/cdk/resource/index.ts', k8s: 'imports/k8s.ts' };
      for (const [name, file] of Object.entries(entries))
        shims.push(forward(`fluxcdk/${name}`, path.join(folder, file)));
      for (const file of imports)
        shims.push(forward(`fluxcdk/imports/${file.slice(0, -3)}`, path.join(folder, 'imports', file)));
    }
    writeFiles(modules, shims);
    if (!fs.existsSync(path.join(modules, 'fluxcdk')))
      fs.symlinkSync(folder, path.join(modules, 'fluxcdk'), 'junction');
    return resolve('tsx/cjs');
  }
}

/** The files of an entry that would be in the way of the project's. */
export function replacedIn(entry: string): string[] {
  return [LAYERS_FILE, MANIFESTS_FILE, 'kustomization.yml', 'Kustomization'].map((name) => childOf(entry, name));
}
