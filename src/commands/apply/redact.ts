import { HIDDEN } from '../../core/credentials';
import { SECRET, isKind } from '../../core/identity';
import type { Manifest } from '../../core/manifest';
import { hideValues, secretValues } from '../../core/secret-values';

/** Where Go prints a value, or a piece of one, in a form of its own. */
const ECHOES = /(?<=\bgot )[^\n]*|(?<=\binvalid character )'.+?'|(?<=\bcannot unmarshal number )(?!into )\S+/g;

/** A message from the server about these objects, without the values of the Secrets among them. */
export function redact(message: string, objects: readonly Manifest[]): string {
  const secrets = objects.filter(({ id }) => isKind(id, SECRET));
  // A value often equals the namespace's name. Masking that would give the value away, and hide the cause.
  if (secrets.length === 0 || /^namespaces "[a-z0-9-]+" not found$/.test(message)) return message;
  return hideValues(
    message.replace(ECHOES, HIDDEN),
    secrets.flatMap(({ body }) => secretValues(body)),
  );
}
