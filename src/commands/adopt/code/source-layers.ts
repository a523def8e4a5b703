import { FLUX_NAMESPACE } from '../../../core/fleet';
import { jsonEquals } from '../../../core/json';
import { isEncrypted } from '../../../core/manifest';
import type { Adopted } from '../plan/model';
import { at, mapOf, named, omit, own, text } from './expression';
import { spelt } from './helm-apps';
import { holdsFor, isPlain, type Line } from './module';
import { firstForm } from './slots';

/** The entry's kustomization file lists `manifests.yaml`, so something has to stay in that. */
const isInManifests = ({ layer, isElsewhere, written }: Adopted): boolean =>
  !layer && !isElsewhere && !isEncrypted(written.body);

/** Writes a Kustomization of another source's files as a Layer, if that makes exactly the same object. */
export function asSourceLayer(line: Line): Line {
  const objects = [...line.slot.forms.values()].map((form) => form.objects[0]);
  const [namespace, ...others] = new Set(objects.map(({ written, id }) => written.id.namespace ?? id.namespace));
  const fits =
    isPlain(line, 'Kustomization') &&
    objects.every(({ isElsewhere, id }) => isElsewhere && id.name !== FLUX_NAMESPACE) &&
    holdsFor(line, (_, layer) => layer?.parent !== undefined || (layer?.objects.some(isInManifests) ?? false)) &&
    holdsFor(
      line,
      ({ path, dependsOn }) => typeof path === 'string' && path === spelt(path) && !jsonEquals(dependsOn, []),
    );
  if (!fits || namespace === undefined || others.length > 0) return line;

  const spec = at(line.props, 'spec');
  const home = namespace === FLUX_NAMESPACE ? undefined : { key: 'namespace', value: text(namespace) };
  const source = at(spec?.value, 'sourceRef');
  line.slot.class = own('Layer');
  const props = mapOf([
    named('metadata', [home, ...omit(at(line.props, 'metadata')?.value, 'namespace')]),
    source && { ...source, key: 'source' },
    at(spec?.value, 'path'),
    { ...spec, key: 'spec', value: mapOf(omit(spec?.value, 'sourceRef', 'path')) },
  ]);
  return { ...line, props, comments: line.comments.filter((each) => each !== firstForm(line.slot).remark) };
}
