import { ARTIFACT_GENERATOR } from '../../../flux/kinds';
import { referenceFields } from '../../../flux/reference-fields';
import { referencesIn, type Reference } from '../../../flux/references';
import { NAMESPACE, formatId, isKind, type ObjectId } from '../../../core/identity';
import { formatField, objectAt, stringAt, type FieldPath, type JsonObject } from '../../../core/json';
import { hasRemarks, type Expression } from './expression';
import type { Form } from './forms';
import { crossesFiles, isCommon, type Slot, type Unit } from './slots';
import type { Refine } from './values';

/** The identity by which synth names an object in a reference: variables are not filled in there. */
function idOf({ objects: [{ written }], is, namespace, isClusterScoped }: Form, { layer }: Unit): ObjectId {
  const applier = is === 'layer' ? layer?.parent : layer;
  const target = stringAt(applier?.kustomization?.written.body, 'spec', 'targetNamespace');
  if (isKind(written.id, NAMESPACE)) return { ...NAMESPACE, name: target ?? written.id.name };
  return { ...written.id, namespace: isClusterScoped ? undefined : (target ?? namespace) };
}

/** The constructs that one cluster has made so far, and that later ones can therefore refer to. */
export class Links {
  private readonly made = new Map<string, { slot: Slot; form: Form }>();
  private readonly hashed = new Map<string, Slot>();

  add(slot: Slot, form: Form, unit: Unit): void {
    if (!isCommon(slot) || form.is === 'yaml' || form.objects.length > 1) return;
    const { namespace } = form.objects[0].written.id;
    const id = idOf(form.is === 'sops' ? { ...form, isClusterScoped: false, namespace } : form, unit);
    this.made.set(formatId(id), { slot, form });
    if (form.isHashed) this.hashed.set(`${unit.layer?.folder} ${id.namespace} ${id.name}`, slot);
  }

  /** Turns a reference into its construct wherever that is written exactly as the reference was. */
  refiner(from: Slot, form: Form, unit: Unit): Refine {
    const own = idOf(form, unit);
    const { written } = form.objects[0];
    const references = new Map(
      referencesIn({ ...written, id: own }, referenceFields(own)).map((each) => [formatField(each.field), each]),
    );
    const patched = form.misfits.map(formatField);
    const place = `${(form.is === 'layer' ? unit.layer?.parent : unit.layer)?.folder} ${own.namespace}`;
    // Another module's construct becomes a parameter, which each cluster has to be able to give.
    const isInReach = ({ module }: Slot): boolean => module === from.module || isCommon(from);
    return (field, given) => {
      const generated = given.is === 'scalar' && this.hashed.get(`${place} ${given.value}`);
      if (generated && isInReach(generated))
        return { is: 'link', type: 'string', target: generated, plain: given, needsRef: false, isName: true };
      const reference = references.size > 0 ? references.get(formatField(field)) : undefined;
      if (!reference) return given;
      // The type of a reference is a union, which has no fields to index.
      const plain: Expression = given.is === 'map' ? { ...given, isWhole: true } : given;
      // Only the references of Flux's own kinds become constructs.
      if (reference.reference.missing) return plain;
      const found = this.made.get(formatId(reference.target));
      const isPatched = patched.some((other) => other.startsWith(formatField(field)));
      if (
        !found ||
        isPatched ||
        !isInReach(found.slot) ||
        (found.slot.module !== from.module && !crossesFiles(reference.reference))
      )
        return plain;

      const link = {
        is: 'link',
        type: form.is === 'generic' ? 'unknown' : undefined,
        target: found.slot,
        plain,
        needsRef: needsRef(form, found.form, field),
      } as const;
      if (plain.is !== 'map') return plain.is === 'scalar' && reference.reference.namespace !== 'none' ? link : plain;
      const rendered = renderedFor(reference, own, found.form);
      const value = objectAt(written.body, ...field) ?? {};
      if (['apiVersion', 'kind', 'name', 'namespace'].some((key) => value[key] !== rendered[key])) return plain;
      if (isKind(own, ARTIFACT_GENERATOR) && value.alias === undefined) return plain;
      const entries = plain.entries.filter(({ key = '' }) => value[key] !== rendered[key]);
      if (plain.entries.some(hasRemarks)) return plain;
      return entries.length > 0 ? { ...link, fields: { is: 'map', entries } } : link;
    };
  }
}

function needsRef(from: Form, to: Form, field: FieldPath): boolean {
  // To a layer, any other bare construct in `dependsOn` is only a wish for what is inferred.
  return (
    to.is === 'generic' || to.is === 'sops' || (from.is === 'layer' && to.is !== 'layer' && field[1] === 'dependsOn')
  );
}

function renderedFor({ reference, target }: Reference, own: ObjectId, form: Form): Partial<JsonObject> {
  const crosses = ['lock', 'free'].includes(reference.namespace) && target.namespace !== own.namespace;
  const apiVersion = form.is === 'layer' ? `${target.group}/v1` : form.objects[0].written.body.apiVersion;
  return {
    alias: isKind(own, ARTIFACT_GENERATOR) ? target.name : undefined,
    apiVersion: reference.shape === 'versioned' ? apiVersion : undefined,
    kind: reference.shape === 'name' ? undefined : target.kind,
    name: target.name,
    namespace: crosses || reference.namespace === 'explicit' ? target.namespace : undefined,
  };
}
