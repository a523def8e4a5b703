import { isTemplate } from '../../flux/substitution';
import { FluxcdkError } from '../../core/errors';
import type { ImageMarker } from '../../core/manifest';
import { markImage, markPlaceholder } from '../resource/marks';

/**
 * A value with an image marker, for an ImagePolicy that is not at hand as a construct. Use it as a whole field.
 * @param policy As in the marker: `namespace:name`, and then `:name`, `:tag` or `:digest` for one part.
 * @example imageMarker('flux-system:podinfo:tag', '6.9.0')
 */
export function imageMarker(policy: string, initial: string): string {
  const [, namespace, name, part] = /^([^:]+):([^:]+)(?::(name|tag|digest))?$/.exec(policy) ?? [];
  if (name === undefined) {
    throw new FluxcdkError(
      `An image marker is 'namespace:policy', with :name, :tag or :digest after it, not '${policy}'.`,
    );
  }
  const id = { group: 'image.toolkit.fluxcd.io', kind: 'ImagePolicy', namespace, name };
  return markImage(initial, id, part as ImageMarker['part']);
}

/**
 * Text that is meant for Flux's substitution, in a field of any type. It declares no variable: the layer's `postBuild`
 * has to define it, unless it has a default. Synth checks the field once the variable is filled in.
 * @example replicas: placeholder('${REPLICAS:=2}')
 */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters
export function placeholder<Value = string>(text: string): Value {
  if (!isTemplate(text)) throw new FluxcdkError(`placeholder() takes text with a \${VARIABLE}, not '${text}'.`);
  return markPlaceholder(text) as Value;
}
