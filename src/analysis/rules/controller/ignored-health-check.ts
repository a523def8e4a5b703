import { HELM_RELEASE, KUSTOMIZATION } from '../../../flux/kinds';
import { releaseOf } from '../../../flux/release';
import { isKind } from '../../../core/identity';
import { listAt, stringAt, valueAt, type JsonValue } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { warning, type Rule } from '../rule';

/** `wait` covers the layer's own objects, and Helm waits for the workloads of its releases. */
function isAwaitedAnyway(check: JsonValue, objects: readonly Manifest[] = []): boolean {
  const [kind = '', name, namespace] = ['kind', 'name', 'namespace'].map((key) => stringAt(check, key));
  const isInRelease = (object: Manifest): boolean =>
    isKind(object.id, HELM_RELEASE) &&
    ['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind) &&
    releaseOf(object).targetNamespace === namespace &&
    valueAt(object.body, 'spec', 'install', 'disableWait') !== true;
  const isNamed = ({ id }: Manifest): boolean =>
    id.kind === kind && id.name === name && (namespace ?? id.namespace) === (id.namespace ?? namespace);
  return objects.some((object) => isNamed(object) || isInRelease(object));
}

// checkHealth in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
export const ignoredHealthCheck: Rule = {
  id: 'ignored-health-check',
  summary: 'A Kustomization has health checks that Flux never runs.',
  *check({ objects, layers }) {
    const contents = new Map(layers.map((layer) => [layer.kustomization.key, layer.objects]));
    for (const object of objects.ofKind(KUSTOMIZATION)) {
      const wait = valueAt(object.body, 'spec', 'wait');
      const checks = listAt(object.body, 'spec', 'healthChecks');
      if (wait === true && !checks.every((check) => isAwaitedAnyway(check, contents.get(object.key)))) {
        yield warning(object, 'Flux ignores spec.healthChecks, because spec.wait is true.', {
          field: ['spec', 'healthChecks'],
          hint: 'Set wait to false to wait for just these objects, or remove them.',
        });
      } else if (!wait && checks.length === 0 && listAt(object.body, 'spec', 'healthCheckExprs').length > 0) {
        yield warning(object, 'spec.healthCheckExprs says what healthy means, but nothing is waited for.', {
          field: ['spec', 'healthCheckExprs'],
          hint: 'Set wait to true, or list the objects in healthChecks.',
        });
      }
    }
  },
};
