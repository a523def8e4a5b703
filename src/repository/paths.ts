import * as path from 'node:path';
import { KUSTOMIZATION_FILES } from '../flux/kustomization-files';
import { didYouMean } from '../kubernetes/suggest';
import type { Artifact } from './artifact';
import { childOf, nameOf, parentOf, typeOf, type Files } from './files';

/** Whether kustomize would fetch this, going by its spelling. */
export function isRemote(entry: string): boolean {
  return /^(?:git::|(?:https?|ssh|file):\/\/|github\.com[/:]|[a-z][\w.-]*@[\w.-]+[:/])/i.test(entry);
}

/** A URL without the parts that may hold a credential. */
export function withoutCredentials(url: string): string {
  return url.replace(/(?<=:\/\/)[^/]*@/, '').replace(/\?(?!ref=[^&]*$).*/s, '');
}

/** Where an entry of a kustomization file leads, unless that is outside the source. */
export function resolveEntry(folder: string, entry: string): string | undefined {
  const resolved = path.posix.join(folder, entry).replace(/\/$/, '');
  if (entry.startsWith('/') || resolved === '..' || resolved.startsWith('../')) return undefined;
  return resolved === '.' ? '' : resolved;
}

/** A spelling of the way from a folder to a file that kustomize can only take for a local path. */
export function localEntry(folder: string, file: string): string {
  return `./${path.posix.relative(`/${folder}`, `/${file}`)}`;
}

export function kustomizationFilesIn(artifact: Files, folder: string): string[] {
  return KUSTOMIZATION_FILES.filter((name) => artifact.list(folder).get(name) === 'file').map((name) =>
    childOf(folder, name),
  );
}

/** What Flux builds when a folder has no kustomization file: YAML files, and as a unit each folder that has one. */
export function scanFolder(artifact: Artifact, folder: string): string[] {
  return [...artifact.list(folder).keys()].sort().flatMap((name) => {
    const child = childOf(folder, name);
    if (typeOf(artifact, child) === 'file') return /\.ya?ml$/.test(name) ? [child] : [];
    return kustomizationFilesIn(artifact, child).length > 0 ? [child] : scanFolder(artifact, child);
  });
}

/** Says that a path is not in an artifact, and what may have been meant. */
export function describeMissing(artifact: Artifact, file: string): { message: string; hint?: string } {
  const reason = artifact.whyMissing?.(file);
  let missing = file;
  while (typeOf(artifact, parentOf(missing)) === undefined) missing = parentOf(missing);
  return {
    message: reason ? `${file} is not in the source: ${reason}.` : `${file} does not exist.`,
    hint: didYouMean(nameOf(missing), [...artifact.list(parentOf(missing)).keys()]),
  };
}
