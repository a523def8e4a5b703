import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import {
  isObject,
  listAt,
  objectAt,
  stringAt,
  valueAt,
  withValue,
  withoutValue,
  type JsonObject,
} from '../../core/json';
import type { KindDefinition } from '../../core/kind';
import { manifestOf, withBody, type Manifest } from '../../core/manifest';
import type { Origin } from '../../core/origin';
import { causeOfFailure, internalsOf, operationsOf } from '../resource/internals';
import { settleLiterals } from '../resource/marks';
import { isApiObject } from '../resource/own-type';
import { provisionOf } from '../resource/provided';
import { hasOwnRendering, ownJsonOf, render, renderResult, type Rendered } from '../resource/render';
import type { RenderProblem } from '../resource/resolve';
import { traitsOf } from '../resource/traits';
import { catalogFor, type Catalog } from '../../kubernetes/catalog';
import { PRUNE_ANNOTATION } from '../../flux/retention';
import { unwritableValue } from '../../analysis/rules/synth';
import type { DeclaredOrder } from './declared';
import type { Dependency, Entry } from './walk';

/** An object on its way from construct to manifest. */
export interface Draft {
  /** An ApiObject, or the chart whose own `toJson` made the object up. */
  readonly object: IConstruct;
  manifest: Manifest;
  readonly dependencies: readonly Dependency[];
  hasLiterals: boolean;
  readonly hasNulls: boolean;
  readonly problems: RenderProblem[];
  /** Whether `object` is a List that holds it. */
  readonly isItem?: boolean;
  /** The namespace that it was given although its kind has none. */
  droppedNamespace?: string;
}

export function draftsOf(entries: readonly Entry[], order: DeclaredOrder): Draft[] {
  return entries.flatMap((entry) => {
    const { object } = entry;
    const origin = traitsOf(object).origin ?? { construct: object.node.path, locate: () => undefined };
    const whole = renderAny(object);
    return unlisted(whole).map((rendered) => {
      if (rendered === whole) return draftOf(entry, whole, origin, order);
      // Objects are told apart by their origins.
      const own = { construct: origin.construct, locate: () => origin.locate() };
      return { ...draftOf(entry, rendered, own, order), isItem: true };
    });
  });
}

/**
 * A `List`, as Helm charts and `kubectl get` make them, stands for its items: that is what gets applied. cdk8s gives
 * the chart's namespace and labels to the List, so the items take them from there.
 */
function unlisted(list: Rendered): Rendered[] {
  const items = list.problems.length === 0 ? itemsOf(list.body) : undefined;
  if (!items) return [list];
  const [namespace, labels] = [stringAt(list.body, 'metadata', 'namespace'), objectAt(list.body, 'metadata', 'labels')];
  return items.flatMap((body, index) => {
    if (namespace && !valueAt(body, 'metadata', 'namespace'))
      body = withValue(body, ['metadata', 'namespace'], namespace);
    const own = valueAt(body, 'metadata', 'labels') ?? {};
    if (labels && isObject(own)) body = withValue(body, ['metadata', 'labels'], { ...labels, ...own });
    const markers = list.markers
      .filter(({ field }) => field[0] === 'items' && field[1] === index)
      .map((marker) => ({ ...marker, field: marker.field.slice(2) }));
    return unlisted({ ...list, body, markers });
  });
}

function itemsOf({ kind, items }: JsonObject): JsonObject[] | undefined {
  if (typeof kind !== 'string' || !kind.endsWith('List')) return undefined;
  if (!Array.isArray(items)) return kind === 'List' && (items ?? null) === null ? [] : undefined;
  const objects = items.filter((item): item is JsonObject => isObject(item) && stringAt(item, 'kind') !== undefined);
  return objects.length === items.length ? objects : undefined;
}

