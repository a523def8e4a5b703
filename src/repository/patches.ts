import { FLUX_KINDS } from '../flux/kinds';
import {
  listAt,
  objectAt,
  stepsOfPointer,
  stringAt,
  valueAt,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../core/json';
import type { ImageMarker } from '../core/manifest';
import type { Origin } from '../core/origin';
import { parsePatch } from '../core/yaml/secret-patches';
import type { BuildInputs } from './inputs';
import { resolveEntry } from './paths';

export const PATCH_FIELDS = ['patchesStrategicMerge', 'patches', 'patchesJson6902'];

export interface Patch {
  /** A list for a JSON patch, a map for a strategic merge patch. */
  readonly value: JsonValue;
  readonly target: JsonObject | undefined;
  readonly markers?: readonly ImageMarker[];
  readonly origin: Origin;
}

/** The patches of a build, those of bases first. */
export function patchesOf({ settings, opened }: Pick<BuildInputs, 'settings' | 'opened'>): Patch[] {
  return settings.flatMap(({ folder, body, origin }) =>
    PATCH_FIELDS.flatMap((field) =>
      listAt(body, field).flatMap((entry, index): Patch[] => {
        const target = objectAt(entry, 'target');
        const name = typeof entry === 'string' ? entry : stringAt(entry, 'path');
        const file = name && opened.get(resolveEntry(folder, name) ?? '');
        if (file) {
          const { manifests } = file.objects();
          if (manifests.length === 0) return file.yaml().documents.map((document) => ({ ...document, target }));
          return manifests.map(({ body: value, origin, markers }) => ({ value, origin, markers, target }));
        }
        const inline = { locate: () => origin.locate([field, index, 'patch']) };
        const text = name ?? stringAt(entry, 'patch');
        // Old Flux Kustomizations hold their patches as values, not as text.
        const values = text ? parsePatch(text).documents.map(({ value }) => value) : [valueAt(entry, 'patch') ?? entry];
        return values.map((value) => ({ value, target, origin: inline }));
      }),
    ),
  );
}

/**
 * For its first strategic merge patch kustomize loads Kubernetes' schemas, which takes five times as long as a typical
 * build. They say nothing about Flux's kinds, so a build that merges into those alone can do without.
 */
export function mergesOnlyFluxKinds(inputs: BuildInputs): boolean {
  const isCustom = ({ body }: { body: JsonObject }): boolean =>
    body.openapi !== undefined || body.transformers !== undefined;
  if (inputs.remote.length > 0 || inputs.settings.some(isCustom)) return false;
  const merges = patchesOf(inputs).filter(({ value }) => !Array.isArray(value));
  const kinds = merges.map(({ target, value }) => stringAt(target ?? value, 'kind'));
  return kinds.length > 0 && kinds.every((name) => FLUX_KINDS.some(({ kind }) => kind === name));
}

/** Where a strategic merge patch or a JSON patch sets a field, if `accepts` the value that it gives it. */
export function placeInPatch(
  patch: JsonValue,
  field: FieldPath,
  accepts: (set: JsonValue) => boolean,
): FieldPath | undefined {
  const sets = (value: JsonValue | undefined): boolean => value !== undefined && accepts(value);
  if (!Array.isArray(patch)) return sets(valueAt(patch, ...field)) ? field : undefined;
  for (const [index, operation] of [...patch.entries()].reverse()) {
    const steps = stepsOfPointer(stringAt(operation, 'path'));
    const place = [index, 'value', ...field.slice(steps.length)];
    const isAbove = steps.every((step, i) => i < field.length && (step === '-' || step === String(field[i])));
    if (isAbove && sets(valueAt(patch, ...place))) return place;
  }
  return undefined;
}
