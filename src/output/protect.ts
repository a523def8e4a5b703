import { posix } from 'node:path';
import type { Finding } from '../core/finding';
import { fileFinding } from '../core/rule';
import { handEdit, inputReplaced } from '../analysis/rules/synth';
import { displayPath, realPathOf } from '../core/system/paths';
import type { Changes, ClusterFiles } from './changes';
import { isCopy } from './digests';
import type { Disk } from './disk';
import type { History } from './history';
import { KUSTOMIZATION_FILE } from './layout';

const MAX_LISTED = 20;

/** Refuses to lose what was changed by hand. A check writes nothing, so there it only explains the difference. */
export function* checkHandEdits(changes: Changes, disk: Disk, history: History, isCheck: boolean): Iterable<Finding> {
  const files = [...changes.write.map((file) => file.path), ...changes.remove];
  const present = files.filter((file) => disk.entryAt(file) === 'file');
  if (present.length === 0) return;
  const { EditFinder } = require('./hand-edits') as typeof import('./hand-edits');
  for (const { file, places } of new EditFinder(present, changes.write, changes.before, history).find()) {
    const more = places.length > MAX_LISTED ? [`and ${places.length - MAX_LISTED} more`] : [];
    const verb = changes.remove.includes(file) ? 'delete' : 'overwrite';
    const keep = isCopy(file) ? 'copy it over the file that its SopsFile reads' : 'make the same change in the app';
    yield fileFinding(
      handEdit,
      [`This file was changed by hand, and synth would ${verb} it.`, ...places.slice(0, MAX_LISTED), ...more].join(
        '\n  ',
      ),
      {
        severity: isCheck ? 'warning' : 'error',
        file: displayPath(disk.absolute(file)),
        hint: `To keep the change, ${keep}. To drop it, run \`fluxcdk synth --overwrite\`.`,
      },
    );
  }
}

/** Refuses to replace or delete these files, if the app has read them. */
export function* checkInputs(files: readonly string[], inputs: ReadonlySet<string>, disk: Disk): Iterable<Finding> {
  if (inputs.size === 0) return;
  const real = new Set([...inputs].map((file) => realPathOf(file)));
  for (const file of files) {
    if (disk.entryAt(file) !== 'file' || !real.has(realPathOf(disk.absolute(file)))) continue;
    yield fileFinding(
      inputReplaced,
      'The app reads this file, but it is one that synth wrote, and would now replace or delete.',
      {
        file: displayPath(disk.absolute(file)),
        hint: 'Copy it to a folder of your own, and have the app read it there.',
      },
    );
  }
}

/** The files that layers list in `resources`, as absolute paths. A folder stands for its kustomization.yaml. */
export function listedFiles(clusters: readonly ClusterFiles[], disk: Disk): Set<string> {
  const listed = clusters.flatMap(({ build: { model, resources } }) =>
    model.layers.flatMap(({ name, path = '' }) => (resources.get(name) ?? []).map((entry) => posix.join(path, entry))),
  );
  return new Set(
    listed.flatMap((file) => [file, posix.join(file, KUSTOMIZATION_FILE)]).map((file) => disk.absolute(file)),
  );
}
