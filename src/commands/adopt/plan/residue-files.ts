import { posix } from 'node:path';
import { listAt, valueAt, type JsonObject } from '../../../core/json';
import { childOf } from '../../../repository/files';
import { safeName } from '../../../output/file-names';
import { KUSTOMIZATION_FILE } from '../../../output/layout';
import { emitDocument } from '../../../core/yaml/emit';
import type { Listed } from './model';
import type { Part, Residue } from './residue';

type Files = Map<string, string | Uint8Array>;

const CARRIED = 'carried';

/** Writes a residue below a layer's folder, and gives what that folder has to list for it. */
export function writeResidue(residue: Residue, folder: string, files: Files): Listed[] {
  return writeParts([{ overlay: { ...residue, name: CARRIED } }], folder, files, CARRIED);
}

/** Writes the entry's own kustomization file, which lists synth's files and what is left of the old one. */
export function writeEntry(residue: Residue | undefined, folder: string, own: readonly string[], files: Files): void {
  const { patches: _, ...others } = residue?.settings ?? {};
  // A patch with no target names its one object, so it cannot touch synth's.
  const staysOnTop =
    Object.keys(others).length === 0 &&
    listAt(residue?.settings, 'patches').every((patch) => !valueAt(patch, 'target'));
  const listed = !residue
    ? []
    : staysOnTop
      ? writeParts(residue.parts, folder, files, CARRIED)
      : writeResidue(residue, folder, files);
  const top = staysOnTop ? residue : undefined;
  for (const [name, content] of top?.inputs ?? []) files.set(childOf(folder, name), content);
  const resources = [...listed, ...own.map((entry) => ({ entry, comments: [] }))];
  files.set(childOf(folder, KUSTOMIZATION_FILE), printKustomization(resources, top?.settings));
}

/** `below` keeps copied files apart from those that synth writes. */
function writeParts(parts: readonly Part[], folder: string, files: Files, below = ''): Listed[] {
  const free = (name: string, inner = ''): string => {
    let place = name;
    for (let count = 2; files.has(posix.join(folder, place, inner)); count++)
      place = posix.join(posix.dirname(name), `${count}-${posix.basename(name)}`);
    return place;
  };
  const local = (entry: string): Listed[] => [{ entry, comments: [] }];

  return parts.flatMap((part) => {
    if ('remote' in part) return [part.remote];
    if ('inPlace' in part) return local(posix.relative(`/${folder}`, `/${part.inPlace}`));
    if ('file' in part) {
      const name = free(posix.join(below, part.file));
      files.set(childOf(folder, name), part.content);
      return local(name);
    }
    const { name: wish, settings, inputs, parts: inner } = part.overlay;
    if (Object.keys(settings).length === 0) return writeParts(inner, folder, files, below);
    const name = free(wish === below ? below : posix.join(below, safeName(wish || 'base')), KUSTOMIZATION_FILE);
    const place = childOf(folder, name);
    for (const [file, content] of inputs) files.set(childOf(place, file), content);
    files.set(childOf(place, KUSTOMIZATION_FILE), printKustomization(writeParts(inner, place, files), settings));
    return local(name);
  });
}

function printKustomization(resources: readonly Listed[], settings: JsonObject = {}): string {
  const head = emitDocument({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' });
  const lines = resources.flatMap(({ entry, comments }) => [
    ...comments.map((comment) => `  # ${comment.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ')}\n`),
    emitDocument([entry]).replace(/^(?=.)/gm, '  '),
  ]);
  const list = lines.length > 0 ? `resources:\n${lines.join('')}` : '';
  return head + list + (Object.keys(settings).length > 0 ? emitDocument(settings) : '');
}
