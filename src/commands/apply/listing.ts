import * as fs from 'node:fs';
import * as path from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomization-files';
import type { Finding } from '../../core/finding';
import { listAt, type FieldPath } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { fileFinding } from '../../core/rule';
import { applyKustomize } from '../../analysis/rules/apply';
import { displayPath, isFolder } from '../../core/system/paths';
import { findFiles } from '../../core/yaml/files';
import { readManifestPaths, type ReadManifests } from '../../core/yaml/manifests';

/** The fields of a kustomization that change no object. */
const MERE_LISTING = ['apiVersion', 'kind', 'metadata', 'resources', 'sortOptions'];
const LIST_KINDS = ['', 'Kustomization', 'Component'];
const BUILD_FIRST = 'Run `kustomize build <folder> | fluxcdk apply -`, or name the files to apply.';

function refusal({ origin }: Manifest, field: FieldPath, message: string, hint?: string): Finding {
  return fileFinding(applyKustomize, message, { hint, ...origin.locate(field) });
}

/** One of kustomize's own documents is no object. Passing over its changes would lose them. */
export function judgeKustomizeFile(file: Manifest): Finding[] {
  const { id, body } = file;
  const without = (field: string, what: string): Finding[] => [
    refusal(file, [field], `\`apply\` does not run kustomize, so the objects would go without ${what}.`, BUILD_FIRST),
  ];
  if (body.apiVersion === 'builtin') return without('kind', `this ${id.kind}`);
  if (!LIST_KINDS.includes(id.kind)) return [];
  const isSet = (key: string): boolean => body[key] !== null && body[key] !== '' && !isEmptyList(body[key]);
  const field = Object.keys(body).find((key) => !MERE_LISTING.includes(key) && isSet(key));
  return field === undefined ? [] : without(field, `this file's \`${field}\``);
}

const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

function kustomizationsIn(folder: string): string[] {
  return KUSTOMIZATION_FILES.map((name) => path.join(folder, name)).filter((file) => fs.existsSync(file));
}

/** Collects files as Flux does: a folder with a kustomization holds only what that lists. */
class Listing {
  readonly files = new Set<string>();
  readonly findings: Finding[] = [];
  private readonly followed = new Set<string>();

  add(given: string): void {
    const start = path.resolve(given);
    if (given !== '-' && isFolder(start)) this.scan(start);
    else if (KUSTOMIZATION_FILES.includes(path.basename(given)) && fs.existsSync(given)) this.follow(start, []);
    else this.files.add(given);
  }

  private scan(start: string): void {
    const found = kustomizationsIn(start);
    // What cannot be scanned is read all the same, which reports it.
    if (found.length === 0) found.push(...findFiles(start, (file) => found.push(file)));
    for (const file of found) {
      const steps = path.relative(start, file).split(path.sep);
      const above = steps.map((_, depth) => kustomizationsIn(path.join(start, ...steps.slice(0, depth))));
      const outermost = above.find((files) => files.length > 0);
      if (outermost) this.enter(outermost, []);
      else this.files.add(file);
    }
  }

  private enter([file, ...others]: readonly string[], within: readonly string[]): void {
    if (others.length === 0) return this.follow(file!, within);
    const message = `Its folder also has ${path.basename(others[0]!)}, and kustomize refuses a folder with both.`;
    if (this.isNew(file!)) this.findings.push(fileFinding(applyKustomize, message, { file: displayPath(file!) }));
  }

  private isNew(file: string): boolean {
    const real = fs.realpathSync(file);
    return !this.followed.has(real) && Boolean(this.followed.add(real));
  }

  /** `within` holds the real folders of the kustomizations that led here. */
  private follow(file: string, within: readonly string[]): void {
    if (!this.isNew(file)) return;
    const folder = fs.realpathSync(path.dirname(file));
    const { manifests, findings } = readManifestPaths([file], { dialect: 'kustomize' });
    this.findings.push(...findings);
    for (const list of manifests) {
      const refuse = (field: FieldPath, message: string, hint?: string): void =>
        void this.findings.push(refusal(list, field, message, hint));
      if (LIST_KINDS.includes(list.id.kind)) this.findings.push(...judgeKustomizeFile(list));
      else refuse(['kind'], 'A file of this name has to be a Kustomization or Component of kustomize.');
      if (!Array.isArray(list.body.resources ?? [])) refuse(['resources'], '`resources` must be a list.');

      for (const [index, entry] of listAt(list.body, 'resources').entries()) {
        const field = ['resources', index];
        const target = typeof entry === 'string' && entry !== '' ? path.resolve(folder, entry) : undefined;
        // The entry is not quoted, since a remote one may hold a token.
        if (target === undefined || !fs.existsSync(target))
          refuse(field, 'This entry is no file or folder on disk.', `Mend it. For a remote one: ${BUILD_FIRST}`);
        else if (!isFolder(target)) this.files.add(target);
        else if ([...within, folder].includes(fs.realpathSync(target)))
          refuse(field, 'This entry leads back to a folder that lists it.');
        else if (kustomizationsIn(target).length === 0)
          refuse(field, 'This folder has no kustomization.yaml, so kustomize refuses it.');
        else this.enter(kustomizationsIn(target), [...within, folder]);
      }
    }
  }
}

/** The objects of files, folders and `-`. */
export function readListed(paths: readonly string[]): ReadManifests {
  const listing = new Listing();
  for (const given of paths) listing.add(given);
  const { manifests, findings } = readManifestPaths([...listing.files]);
  return { manifests, findings: [...listing.findings, ...findings] };
}
