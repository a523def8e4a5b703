import { isKind, type GroupKind } from '../core/identity';

const SOURCE = 'source.toolkit.fluxcd.io';
const NOTIFICATION = 'notification.toolkit.fluxcd.io';
const IMAGE = 'image.toolkit.fluxcd.io';

export const GIT_REPOSITORY = { group: SOURCE, kind: 'GitRepository' } as const;
export const OCI_REPOSITORY = { group: SOURCE, kind: 'OCIRepository' } as const;
export const BUCKET = { group: SOURCE, kind: 'Bucket' } as const;
export const HELM_REPOSITORY = { group: SOURCE, kind: 'HelmRepository' } as const;
export const HELM_CHART = { group: SOURCE, kind: 'HelmChart' } as const;
export const EXTERNAL_ARTIFACT = { group: SOURCE, kind: 'ExternalArtifact' } as const;
export const ARTIFACT_GENERATOR = { group: 'source.extensions.fluxcd.io', kind: 'ArtifactGenerator' } as const;
export const KUSTOMIZATION = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' } as const;
export const HELM_RELEASE = { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease' } as const;
export const ALERT = { group: NOTIFICATION, kind: 'Alert' } as const;
export const PROVIDER = { group: NOTIFICATION, kind: 'Provider' } as const;
export const RECEIVER = { group: NOTIFICATION, kind: 'Receiver' } as const;
export const IMAGE_REPOSITORY = { group: IMAGE, kind: 'ImageRepository' } as const;
export const IMAGE_POLICY = { group: IMAGE, kind: 'ImagePolicy' } as const;
export const IMAGE_UPDATE_AUTOMATION = { group: IMAGE, kind: 'ImageUpdateAutomation' } as const;

export const OPERATOR_GROUP = 'fluxcd.controlplane.io';
export const FLUX_INSTANCE = { group: OPERATOR_GROUP, kind: 'FluxInstance' };
export const RESOURCE_SET = { group: OPERATOR_GROUP, kind: 'ResourceSet' };
export const INPUT_PROVIDER = { group: OPERATOR_GROUP, kind: 'ResourceSetInputProvider' };

export const isResourceSet = ({ id }: { readonly id: GroupKind }): boolean => isKind(id, RESOURCE_SET);

export const SOURCE_KINDS = [
  GIT_REPOSITORY,
  OCI_REPOSITORY,
  BUCKET,
  HELM_REPOSITORY,
  HELM_CHART,
  EXTERNAL_ARTIFACT,
] as const;

export const FLUX_KINDS = [
  ...SOURCE_KINDS,
  ARTIFACT_GENERATOR,
  KUSTOMIZATION,
  HELM_RELEASE,
  ALERT,
  PROVIDER,
  RECEIVER,
  IMAGE_REPOSITORY,
  IMAGE_POLICY,
  IMAGE_UPDATE_AUTOMATION,
] as const;
