import { appliedIdOf } from './identify';
import { markImage } from './marks';
import { Resource } from './resource';

/**
 * Each method gives a value that is written with its marker comment. `initial` stands until Flux commits another
 * value, which synth then keeps. Use the result as a whole field, not inside other text.
 */
export abstract class ImagePolicyResource extends Resource<'image.toolkit.fluxcd.io', 'ImagePolicy'> {
  /** The whole image reference, such as `ghcr.io/org/app:1.0.0`. */
  image(initial: string): string {
    return markImage(initial, appliedIdOf(this));
  }

  /** The image without its tag. */
  imageName(initial: string): string {
    return markImage(initial, appliedIdOf(this), 'name');
  }

  tag(initial: string): string {
    return markImage(initial, appliedIdOf(this), 'tag');
  }

  /** The policy needs a `digestReflectionPolicy` for this. */
  digest(initial: string): string {
    return markImage(initial, appliedIdOf(this), 'digest');
  }
}
