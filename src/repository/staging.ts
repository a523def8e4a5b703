import type { Finding } from '../core/finding';
import type { JsonObject } from '../core/json';
import type { Origin } from '../core/origin';
import { fileFinding } from '../core/rule';
import { UnreadableFileError } from '../core/system/read';
import { unreadableFile } from '../core/yaml/rules';
import type { Artifact } from './artifact';
import { childOf, isBelow, typeOf } from './files';
import { describeMissing, isRemote, localEntry, resolveEntry, withoutCredentials } from './paths';
import { buildFailure, findingAt, notPushed, type Blank } from './problems';
import type { SourceFile, SourceFiles } from './source-file';

export interface StagingOptions {
  readonly artifact: Artifact;
  readonly sourceFiles: SourceFiles;
  readonly network?: boolean;
}

/**
 * The files of one build. Every path is checked and spelt anew here, and kustomize gets a copy of these files alone, so
 * it can reach neither the rest of the disk nor, unless allowed, the network.
 */
export class Staging {
  /** The files for kustomize, by their path in the artifact. */
  readonly staged = new Map<string, Uint8Array | JsonObject>();
  readonly opened = new Map<string, SourceFile>();
  /** The other files that kustomize parses, such as patches. */
  readonly configurations = new Set<SourceFile>();
  readonly findings: Finding[] = [];
  readonly blanks: Blank[] = [];
  /** The entries that name a URL, whether or not it is fetched. */
  readonly remote: { entry: string; origin: Origin }[] = [];
  /** Whether every kustomization file is a mere list of resources. */
  isPlain = true;
  /** Whether something that shapes the objects is missing, so that a build would be wrong and not just short. */
  isUnbuildable = false;
  readonly artifact: Artifact;

  constructor(
    private readonly reading: StagingOptions,
    /** The place of the Kustomization's `path`. */
    protected readonly pathOrigin: Origin,
  ) {
    this.artifact = reading.artifact;
  }

  addFile(folder: string, entry: string, at: Origin, isData = false): string | undefined {
    const target = isRemote(entry) ? undefined : this.resolve(folder, entry, at);
    if (target === undefined) {
      const url = isRemote(entry) ? this.fetch(entry, at, 'remote-base') : undefined;
      this.isUnbuildable ||= url === undefined;
      return url;
    }
    if (typeOf(this.artifact, target) !== 'file')
      return this.fail(at, `${target} is a folder, where a file is needed.`);
    const file = this.stage(target);
    if (file && !isData) this.configurations.add(file);
    return localEntry(folder, target);
  }

  /** The entry, if kustomize may fetch it. */
  fetch(entry: string, origin: Origin, cause: Blank['cause']): string | undefined {
    if (/^(?:git::)?file:/i.test(entry)) return this.fail(origin, `${entry} lies outside the source.`);
    this.remote.push({ entry, origin });
    this.isPlain &&= !this.reading.network;
    if (this.reading.network) return entry;
    const subject = withoutCredentials(entry);
    this.blanks.push({ cause, description: `It fetches ${subject}.`, subject, origin });
    return undefined;
  }

  resolve(folder: string, entry: string, at: Origin): string | undefined {
    const target = resolveEntry(folder, entry);
    if (target !== undefined) return this.exists(target, at) ? target : undefined;
    if (this.isOutOfSight(entry, at)) return undefined;
    return this.fail(at, `${entry} lies outside the source, where Flux does not let a build read.`);
  }

  /** Notes a file that is missing, if that may be only because a part of the source is. */
  private isOutOfSight(subject: string, origin: Origin): boolean {
    if (!this.artifact.isPartial || this.artifact.whyMissing?.(subject)) return false;
    this.noteOtherSource(origin, subject, `${subject} is not below the app's root.`);
    return true;
  }

  exists(file: string, origin: Origin): boolean {
    if (typeOf(this.artifact, file) !== undefined) return true;
    const gap = this.artifact.gaps.find(({ folder }) => isBelow(folder, file) || isBelow(file, folder));
    if (gap) {
      this.noteOtherSource(origin, file, `${file} comes from ${gap.source}.`, gap.commit);
    } else if (!this.isOutOfSight(file, origin)) {
      const { message, hint } = describeMissing(this.artifact, file);
      this.fail(origin, message, hint);
    }
    return false;
  }

  open(name: string): SourceFile | undefined {
    try {
      const file = this.reading.sourceFiles.open(this.artifact, name);
      if (this.artifact.mayLack?.(name) && !this.opened.has(name)) {
        const message = `It needs ${name}, which \`flux push artifact\` leaves out by default.`;
        const hint = 'Push with --ignore-paths=.git/, or rename the file.';
        this.findings.push(findingAt(this.pathOrigin, notPushed, 'warning', message, hint));
      }
      this.opened.set(name, file);
      return file;
    } catch (error) {
      if (!(error instanceof UnreadableFileError)) throw error;
      this.findings.push(fileFinding(unreadableFile, `It ${error.problem}.`, { file: error.file }));
      return undefined;
    }
  }

  stage(name: string): SourceFile | undefined {
    const file = this.open(name);
    if (file) this.staged.set(name, file.content);
    return file;
  }

  stageText(folder: string, text: string, name = 'inline.yaml'): string {
    const entry = `.fluxcdk-${this.staged.size}/${name.replace(/[^\w.-]|^\.*$/g, '_')}`;
    this.staged.set(childOf(folder, entry), Buffer.from(text));
    return `./${entry}`;
  }

  noteOtherSource(origin: Origin, subject: string, description: string, commit?: string): void {
    this.blanks.push({ cause: 'other-source', description, subject, origin, ...(commit && { commit }) });
  }

  fail(origin: Origin, message: string, hint?: string): undefined {
    this.findings.push(buildFailure(origin, message, hint));
    return undefined;
  }
}
