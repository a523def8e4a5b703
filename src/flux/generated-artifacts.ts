import { listAt, valueAt, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';

/** The artifacts of an ArtifactGenerator. With a `pathPattern` there are none until its folders have been read. */
export function artifactsOf({ body, artifacts }: Manifest): readonly JsonValue[] {
  return artifacts ?? (valueAt(body, 'spec', 'pathPattern') ? [] : listAt(body, 'spec', 'artifacts'));
}
