import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { FluxcdkError } from '../../core/errors';
import { emptyObject, formatField, isObject, objectAt, setKey, type JsonObject, type JsonValue } from '../../core/json';
import type { ImageMarker } from '../../core/manifest';
import { unwritableValue } from '../../analysis/rules/synth';
import { internalsOf, operationsOf, rawMetadataOf, withOthers } from './internals';
import { holdsMarkedImage, mapStrings, settleLiterals, unmarkImage } from './marks';
import { isOurs } from './own-type';
import { applyPatches } from './patch';
import { renderReference } from './render-reference';
import { Resolver, type RenderProblem } from './resolve';

export interface Rendered {
  readonly body: JsonObject;
  readonly markers: readonly ImageMarker[];
  /** Whether `body` may still need `settleLiterals`. */
  readonly hasLiterals: boolean;
  /** Whether `body` may hold a null. */
  readonly hasNulls: boolean;
  readonly problems: readonly RenderProblem[];
}

const PLAIN = Symbol.for('fluxcdk.rendersPlainly');

/** Says that this class's `toJson` does no more than `render`, so synth may go past it. */
export function rendersPlainly(prototype: { toJson: () => unknown }): void {
  Object.assign(prototype.toJson, { [PLAIN]: true });
}

/** Whether the object's class has its own idea of what is written, as those of `cdk8s import` have. */
export function hasOwnRendering(object: { toJson: () => unknown }): boolean {
  return object.toJson !== ApiObject.prototype.toJson && !(PLAIN in object.toJson);
}

/** The object as plain data, from what its constructor was given. If it `shares` parts with that, never change it. */
export function render(object: ApiObject, shares = false): Rendered {
  const { props, patches } = internalsOf(object);
  const resolver = new Resolver(object, {
    renderReference: (reference, field, problems) => renderReference(object, reference, field, problems),
    shares: shares && patches.length === 0,
  });
  const { apiVersion, kind } = props;
  let body = resolver.at([], withOthers({ apiVersion, kind, metadata: rawMetadataOf(object) }, props)) as JsonObject;
  body.metadata = withoutEmpty(objectAt(body, 'metadata') ?? {}, isOurs(object) ? props.metadata : undefined);
  checkMap(props.metadata?.labels, 'labels', resolver);
  checkMap(props.metadata?.annotations, 'annotations', resolver);
  if (patches.length > 0) body = applyPatches(body, operationsOf(object), resolver);
  return finish(body, resolver);
}

/** Checks what a class's own `toJson` gave, as `render` would. */
export function renderResult(object: IConstruct, result: unknown): Rendered {
  const resolver = new Resolver(object, { resolved: true });
  const body = resolver.at([], result);
  if (isObject(body)) return finish(body, resolver);
  throw new FluxcdkError(`The toJson() of ${object.node.path} gave no object.`);
}

let keepsMarks: ApiObject | undefined;

/** An object's own `toJson`. If that calls ours, literals and placeholders stay marked, for its layer to settle. */
export function ownJsonOf(object: ApiObject): unknown {
  const outer = keepsMarks;
  keepsMarks = object;
  try {
    return object.toJson();
  } finally {
    keepsMarks = outer;
  }
}

export function renderOrThrow(object: ApiObject): JsonObject {
  const { body, problems, hasLiterals } = render(object);
  if (problems.length === 0) return hasLiterals && object !== keepsMarks ? settleLiterals(body, false) : body;
  const lines = problems.map(({ field, message, hint }) =>
    `  ${formatField(field)}: ${message} ${hint ?? ''}`.trimEnd(),
  );
  throw new FluxcdkError(`${object.node.path} cannot be written:\n${lines.join('\n')}`);
}

/** cdk8s spreads these at once, which leaves nothing of a `Map`, and numbers the parts of a string or a list. */
function checkMap(given: unknown, key: string, { problems }: Resolver): void {
  if (!given || (typeof given === 'object' && !(Symbol.iterator in given))) return;
  if (Array.isArray(given) && given.length === 0) return;
  problems.push({
    rule: unwritableValue,
    field: ['metadata', key],
    message: `The ${key} have to be a plain object.`,
  });
}

/** cdk8s fills in empty labels, annotations and so on for every object. Only those that were given stay. */
function withoutEmpty(metadata: JsonObject, given: object = {}): JsonObject {
  const kept = emptyObject();
  for (const key of Object.keys(metadata)) {
    const value = metadata[key] as JsonValue;
    const original: unknown = (given as Record<string, unknown>)[key];
    if (typeof value !== 'object' || value === null || Object.keys(value).length > 0) setKey(kept, key, value);
    else if (original !== undefined) setKey(kept, key, original === null ? null : value);
  }
  return kept;
}

function finish(body: JsonObject, { problems, sawMark, sawNull: hasNulls }: Resolver): Rendered {
  const markers: ImageMarker[] = [];
  if (!sawMark) return { body, markers, hasLiterals: false, hasNulls, problems };
  const unmarked = mapStrings(body, (text, field) => {
    if (!holdsMarkedImage(text)) return text;
    const marked = unmarkImage(text);
    if (marked) markers.push({ field, ...marked.marker });
    else {
      const message = "An ImagePolicy's value is part of a longer text here, but Flux can only replace a whole field.";
      problems.push({ rule: unwritableValue, field, message, hint: 'Use policy.image() for the whole reference.' });
    }
    return marked?.value ?? '';
  });
  return { body: unmarked, markers, hasLiterals: true, hasNulls, problems };
}
