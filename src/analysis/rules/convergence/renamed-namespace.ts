import { NAMESPACE } from '../../../core/identity';
import { stringAt } from '../../../core/json';
import { sourceOf } from '../../../repository/origin';
import { error, warning, type Rule } from '../rule';

// kustomize sets the name of a Namespace: https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/internal/konfig/builtinpluginconsts/namespace.go
export const renamedNamespace: Rule = {
  id: 'renamed-namespace',
  summary: "A layer's targetNamespace renames a Namespace object in it.",
  *check(cluster) {
    const layers = new Map(cluster.layers.map((layer) => [layer.name, layer]));
    for (const object of cluster.objects.ofKind(NAMESPACE)) {
      const target = stringAt(layers.get(object.layer ?? '')?.kustomization.body, 'spec', 'targetNamespace');
      if (target !== object.id.name) continue;
      const { name } = (sourceOf(object)?.document() ?? object.written ?? object).id;
      if (name === target || name.includes('${')) continue;
      // Hand-written repositories do this on purpose, to share one Namespace manifest.
      const report = object.declared ? error : warning;
      const message = `The layer's targetNamespace renames Namespace ${name} to ${target}, so ${name} is never created.`;
      const hint = `Name it ${target}, move it to another layer, or drop targetNamespace.`;
      yield report(object, message, { field: ['metadata', 'name'], hint });
    }
  },
};
