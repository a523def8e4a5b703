import { BUCKET, GIT_REPOSITORY, OCI_REPOSITORY } from '../flux/kinds';
import { isLeftOutOfPush } from '../flux/ignore';
import { listAt, stringAt, valueAt, type FieldPath } from '../core/json';
import { isUnknown, type Manifest } from '../core/manifest';
import { memoize } from '../core/memoize';
import { GITMODULES } from '../core/system/submodules';
import { filtered, grafted, packed, type Artifact } from './artifact';
import { clampPath, isBelow, typeOf } from './files';
import { submodulesOf, withSubmodules, type SubmoduleReader } from './submodules';

// From a source's files to its artifact, in the order of reconcileSource, reconcileInclude and reconcileArtifact in
// https://github.com/fluxcd/source-controller/blob/v1.8.5/internal/controller/gitrepository_controller.go

/** A setting of the source that keeps it from ever having an artifact. */
export interface PackingFault {
  readonly field: FieldPath;
  readonly reason: string;
  readonly hint?: string;
}

interface Packing {
  readonly kind: string;
  /** Without it, all that is there is taken to be fetched. */
  readonly source: Manifest | undefined;
  /** For each of its `include`, the artifact or what it would be. */
  readonly included: readonly (Artifact | string)[];
}

/** The fields of a source that `pack` reads, and those that matter only where there are submodules. */
const PACKING_FIELDS = ['ignore', 'include', 'sparseCheckout', 'layerSelector'];
const SUBMODULE_FIELDS = ['url', 'recurseSubmodules'];

interface Packed {
  readonly artifact: Artifact;
  readonly fault?: PackingFault;
}

/** Builds are remembered by their artifact, so the same files and settings have to give the very same one. */
export class Packer {
  private readonly done = new Map<string, Packed>();
  private count = 0;
  private readonly numberOf = memoize<number, Artifact | string>(() => this.count++);

  constructor(private readonly readSubmodule: SubmoduleReader) {}

  pack(files: Artifact, packing: Packing): Packed {
    const { kind, source, included } = packing;
    const fields = [...PACKING_FIELDS, ...(typeOf(files, GITMODULES) ? SUBMODULE_FIELDS : [])];
    const settings = fields.map((field) => [
      valueAt(source?.body, 'spec', field),
      !!source && isUnknown(source, ['spec', field]),
    ]);
    const key = JSON.stringify([kind, [files, ...included].map(this.numberOf), settings]);
    if (!this.done.has(key)) this.done.set(key, pack(files, packing, this.readSubmodule));
    return this.done.get(key)!;
  }
}

function pack(files: Artifact, { kind, source, included }: Packing, readSubmodule: SubmoduleReader): Packed {
  const spec = valueAt(source?.body, 'spec');
  const isSettled = (...field: FieldPath): boolean => source !== undefined && !isUnknown(source, ['spec', ...field]);
  const mayHave = (artifact: Artifact, file: string): boolean =>
    typeOf(artifact, file) !== undefined ||
    artifact.isPartial === true ||
    artifact.gaps.some(({ folder }) => isBelow(folder, file) || isBelow(file, folder));
  let fault: PackingFault | undefined;
  let tree = files;

  const sparse = isSettled('sparseCheckout') ? listAt(spec, 'sparseCheckout').map(String) : [];
  const isFlat = isSettled('recurseSubmodules') && valueAt(spec, 'recurseSubmodules') !== true;
  if (kind === GIT_REPOSITORY.kind && (isFlat || sparse.length > 0)) {
    // go-git updates submodules in the checkout of its clone, which a sparse one skips.
    const when = isFlat ? 'only with recurseSubmodules' : 'never with sparseCheckout';
    tree = withoutSubmodules(tree, `which Flux fetches ${when}`);
  } else {
    tree = withSubmodules(tree, stringAt(spec, 'url'), readSubmodule);
  }

  if (sparse.length > 0) {
    // go-git compares mere text, so `apps` also brings `apps-old`.
    const prefixes = sparse.map((folder) => folder.replace(/^\.\//, ''));
    const isCheckedOut = (file: string): boolean => prefixes.some((prefix) => file.startsWith(prefix));
    tree = filtered(tree, (file) => (isCheckedOut(file) ? undefined : "the source's sparseCheckout leaves it out"));
    const submodules = [...submodulesOf(files).keys()];
    const index = sparse
      .map(clampPath)
      .findIndex((folder) => !mayHave(tree, folder) && !submodules.some((each) => isBelow(folder, each)));
    if (index >= 0) fault = { field: ['sparseCheckout', index], reason: `${sparse[index]} does not exist` };
  }

  for (const [index, entry] of listAt(spec, 'include').entries()) {
    const name = stringAt(entry, 'repository', 'name') ?? '';
    const [from, to] = [clampPath(stringAt(entry, 'fromPath') ?? ''), clampPath(stringAt(entry, 'toPath') || name)];
    const part = included[index]!;
    const isCertain = isSettled('include', index);
    if (isCertain && typeOf(tree, to) === 'folder' && tree.list(to).size > 0) {
      const reason = `the folder ${to || '.'} is there already, and Flux does not merge ${name} into it`;
      fault ??= { field: ['include', index, 'toPath'], reason, hint: 'Give it a toPath that does not exist yet.' };
    } else if (typeof part === 'string' || !isCertain) {
      const folder = clampPath(to.replace(/[^/]*\$\{.*/s, ''));
      tree = { ...tree, gaps: [...tree.gaps, { folder, source: `the included GitRepository ${name}` }] };
    } else if (mayHave(part, from)) {
      tree = grafted(tree, to, part, from);
    } else {
      fault ??= { field: ['include', index, 'fromPath'], reason: `${from} is not in the artifact of ${name}` };
    }
  }

  const isCopied = stringAt(spec, 'layerSelector', 'operation') === 'copy';
  const options = { patterns: stringAt(spec, 'ignore'), bucket: kind === BUCKET.kind };
  const artifact = isCopied ? filtered(tree, () => undefined) : packed(tree, options);
  const isYetToBePushed = kind === OCI_REPOSITORY.kind && !files.repositoryPath('')?.startsWith('oci://');
  return { artifact: isYetToBePushed ? { ...artifact, mayLack: isLeftOutOfPush } : artifact, fault };
}

function withoutSubmodules(whole: Artifact, why: string): Artifact {
  const folders = [...submodulesOf(whole).keys()];
  if (folders.length === 0) return whole;
  const reasonAgainst = (file: string): string | undefined => {
    const folder = folders.find((each) => isBelow(each, file));
    return folder && `${folder} is a submodule, ${why}`;
  };
  const rest = filtered(whole, reasonAgainst);
  return { ...rest, whyMissing: (file) => reasonAgainst(file) ?? rest.whyMissing?.(file) };
}
