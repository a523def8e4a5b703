import { posix } from 'node:path';
import { listAt } from '../core/json';
import { memoize } from '../core/memoize';
import { groupBy } from '../core/object-set';
import { hasConflictMarkers } from '../core/system/conflict-markers';
import { MAY_BE_ABSENT, STATE_FILE, filesOf, type State } from '../repository/state-file';
import type { OutputFile } from './build';
import { COMMENTS, PieceReader, digestOf, fieldsOf, isCopy, type Piece, type Pieces } from './digests';
import type { History } from './history';
import { KUSTOMIZATION_FILE } from './layout';
import { plainText, type Revision } from './revision';

/** How many commits are searched for what synth last wrote. */
const MAX_COMMITS = 100;

type Fields = ReadonlyMap<string, string>;

/** What was changed by hand in a file. It names places, never values. */
export interface HandEdit {
  readonly file: string;
  readonly places: readonly string[];
}

/** What a state says that synth wrote. */
class Ledger {
  readonly files: ReadonlySet<string>;
  private readonly folders: ReadonlyMap<string, readonly string[]>;

  constructor(private readonly state: State | undefined) {
    this.files = new Set(filesOf(state));
    this.folders = groupBy([...this.files], (file) => posix.dirname(file));
  }

  /** Whether synth left a piece like this, or left it out. A state without digests cannot say. */
  vouchesFor(file: string, key: string, piece: Piece | undefined): boolean | undefined {
    const folder = posix.dirname(file);
    const record = Object.values(this.state?.clusters ?? {}).find(({ digests }) => digests?.[folder]);
    if (!record) return undefined;
    const digests = record.digests![folder]![key] ?? [MAY_BE_ABSENT];
    if (!piece) return digests.includes(MAY_BE_ABSENT);
    if (!digests.includes(digestOf(file, piece, (other) => this.files.has(other)))) return false;
    if (key !== KUSTOMIZATION_FILE || digests.includes(MAY_BE_ABSENT)) return true;
    const listed = new Set(listAt(piece.body, 'resources'));
    return (this.folders.get(folder) ?? []).every((other) => other === file || listed.has(posix.basename(other)));
  }
}

/**
 * Finds the hand edits that would be lost if these files were replaced or removed.
 *
 * The state's digests clear most pieces. For any other, git's history gives the fields as synth last wrote them, merges
 * included. An edit is a field that has neither that value nor the app's.
 */
export class EditFinder {
  private readonly reader = new PieceReader();
  private readonly ledgerOf: (revision: Revision) => Ledger;
  private readonly wanted: ReadonlyMap<string, OutputFile>;
  private readonly paths: readonly string[];

  constructor(
    private readonly files: readonly string[],
    written: readonly OutputFile[],
    state: State,
    private readonly history: History,
  ) {
    this.ledgerOf = memoize((revision: Revision) => new Ledger(revision === history.work ? state : revision.state));
    this.wanted = new Map(written.map((file) => [file.path, file]));
    this.paths = [STATE_FILE, ...new Set(files.map((file) => posix.dirname(file)))];
  }

  find(): HandEdit[] {
    const given = new Map([...this.wanted].map(([path, file]) => [path, this.reader.of(file)]));
    // An object that moves to another file takes its edit along, if the app has that too.
    const anywhere = new Map([...given.values()].flatMap((pieces) => [...pieces]));
    const copies = new Set([...this.wanted.values()].map(({ path, content }) => isCopy(path) && plainText(content)));
    return this.files.flatMap((file) => {
      const places = this.versionsOf(file).flatMap((version) => {
        if (typeof version === 'string') return version;
        if (copies.has(version.text(file) ?? '')) return [];
        const pieces = this.piecesAt(version)(file);
        if (!pieces) return 'It is not valid YAML.';
        return [...new Set([...pieces.keys(), ...(given.get(file)?.keys() ?? [])])].flatMap((key) => {
          const next = given.get(file)?.get(key) ?? (key === KUSTOMIZATION_FILE ? undefined : anywhere.get(key));
          return this.editOf(version, file, key, next) ?? [];
        });
      });
      return places.length > 0 ? [{ file, places: [...new Set(places)] }] : [];
    });
  }

  /** The versions of a file to judge, or in words an edit that belongs to none. */
  private versionsOf(file: string): (Revision | string)[] {
    const { work } = this.history;
    const text = work.text(file) ?? '';
    const merge = hasConflictMarkers(text) ? this.history.merge : undefined;
    if (!merge) return [work];
    const sides = [merge.ours, merge.theirs].filter((side) => side.text(file) !== undefined);
    const known = [merge.ours, merge.theirs, merge.base].flatMap((side) =>
      side ? (side.text(file) ?? this.renamedFrom(side)) : [],
    );
    const lines = new Set([...known, plainText(this.wanted.get(file)?.content ?? '')].join('\n').split('\n'));
    const odd = text.split('\n').findIndex((line) => !lines.has(line) && !/^([<|=>])\1{6}/.test(line));
    return odd < 0 ? sides : [...sides, `Line ${odd + 1} is from neither side of the merge.`];
  }

