import { posix } from 'node:path';
import { hasErrors, type Finding } from '../core/finding';
import { error, findingsOf } from '../core/rule';
import { imageReset } from '../analysis/rules/synth';
import { FluxcdkError } from '../core/errors';
import { withValue, scalarText } from '../core/json';
import { withBody, type Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';
import { hasConflictMarkers } from '../core/system/conflict-markers';
import { isCommitted } from '../core/system/git';
import { STATE_FILE, type ClusterState } from '../repository/state-file';
import { readManifests } from '../core/yaml/manifests';
import { recordOf } from './changes';
import { PieceReader, digestOf } from './digests';
import type { Disk } from './disk';
import type { History, Merge } from './history';
import { Policies, matchSites, partsOf, sitesOf, type Match, type Site } from './image-sites';
import { MANIFESTS_FILE } from './layout';
import type { Revision } from './revision';

/** How many changes of a file are searched for a value that the tree has lost. */
const MAX_VERSIONS = 20;

/** Takes over the values that Flux has committed to marked fields. Writing the initial ones would roll images back. */
export function keepImages(
  objects: readonly Manifest[],
  cluster: { name: string; path: string },
  history: History,
): { objects: readonly Manifest[]; findings: readonly Finding[] } {
  const finder = new ImageFinder(objects, cluster, history);
  const { findings } = finder;
  const byObject = groupBy([...finder.find()], ([{ object }]) => object);
  const kept = objects.map((object) => {
    let { body } = object;
    for (const [{ marker, value: initial }, { value, isDoubtful }] of byObject.get(object) ?? []) {
      if (value === initial) continue;
      body = withValue(body, marker.field, value);
      if (!isDoubtful) continue;
      const message = `Its policy has changed, and the committed value, ${scalarText(value)}, may be of another image.`;
      const hint = `To keep it, make it the initial value. To start from ${scalarText(initial)}, put that in the generated YAML first.`;
      findings.push(...resetFinding({ object, marker }, message, hint));
    }
    return withBody(object, body);
  });
  return { objects: kept, findings };
}

function resetFinding({ object, marker }: Pick<Site, 'object' | 'marker'>, message: string, hint: string): Finding[] {
  return findingsOf([error(object, message, { field: marker.field, hint })], imageReset);
}

class ImageFinder {
  readonly findings: Finding[] = [];
  private readonly disk: Disk;
  private readonly reader = new PieceReader();
  private readonly sites: readonly Site[];
  private readonly policies: Policies;
  private readonly record: ClusterState | undefined;
  /** Files of the work tree that hold markers and cannot be read. */
  private readonly broken: string[] = [];

  constructor(
    objects: readonly Manifest[],
    private readonly cluster: { name: string; path: string },
    private readonly history: History,
  ) {
    this.disk = history.disk;
    this.sites = sitesOf(objects);
    this.policies = new Policies(() => objects);
    this.record = recordOf(this.history.state(), cluster)?.[1];
  }

  find(): Map<Site, Match> {
    const { work, merge } = this.history;
    const found = this.matchesIn(work, this.record?.files);
    if (merge) this.finishMerge(found, merge);
    if (this.broken[0]) {
      throw new FluxcdkError(
        `${this.disk.shown(this.broken[0])} holds image versions that Flux committed, but is not valid YAML.\n` +
          'Mend it, or delete it, and synth takes them from the last commit. `--reset-images` goes back to the initial values.',
      );
    }
    if (found.size < this.sites.length) this.recover(found);
    return found;
  }

  private matchesIn(revision: Revision | undefined, given?: readonly string[]): Map<Site, Match> {
    if (!revision) return new Map();
    const recorded =
      given ?? (revision.state && recordOf(revision.state, this.cluster)?.[1].files) ?? this.record?.files;
    if (!recorded) return new Map();
    // The entry folder may just have been moved by hand.
    const files = [...new Set([...recorded, posix.join(this.cluster.path, MANIFESTS_FILE)])];
    revision.fetch(files);
    const objectsWith = (word: string): Manifest[] =>
      files.flatMap((file) => {
        const text = revision.text(file) ?? '';
        // The sides of the merge stand in for a file with a conflict.
        if (!text.includes(word) || (revision === this.history.work && hasConflictMarkers(text))) return [];
        const documents = text.split(/(?<=\n)---\n/).filter((document) => document.includes(word));
        const { manifests, findings } = readManifests(documents.join('---\n'), file, { dialect: 'kustomize' });
        if (hasErrors(findings) && !revision.commit && word === '$imagepolicy') this.broken.push(file);
        return manifests;
      });
    const policies = new Policies(() => objectsWith('image.toolkit.fluxcd.io/'));
    return matchSites(this.sites, this.policies, sitesOf(objectsWith('$imagepolicy')), policies);
  }

  /** A value that one side changed wins, even if it went down. Of two changes, the newer image does. */
  private finishMerge(found: Map<Site, Match>, merge: Merge): void {
    const [ours, theirs, base] = [merge.ours, merge.theirs, merge.base].map((side) => this.matchesIn(side));
    const committed = merge.isCommitted ? this.matchesIn(this.history.head) : undefined;
    for (const site of this.sites) {
      const [now, our, their, old] = [found, ours, theirs, base].map((matches) => matches!.get(site));
      // What git cannot have put there was chosen by hand.
      const fromGit = committed ? [committed.get(site)] : [our, their, old, site];
      if (now && !fromGit.some((match) => match?.value === now.value)) continue;
      let winner = our?.isDoubtful ? (their ?? our) : (our ?? their);
      const isContested = our && their && our.isDoubtful === their.isDoubtful && our.value !== their.value;
      if (isContested && their.value !== old?.value) {
        const order = our.value === old?.value ? -1 : this.compare(site, ours!, theirs!, merge);
        if (order < 0) winner = their;
        if (!order) {
          const message = `Both sides of the merge changed this image, to ${scalarText(our.value)} and ${scalarText(their.value)}, and neither is known to be newer.`;
          const hint = 'Settle the conflict in the generated YAML, commit the merge, and run synth again.';
          if (now) winner = now;
          else this.findings.push(...resetFinding(site, message, hint));
        }
      }
      if (winner) found.set(site, winner);
    }
  }

  /** Above 0 if our image is the newer. A name or a digest goes with the tag beside it. */
  private compare(site: Site, ours: Map<Site, Match>, theirs: Map<Site, Match>, merge: Merge): number {
    const { compareTags } = require('./newest-tag') as typeof import('./newest-tag');
    const { namespace, name } = site.marker;
    const siblings = this.sites.filter(
      ({ object, marker }) => object === site.object && marker.namespace === namespace && marker.name === name,
    );
    for (const each of [site, ...siblings]) {
      const [a, b] = [ours.get(each), theirs.get(each)].map(
        (match) => match && partsOf({ ...each, value: match.value }).tag,
      );
      const order = a && b && compareTags(a, b, this.policies.of(site.marker));
      if (order) return order;
    }
    const timeOf = (side: Revision, { object, value }: Match): number =>
      this.history.timeOf(side, object.origin.locate()?.file ?? '', scalarText(value));
    return timeOf(merge.ours, ours.get(site)!) - timeOf(merge.theirs, theirs.get(site)!);
  }

  /** Looks in git for the values that the tree has lost, with a deleted file or a marker that was taken out. */
  private recover(found: Map<Site, Match>): void {
    const { history, record } = this;
    const { head } = history;
    const add = (matches: ReadonlyMap<Site, Match>): void => {
      for (const [site, match] of matches) if (!found.has(site)) found.set(site, match);
    };
    add(this.matchesIn(head));
    const isGone = (file: string): boolean => this.disk.entryAt(file) === undefined;
    const gone = record?.files.find(isGone);
    // A field that is new in the app starts from its initial value, whatever older commits have.
    const isNew = ({ object }: Site): boolean => {
      if (!record?.digests) return history.work.state !== undefined && gone === undefined;
      const digests = Object.values(record.digests).flatMap((folder) => folder[object.key] ?? []);
      return digests.length === 0 || (gone === undefined && this.isAsWritten(object.key, digests));
    };
    const candidates = this.sites.filter((site) => !found.has(site) && !isNew(site));
    const lost = (): Site[] => candidates.filter((site) => !found.has(site));
    const paths = record ? [record.path, ...Object.values(record.layers)] : [STATE_FILE];
    let revision = head;
    for (let count = 0; revision && count < MAX_VERSIONS && lost().length > 0; count++) {
      const change: Revision | undefined = history.lastChange(revision, paths);
      revision = change && history.parentsOf(change)[0];
      const wanted = new Set(lost());
      add(new Map([...this.matchesIn(revision)].filter(([site, { isDoubtful }]) => wanted.has(site) && !isDoubtful)));
    }

    if (gone === undefined || !history.isPartial || !isCommitted(this.disk.absolute(STATE_FILE))) return;
    for (const { object, marker } of lost()) {
      const message = `${gone} was deleted, and the history that would show the last image is not at hand.`;
      const hint =
        'Restore the file or fetch the history. `fluxcdk synth --reset-images` goes back to the initial values.';
      this.findings.push(...resetFinding({ object, marker }, message, hint));
    }
  }

  /** Whether the tree has an object as synth wrote it. */
  private isAsWritten(key: string, digests: readonly string[]): boolean {
    const name = key.split(/[ /]/).at(-1)!;
    return (this.record?.files ?? []).some((file) => {
      const text = this.history.work.text(file);
      const piece = text?.includes(name) && this.reader.read(file, text)?.get(key);
      return piece && digests.includes(digestOf(file, piece, () => false));
    });
  }
}
