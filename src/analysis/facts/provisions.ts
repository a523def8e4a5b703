import { artifactsOf } from '../../flux/generated-artifacts';
import { ARTIFACT_GENERATOR, EXTERNAL_ARTIFACT, HELM_RELEASE } from '../../flux/kinds';
import { namespaceCreatedBy, skipsCrds } from '../../flux/release';
import { API_SERVICE, CONFIG_MAP, CRD, NAMESPACE, SECRET, formatKind, isKind } from '../../core/identity';
import type { GroupKind, ObjectId } from '../../core/identity';
import { stringAt, valueAt, type JsonObject } from '../../core/json';
import { definedKind, type Manifest, type Provision } from '../../core/manifest';
import { healthExpressionOf } from './kinds';

/** A well-known custom resource whose controller makes Secrets or ConfigMaps beside it. */
interface SecretProducer {
  secrets(body: JsonObject, name: string): readonly (string | undefined)[];
  /** It makes a ConfigMap of each name too. */
  readonly configMaps?: boolean;
  /** A CEL expression that holds once they are there. Without one, they are taken to come with the object. */
  readonly current?: string;
}

const condition = (type: string): string => `status.conditions.exists(c, c.type == '${type}' && c.status == 'True')`;

const SECRET_PRODUCERS = new Map<string, SecretProducer>([
  [
    'ExternalSecret.external-secrets.io',
    {
      secrets: (body, name) =>
        ['Merge', 'None'].includes(stringAt(body, 'spec', 'target', 'creationPolicy') ?? '')
          ? []
          : [stringAt(body, 'spec', 'target', 'name') ?? name],
      current: condition('Ready'),
    },
  ],
  ['SealedSecret.bitnami.com', { secrets: (_, name) => [name], current: condition('Synced') }],
  ['OnePasswordItem.onepassword.com', { secrets: (_, name) => [name] }],
  [
    'Certificate.cert-manager.io',
    { secrets: (body) => [stringAt(body, 'spec', 'secretName')], current: condition('Ready') },
  ],
  ['Cluster.postgresql.cnpg.io', { secrets: (_, name) => [`${name}-app`, `${name}-ca`], current: condition('Ready') }],
  [
    'ObjectBucketClaim.objectbucket.io',
    { secrets: (_, name) => [name], configMaps: true, current: "status.phase == 'Bound'" },
  ],
]);

/** The objects that a controller makes for this one. */
export function objectsMadeBy(object: Manifest): ObjectId[] {
  const { id, body } = object;
  if (isKind(id, HELM_RELEASE)) {
    const name = namespaceCreatedBy(object);
    return name === undefined ? [] : [{ ...NAMESPACE, name }];
  }
  const beside = (kind: GroupKind, names: readonly (string | undefined)[]): ObjectId[] =>
    names.flatMap((name) => (name === undefined ? [] : { ...kind, namespace: id.namespace, name }));
  if (isKind(id, ARTIFACT_GENERATOR)) {
    const names = artifactsOf(object).map((artifact) => stringAt(artifact, 'name'));
    return beside(EXTERNAL_ARTIFACT, names);
  }
  const producer = SECRET_PRODUCERS.get(formatKind(id));
  if (!producer) return [];
  const names = producer.secrets(body, id.name);
  return [...beside(SECRET, names), ...(producer.configMaps ? beside(CONFIG_MAP, names) : [])];
}

/** The APIs that an object brings: a CRD's own kind, or what a chart or an operator is said to install. */
export function apisProvidedBy(object: Manifest): readonly Provision[] {
  if (isKind(object.id, CRD)) return [definedKind(object)].filter(({ group, kind }) => group !== '' && kind !== '');
  if (!object.provides || (isKind(object.id, HELM_RELEASE) && skipsCrds(object))) return [];
  return object.provides;
}

/** The groups whose official charts have their CRDs among the templates, out of the reach of `install.crds`. */
const TEMPLATED = /(?:^|\.)(?:cert-manager\.io|external-secrets\.io|keda\.sh|kyverno\.io|postgresql\.cnpg\.io)$/;

export const hasTemplatedCrds = ({ group }: Provision): boolean => TEMPLATED.test(group);

// The APIs that an object is taken to bring when nothing else does: an APIService's, or those of a chart that is told to
// skip its `crds/` folder. An app has said itself what its release provides.
// applyCRDs in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/action/crds.go
export function fallbackApisOf(object: Manifest): readonly Provision[] {
  const { id, body, declared, provides = [] } = object;
  if (isKind(id, HELM_RELEASE))
    return skipsCrds(object) ? provides.filter((api) => declared || hasTemplatedCrds(api)) : [];
  const group =
    isKind(id, API_SERVICE) && valueAt(body, 'spec', 'service') ? stringAt(body, 'spec', 'group') : undefined;
  return group === undefined ? [] : [{ group }];
}

/**
 * The `healthCheckExprs` entry that makes Flux wait until this object has made its Secret, or serves its API. Without
 * one, Flux takes an object that has no status yet for healthy.
 * Compute in https://github.com/fluxcd/cli-utils/blob/v0.37.2-flux.1/pkg/kstatus/status/status.go
 */
export function healthExpressionFor({ id, version }: Manifest): JsonObject | undefined {
  const current = isKind(id, API_SERVICE) ? condition('Available') : SECRET_PRODUCERS.get(formatKind(id))?.current;
  return current === undefined ? undefined : { apiVersion: `${id.group}/${version}`, kind: id.kind, current };
}

export function lacksHealthExpression(kustomization: Manifest, object: Manifest): boolean {
  return healthExpressionFor(object) !== undefined && healthExpressionOf(kustomization, object.id) === undefined;
}
