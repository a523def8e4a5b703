import * as kinds from '../../../flux/kinds';
import type { GroupKind } from '../../../core/identity';
import { formatField, listAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { isOpaque } from '../../../kubernetes/opaque';
import { warning, type Rule } from '../rule';
import { has, knownText } from './values';

const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };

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
const USES: readonly (readonly [controller: string, GroupKind, path: string, Gate])[] = [
  ['kustomize-controller', kinds.KUSTOMIZATION, 'sourceRef.kind', externalArtifact],
  ['kustomize-controller', kinds.KUSTOMIZATION, 'decryption.serviceAccountName', identity],
  ['helm-controller', kinds.HELM_RELEASE, 'chartRef.kind', externalArtifact],
  ['source-controller', kinds.GIT_REPOSITORY, 'serviceAccountName', cloudIdentity],
  ['source-controller', kinds.OCI_REPOSITORY, 'serviceAccountName', cloudIdentity],
  ['source-controller', kinds.BUCKET, 'serviceAccountName', cloudIdentity],
  ['notification-controller', kinds.PROVIDER, 'serviceAccountName', identity],
  ['image-reflector-controller', kinds.IMAGE_REPOSITORY, 'serviceAccountName', cloudIdentity],
];

function mayEnable({ body }: Manifest, gate: string): boolean {
  const containers = listAt(body, 'spec', 'template', 'spec', 'containers');
  const args = containers.flatMap((container) => listAt(container, 'args'));
  return args.some((arg) => typeof arg === 'string' && (arg.includes(`${gate}=true`) || isOpaque(arg)));
}

export const featureGateOff: Rule = {
  id: 'feature-gate-off',
  summary: "An object needs a feature gate that its controller's Deployment does not turn on.",
  *check({ objects }) {
    for (const [controller, kind, path, gate] of USES) {
      const field = ['spec', ...path.split('.')];
      const users = objects.ofKind(kind).filter((object) => gate.isUsedAt(object, field));
      // When Flux is installed from elsewhere, nothing shows its flags.
      const deployment = users.length > 0 && objects.ofKind(DEPLOYMENT).find(({ id }) => id.name === controller);
      if (!deployment || mayEnable(deployment, gate.name)) continue;
      for (const object of users) {
        yield warning(object, `${formatField(field)} needs the feature gate ${gate.name}, which is off by default.`, {
          field,
          hint: `Add --feature-gates=${gate.name}=true to the arguments of ${deployment.key}.`,
        });
      }
    }
  },
};