function draftOf({ object, inherited }: Entry, rendered: Rendered, origin: Origin, order: DeclaredOrder): Draft {
  const traits = traitsOf(object);
  const problems = [...rendered.problems];
  let { body } = rendered;
  if (inherited.retained && traits.copiedIn) {
    const message = 'retain() cannot mark an encrypted file, which is copied as it is.';
    const hint = `Add the annotation ${PRUNE_ANNOTATION}: disabled with \`sops edit\`.`;
    problems.push({ rule: unwritableValue, field: [], message, hint });
  } else if (traits.copiedIn && internalsOf(object).patches.length > 0) {
    const message = 'A JSON patch cannot change an encrypted file, which is copied as it is.';
    problems.push({ rule: unwritableValue, field: [], message, hint: 'Change it with `sops edit`.' });
  } else if (inherited.retained) body = withValue(body, ['metadata', 'annotations', PRUNE_ANNOTATION], 'disabled');

  const markers = traits.markers?.length ? [...traits.markers, ...rendered.markers] : rendered.markers;
  const { id, key, version } = manifestOf(body, origin);
  const manifest: Manifest = {
    id,
    key,
    version,
    body,
    origin,
    waivers: inherited.waivers.length > 0 ? inherited.waivers : undefined,
    provides: traits.provides?.length ? traits.provides.map(provisionOf) : undefined,
    after: order.after(object, inherited.dependencies),
    markers: markers.length > 0 ? markers : undefined,
    chartValues: traits.chartValues,
    // What stands in for a value that could not be written must not be blamed a second time.
    unknown: problems.length > 0 ? problems.map(({ field }) => field) : undefined,
  };
  const { hasLiterals, hasNulls } = rendered;
  return { object, manifest, dependencies: inherited.dependencies, hasLiterals, hasNulls, problems };
}

function renderAny(object: ApiObject): Rendered {
  if (!hasOwnRendering(object)) return render(object, true);
  let rendered: Rendered;
  try {
    rendered = renderResult(object, ownJsonOf(object));
  } catch (error) {
    const cause = causeOfFailure(error);
    if (cause === undefined) throw error;
    const { apiVersion, kind, name, metadata } = object;
    const hint = internalsOf(object).patches.length > 0 ? 'Check the paths of its JSON patches.' : undefined;
    const problem = { rule: unwritableValue, field: [], message: `cdk8s cannot write it: ${cause}`, hint } as const;
    const head = renderResult(object, { apiVersion, kind, metadata: { name, namespace: metadata.namespace } });
    return { ...head, problems: [problem] };
  }
  // A subclass of ours has its markers taken off by the `super.toJson()` that it calls.
  return rendered.markers.length > 0 || !('group' in object)
    ? rendered
    : { ...rendered, markers: render(object).markers };
}

export function change(draft: Draft, body: JsonObject): void {
  draft.manifest = withBody(draft.manifest, body);
}

export function addPatches(kustomization: Draft, patches: readonly JsonObject[]): void {
  const [{ body }, field] = [kustomization.manifest, ['spec', 'patches']];
  if (patches.length > 0) change(kustomization, withValue(body, field, [...listAt(body, ...field), ...patches]));
}

/** Drops the namespace of what has none. Only a kind's definition says so, so this takes all CRDs, and gives the kinds. */
export function settleScopes(drafts: readonly Draft[], imported: readonly KindDefinition[]): Catalog {
  const objects = drafts.map(({ manifest }) => manifest);
  const catalog = catalogFor(objects, { imported });
  for (const draft of drafts) {
    const { id, body } = draft.manifest;
    if (id.namespace === undefined || catalog.get(id)?.scope !== 'Cluster' || traitsOf(draft.object).copiedIn) continue;
    // A patch that sets the namespace can only be meant.
    const patches = isApiObject(draft.object) && !draft.isItem ? operationsOf(draft.object) : [];
    if (patches.some(({ path }) => path === '/metadata/namespace')) continue;
    if (!draft.isItem) draft.droppedNamespace = id.namespace;
    change(draft, withoutValue(body, ['metadata', 'namespace']));
  }
  return catalog;
}

export function settle(draft: Draft, substituted: boolean): void {
  if (draft.hasLiterals) change(draft, settleLiterals(draft.manifest.body, substituted));
}
