import type { Manifest } from '../../core/manifest';
import type { Past } from '../../repository/past';
import { isSuspended } from '../facts/kinds';
import { ignoredBy, isPermanent, orphanedBy, whyNotUpdated, whyProtected } from './policy';
import type { Placed } from './side';

/**
 * Flux asks the live object whether it may delete it. That is the object of the base, unless Flux has been skipping
 * it or its layer: shouldSkipApply in https://github.com/fluxcd/pkg/blob/ssa/v0.67.6/ssa/manager_apply.go
 */
export class Protection {
  private readonly applied = new Map<Manifest, Manifest | undefined>();

  constructor(private readonly past?: Past) {}

  /** Whether no layer can delete an object of the base. There is no answer where git and the cluster may differ. */
  has({ manifest: object, layer }: Placed): boolean | undefined {
    const inGit = whyProtected(object) !== undefined;
    if (isPermanent(object)) return true;
    if (inGit && isSuspended(layer.kustomization)) return undefined;
    if (!whyNotUpdated(object)) return inGit;
    const live = this.liveOf(object);
    return (live !== undefined && whyProtected(live) !== undefined) === inGit ? inGit : undefined;
  }

  /** Whether a Kustomization that the base keeps from deleting may never have got that setting. */
  mayStillDelete(kustomization: Manifest): boolean {
    if (!whyNotUpdated(kustomization)) return false;
    const live = this.liveOf(kustomization);
    return !live || !orphanedBy(live);
  }

  private liveOf(object: Manifest): Manifest | undefined {
    if (!this.applied.has(object)) this.applied.set(object, lastApplied(object, this.past?.(object) ?? []));
    return this.applied.get(object);
  }
}

/** The last version that Flux wrote, or for one that it has always ignored, any. */
function lastApplied(object: Manifest, versions: Iterable<Manifest | 'created'>): Manifest | undefined {
  let first: Manifest | undefined;
  let isBase = true;
  for (const version of versions) {
    if (version === 'created') return first ?? object;
    // The file does not tell the story of a switch that a patch sets.
    if (isBase && [whyNotUpdated, whyProtected].some((why) => why(version) !== why(object))) return undefined;
    isBase = false;
    if (!whyNotUpdated(version)) return version;
    if (!ignoredBy(version)) first = version;
  }
  return undefined;
}
