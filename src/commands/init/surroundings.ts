import * as fs from 'node:fs';
import * as path from 'node:path';
import { IGNORE_FILE, sourceIgnore } from '../../flux/ignore';
import { GIT_REPOSITORY } from '../../flux/kinds';
import { KUSTOMIZATION_FILES } from '../../flux/kustomization-files';
import { FluxcdkError } from '../../core/errors';
import { FLUX_NAMESPACE } from '../../core/fleet';
import { formatId, type ObjectId } from '../../core/identity';
import { stringAt } from '../../core/json';
import { memoize } from '../../core/memoize';
import { clusterNames, findEntries } from '../../repository/entries';
import {
  childOf,
  filesBelow,
  filesInMemory,
  filesOnDisk,
  isBelow,
  textOf,
  typeOf,
  type Files,
} from '../../repository/files';
import { readRepositorySync } from '../../repository/read';
import { recordedClusters } from '../../repository/recorded';
import { sourceIdOf } from '../../repository/sources';
import { clusterFolderName } from '../../output/file-names';
import { LAYERS_FILE } from '../../output/layout';
import { gitRootOf } from '../../core/system/git';
import { displayPath, toPosix } from '../../core/system/paths';
import { STATE_FILE } from '../../repository/state-file';

const BOOTSTRAP_SOURCE = { ...GIT_REPOSITORY, namespace: FLUX_NAMESPACE, name: FLUX_NAMESPACE };

/** A cluster that the repository has. Its paths are below the app's root, and absent where the default fits. */
export interface FoundCluster {
  readonly name: string;
  readonly path?: string;
  readonly layersPath?: string;
  readonly source?: ObjectId;
  readonly lockdown: boolean;
}

/** The repository around a new project. Its paths are below `top`, which is `''`. */
export class Surroundings {
  /** The top of the git work tree; outside git, the project's folder. */
  readonly top: string;
  readonly project: string;
  /** The app's root: it has to hold every entry. */
  readonly root: string;
  readonly entries: readonly string[];
  private readonly files: Files;

  constructor(dir: string) {
    this.top = gitRootOf(dir) ?? dir;
    this.project = toPosix(path.relative(this.top, dir));
    this.files = fs.existsSync(this.top) ? filesOnDisk(this.top) : filesInMemory(new Map());
    this.entries = findEntries(this.files, this.project);
    const holdsEntries = (folder: string): boolean => this.entries.every((entry) => isBelow(folder, entry));
    this.root = holdsEntries(this.project) ? this.project : '';
  }

  /** Throws where a new app would break what is there. */
  check(): void {
    const around = this.entries.find((entry) => isBelow(entry, this.project));
    if (around !== undefined) {
      throw new FluxcdkError(
        `Flux syncs ${this.show(around)}, so it would take the project's own files for manifests.\n` +
          'Make the project outside that folder, or bootstrap with --path=clusters/<name>.',
      );
    }
    if (this.has(childOf(this.root, STATE_FILE))) {
      throw new FluxcdkError(
        `${this.show(childOf(this.root, STATE_FILE))} shows that an app writes this tree already.`,
      );
    }
  }

  clusters(): FoundCluster[] {
    const names = clusterNames(this.entries);
    const layers = this.layersFolder();
    return this.entries.map((entry, index) => {
      const name = (names[index] ?? entry).replaceAll('/', '-');
      const { lockdown, source } = this.syncOf(entry);
      const below = path.posix.relative(`/${this.root}`, `/${entry}`);
      return {
        name,
        ...(below !== `clusters/${clusterFolderName(name)}` && { path: below }),
        ...(layers !== 'layers' && { layersPath: `${layers}/${clusterFolderName(name)}` }),
        ...(source && formatId(source) !== formatId(BOOTSTRAP_SOURCE) && { source }),
        lockdown,
      };
    });
  }

