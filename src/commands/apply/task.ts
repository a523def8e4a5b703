import type { JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { Change } from './apply-result';
import type { Failure } from '../../kubernetes/client/failure';

/** One object on its way into the cluster. Each step that is done stays done when a later one is retried. */
export interface Task {
  /** Its namespace is settled once the server has told its scope. */
  object: Manifest;
  /** The live object before the apply; `null` if there was none. */
  before?: JsonObject | null;
  /** Whether the server has accepted it. */
  sent?: boolean;
  /** Why it is not done yet, which is the reason it fails if time runs out. */
  obstacle?: string;
  /** How its last try failed, and since when its tries have failed that way. */
  failing?: { readonly nature: Failure['nature']; readonly since: number };
  change?: Change;
}

const CAUSES_SHOWN = 5;

/** The different lines among these, as an indented list that stays short. */
export function listCauses(lines: readonly string[]): string {
  const causes = [...new Set(lines)];
  const more = causes.length - CAUSES_SHOWN;
  const shown = [...causes.slice(0, CAUSES_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])];
  return shown.map((line) => `\n  ${line.replaceAll('\n', '\n  ')}`).join('');
}
