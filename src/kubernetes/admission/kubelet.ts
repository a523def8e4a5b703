// What the API server accepts in a Pod, and a node then fails on.
import { listAt, scalarText, stringAt, valueAt, type FieldPath, type JsonValue } from '../../core/json';
import { NANOS, parseQuantity } from '../formats/quantity';
import { containersOf, type Refusal } from './pods';

// The grammar in https://github.com/distribution/reference/blob/v0.6.0/reference.go, with the digests that it can verify.
const LABEL = '[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*';
const REGISTRY = `(?:${LABEL}(?:\\.${LABEL})*|\\[[a-fA-F0-9:]+\\])(?::\\d+)?`;
const PART = '[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*';
const DIGEST = 'sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}';
const IMAGE = new RegExp(`^(?:${REGISTRY}/)?${PART}(?:/${PART})*(?::\\w[\\w.-]{0,127})?(?:@(?:${DIGEST}))?$`);

function* imageFaults(pod: JsonValue | undefined, container: FieldPath): Iterable<Refusal> {
  const field = [...container, 'image'];
  const image = stringAt(pod, ...field) ?? '';
  // A blank image is for a trigger to fill in, and a variable that is left over has a rule of its own.
  if (image.trim() === '' || image.includes('${') || IMAGE.test(image)) return;
  yield { field, message: `is ${JSON.stringify(image)}, which is no image reference` };
}

// verifyRunAsNonRoot in https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/kuberuntime/security_context_others.go
function* userFaults(pod: JsonValue | undefined, container: FieldPath): Iterable<Refusal> {
  const inForce = (key: string): FieldPath => {
    const own = [...container, 'securityContext', key];
    return (valueAt(pod, ...own) ?? null) === null ? ['spec', 'securityContext', key] : own;
  };
  const [field, unless] = [inForce('runAsUser'), inForce('runAsNonRoot')];
  if (valueAt(pod, ...field) !== 0 || valueAt(pod, ...unless) !== true) return;
  const name = stringAt(pod, ...container, 'name');
  yield {
    field,
    unless: [...container, 'securityContext'],
    message: `is 0, but the container ${name} has to run as non-root`,
  };
}

// ResolveContainerPort in https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/probe/util.go
// The kubelet drops the result of a probe that cannot run, so a liveness probe does no harm, and the others never pass.
function* probeFaults(pod: JsonValue | undefined, container: FieldPath): Iterable<Refusal> {
  const unless = [...container, 'ports'];
  for (const probe of ['startupProbe', 'readinessProbe']) {
    for (const action of ['httpGet', 'tcpSocket']) {
      const field = [...container, probe, action, 'port'];
      const port = stringAt(pod, ...field);
      if (port === undefined || listAt(pod, ...unless).some((each) => stringAt(each, 'name') === port)) continue;
      yield { field, unless, message: `is ${JSON.stringify(port)}, but its container has no port of that name` };
    }
  }
}

function* memoryFaults(pod: JsonValue | undefined, container: FieldPath): Iterable<Refusal> {
  const field = [...container, 'resources', 'limits', 'memory'];
  const limit = valueAt(pod, ...field);
  const bytes = typeof limit === 'object' || limit === undefined ? undefined : parseQuantity(String(limit))?.nanos;
  // Zero means no limit. The runtime's own start-up takes more than this.
  if (bytes && bytes > 0n && bytes < 65_536n * NANOS)
    yield { field, message: `is ${scalarText(limit)}, which counts bytes, not Mi, so that no process fits` };
}

/** Why a Pod never gets ready on any node. */
export function* kubeletRefusals(pod: JsonValue | undefined): Iterable<Refusal> {
  for (const container of containersOf(pod))
    for (const faults of [imageFaults, userFaults, probeFaults, memoryFaults]) yield* faults(pod, container);
}
