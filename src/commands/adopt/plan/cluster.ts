import { groupsInstalledBy } from '../../../analysis/facts/chart-contents';
import { FluxcdkError } from '../../../core/errors';
import { FLUX_NAMESPACE, type ClusterModel } from '../../../core/fleet';
import { formatId, type ObjectId } from '../../../core/identity';
import { withoutValue } from '../../../core/json';
import { isEncrypted, withBody } from '../../../core/manifest';
import type { Build } from '../../../repository/build';
import { provenanceOf } from '../../../repository/provenance';
import { clusterFolderName, safeName } from '../../../output/file-names';
import { LAYERS_FILE, MANIFESTS_FILE } from '../../../output/layout';
import { sopsFilesOf } from '../sops';
import type { AdoptNote } from '../types';
import { isResourceSet } from '../../../flux/kinds';
import { generatorOf, redirectArtifacts } from './artifacts';
import { contentsOf, type BuildTools, type LayerContents } from './layer';
import { Unconvertible, type ClusterPlan, type LayerPlan } from './model';
import { writeEntry, writeResidue } from './residue-files';
import { Upgrades } from './upgrades';

export interface PlanOptions extends BuildTools {
  /** The folder that holds a folder of layers for each cluster. */
  readonly layersFolder: string;
  readonly upgrade: boolean;
}

/**
 * Decides for each layer and object of a cluster whether it becomes code, and in what form.
 * @param kept Layers that are to stay as they are, with the reason.
 */
export async function planCluster(
  model: ClusterModel,
  kept: ReadonlyMap<string, string>,
  options: PlanOptions,
): Promise<ClusterPlan> {
  const { entry, builds } = provenanceOf(model);
  const layersPath = `${options.layersFolder}/${clusterFolderName(model.name)}`;
  const upgrades = new Upgrades(options.upgrade, (id) => model.objects.get(id) !== undefined);
  const plans = new Map<string, LayerPlan>();
  const carried: AdoptNote[] = [];
  const files = new Map<string, string | Uint8Array>();
  let entryResidue: LayerContents['residue'];

  for (const [index, layer] of model.layers.entries()) {
    const note = (message: string): number => carried.push({ cluster: model.name, layer: layer.name, message });
    const parent = plans.get(layer.parent ?? '');
    const kustomization = parent?.objects.find(({ id }) => formatId(id) === layer.kustomization.key);
    // It becomes code like any other object, with its templates.
    if (isResourceSet(layer.kustomization)) continue;
    if (index > 0 && !kustomization) {
      const place = layer.kustomization.operator ? 'comes from a ResourceSet' : 'is in YAML that stays';
      note(`Its Kustomization ${place}, so its folder stays too.`);
      continue;
    }
    let contents: LayerContents;
    try {
      const reason = kept.get(layer.name);
      if (reason !== undefined) throw new Unconvertible(reason);
      contents = await contentsOf(layer, builds[index] as Build, kustomization?.written, model, options);
    } catch (error) {
      if (!(error instanceof Unconvertible)) throw error;
      if (!kustomization) throw new FluxcdkError(`The entry ${entry || '.'} cannot be adopted. ${error.message}`);
      kustomization.keptBecause = error.message;
      const { inputs, blanks } = builds[index] as Build;
      kustomization.isElsewhere = inputs?.artifact.isOther || blanks.some(({ cause }) => cause === 'other-source');
      const outcome = kustomization.isElsewhere
        ? 'It keeps its path.'
        : 'It stays a plain Kustomization, with its path.';
      note(`${error.message.replace(/\.?$/, '.')} ${outcome}`);
      continue;
    }

    for (const message of contents.notes) note(message);
    const place = { cluster: model.name, layer: layer.name };
    const objects = contents.objects.flatMap(({ applied, written }) =>
      upgrades.adopt({ ...written, provides: groupsInstalledBy(applied, model) }, applied.id, place),
    );
    const { residue } = contents;
    // An upgrade moves the two old lists of patches into `patches`.
    const hasPatches = options.upgrade && contents.folded.some((field) => field.startsWith('patches'));
    const folded = [...new Set(['path', ...contents.folded, ...(hasPatches ? ['patches'] : [])])];
    const folder = kustomization ? `${layersPath}/${folderName(kustomization.written.id)}` : entry;
    const resources = kustomization && residue ? writeResidue(residue, folder, files) : [];
    const plan: LayerPlan = { model: layer, parent, kustomization, folder, objects, resources, folded };
    plans.set(layer.name, plan);
    if (index === 0) entryResidue = residue;
    if (!kustomization) continue;
    const body = folded.reduce((rest, field) => withoutValue(rest, ['spec', field]), kustomization.written.body);
    Object.assign(kustomization, { layer: plan, written: withBody(kustomization.written, body) });
  }

  const layers = [...plans.values()] as [LayerPlan, ...LayerPlan[]];
  // Only now is it known whether a layer's generator becomes code, which it must if its copy paths are to change.
  const converted = new Set(layers.flatMap(({ objects }) => objects.map(({ id }) => formatId(id))));
  const stranded = layers.slice(1).filter((layer) => {
    const generator = generatorOf(layer.model, model);
    return generator && !converted.has(generator.key);
  });
  if (stranded.length > 0) {
    const reason = 'Its ArtifactGenerator is in YAML that stays.';
    const alsoKept = stranded.map((layer) => [layer.model.name, reason] as const);
    return planCluster(model, new Map([...kept, ...alsoKept]), options);
  }
  writeEntry(entryResidue, entry, filesOfEntry(layers[0]), files);
  const generators = redirectArtifacts(layers, model);
  return { model, entry, layersPath, layers, files, carried, upgrades: upgrades.notes, generators, waivers: new Map() };
}

function folderName({ namespace = FLUX_NAMESPACE, name }: ObjectId): string {
  return namespace === FLUX_NAMESPACE ? safeName(name) : safeName(namespace, name);
}

function filesOfEntry({ objects }: LayerPlan): string[] {
  const hasManifests = objects.some(({ layer, written }) => !layer && !isEncrypted(written.body));
  return [...(hasManifests ? [MANIFESTS_FILE] : []), ...sopsFilesOf(objects).map(({ copy }) => copy), LAYERS_FILE];
}
