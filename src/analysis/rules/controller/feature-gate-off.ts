import { controllerOf, remoteLayers } from '../../../flux/installation';
import * as kinds from '../../../flux/kinds';
import { readFlags } from '../../../flux/read-flags';
import type { GroupKind } from '../../../core/identity';
import { formatField } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { once } from '../../../core/stored-kind';
import { error, warning, type Rule } from '../rule';
import { has, knownText } from './values';

interface Gate {
  readonly name: string;
  isUsedAt(object: Manifest, field: readonly string[]): boolean;
}

const externalArtifact: Gate = {
  name: 'ExternalArtifact',
  isUsedAt: (object, field) => knownText(object, ...field) === kinds.EXTERNAL_ARTIFACT.kind,
};
const identity: Gate = { name: 'ObjectLevelWorkloadIdentity', isUsedAt: (object, field) => has(object, ...field) };
/** Without a cloud provider, a source's account only lends its pull Secrets. */
const cloudIdentity: Gate = {
  name: identity.name,
  isUsedAt: (object, field) =>
    has(object, ...field) && (knownText(object, 'spec', 'provider') ?? 'generic') !== 'generic',
};

// AllowExternalArtifact, IsObjectLevelWorkloadIdentityEnabled in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
const USES: readonly (readonly [GroupKind, path: string, Gate])[] = [
  [kinds.KUSTOMIZATION, 'sourceRef.kind', externalArtifact],
  [kinds.KUSTOMIZATION, 'decryption.serviceAccountName', identity],
  [kinds.HELM_RELEASE, 'chartRef.kind', externalArtifact],
  [kinds.GIT_REPOSITORY, 'serviceAccountName', cloudIdentity],
  [kinds.OCI_REPOSITORY, 'serviceAccountName', cloudIdentity],
  [kinds.BUCKET, 'serviceAccountName', cloudIdentity],
  [kinds.PROVIDER, 'serviceAccountName', identity],
  [kinds.IMAGE_REPOSITORY, 'serviceAccountName', cloudIdentity],
];

export const featureGateOff: Rule = {
  id: 'feature-gate-off',
  summary: 'An object needs a feature gate that its controller does not have turned on.',
  *check(cluster) {
    const { objects, layers, unseen } = cluster;
    const flags = once(() => cluster.flags ?? readFlags(objects.all, [], []).flags);
    for (const [kind, path, gate] of USES) {
      const field = ['spec', ...path.split('.')];
      const users = objects.ofKind(kind).filter((object) => gate.isUsedAt(object, field));
      const controller = controllerOf(kind)!;
      // When Flux is installed from elsewhere, nothing shows its flags.
      const { gates, shownBy } = (users.length > 0 && flags()[controller]) || {};
      const holder = shownBy && objects.get(shownBy);
      if (!holder || gates?.[gate.name]) continue;
      const isSure =
        layers.length > 0 && !unseen.some(({ layer, cause }) => layer === holder.layer && cause !== 'ciphertext');
      const remote = remoteLayers(layers);
      const place = holder.id.kind === 'Deployment' ? holder.key : `${controller}, by a patch in ${holder.key}`;
      for (const object of users.filter(({ layer = '' }) => !remote.has(layer))) {
        const message = `${formatField(field)} needs the feature gate ${gate.name}, which is off.`;
        const hint = `Add --feature-gates=${gate.name}=true to the arguments of ${place}.`;
        yield (isSure ? error : warning)(object, message, { field, hint });
      }
    }
  },
};
