import type { Finding, Severity } from '../core/finding';
import type { Unseen } from '../core/fleet';
import type { FieldPath } from '../core/json';
import type { Origin } from '../core/origin';
import { defineRule, fileFinding, type RuleInfo } from '../core/rule';

export const buildFailed = defineRule({
  id: 'build-failed',
  summary: "Flux cannot build a Kustomization's folder, so it applies none of it.",
});
export const buildLimit = defineRule({
  id: 'build-limit',
  summary: "A folder's overlays stand for too many objects, or lie too deep, to be built.",
});
export const ignoredSetting = defineRule({
  id: 'ignored-setting',
  summary: 'A kustomization file has a key that Flux drops without a word.',
});
export const entryMismatch = defineRule({
  id: 'entry-mismatch',
  summary: "A cluster's own Kustomization syncs another path than the entry that holds it.",
});
export const unusedSource = defineRule({
  id: 'unused-source',
  summary: 'A folder is given for a source that no cluster has.',
});
export const notPushed = defineRule({
  id: 'not-pushed',
  summary: 'A layer of an OCI artifact needs a file that `flux push artifact` leaves out by default.',
});

/** What the reader itself can find. */
export const READER_RULES = [buildFailed, buildLimit, ignoredSetting, entryMismatch, unusedSource, notPushed];

/** Something unseen, before it is known which layer it belongs to. */
export type Blank = Omit<Unseen, 'layer'>;

/** The origin of one field of a document. */
export function originOfField(origin: Origin, field: FieldPath): Origin {
  return { locate: (inner = []) => origin.locate([...field, ...inner]) };
}

export function findingAt(origin: Origin, rule: RuleInfo, severity: Severity, message: string, hint?: string): Finding {
  return fileFinding(rule, message, { severity, hint, ...origin.locate() });
}

export function buildFailure(origin: Origin, message: string, hint?: string): Finding {
  return findingAt(origin, buildFailed, 'error', message, hint);
}
