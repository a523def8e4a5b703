import { isKind } from '../../core/identity';
import { listAt, objectAt, stringAt, type FieldPath } from '../../core/json';
import type { Schema } from '../../core/kind';
import { isEncrypted, isUnknown, type Manifest } from '../../core/manifest';
import { bundledKinds } from '../../kubernetes/bundled';
import { refusedByKind } from '../../kubernetes/updates/built-in';
import type { Refusal } from '../../kubernetes/updates/refusal';
import { comparableBody } from './secrets';

const DATA = new Set(['data', 'stringData', 'binaryData']);

function fluxSchemaOf({ id, version }: Manifest): Schema | undefined {
  const definition = bundledKinds().find((kind) => !kind.builtIn && isKind(id, kind));
  return definition?.versions.find(({ name }) => name === version)?.schema();
}

/** The changes from one version of an object to the next that the API server refuses. */
export function refusedChanges(live: Manifest, next: Manifest, crd: Manifest | undefined): Refusal[] {
  const [before, after] = [comparableBody(live, next), comparableBody(next, live)];
  const refusals = refusedByKind(next.id, before, after);
  const version = listAt(crd?.body, 'spec', 'versions').find((entry) => stringAt(entry, 'name') === next.version);
  const schema = objectAt(version, 'schema', 'openAPIV3Schema') ?? fluxSchemaOf(next);
  if (schema) {
    // CEL is slow to load.
    const { refusedBySchema } =
      require('../../kubernetes/updates/custom') as typeof import('../../kubernetes/updates/custom');
    refusals.push(...refusedBySchema(schema, before, after));
  }
  // The server or a webhook may rewrite the live object for the new version.
  const isConverted =
    live.version !== next.version && (!crd || stringAt(crd.body, 'spec', 'conversion', 'strategy') === 'Webhook');
  // Other ciphertext, or another variable, may stand for the same value.
  const isHidden = (field: FieldPath) =>
    [live, next].some((side) => (isEncrypted(side.body) && DATA.has(String(field[0]))) || isUnknown(side, field));
  return refusals.map((refusal) => (isConverted || isHidden(refusal.field) ? { ...refusal, certain: false } : refusal));
}
