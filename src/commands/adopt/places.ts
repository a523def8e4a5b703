import { IGNORE_FILE } from '../../flux/ignore';
import { FluxcdkError } from '../../core/errors';
import type { ClusterModel } from '../../core/fleet';
import { NO_WORK_TREE } from '../../repository/checkout';
import { childOf, filesInMemory, isBelow, parentOf, textOf, typeOf, type Files } from '../../repository/files';
import { provenanceOf } from '../../repository/provenance';
import { Sources } from '../../repository/sources';

export interface Places {
  readonly code: string;
  /** The folder that holds a folder of layers for each cluster. */
  readonly layers: string;
  /** The root's `.sourceignore`, if it has to change for Flux to see that folder. */
  readonly sourceIgnore?: string;
}

/** Folders that the repository does not have yet, and for the layers one that Flux's sources include. */
export function choosePlaces(clusters: readonly ClusterModel[], files: Files): Places {
  const free = (folder: string, name: string): string => {
    let candidate = typeOf(files, childOf(folder, name)) ? `fluxcdk-${name}` : name;
    while (typeOf(files, childOf(folder, candidate))) candidate += '-new';
    return childOf(folder, candidate);
  };
  const provenances = clusters.map(provenanceOf);
  const entries = provenances.map(({ entry }) => entry);
  const ignored = typeOf(files, IGNORE_FILE) === 'file' ? textOf(files.read(IGNORE_FILE)) : undefined;
  const isVisible = (folder: string, patterns: string | undefined): boolean => {
    const probe = `${folder}/cluster/layer/manifests.yaml`;
    const tree = filesInMemory(
      new Map([[probe, ''], ...(patterns === undefined ? [] : [[IGNORE_FILE, patterns] as const])]),
    );
    return provenances.every(
      ({ source }) => typeOf(new Sources(tree, NO_WORK_TREE).artifactOf(source), probe) === 'file',
    );
  };

  const around: string[] = [];
  for (let folder = entries[0] ?? ''; folder !== ''; folder = parentOf(folder)) around.unshift(folder);
  for (const layers of ['', ...around].map((folder) => free(folder, 'layers'))) {
    // In the entry of another cluster, synth would refuse it.
    if (entries.length > 1 && entries.some((entry) => isBelow(entry, layers))) continue;
    if (isVisible(layers, ignored)) return { code: free('', 'src'), layers };
    const sourceIgnore = ignored && `${ignored.trimEnd()}\n\n# Written by fluxcdk synth\n!/${layers}/\n`;
    if (sourceIgnore && isVisible(layers, sourceIgnore)) return { code: free('', 'src'), layers, sourceIgnore };
  }
  throw new FluxcdkError(
    "The source's spec.ignore or sparseCheckout leaves no folder for the new layers. Include /layers there first, and let Flux apply that.",
  );
}
