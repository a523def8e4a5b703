import { posix } from 'node:path';
import { formatId } from '../../../core/identity';
import { stringAt } from '../../../core/json';
import { groupBy, uniqueBy } from '../../../core/object-set';
import { sourceOf } from '../../../repository/origin';
import type { ClusterPlan } from '../plan/model';
import { formsOf, layerForm, type Form, type FormOptions } from './forms';
import { isNamespace, mentions, namespaceOf, type Unit } from './slots';

/** A unit for each of a cluster's layers, with all that it makes. */
export function layersOf({ model, layers }: ClusterPlan, options: Pick<FormOptions, 'classes' | 'fixedNames'>): Unit[] {
  const units = layers.map((layer): Unit => {
    // Synth knows nothing of the entry's own target namespace.
    const target = layer.parent && stringAt(layer.model.kustomization.body, 'spec', 'targetNamespace');
    const forms = formsOf(layer.objects, { ...options, target, crdFiles: true });
    const [only, ...others] = new Set(forms.flatMap((form) => (form.isClusterScoped ? [] : [form.namespace])));
    const isSole = others.length === 0 && !forms.some((form) => isNamespace(form) && form.id === only);
    const own = layer.kustomization ? [layerForm(layer.kustomization, options.classes)] : [];
    return { cluster: model.name, layer, namespace: isSole ? only : undefined, forms: [...own, ...forms] };
  });
  return withCalls(units);
}

/** The document that a form comes from, if it can be made apart from the rest of its layer. */
function documentOf(form: Form, { forms, namespace }: Unit): string | undefined {
  // A function's objects get their namespace from its scope.
  const hasScope = [undefined, namespace].includes(form.namespace) || namespaceOf(form, forms) !== undefined;
  const isApart = hasScope && ['typed', 'generic', 'files'].includes(form.is) && !isNamespace(form) && !form.isHashed;
  const source = isApart ? sourceOf(form.objects[0].written) : undefined;
  const key = source?.document()?.key;
  return key && !forms.some((other) => mentions(form, other)) ? `${source.file} ${key}` : undefined;
}

/** Where a cluster takes a folder more than once, as it does a component or a base, each use becomes a call. */
function withCalls(units: readonly Unit[]): Unit[] {
  const documents = new Map(units.flatMap((unit) => unit.forms.map((form) => [form, documentOf(form, unit)])));
  // One object that two layers apply is a fault, and no use of a base.
  const distinct = uniqueBy(documents.keys(), ({ objects }) => formatId(objects[0].id));
  const uses = groupBy(distinct, (form) => documents.get(form));
  const isRepeated = (form: Form): boolean => Boolean(documents.get(form) && uses.get(documents.get(form))?.[1]);
  const folderOf = ({ objects }: Form): string => posix.dirname(sourceOf(objects[0].written)?.file ?? '');
  // A waiver in a function counts for all its callers.
  const componentOf = (form: Form): string => [folderOf(form), ...form.objects[0].waivers.keys()].join('\n');
  return units.map((unit) => {
    // One layer may take a base several times, too.
    const copies = groupBy(unit.forms, (form) => `${form.namespace} ${documents.get(form)}`);
    const copyOf = (form: Form) => copies.get(`${form.namespace} ${documents.get(form)}`)?.indexOf(form);
    const calls = groupBy(unit.forms, (form) =>
      isRepeated(form) ? [form.namespace, copyOf(form), componentOf(form)].join() : form,
    );
    const forms = [...calls.values()].map((used): Form => {
      if (!isRepeated(used[0])) return used[0];
      const callee = { ...unit, component: folderOf(used[0]), forms: used };
      return { ...used[0], is: 'call', id: componentOf(used[0]), misfits: [], callee };
    });
    return { ...unit, forms };
  });
}
