import type { Finding } from '../core/finding';
import { layerName } from '../core/fleet';
import { formatId } from '../core/identity';
import { withValue } from '../core/json';
import { isUnknown, withBody, type Manifest } from '../core/manifest';
import type { FluxModel } from '../core/platform';
import { behaves } from '../flux/behaviour';
import type { Lookup } from '../flux/substitution-variables';
import { isOutside } from './artifact';
import type { Bootstrap } from './bootstrap';
import { folderOf, type Build } from './build';
import type { Builder, BuildRequest } from './builder';
import { typeOf } from './files';
import type { FollowContext } from './follow';
import { originOfField, type Blank } from './problems';
import type { RecordedCluster } from './recorded';
import { describeElsewhere, sourceIdOf, type Sources } from './sources';

/** Builds each Kustomization from the files that its source gives. */
export function followContext(
  entry: string,
  { kustomization: sync, source: own }: Bootstrap,
  { builder, sources }: { builder: Builder; sources: Sources },
  recorded: RecordedCluster | undefined,
  flux: FluxModel,
): FollowContext {
  const folders = new Map(Object.entries(recorded?.layers ?? {}));
  const bootstrap = sourceIdOf(sync);
  const at = (folder: string, kustomization: Manifest): Manifest =>
    withBody(kustomization, withValue(kustomization.body, ['spec', 'path'], `./${folder}`));

  /** What to build, or the outcome for a layer that cannot be. */
  const requestOf = (kustomization: Manifest, lookup: Lookup): (BuildRequest & { failure?: Finding }) | Build => {
    const unread = (blank: Omit<Blank, 'origin'>, field: string): Build => ({
      ...NOTHING,
      blanks: [{ ...blank, origin: originOfField(kustomization.origin, ['spec', field]) }],
    });
    const source = sources.resolve(sourceIdOf(kustomization), { bootstrap, lookup, flux });
    // The entry is still read, since it holds the very source that fails.
    if ('failure' in source && kustomization.key === sync.key)
      return {
        kustomization: at(entry, kustomization),
        artifact: sources.artifactOf(undefined),
        failure: source.failure,
      };
    if ('failure' in source) return failed(NOTHING, kustomization, source.failure);

    // Where its source cannot be seen, a Layer is taken to get the folder that the app wrote for it.
    const folder = folders.get(layerName(kustomization.id));
    const isHidden =
      !('artifact' in source) ||
      isUnknown(kustomization, ['spec', 'path']) ||
      (source.artifact.isOther && isOutside(source.artifact.repositoryPath(folderOf(kustomization)) ?? '..')) ||
      ((source.artifact.gaps.length > 0 || builder.options.keepsGenerated) &&
        !typeOf(source.artifact, folderOf(kustomization)));
    if (folder !== undefined && isHidden)
      return { kustomization: at(folder, kustomization), artifact: sources.artifactOf(undefined) };
    if ('elsewhere' in source) {
      const subject = source.elsewhere;
      const description = `Its files come from ${describeElsewhere(source)}.`;
      return unread({ cause: 'other-source', description, subject, isElsewhere: true }, 'sourceRef');
    }
    if (kustomization.key === sync.key) return { kustomization: at(entry, kustomization), artifact: source.artifact };
    const variable = ['path', 'components'].find((field) => isUnknown(kustomization, ['spec', field]));
    if (variable === undefined) return { kustomization, artifact: source.artifact };
    const description = `Its ${variable} depends on a variable that only the cluster has.`;
    return unread({ cause: 'other-source', description, subject: variable }, variable);
  };

  return {
    given: own && ((id) => (formatId(id) === own.key ? own : undefined)),
    isLayer: ({ id }) => folders.has(layerName(id)),
    expand(generator, lookup) {
      const { expandGenerator } = require('./generator-folders') as typeof import('./generator-folders');
      return expandGenerator(generator, sources, { bootstrap, lookup, flux });
    },
    *build(kustomizations, lookup) {
      const mergesImages = behaves(flux, 'mergesImages');
      const requests = kustomizations.map((kustomization) => requestOf(kustomization, lookup));
      const builds = yield* builder.buildAll(
        requests.flatMap((request) => ('artifact' in request ? { ...request, mergesImages } : [])),
      );
      let next = 0;
      return requests.map((request) => {
        if (!('artifact' in request)) return request;
        const build = builds[next++]!;
        return request.failure ? failed(build, request.kustomization, request.failure) : build;
      });
    },
  };
}

const NOTHING: Build = { objects: [], isAsWritten: false, findings: [], blanks: [] };

function failed(build: Build, kustomization: Manifest, failure: Finding): Build {
  const origin = originOfField(kustomization.origin, ['spec', 'sourceRef']);
  return {
    ...build,
    findings: [failure],
    blanks: [{ cause: 'build-failed', description: 'Its artifact cannot be made.', origin }],
  };
}
