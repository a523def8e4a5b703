import type { ObjectId } from './identity';
import { objectAt, type JsonObject } from './json';
import type { Manifest, ObjectSelection, Waiver } from './manifest';

/** The annotation `waive.fluxcdk/<rule>: <reason>` waives a rule for an object that is written as YAML. */
export const WAIVER_PREFIX = 'waive.fluxcdk/';

/** Every waiver that an object's annotations ask for. A reason that is missing or no text becomes `''`. */
export function requestedWaivers(body: JsonObject): Waiver[] {
  const annotations = objectAt(body, 'metadata', 'annotations');
  if (!annotations) return [];
  return Object.entries(annotations)
    .filter(([key]) => key.startsWith(WAIVER_PREFIX))
    .map(([key, reason]) => ({
      rule: key.slice(WAIVER_PREFIX.length),
      reason: typeof reason === 'string' ? reason.trim() : '',
    }));
}

/** The waivers that count: those of an app, and the annotations that give a reason. */
export function waiversOf({ body, waivers = [] }: Pick<Manifest, 'body' | 'waivers'>): Waiver[] {
  return [...waivers, ...requestedWaivers(body).filter(({ reason }) => reason !== '')];
}

export function isSelected(id: ObjectId, only: ObjectSelection): boolean {
  return (['group', 'kind', 'namespace', 'name'] as const).every((key) => (only[key] ?? id[key]) === id[key]);
}
