import { fieldsMatching, valueAt, type FieldPath } from '../core/json';
import type { Manifest } from '../core/manifest';

/**
 * What came with each minor up to the oldest whose schemas are bundled: a kind, then fields of its spec, choices
 * (`field=value`) and API versions (`@v1`). From `config/crd/bases` of the controllers that each release pins in
 * https://github.com/fluxcd/flux2/blob/v2.8.8/manifests/crds/kustomization.yaml
 */
const ARRIVALS: Readonly<Record<string, readonly string[]>> = {
  '2.3': [
    'HelmChart @v1 ignoreMissingValuesFiles',
    'HelmRepository @v1',
    'OCIRepository ref.semverFilter',
    'Kustomization namePrefix nameSuffix',
    'HelmRelease @v2',
  ],
  '2.4': [
    'Bucket @v1',
    'GitRepository provider',
    'OCIRepository proxySecretRef',
    'HelmRelease install.disableSchemaValidation upgrade.disableSchemaValidation',
    'ImageRepository proxySecretRef',
  ],
  '2.5': [
    'GitRepository provider=github',
    'Kustomization deletionPolicy healthCheckExprs',
    'HelmRelease install.disableTakeOwnership upgrade.disableTakeOwnership',
    'Receiver resourceFilter',
    'ImageUpdateAutomation git.commit.messageTemplateValues',
  ],
  '2.6': [
    'GitRepository sparseCheckout',
    'OCIRepository @v1',
    'Kustomization decryption.serviceAccountName deletionPolicy=WaitForTermination',
    'Provider commitStatusExpr serviceAccountName',
    'ImagePolicy digestReflectionPolicy interval',
  ],
  '2.7': [
    'Bucket serviceAccountName',
    'GitRepository serviceAccountName',
    'ExternalArtifact @v1',
    'ArtifactGenerator @v1beta1',
    'Kustomization dependsOn.*.readyExpr ignoreMissingComponents kubeConfig.configMapRef sourceRef.kind=ExternalArtifact',
    'HelmRelease dependsOn.*.readyExpr commonMetadata kubeConfig.configMapRef chartRef.kind=ExternalArtifact',
    'HelmRelease install.strategy upgrade.strategy',
    'Provider proxySecretRef type=zulip type=otel',
    'ImagePolicy @v1 suspend',
    'ImageRepository @v1',
    'ImageUpdateAutomation @v1',
  ],
  '2.8': [
    'HelmRelease healthCheckExprs waitStrategy install.serverSideApply rollback.serverSideApply upgrade.serverSideApply',
    'Provider type=giteapullrequestcomment type=githubpullrequestcomment type=gitlabmergerequestcomment',
    'ArtifactGenerator artifacts.*.copy.*.strategy=Extract sources.*.kind=HelmChart sources.*.kind=ExternalArtifact',
  ],
};

export interface Arrival {
  readonly minor: string;
  readonly field: FieldPath;
  /** Where only this value of the field is new. */
  readonly value?: string;
}

/** What one of Flux's objects uses that Flux 2 has not always had. */
export function* arrivalsIn({ id, version, body }: Manifest): Iterable<Arrival> {
  for (const [minor, lines] of Object.entries(ARRIVALS)) {
    const items = lines.flatMap((line) => (line.startsWith(`${id.kind} `) ? line.split(' ').slice(1) : []));
    for (const item of items) {
      if (item === `@${version}`) yield { minor, field: ['apiVersion'], value: `${id.group}/${version}` };
      const [path = '', value] = item.split('=');
      for (const field of fieldsMatching(body, ['spec', ...path.split('.')])) {
        const found = valueAt(body, ...field);
        if (found !== undefined && found === (value ?? found)) yield { minor, field, value };
      }
    }
  }
}
