import { formatKind, type GroupKind } from '../../core/identity';
import { isObject, type FieldPath, type JsonObject } from '../../core/json';
import type { Outcome, ReferenceField, ReferenceTable } from '../../core/reference-field';
import { isFluxGroup } from '../../flux/api-versions';
import { bundledKinds } from '../../kubernetes/bundled';
import { didYouMean } from '../../kubernetes/suggest';

/** Checked access to the settings file. */
interface Fields {
  map(field: FieldPath): JsonObject;
  text(field: FieldPath): string | undefined;
  texts(field: FieldPath): string[];
  fail(field: FieldPath, problem: string, hint?: string): never;
}

const SETTING = ['fluxcdk', 'references'];
const OUTCOMES: readonly Outcome[] = ['refused', 'unready', 'broken'];
const STEP = /^[A-Za-z_][\w-]*(?:\[\])?$/;

/** The setting `fluxcdk.references`: for each kind, the paths to the names that it holds, and what those name. */
export function readReferences(fields: Fields): ReferenceTable {
  const table = new Map<string, ReferenceField[]>();
  for (const key of Object.keys(fields.map(SETTING))) {
    const place = [...SETTING, key];
    const kind = kindAt(fields, place, key);
    if (isFluxGroup(kind.group)) fields.fail(place, "is one of Flux's kinds, whose references are known.");
    table.set(
      formatKind(kind),
      Object.keys(fields.map(place)).map((path) => fieldAt(fields, place, path)),
    );
  }
  return table;
}

function kindAt(fields: Fields, place: FieldPath, text: string): GroupKind {
  const [, kind, group = ''] = /^([A-Z][A-Za-z0-9]*)(?:\.([a-z0-9.-]+))?$/.exec(text) ?? [];
  const example = 'Write it as Kind.group, such as Widget.example.com, Deployment.apps or Secret.';
  if (kind === undefined) return fields.fail(place, `does not name a kind: ${JSON.stringify(text)}.`, example);
  // The group of a CRD has a dot.
  const builtIn = group.includes('.') ? undefined : bundledKinds().map(formatKind);
  if (builtIn?.includes(text) === false) {
    const meant = builtIn.find((other) => other.startsWith(`${kind}.`));
    const hint = meant ? `Did you mean "${meant}"?` : didYouMean(text, builtIn);
    fields.fail(place, `names ${text}, which Kubernetes does not have.`, hint ?? example);
  }
  return { group, kind };
}

function fieldAt(fields: Fields, parent: FieldPath, key: string): ReferenceField {
  const place = [...parent, key];
  const steps = key.split('.');
  if (!steps.every((step) => STEP.test(step)))
    fields.fail(place, 'is not the path of a field.', 'Write it like spec.secretName or spec.backends[].name.');
  const path = steps.flatMap((step) => (step.endsWith('[]') ? [step.slice(0, -2), '*'] : step));

  const entry = fields.map(parent)[key];
  const options = isObject(entry) ? entry : undefined;
  for (const name of Object.keys(options ?? {}))
    if (name !== 'to' && name !== 'missing')
      fields.fail([...place, name], 'is not a setting.', 'There are: to, missing.');
  const to = options ? [...place, 'to'] : place;
  const names = Array.isArray(options ? options.to : entry) ? fields.texts(to) : [fields.text(to) ?? []].flat();
  if (names.length === 0) fields.fail(to, 'must say which kind the field names.');
  const targets = names.map((name) => kindAt(fields, to, name));

  const given = (options && fields.text([...place, 'missing'])) ?? 'broken';
  const missing = OUTCOMES.find((outcome) => outcome === given);
  if (!missing) fields.fail([...place, 'missing'], 'must be refused, unready or broken.', didYouMean(given, OUTCOMES));

  const common = { targets, missing, ordered: missing !== 'broken' };
  if (path.length > 2 && path.at(-1) === 'name')
    return { ...common, path: path.slice(0, -1), shape: targets.length > 1 ? 'kind' : 'name', namespace: 'free' };
  if (targets.length > 1) fields.fail(to, 'can list several kinds only if the path ends in .name, beside a kind.');
  return { ...common, path, shape: 'string', namespace: 'own' };
}
