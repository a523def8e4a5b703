import type { Finding } from '../../../core/finding';
import { CRD } from '../../../core/identity';
import { formatField, listAt, valueAt } from '../../../core/json';
import type { KindDefinition } from '../../../core/kind';
import { definitionOfCrd } from '../../../kubernetes/crd';
import type { ReadManifests } from '../../../core/yaml/manifests';
import { fileFinding } from '../../../core/rule';
import { brokenCrd } from '../../../analysis/rules/commands';
import { notAManifest } from '../../../core/yaml/rules';

export interface FoundKinds {
  readonly kinds: KindDefinition[];
  /** An error means that a kind may be missing, so the import has to fail. */
  readonly findings: Finding[];
}

/** The kinds that the CRDs among some documents define. */
export function kindsIn({ manifests, findings: unread }: ReadManifests): FoundKinds {
  const kinds: KindDefinition[] = [];
  const findings = unread.filter(({ rule }) => rule !== notAManifest.id);
  const crds = manifests
    .filter(({ id }) => id.kind === CRD.kind && (id.group === CRD.group || !id.group.includes('.')))
    .map((crd) => ({ ...crd, ...definitionOfCrd(crd.body) }));
  const whole = new Set(crds.flatMap(({ id, definition }) => (definition?.versions.length ? id.name : [])));
  for (const { id, body, origin, definition, warnings } of crds) {
    const isUsable = definition !== undefined && definition.versions.length > 0;
    if (isUsable) kinds.push(definition);
    const versions = listAt(body, 'spec', 'versions');
    const isRetired = definition && versions.length > 0 && versions.every((one) => valueAt(one, 'served') === false);
    // kubebuilder keeps patches beside the CRDs that they change.
    const isPatch = !definition && id.name !== '' && whole.has(id.name) && !valueAt(body, 'spec', 'names');
    for (const { field, message } of isPatch ? [] : warnings) {
      const severity = isUsable || isRetired ? 'warning' : 'error';
      const place = { ...origin.locate(field), field: formatField(field), object: id };
      findings.push(
        fileFinding(brokenCrd, isRetired ? `${message} It is not imported.` : message, { severity, ...place }),
      );
    }
  }
  return { kinds, findings };
}
