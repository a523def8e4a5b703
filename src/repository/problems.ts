import { wordsOf, type Finding, type Severity } from '../core/finding';
import type { Unseen } from '../core/fleet';
import type { FieldPath } from '../core/json';
import type { Origin } from '../core/origin';

/** What the reader itself can find. */
export const READER_RULES = [
  { id: 'build-failed', summary: "Flux cannot build a Kustomization's folder, so it applies none of it." },
  { id: 'build-limit', summary: "A folder's overlays stand for too many objects, or lie too deep, to be built." },
  { id: 'ignored-setting', summary: 'A kustomization file has a key that Flux drops without a word.' },
  { id: 'entry-mismatch', summary: "A cluster's own Kustomization syncs another path than the entry that holds it." },
] as const;

export type ReaderRule = (typeof READER_RULES)[number]['id'];

/** Something unseen, before it is known which layer it belongs to. */
export type Blank = Omit<Unseen, 'layer'>;

/** The origin of one field of a document. */
export function originOfField(origin: Origin, field: FieldPath): Origin {
  return { locate: (inner = []) => origin.locate([...field, ...inner]) };
}

export function findingAt(
  origin: Origin,
  rule: ReaderRule,
  severity: Severity,
  message: string,
  hint?: string,
): Finding {
  return { rule, severity, ...wordsOf(message, hint), ...origin.locate() };
}

export function buildFailure(origin: Origin, message: string, hint?: string): Finding {
  return findingAt(origin, 'build-failed', 'error', message, hint);
}