  /** Globs for all that an app writes or will write, from `top`. */
  generated(): string[] {
    const escape = (file: string): string => file.replace(/[\\*?[\]{}()!]/g, '\\$&');
    const recorded = recordedClusters(this.files, this.top, this.project).flatMap(({ files }) => files);
    const usual = childOf(this.root, 'layers');
    const layers = recorded.some((file) => isBelow(usual, file)) ? usual : childOf(this.root, this.layersFolder());
    const others = recorded.filter((file) => !isBelow(layers, file) && path.posix.basename(file) !== LAYERS_FILE);
    const folders = [layers, childOf(this.project, 'imports'), childOf(this.project, 'dist')];
    return [`**/${LAYERS_FILE}`, ...folders.map((folder) => `${escape(folder)}/**`), ...others.map(escape)];
  }

  /** A layer name that no hand-written Kustomization has, since two of one name would fight. */
  freeLayerName(): string {
    const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';
    const manifests = [...filesBelow(this.files, '', isSkipped)].filter((file) => /\.ya?ml$/.test(file));
    const taken = new Set(
      manifests.flatMap((file) => textOf(this.files.read(file)).match(/(?<=name["']?: *["']?)generated[\d-]*/g) ?? []),
    );
    return firstFree('generated', (name) => !taken.has(name));
  }

  /** The lines that a `.sourceignore` needs so that Flux sees the layers, by that file's path. */
  ignoreExceptions(): Record<string, string> {
    const layers = childOf(this.root, this.layersFolder());
    if (!this.hidesLayers()) return {};
    // The nearest file outranks those above it.
    const folder = this.has(childOf(this.root, IGNORE_FILE)) ? this.root : '';
    const pattern = path.posix.relative(`/${folder}`, `/${layers}`).replace(/[\\*?[\]]/g, '\\$&');
    return { [path.join(this.top, folder, IGNORE_FILE)]: `!/${pattern}/\n` };
  }

  /** What only the user should change, since Flux applies it. */
  notes(): string[] {
    const layers = childOf(this.root, this.layersFolder());
    const hidden = this.entries
      .map(this.syncOf)
      .flatMap(({ source, ignore }) =>
        source && ignore && this.hidesLayers(`!/${layers}/\n${ignore}`)
          ? `Add !/${layers}/ to spec.ignore of ${formatId(source)} before you synthesize: it hides the layers.`
          : [],
      );
    const unlisted = this.entries.flatMap((entry) => {
      const own = childOf(entry, LAYERS_FILE);
      if (this.has(own)) return `Rename ${this.show(own)} before you synthesize: synth writes a file of that name.`;
      const list = KUSTOMIZATION_FILES.map((name) => childOf(entry, name)).find((file) => this.has(file));
      return list ? `Add ${LAYERS_FILE} to the resources of ${this.show(list)} before you synthesize.` : [];
    });
    return [...new Set(hidden), ...unlisted];
  }

  /** How Flux is set up for an entry, as far as the repository shows. */
  private readonly syncOf = memoize((entry) => {
    const [cluster] = readRepositorySync({ root: this.top, entries: [path.join(this.top, entry)] }).fleet.clusters;
    const source = cluster?.layers[0] && sourceIdOf(cluster.layers[0].kustomization);
    const ignore = stringAt(source && cluster?.objects.get(source)?.body, 'spec', 'ignore');
    return { lockdown: cluster?.lockdown ?? false, source, ignore };
  });

  private hidesLayers(patterns?: string): boolean {
    const file = `${childOf(this.root, this.layersFolder())}/cluster/layer/kustomization.yaml`;
    return sourceIgnore(this.top, { patterns })(file);
  }

  private layersFolder(): string {
    return firstFree('layers', (name) => !this.has(childOf(this.root, name)));
  }

  private has(file: string): boolean {
    return typeOf(this.files, file) !== undefined;
  }

  private show(file: string): string {
    return displayPath(path.join(this.top, file));
  }
}

function firstFree(name: string, isFree: (name: string) => boolean): string {
  let candidate = name;
  for (let number = 2; !isFree(candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}
