import { afterBuild } from '../../../flux/transform';
import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { jsonEquals, listAt, stringAt, valueAt, withoutValue } from '../../../core/json';
import { CIPHERTEXT, isEncrypted, isUnknown, withBody, type Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { startBuild, type Build } from '../../../repository/build';
import type { BuildInputs } from '../../../repository/inputs';
import type { Kustomize } from '../../../repository/kustomize';
import { sourceOf } from '../../../repository/origin';
import { withoutCredentials } from '../../../repository/paths';
import type { SourceFiles } from '../../../repository/source-file';
import { withOverlayMarkers } from './markers';
import { Unconvertible } from './model';
import { splitBuild, type Split } from './residue';

export interface BuildTools {
  readonly kustomize: Kustomize;
  readonly sourceFiles: SourceFiles;
}

export interface LayerContents extends Omit<Split, 'converted'> {
  /** Each as Flux applies it, and as it is to be written. */
  readonly objects: readonly { readonly applied: Manifest; readonly written: Manifest }[];
  readonly folded: readonly string[];
}

/** The settings of a Kustomization that may stay on it, since applying them to the folder's output gives the same. */
const PATCHES = ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'images'];
const AFFIXES = ['namePrefix', 'nameSuffix'];
const FOLDER_SETTINGS = ['components', 'ignoreMissingComponents', 'buildMetadata'];

/**
 * Decides what of a layer becomes code.
 * @param written Its Kustomization as the parent's folder will have it. The entry's stays as it is, and is not given.
 */
export async function contentsOf(
  layer: LayerModel,
  build: Build,
  written: Manifest | undefined,
  cluster: ClusterModel,
  tools: BuildTools,
): Promise<LayerContents> {
  const { kustomization } = layer;
  const inputs = usableInputs(build);
  const isEntry = written === undefined;
  const setAmong = (fields: readonly string[]): string[] =>
    fields.filter((field) => valueAt(kustomization.body, 'spec', field) !== undefined);
  const isOwn = (field: string): boolean =>
    jsonEquals(valueAt(written?.body, 'spec', field), valueAt(kustomization.body, 'spec', field)) &&
    !isUnknown(kustomization, ['spec', field]) &&
    !written?.markers?.some((marker) => marker.field[1] === field);
  const split = (from: BuildInputs, objects: readonly Manifest[]): Split =>
    splitBuild(from, objects, { isEntry, pinned: changedCiphertext(objects, kustomization) });

  let objects = build.objects;
  let parts = split(inputs, objects);
  // Patches that hold the parent's variables or a marker, or that a remote base needs, stay where they are.
  const folds = !isEntry && !parts.residue && setAmong(PATCHES).every(isOwn);
  const [affix] = setAmong(AFFIXES);
  if (affix && !(folds && setAmong(AFFIXES).every(isOwn))) throw new Unconvertible(`Its ${affix} cannot be folded in.`);
  if (inputs.remote.length > 0 && listAt(kustomization.body, 'spec', 'components').length > 0)
    throw new Unconvertible('It has a remote base, which its components may change.');
  if (!folds && setAmong(PATCHES).length > 0) {
    const body = PATCHES.reduce((rest, field) => withoutValue(rest, ['spec', field]), kustomization.body);
    const options = { artifact: inputs.artifact, sourceFiles: tools.sourceFiles, network: false };
    const { job, finish } = startBuild(withBody(kustomization, body), options);
    const unpatched = finish(job && (await tools.kustomize.build(job)));
    objects = unpatched.objects;
    parts = split(usableInputs(unpatched), objects);
  }

  const converted = withOverlayMarkers(parts.converted, inputs, cluster);
  const applied = afterBuild(converted, kustomization, (id) => cluster.objects.get(id));
  const remote = inputs.blanks.flatMap(({ cause, description }) => (cause === 'remote-base' ? description : []));
  return {
    ...parts,
    notes: [...remote.map(withoutCredentials), ...parts.notes],
    objects: converted.map((object, index) => ({ applied: applied[index] ?? object, written: object })),
    folded: isEntry ? [] : setAmong([...(folds ? [...PATCHES, ...AFFIXES] : []), ...FOLDER_SETTINGS]),
  };
}

function usableInputs({ inputs, blanks, findings }: Build): BuildInputs {
  const failure = findings.find(({ severity }) => severity === 'error');
  if (failure) throw new Unconvertible(`Its folder does not build: ${failure.message}`);
  // A remote base is the one gap that a folder can be built around.
  const gap = blanks.find((blank) => !blank.cause.startsWith('remote-') || !inputs?.blanks.includes(blank));
  if (gap || !inputs?.top || inputs.isUnbuildable)
    throw new Unconvertible((gap ?? blanks[0])?.description ?? 'It cannot be built.');

  if (inputs.artifact.isOther) throw new Unconvertible('Its files come from another source.');

  const generatorInputs = inputs.settings.some(({ body }) => listAt(body, 'secretGenerator').length > 0);
  const isPatch = (text: string): boolean => !generatorInputs || /^kind:/m.test(text);
  const sealed = [...inputs.opened.values()].find(
    (file) => !inputs.resources.includes(file) && file.includes(CIPHERTEXT) && isPatch(file.text()),
  );
  if (sealed) throw new Unconvertible(`It takes the encrypted file ${sealed.repositoryPath} as a patch or as data.`);
  return inputs;
}

/** The encrypted files that Flux would not get the same objects from, were they just copied into the layer. */
function changedCiphertext(objects: readonly Manifest[], kustomization: Manifest): Set<string> {
  const target = stringAt(kustomization.body, 'spec', 'targetNamespace');
  const comparable = (object: Manifest | undefined) =>
    object && (target === undefined ? object.body : withoutValue(object.body, ['metadata', 'namespace']));
  const isUnchanged = (object: Manifest): boolean =>
    isEncrypted(object.body) && jsonEquals(comparable(object), comparable(sourceOf(object)?.document()));
  const files = [...groupBy(objects, (object) => sourceOf(object)?.file ?? '')];
  const sealed = files.filter(([, inFile]) => inFile.some(({ body }) => isEncrypted(body)));
  return new Set(sealed.filter(([, inFile]) => !inFile.every(isUnchanged)).map(([file]) => file));
}
