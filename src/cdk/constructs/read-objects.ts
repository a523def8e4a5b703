import type { Construct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import type { Finding } from '../../core/finding';
import type { Manifest } from '../../core/manifest';
import { formatLocation, formatOrigin } from '../../core/origin';
import { addTraits } from '../resource/traits';
import { GenericResource, type GenericResourceProps } from './generic-resource';

/** Makes a construct of each object that was read from YAML. Findings on them point into that YAML. */
export function addObjects(
  scope: Construct,
  { manifests, findings }: { manifests: readonly Manifest[]; findings: readonly Finding[] },
): GenericResource[] {
  const faults = findings
    .filter(({ severity }) => severity === 'error')
    .map(({ file = '', line, message, hint }) =>
      `${formatLocation({ file, line })}: ${message} ${hint ?? ''}`.trimEnd(),
    );
  for (const { id, version, origin } of manifests) {
    if (!version || !id.kind || !id.name)
      faults.push(`${formatOrigin(origin)}: An object needs apiVersion, kind and metadata.name.`);
  }
  if (faults.length > 0) throw new FluxcdkError(faults.join('\n'));

  return manifests.map(({ id, body, origin, markers }) => {
    const constructId = id.namespace === undefined ? id.name : `${id.namespace}/${id.name}`;
    const object = new GenericResource(scope, constructId, body as GenericResourceProps);
    addTraits(object, { markers, origin: { construct: object.node.path, locate: (field) => origin.locate(field) } });
    return object;
  });
}
