import type { ClusterModel, ReleaseModel } from '../../core/fleet';
import { CRD, RBAC_GROUP, formatId, isKind, type GroupKind } from '../../core/identity';
import { stringAt } from '../../core/json';
import { definedKind, type Manifest, type Provision } from '../../core/manifest';
import { escapeRegExp } from '../../core/text';
import { allows } from '../../kubernetes/admission/rbac';
import type { Catalog } from '../../kubernetes/catalog';
import { textOf } from '../../repository/files';
import type { Grant } from './roles';

/** The release whose chart holds an object. */
export function modelAround({ helm }: Manifest, { releases }: ClusterModel): ReleaseModel | undefined {
  return helm && releases?.get(formatId(helm.release));
}

/** The HelmRelease of an object in a chart, and else the object: what a layer applies, and a user can change. */
export function outerOf(object: Manifest, { objects }: ClusterModel): Manifest {
  return (object.helm && objects.get(object.helm.release)) ?? object;
}

export const covers = (api: Provision, { group, kind }: Provision): boolean =>
  api.group === group && (api.kind === undefined || api.kind === kind);

export function definesApi({ objects }: ReleaseModel, api: Provision): boolean {
  return objects.some((object) => isKind(object.id, CRD) && covers(api, definedKind(object)));
}

/** The API groups of the CRDs in a release's render, if it has one. */
export function groupsInstalledBy({ key }: Manifest, { releases }: ClusterModel): Provision[] | undefined {
  const crds = releases?.get(key)?.objects.filter(({ id }) => isKind(id, CRD));
  return crds && [...new Set(crds.map((crd) => definedKind(crd).group))].sort().map((group) => ({ group }));
}

/** The file in which a chart has the CRD of an API that this release of it does not install. */
export function unusedCrdFile(model: ReleaseModel, api: Provision): string | undefined {
  if (definesApi(model, api)) return undefined;
  const line = (key: string, value: string): RegExp =>
    new RegExp(`(?:^|[{,])\\s*${key}: ["']?${escapeRegExp(value)}["']?\\s*(?:$|[,}])`, 'm');
  const signs = [line('kind', CRD.kind), line('group', api.group), ...(api.kind ? [line('kind', api.kind)] : [])];
  for (const [file, bytes] of model.chart.files()) {
    const text = /(?:^|\/)(?:templates|crds)\/.*\.(?:ya?ml|tpl)$/.test(file) ? textOf(bytes) : '';
    if (signs.every((sign) => sign.test(text))) return file;
  }
  return undefined;
}

const grants = new WeakMap<ReleaseModel, Grant>();
/** Kubernetes has these for API extensions, and neither lets them store anything. */
const HARMLESS_ROLES = ['system:auth-delegator', 'extension-apiserver-authentication-reader'];

/** Whether the roles that a chart binds let its Pods make objects of a kind, as operators and hooks do. */
export function mayCreate(model: ReleaseModel, kind: GroupKind, catalog: Catalog): boolean {
  let grant = grants.get(model);
  if (!grant) {
    const { Roles } = require('./roles') as typeof import('./roles');
    const rbac = model.objects.filter(({ id }) => id.group === RBAC_GROUP);
    const bindings = rbac.filter(
      ({ id, body }) =>
        id.kind.endsWith('Binding') && !HARMLESS_ROLES.includes(stringAt(body, 'roleRef', 'name') ?? ''),
    );
    grants.set(model, (grant = new Roles(rbac.filter(({ id }) => id.kind.endsWith('Role'))).heldThrough(bindings)));
  }
  const permission = { verb: 'create', group: kind.group, resource: catalog.get(kind)?.plural };
  return model.isUncertain || grant.isPartial || allows(grant.rules, permission);
}
