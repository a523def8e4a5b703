import * as path from 'node:path';
import type { Lookup } from '../../flux/substitution-variables';
import type { ClusterModel } from '../../core/fleet';
import type { ClusterContext } from '../cluster';
import { childOf, parentOf } from '../files';
import { sourceIdOf } from '../sources';
import { shared, type Steps } from '../steps';
import { Charts } from './charts';
import { helmVersion } from './helm';
import { LOCK_FILE, lockFileAbove, parseLock } from './lock';
import { ChartStore } from './store';

/** The clusters of one reading open each archive once. */
const stores = new WeakMap<ClusterContext, ChartStore>();
/** Readings that share their builds ask helm once. */
const versions = new WeakMap<object, () => Steps<string>>();

/** The charts of a cluster that starts at `entry`. A new lock for it would go into the folder `home`. */
export function chartsOf(
  cluster: ClusterModel,
  context: ClusterContext,
  { entry, home = '', lookup }: { readonly entry: string; readonly home?: string; readonly lookup: Lookup },
): Charts {
  const { files, builder, sources, cache = context } = context;
  if (!stores.has(context)) stores.set(context, new ChartStore(builder.options.network));
  if (!versions.has(cache)) versions.set(cache, shared(helmVersion()));
  const found = lockFileAbove(files, entry);
  const lockFile = found ?? childOf(home, LOCK_FILE);
  const shown = builder.sourceFiles.displayPathOf(lockFile);
  const bootstrap = sourceIdOf(cluster.layers[0]!.kustomization);
  return new Charts({
    cluster,
    store: stores.get(context)!,
    helmVersion: versions.get(cache)!,
    lockFile,
    lockPath: path.resolve(shown),
    lockName: path.posix.relative(`/${parentOf(lockFile)}`, `/${entry}`) || '.',
    lock: found === undefined ? [] : parseLock(files.read(found), shown),
    lookup,
    resolve: (id) => sources.resolve(id, { bootstrap, lookup, flux: cluster.flux, isLate: true }),
  });
}
