import type { ApiObject, Chart } from 'cdk8s';
import type { Finding } from '../../core/finding';
import { error, fileFinding, findingsOf, warning } from '../../core/rule';
import { droppedNamespace, droppedValue, generatedName, keptNull, unwritableValue } from '../../analysis/rules/synth';
import { isObject, isWithin, valueAt, type FieldPath } from '../../core/json';
import { isUnknown, type Manifest } from '../../core/manifest';
import { describeInstance, isPlain, isWrapper } from '../resource/instances';
import { internalsOf, operationsOf } from '../resource/internals';
import { isApiObject, isOurs } from '../resource/own-type';
import { fieldOfPointer } from '../resource/patch';
import { hasOwnRendering } from '../resource/render';
import { isBuiltIn } from '../../analysis/facts/kinds';
import type { Draft } from './draft';

/** Finds values that cannot be written, and where a construct from another library loses one or has an unstable name. */
export function* checkDraft(draft: Draft, isInCluster: boolean): Iterable<Finding> {
  const { object, manifest, droppedNamespace: namespace } = draft;
  for (const { rule, message, ...details } of draft.problems)
    yield* findingsOf([error(manifest, message, details)], rule);
  if (isOurs(object) || !isApiObject(object)) return;
  if (hasOwnRendering(object) && !draft.isItem) yield* checkDroppedValues(object, manifest);

  if (isInCluster) {
    if (internalsOf(object).props.metadata?.name || manifest.id.name !== object.name) return;
    const message = "Its name comes from the construct's path, so moving the construct makes Flux delete the object.";
    yield* findingsOf([warning(manifest, message, { hint: 'Set metadata.name.' })], generatedName);
    return;
  }

  // Outside a cluster FluxApp stands in for cdk8s's App, where these two differences can change what is live.
  if (namespace !== undefined) {
    const message = `Its kind is cluster-scoped, so the namespace ${namespace} that cdk8s would write is left off.`;
    yield* findingsOf([warning(manifest, message, { field: ['metadata', 'namespace'] })], droppedNamespace);
  }
  if (!draft.hasNulls || hasOwnRendering(object)) return;
  const patched = operationsOf(object).map(({ path }) => fieldOfPointer(path));
  for (const field of nullsIn(manifest.body)) {
    if (isUnknown(manifest, field) || patched.some((path) => isWithin(field, path))) continue;
    const message =
      'This null is written, where cdk8s would drop it. In Helm values, it removes the default of the chart.';
    yield* findingsOf([warning(manifest, message, { field, hint: 'To write nothing, give `undefined`.' })], keptNull);
  }
}

export function checkOverride(chart: Chart): Finding {
  return fileFinding(
    droppedValue,
    `${chart.constructor.name} overrides toJson(), which synth does not call inside a Cluster. What it changes is not written.`,
    { construct: chart.node.path, hint: 'Make the change with a JSON patch, or in the toJson() of the objects.' },
  );
}

/** The classes of `cdk8s import` write only the fields that they know, and never a null. */
function* checkDroppedValues(object: ApiObject, manifest: Manifest): Iterable<Finding> {
  const operations = operationsOf(object);
  const touched = operations.map((operation) =>
    fieldOfPointer(operation.op === 'move' ? operation.from : operation.path),
  );
  const isPatchedAfter = (field: FieldPath, index: number): boolean =>
    touched
      .slice(index + 1)
      .some((path) => isWithin(field, typeof path.at(-1) === 'number' ? path.slice(0, -1) : path));
  const patched = operations.flatMap((operation, index) => {
    const field = fieldOfPointer(operation.path);
    const setsNothing =
      ['test', 'remove'].includes(operation.op) || ('value' in operation && operation.value === undefined);
    return setsNothing || field.includes('-') || isPatchedAfter(field, index) ? [] : [field];
  });
  const { metadata: _, ...props } = internalsOf(object).props;
  for (const [field, instance] of find(props, isCollapsed)) {
    const message = `${describeInstance(instance as object)} would be cut down to its \`value\` by cdk8s.`;
    yield* findingsOf([error(manifest, message, { field, hint: 'Give a plain object.' })], unwritableValue);
  }
  const nulls = nullsIn(props).filter((field) => !isPatchedAfter(field, -1));
  for (const field of [...nulls, ...patched]) {
    if (valueAt(manifest.body, ...field) !== undefined || isUnknown(manifest, field)) continue;
    const message = `Its class, ${object.constructor.name}, drops this value.`;
    const hint = "Use the class that `fluxcdk import` or 'fluxcdk/k8s' has for this kind.";
    // To a built-in kind, a null is the same as no value.
    const isLost = patched.includes(field) || !isBuiltIn(manifest.id);
    yield* findingsOf([(isLost ? error : warning)(manifest, message, { field, hint })], droppedValue);
  }
}

/** cdk8s takes each instance with a `value` for one of its unions. */
function isCollapsed(item: object | null): boolean {
  if (item === null || isPlain(item) || 'resolve' in item || !('value' in item) || isWrapper(item)) return false;
  return ['string', 'number'].includes(typeof item.value) && Object.keys(item).length > 1;
}

/** The map entries that are null. cdk8s keeps a null in a list. */
function nullsIn(root: unknown): FieldPath[] {
  return find(root, (item, key) => item === null && typeof key === 'string').map(([field]) => field);
}

function find(root: unknown, test: (item: object | null, key: string | number) => boolean): [FieldPath, unknown][] {
  const found: [FieldPath, unknown][] = [];
  const path: (string | number)[] = [];
  const visit = (value: unknown): void => {
    if (!Array.isArray(value) && !(isObject(value) && isPlain(value))) return;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const item: unknown = (value as Record<string | number, unknown>)[key];
      if (typeof item !== 'object') continue;
      path.push(key);
      if (test(item, key)) found.push([[...path], item]);
      else visit(item);
      path.pop();
    }
  };
  visit(root);
  return found;
}
