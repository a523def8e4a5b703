import { hideCredentials } from './credentials';
import type { ObjectId } from './identity';

/** An error is certain to fail, or to lose or expose data. A doubt is a warning. */
export type Severity = 'error' | 'warning';

declare const MADE: unique symbol;

/** One thing that is wrong, as plain data: this is also the shape that `--format json` prints. */
export interface Finding {
  /** @internal Only a type. It keeps a finding from being written out with an id that no declared rule has. */
  readonly [MADE]: true;
  readonly rule: string;
  readonly severity: Severity;
  /** What is wrong and why. It may have several lines, and never holds a Secret's value. */
  readonly message: string;
  /** What it has in common with other findings of its rule. Reports give those as one, in these words. */
  readonly summary?: string;
  /** How to fix it. */
  readonly hint?: string;
  readonly file?: string;
  readonly line?: number;
  readonly field?: string;
  readonly object?: ObjectId;
  /** The HelmRelease whose chart holds `object`. */
  readonly release?: ObjectId;
  /** Further objects that the same cause affects, each with its place. */
  readonly others?: readonly (ObjectId &
    Pick<Finding, 'file' | 'line' | 'field' | 'layer' | 'release' | 'construct'>)[];
  readonly cluster?: string;
  readonly layer?: string;
  /** The object's path in the construct tree. */
  readonly construct?: string;
  /** It is about the loss of something that holds data, so no report leaves it out. */
  readonly losesData?: true;
  /** It says no more than that a kind has no schema. */
  readonly noSchema?: true;
  /** As things are, the cluster gets there all the same, so reports put it last. */
  readonly converges?: true;
}

/** A finding's words as they may be shown. */
export function wordsOf(message: string, hint?: string): Pick<Finding, 'message' | 'hint'> {
  return { message: hideCredentials(message), ...(hint && { hint: hideCredentials(hint) }) };
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some((finding) => finding.severity === 'error');
}
