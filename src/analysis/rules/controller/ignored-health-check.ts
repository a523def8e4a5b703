import { KUSTOMIZATION } from '../../../flux/kinds';
import { listAt, valueAt } from '../../../core/json';
import { warning, type Rule } from '../rule';

// checkHealth in https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
export const ignoredHealthCheck: Rule = {
  id: 'ignored-health-check',
  summary: 'A Kustomization has health checks that Flux never runs.',
  *check({ objects }) {
    for (const object of objects.ofKind(KUSTOMIZATION)) {
      const wait = valueAt(object.body, 'spec', 'wait');
      const hasChecks = listAt(object.body, 'spec', 'healthChecks').length > 0;
      if (wait === true && hasChecks) {
        yield warning(object, 'Flux ignores spec.healthChecks, because spec.wait is true.', {
          field: ['spec', 'healthChecks'],
          hint: 'Set wait to false to wait for just these objects, or remove them.',
        });
      } else if (!wait && !hasChecks && listAt(object.body, 'spec', 'healthCheckExprs').length > 0) {
        yield warning(object, 'spec.healthCheckExprs says what healthy means, but nothing is waited for.', {
          field: ['spec', 'healthCheckExprs'],
          hint: 'Set wait to true, or list the objects in healthChecks.',
        });
      }
    }
  },
};
