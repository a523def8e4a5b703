import { CRD, isKind } from '../../../core/identity';
import { jsonEquals, listAt } from '../../../core/json';
import { amended } from '../../../core/manifest';
import { UNKNOWN } from '../../../repository/charts/values';
import type { Cascade } from '../deletions';
import { consequenceOf, destructionOf, lossesOf } from '../destruction';
import type { Pair } from '../pairs';
import { whyHelmLeaves } from '../policy';
import { refusalOf } from '../replacements';
import type { Destruction } from '../result';
import { CHART_ROUTE } from '../routes';
import type { Placed, Side } from '../side';
import { holdsData, isWorthNaming } from '../stakes';
import { uninstallsOnFailure, whyCrdStays, whyHeld } from './held';
import { userOf } from './users';

/** What Helm does to the objects of a release that has been rendered on both sides. */
export class Upgrade {
  readonly held: string | undefined;
  private readonly doubts: string[];

  constructor(
    private readonly release: Pair,
    private readonly sides: readonly [before: Side, after: Side],
    private readonly cascade: Cascade,
  ) {
    this.held = whyHeld(release, sides);
    const isUncertain = sides[0].modelOf(release.before)?.isUncertain || sides[1].modelOf(release.after)?.isUncertain;
    this.doubts = [
      ...(this.held ? [`This is still to come: ${this.held}.`] : []),
      ...(isUncertain ? ['Values that only the cluster knows may change that.'] : []),
    ];
  }

  holds(object: Placed): boolean {
    return this.cascade.holds(object);
  }

  /** Why the cluster will not get an object as the new render has it. */
  noteOn({ manifest }: Placed, exists: boolean): string | undefined {
    if (this.held !== undefined || manifest.helm?.from !== 'crds') return this.held;
    return whyCrdStays(this.release.after.manifest, exists, this.sides[1].cluster!);
  }

  /** What is lost because an object is no longer among the templates. It may have become a hook, or a part of `crds/`. */
  lossOf(live: Placed, next?: Placed): Destruction | undefined {
    if (next?.manifest.helm?.from === 'templates' || whyHelmLeaves(live.manifest, 'upgrade')) return undefined;
    const certain = this.doubts.length === 0;
    const user = userOf(live, this.release.after, this.sides[1]);
    if (!(user ?? isWorthNaming(live.manifest)) || this.cascade.has(live, certain)) return undefined;
    const hasClaims = listAt(live.manifest.body, 'spec', 'volumeClaimTemplates').length > 0;
    return destructionOf(this.atRelease(live), {
      cause: 'release-pruned',
      effect: 'delete',
      certain,
      sentences: [
        "It is no longer among the release's templates, so Helm deletes it, whoever has taken it over.",
        user && `${user.key} still names it.`,
        ...this.doubts,
        hasClaims ? 'A successor under another name does not get its volume claims.' : consequenceOf(live),
      ],
      hint:
        user && !isWorthNaming(live.manifest)
          ? 'Name what takes its place, or keep its name through the values.'
          : CHART_ROUTE,
      takes: lossesOf(this.cascade.delete(live, certain), this.sides[1]),
    });
  }

  /** Helm's `force` replaces an object by an update, which the API server refuses just the same. */
  refusalOf(pair: Pair): Destruction | undefined {
    const { before: live, after: next } = pair;
    const from = next.manifest.helm?.from;
    // With a random name, each upgrade makes another object.
    const isFresh = next.id.name.includes(UNKNOWN) && !this.sides[1].modelOf(this.release.after)?.isUncertain;
    const isSkipped = isFresh || from === 'hook' || (from === 'crds' && this.noteOn(next, true) !== this.held);
    const refusal =
      isSkipped || jsonEquals(live.manifest.body, next.manifest.body) ? undefined : refusalOf(pair, this.sides[1]);
    if (!refusal) return undefined;
    const certain = refusal.certain && this.doubts.length === 0;
    const uninstalls = uninstallsOnFailure(this.release.after.manifest, this.sides[1].cluster!);
    const outcome = uninstalls
      ? 'Its remediation then uninstalls the release, and installs it anew.'
      : 'It fails until the object is deleted, even with spec.upgrade.force.';
    const undo = 'Keep the field as it was, through the values or a post-renderer';
    return destructionOf(next, {
      ...refusal,
      cause: 'immutable-field',
      effect: uninstalls ? 'recreate' : 'reject',
      certain,
      sentences: [...refusal.sentences, 'The API server refuses the upgrade.', outcome, ...this.doubts],
      hint: holdsData(next.id)
        ? `${undo}. Deleting it would lose ${isKind(next.id, CRD) ? 'every resource of its kind' : 'its data'}.`
        : `${undo}, or delete the object by hand as the upgrade starts (with --cascade=orphan, any Pods keep running).`,
      takes: uninstalls
        ? lossesOf(this.cascade.uninstall(this.release.before, certain), this.sides[1]).filter(
            ({ object }) => object !== live.id,
          )
        : [],
    });
  }

  /** The line to look at is that of the new HelmRelease. */
  private atRelease(live: Placed): Placed {
    return { ...live, manifest: amended(live.manifest, { origin: this.release.after.manifest.origin }) };
  }
}
