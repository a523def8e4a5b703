import { posix } from 'node:path';
import type { Subject } from '../analysis/analyze';
import { ignoredFile, unlistedFile } from '../analysis/rules/synth';
import type { Finding } from '../core/finding';
import { jsonEquals } from '../core/json';
import { fileFinding } from '../core/rule';
import type { AppSource } from '../repository/app';
import { repositoryArtifact } from '../repository/artifact';
import type { ClusterReading } from '../repository/cluster';
import { childOf, typeOf } from '../repository/files';
import { filesRead } from '../repository/provenance';
import type { ClusterBuild } from './build';
import { treeOf, type ClusterFiles } from './changes';

/** An app's cluster as Flux would build it from the files that synth is about to write. */
export function readBack(
  cluster: ClusterFiles,
  source: AppSource,
  read: ReturnType<AppSource['reader']>,
): { subject: Subject; findings: readonly Finding[] } {
  const { model, catalog, kinds } = cluster.build;
  const reading = read(model.name, treeOf(cluster));
  const unapplied = checkApplied(cluster, reading, source);
  // Until its files reach Flux, all that can be judged is what the app declares.
  if (unapplied.length > 0) return { subject: { ...model, catalog }, findings: unapplied };

  const edges = new Map(model.layers.map((layer) => [layer.name, layer.edges]));
  const layers = reading.cluster.layers.map((layer) => ({ ...layer, edges: edges.get(layer.name) }));
  const { timeline } = model;
  const inferred = isAsDeclared(reading.cluster, cluster.build) && {
    catalog: timeline?.index.catalog ?? catalog,
    timeline,
  };
  return { subject: { ...reading.cluster, layers, kinds, ...inferred }, findings: reading.findings };
}

/** Whether the files add nothing to the app's own model, so that what inference worked out for that still holds. */
function isAsDeclared(read: Subject, { model }: ClusterBuild): boolean {
  const own = new Set(model.objects.all);
  return (
    read.layers.length === model.layers.length &&
    // Inference takes Flux to have its default flags.
    Object.values(read.flags ?? {}).every(({ gates, customStage }) => !gates && !customStage) &&
    read.objects.all.length === own.size &&
    read.objects.all.every((object) => own.has(object)) &&
    [...read.unseen, ...model.unseen].every(({ cause }) => cause === 'ciphertext') &&
    jsonEquals(read.layers[0]?.kustomization.body, model.layers[0]?.kustomization.body)
  );
}

/** Finds the files of the app that no build reads, since they are ignored or the entry's own list leaves them out. */
function checkApplied({ build, files }: ClusterFiles, { cluster }: ClusterReading, source: AppSource): Finding[] {
  const read = new Set(filesRead(cluster));
  const inSource = (file: string): string => childOf(source.prefix, file);
  const unread = files.map(({ path }) => path).filter((file) => !read.has(inSource(file)));
  if (unread.length === 0) return [];

  const artifact = repositoryArtifact(cluster.provenance.files);
  const [hidden, ...others] = unread.filter((file) => !typeOf(artifact, inSource(file)));
  if (hidden !== undefined) {
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    const message = `Flux would never see this file${more}: a .sourceignore, or Flux's default ignore list, hides it.`;
    const hint = `Add \`!/${inSource(hidden).split('/')[0]}/\` to the .sourceignore, or set another \`path\`.`;
    return [
      fileFinding(ignoredFile, message, { file: source.displayPathOf(inSource(hidden)), hint, cluster: cluster.name }),
    ];
  }
  const { entry, builds } = cluster.provenance;
  const list = builds[0]?.inputs?.settings.find(({ file, folder }) => file && folder === entry)?.file;
  const names = unread
    .flatMap((file) => (posix.dirname(file) === build.path ? posix.basename(file) : []))
    .join(' and ');
  if (!list || names === '') return [];
  const message = `Flux builds only what this file lists, and it does not list ${names}.`;
  const hint = `Add ${names} to its \`resources\`.`;
  return [fileFinding(unlistedFile, message, { file: list.displayPath, hint, cluster: cluster.name })];
}