  /** Git follows renames, so a conflict may hold lines of a file that is gone. Those count unless they were edited. */
  private renamedFrom(side: Revision): string[] {
    const ledger = this.ledgerOf(side);
    const gone = [...ledger.files].filter((file) => this.history.work.text(file) === undefined);
    const isAsWritten = (file: string): boolean =>
      [...(this.piecesAt(side)(file) ?? [])].every(([key, piece]) => ledger.vouchesFor(file, key, piece) !== false);
    return gone.filter(isAsWritten).map((file) => side.text(file) ?? '');
  }

  private editOf(version: Revision, file: string, key: string, next: Piece | undefined): string | undefined {
    const piece = this.piecesAt(version)(file)?.get(key);
    if (piece && piece.body === next?.body) return undefined;
    const isVouched = this.ledgerOf(version).vouchesFor(file, key, piece);
    if (isVouched) return undefined;
    const [fields, wanted] = [fieldsOf(file, piece), fieldsOf(file, next)];
    let edited = differences(fields, wanted);
    if (edited.length === 0) return undefined;

    const last = this.lastWritten(version, { file, key, fields, seen: new Map() });
    if (last) edited = edited.filter((field) => fields.get(field) !== last.get(field));
    else if (isVouched === undefined) edited = edited.filter((field) => field === COMMENTS);
    if (edited.length === 0) return undefined;
    if (isCopy(file)) return 'It is not the copy that synth made.';
    if (!piece) return `${key} was deleted.`;
    if (key === COMMENTS) return 'It has comments.';
    if (!last) return `${key} was changed.`;
    if (last.size === 0) return `${key} was added.`;
    return `${key}: ${edited.slice(0, 5).join(', ')}${edited.length > 5 ? ` and ${edited.length - 5} more` : ''}`;
  }

  /** The fields of a piece as synth left them by this revision, if that can be known. */
  private lastWritten(revision: Revision | undefined, search: Search): Fields | undefined {
    const { seen } = search;
    if (!revision || (!seen.has(revision) && seen.size >= MAX_COMMITS)) return undefined;
    if (!seen.has(revision)) seen.set(revision, undefined).set(revision, this.search(revision, search));
    return seen.get(revision);
  }

  private search(from: Revision, search: Search): Fields | undefined {
    const { history } = this;
    const { file, key } = search;
    const revision = from.commit ? history.lastChange(from, this.paths) : from;
    if (!revision) return undefined;
    if (revision !== from) return this.lastWritten(revision, search);
    const pieces = this.piecesAt(revision)(file);
    const ledger = this.ledgerOf(revision);
    const isVouched = pieces && ledger.vouchesFor(file, key, pieces.get(key));
    if (isVouched) return fieldsOf(file, pieces.get(key));

    const parents = history.parentsOf(revision);
    const merge = revision === history.work ? history.merge : parents[1] && history.mergeOf(parents[0]!, parents[1]);
    if (merge) {
      // `git checkout --ours` is no hand edit.
      const sides = [merge.ours, merge.theirs];
      const taken = sides.find((side) => side.text(file) === revision.text(file));
      const isDropped = (side: Revision): boolean =>
        ![revision, merge.base].some((one) => one?.text(file) === side.text(file));
      if (taken?.commit && sides.some(isDropped)) return this.lastWritten(taken, search);
      const [ours, theirs, base] = [merge.ours, merge.theirs, merge.base].map((side) => this.lastWritten(side, search));
      return ours && theirs && mergeFields(ours, theirs, base, search.fields);
    }
    if (!revision.commit) return this.lastWritten(history.head, search);
    if (pieces && isVouched === undefined) {
      if (!ledger.files.has(file)) return undefined;
      // Without digests, a commit that changed more than generated files is taken to follow a synth.
      const isSynth = !parents[0] || history.changedBetween(parents[0], revision).some((one) => !ledger.files.has(one));
      if (isSynth) return fieldsOf(file, pieces.get(key));
    }
    return this.lastWritten(parents[0], search);
  }

  /** Gives the pieces of each file as a revision has it. */
  private readonly piecesAt = memoize((revision: Revision) => {
    revision.fetch([STATE_FILE, ...this.files]);
    return memoize((file): Pieces | undefined => {
      const text = revision.text(file);
      return text === undefined ? new Map() : this.reader.read(file, text);
    });
  });
}

interface Search {
  readonly file: string;
  readonly key: string;
  /** As the piece is now. */
  readonly fields: Fields;
  readonly seen: Map<Revision, Fields | undefined>;
}

function differences(a: Fields, b: Fields): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((field) => a.get(field) !== b.get(field));
}

/** Where both sides changed a field, either value is synth's. */
function mergeFields(ours: Fields, theirs: Fields, base: Fields | undefined, now: Fields): Fields {
  const merged = new Map(ours);
  for (const field of differences(ours, theirs)) {
    const value = theirs.get(field);
    if (base && base.get(field) === value) continue;
    if (!(base && base.get(field) === ours.get(field)) && now.get(field) !== value) continue;
    if (value === undefined) merged.delete(field);
    else merged.set(field, value);
  }
  return merged;
}
