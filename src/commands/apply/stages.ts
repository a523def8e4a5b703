import { HELM_RELEASE } from '../../flux/kinds';
import { CRD, NAMESPACE, formatKind, isKind, type GroupKind } from '../../core/identity';
import { stringAt, valueAt } from '../../core/json';
import { definedKind, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { isBuiltIn } from '../../analysis/facts/kinds';
import { orderObjects } from '../../output/order';

const STAGES = ['definitions', 'classes', 'built-in objects', 'custom resources', 'admission'] as const;

export interface Stage {
  readonly name: (typeof STAGES)[number];
  readonly objects: readonly Manifest[];
}

/** What the objects of one apply bring to a cluster. */
export class Provided {
  private readonly crds = new Map<string, Manifest>();
  private readonly chartNamespaces = new Set<string>();

  constructor(objects: readonly Manifest[]) {
    const declared = new Set(objects.filter(({ id }) => isKind(id, NAMESPACE)).map(({ id }) => id.name));
    for (const object of objects) {
      const { id, body } = object;
      if (isKind(id, CRD)) {
        this.crds.set(formatKind(definedKind(object)), object);
      } else if (isKind(id, HELM_RELEASE) && valueAt(body, 'spec', 'install', 'createNamespace') === true) {
        const namespace = stringAt(body, 'spec', 'targetNamespace');
        if (namespace && namespace !== id.namespace && !declared.has(namespace)) this.chartNamespaces.add(namespace);
      }
    }
  }

  crdOf(kind: GroupKind): Manifest | undefined {
    return this.crds.get(formatKind(kind));
  }

  /** Whether an object's API is neither Kubernetes' own nor defined here, so that a chart or an operator may bring it. */
  isForeign(object: Manifest): boolean {
    return !isBuiltIn(object.id) && !this.crdOf(object.id);
  }

  /** Whether an object's namespace appears only once Flux has installed one of the HelmReleases. */
  isInChartNamespace({ id }: Manifest): boolean {
    return id.namespace !== undefined && this.chartNamespaces.has(id.namespace);
  }
}

function stageOf(object: Manifest, provided: Provided): Stage['name'] {
  const { id } = object;
  if (isKind(id, NAMESPACE) || isKind(id, CRD)) return 'definitions';
  // Neither may hold up a stage that comes before the HelmRelease or the operator that it waits for.
  if (provided.isForeign(object) || provided.isInChartNamespace(object)) return 'custom resources';
  if (id.kind.endsWith('Class')) return 'classes';
  if (id.group === 'admissionregistration.k8s.io') return 'admission';
  return isBuiltIn(id) ? 'built-in objects' : 'custom resources';
}

/** Splits objects into the stages that are not empty. Within a stage they have the order of a synthesized file. */
export function stagesOf(objects: readonly Manifest[], provided: Provided): Stage[] {
  const staged = groupBy(orderObjects(objects), (object) => stageOf(object, provided));
  return STAGES.flatMap((name) => (staged.has(name) ? [{ name, objects: staged.get(name)! }] : []));
}
