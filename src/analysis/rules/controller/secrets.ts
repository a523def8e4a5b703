import type { ClusterModel } from '../../../core/fleet';
import { RBAC_GROUP, SECRET, type GroupKind, type ObjectId } from '../../../core/identity';
import { objectAt, stringAt, type FieldPath } from '../../../core/json';
import { isUnknown, type Manifest } from '../../../core/manifest';
import { isOpaque } from '../../../kubernetes/opaque';
import { modelAround } from '../../facts/chart-contents';
import { has, itemsAt, knownText, knownTextOr } from './values';
import { EXTERNAL_SECRET, hasOperator } from './writers';

/** A Secret or ConfigMap whose keys are all in view. */
export interface Visible {
  /** Its identity, for messages. */
  readonly key: string;
  readonly keys: ReadonlySet<string>;
}

/** The marks of an object that something else fills in or has filled: a replicator, a generator, a person. */
const FILLED_ELSEWHERE = /replicat|reflect|generat|inject|sealedsecrets|service-account\.name$|\/(ssa|reconcile)$/i;

const keysIn = ({ body }: Manifest, ...path: string[]): string[] => Object.keys(objectAt(body, ...path) ?? {});

/** What the reference at `field` names, if the manifests show every key that the controller will find. */
export function visibleAt(
  cluster: ClusterModel,
  object: Manifest,
  field: FieldPath,
  kind: GroupKind = SECRET,
): Visible | undefined {
  const name = knownText(object, ...field, 'name');
  const namespace = stringAt(object.body, ...field, 'namespace') ?? object.id.namespace;
  return name === undefined ? undefined : visible(cluster, { ...kind, namespace, name });
}

export function visible(cluster: ClusterModel, id: ObjectId): Visible | undefined {
  const writers = cluster.objects.ofKind(EXTERNAL_SECRET).filter((each) => mayWrite(each, id));
  const [source, ...others] = [cluster.objects.get(id) ?? [], writers].flat();
  if (!source || others.length > 0 || mayBeAmended(source, cluster)) return undefined;
  const keys = writers.length > 0 ? templatedKeys(source) : ownKeys(source);
  if (keys.length === 0 || keys.some((key) => isOpaque(key) || key.includes('{{'))) return undefined;
  if (hasOperator(cluster, id)) return undefined;
  return { key: writers.length > 0 ? `the Secret of ${source.key}` : source.key, keys: new Set(keys) };
}

const isMarked = (object: Manifest, ...path: string[]): boolean =>
  ['annotations', 'labels']
    .flatMap((marks) => keysIn(object, ...path, 'metadata', marks))
    .some((mark) => FILLED_ELSEWHERE.test(mark));

function ownKeys(target: Manifest): string[] {
  if (target.unknown?.some((path) => path.length < 2) || isMarked(target)) return [];
  return [...keysIn(target, 'data'), ...keysIn(target, 'stringData'), ...keysIn(target, 'binaryData')];
}

function mayWrite(writer: Manifest, target: ObjectId): boolean {
  const { id, body } = writer;
  const kind = stringAt(body, 'spec', 'target', 'manifest', 'kind') ?? SECRET.kind;
  if (id.namespace !== target.namespace || kind !== target.kind) return false;
  if ((stringAt(body, 'spec', 'target', 'name') ?? id.name) === target.name) return true;
  return (
    isUnknown(writer, ['spec', 'target', 'name']) && knownText(writer, 'spec', 'target', 'creationPolicy') === 'Merge'
  );
}

/** The keys that an ExternalSecret fetches, if it names each of them. */
export function fetchedKeys(writer: Manifest): string[] | undefined {
  const keys = itemsAt(writer, 'spec', 'data').map((item) => knownText(writer, ...item, 'secretKey'));
  const isNamed = !has(writer, 'spec', 'dataFrom') && keys.length > 0;
  return isNamed && keys.every((key) => key !== undefined) ? keys : undefined;
}

// The Secret gets its template's `data`, or else what is fetched, and no more unless one of these says otherwise.
// ApplyTemplate in https://github.com/external-secrets/external-secrets/blob/v2.9.0/pkg/controllers/externalsecret/externalsecret_controller_template.go
function templatedKeys(writer: Manifest): string[] {
  const target = ['spec', 'target'];
  const isWhole =
    ['Owner', 'Orphan'].includes(knownTextOr('Owner', writer, ...target, 'creationPolicy') ?? '') &&
    !has(writer, ...target, 'template', 'templateFrom') &&
    !has(writer, ...target, 'manifest') &&
    !isMarked(writer, ...target, 'template');
  if (!isWhole) return [];
  const own = keysIn(writer, ...target, 'template', 'data');
  if (own.length > 0 && knownTextOr('Replace', writer, ...target, 'template', 'mergePolicy') === 'Replace') return own;
  return isUnknown(writer, [...target, 'template']) ? [] : (fetchedKeys(writer)?.concat(own) ?? []);
}

/** A chart's Pods may fill in its objects if they have any rights, and values that are unknown here may add keys. */
function mayBeAmended(object: Manifest, cluster: ClusterModel): boolean {
  const model = modelAround(object, cluster);
  return model !== undefined && (model.isUncertain || model.objects.some(({ id }) => id.group === RBAC_GROUP));
}
