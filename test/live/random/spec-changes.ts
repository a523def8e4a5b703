// Changes to a layer's spec and its files at once. The layer can build the new files with its old spec.
import type { Layer } from './fleet';
import type { Change, Stage } from './stage';

const KUSTOMIZATION = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' };
const COMPONENT = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };

function child(stage: Stage): Layer {
  const layer = stage.leaf();
  if (
    stage.choose('child', ['depends on its parent', 'races its parent', 'races its parent']) === 'depends on its parent'
  ) {
    layer.dependsOn.push(layer.parent!);
  }
  return layer;
}

export const SPEC_CHANGES: Record<string, Change> = {
  'old path'(stage) {
    const layer = child(stage);
    const cargo = stage.cargo(layer);
    const oldFolder = stage.choose('old folder', ['becomes a base', 'becomes a base', 'goes']);
    return {
      change() {
        const folder = `${layer.name}-prod`;
        layer.spec.path = `./${folder}`;
        if (oldFolder === 'goes') return void (layer.folder = folder);
        layer.take(cargo);
        Object.assign(stage.fleet.extras, {
          [`${layer.folder}/kustomization.yaml`]: [{ ...KUSTOMIZATION, resources: ['all.yaml'] }],
          [`${folder}/kustomization.yaml`]: [{ ...KUSTOMIZATION, resources: [`../${layer.folder}`, 'own.yaml'] }],
          [`${folder}/own.yaml`]: cargo,
        });
      },
    };
  },

  'old targetNamespace'(stage) {
    const layer = child(stage);
    stage.cargo(layer, ['claim', 'release']);
    const written = stage.choose('namespace in the files', ['another', 'another', 'none']);
    return {
      change() {
        layer.spec.targetNamespace = 'shop';
        for (const { metadata } of layer.objects) metadata.namespace = written === 'another' ? 'default' : undefined;
      },
    };
  },

  'old patches'(stage) {
    const layer = child(stage);
    const renames = stage.choose('patch', ['a new one renames', 'an old one deletes']) === 'a new one renames';
    const [{ apiVersion, kind, metadata }] = stage.cargo(
      layer,
      renames ? ['claim', 'release'] : ['claim', 'release', 'namespace'],
    );
    const patch = (body: object, target: object) => [{ patch: JSON.stringify(body), target: { kind, ...target } }];
    if (!renames)
      layer.spec.patches = patch(
        { $patch: 'delete', apiVersion, kind, metadata: { name: 'any' } },
        { labelSelector: 'tier=old' },
      );
    return {
      change() {
        if (renames) {
          layer.spec.patches = patch([{ op: 'replace', path: '/metadata/name', value: metadata.name }], {
            name: 'generic',
          });
          metadata.name = 'generic';
        } else {
          delete layer.spec.patches;
          metadata.labels = { tier: 'old' };
        }
      },
    };
  },

  'old components'(stage) {
    const layer = child(stage);
    const cargo = stage.cargo(layer);
    return {
      change() {
        layer.take(cargo);
        layer.spec.components = [`../${layer.name}-part`];
        stage.fleet.extras[`${layer.name}-part/kustomization.yaml`] = [{ ...COMPONENT, resources: ['own.yaml'] }];
        stage.fleet.extras[`${layer.name}-part/own.yaml`] = cargo;
      },
    };
  },

  'old postBuild'(stage) {
    const layer = child(stage);
    const [thing] = stage.cargo(layer, ['claim', 'release']);
    if (stage.choose('variable', ['the first', 'one more', 'one more']) === 'one more')
      layer.spec.postBuild = { substitute: { REGION: 'north' } };
    const inReleaseName = thing.kind === 'HelmRelease' && stage.dice.chance(0.5);
    return {
      change() {
        const { name } = thing.metadata;
        layer.spec.postBuild = { substitute: { ...layer.spec.postBuild?.substitute, TAIL: name.slice(3) } };
        if (inReleaseName) thing.spec.releaseName = `${name.slice(0, 3)}\${TAIL}`;
        else thing.metadata.name = `${name.slice(0, 3)}\${TAIL}`;
      },
    };
  },

  'old prune'(stage) {
    const layer = child(stage);
    const cargo = stage.cargo(layer);
    layer.spec.prune = stage.choose('pruning', ['switched off', 'switched on']) === 'switched off';
    return {
      change() {
        layer.spec.prune = !layer.spec.prune;
        layer.take(cargo);
      },
    };
  },
};
