import * as fs from 'node:fs';
import { posix } from 'node:path';
import type { Finding } from '../core/finding';
import { fileFinding } from '../core/rule';
import { foreignFile, pathConflict } from '../analysis/rules/synth';
import { STATE_FILE, type State } from '../repository/state-file';
import type { Disk } from './disk';
import { HEADER } from './text';

const OWN_NAME = /^(layers|manifests|kustomization|.+_.+_.+)\.yaml$/;

/** The listed files that are no longer wanted and can go. The list alone is not enough: anyone may have edited it. */
export function removable(
  stale: readonly string[],
  wanted: ReadonlySet<string>,
  state: State,
  disk: Disk,
): { remove: string[]; findings: Finding[] } {
  const findings: Finding[] = [];
  const folders = new Set(
    Object.values(state.clusters).flatMap(({ path, layers }) => [path, ...Object.values(layers)]),
  );
  const spellings = new Map([...wanted].map((file) => [file.toLowerCase(), file]));
  const isGenerated = (file: string): boolean =>
    file.endsWith('.sops.yaml') ||
    (folders.has(posix.dirname(file)) && OWN_NAME.test(posix.basename(file))) ||
    disk.read(file)?.includes(HEADER.trim()) === true;

  const remove = stale.filter((file) => {
    const shown = disk.shown(file);
    const twin = spellings.get(file.toLowerCase());
    if (twin !== undefined && inodeOf(disk.absolute(file)) === inodeOf(disk.absolute(twin))) {
      const message = `This file is now to be ${twin}. Here that is the same file, but for git and Flux it is not.`;
      const hint = 'Change more than the case of the path, or go by way of a third name.';
      findings.push(fileFinding(pathConflict, message, { file: shown, hint }));
      return false;
    }
    if (isGenerated(file)) return true;
    const message = `${STATE_FILE} lists this file, but synth did not write it, so it is left as it is.`;
    findings.push(fileFinding(foreignFile, message, { severity: 'warning', file: shown }));
    return false;
  });
  return { remove, findings };
}

const inodeOf = (file: string) => fs.lstatSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
