import type { RuleInfo } from '../rule';
import { MAX_DEPTH } from './limits';
import { lineEnd, lineStart } from './lines';
import { yamlLimit, yamlSyntax } from './rules';

/** Something wrong at an offset in a document. Its words never quote a value, which might be a Secret's. */
export interface Fault {
  readonly rule: RuleInfo;
  readonly offset: number;
  /** For a fault that is found before the file is cut into documents. */
  readonly line?: number;
  readonly message: string;
  readonly hint?: string;
}

export const QUOTE_IT = 'If this is text, put it in quotes.';

/** Ends the reading of a document. */
export class Unreadable extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export function syntaxError(offset: number, message: string, hint?: string): Unreadable {
  return new Unreadable({ rule: yamlSyntax, offset, message, hint });
}

export function limitError(offset: number, message: string): Unreadable {
  return new Unreadable({ rule: yamlLimit, offset, message });
}

export function countError(offset: number, holder: string, limit: number, things: string): Unreadable {
  return limitError(
    offset,
    `The ${holder} has more than ${limit.toLocaleString('en-US')} ${things}, which is the limit.`,
  );
}

export function depthError(offset: number): Unreadable {
  return limitError(offset, `Maps and lists are nested more than ${MAX_DEPTH} deep, which is the limit.`);
}

/** A no-break space that was pasted in place of a space breaks the syntax on its line or the next, and is invisible. */
export function blamingSpaces(fault: Fault, text: string): Fault {
  const start = lineStart(text, lineStart(text, fault.offset) - 1);
  const found = text.slice(start, lineEnd(text, fault.offset)).search(/^ *(?:-|[\w./-]+:)?\xa0/m);
  if (fault.rule !== yamlSyntax || found < 0) return fault;
  const message = 'The line has a no-break space (U+00A0) where YAML needs an ordinary one.';
  return { rule: yamlSyntax, offset: start + found, message };
}

export function tabError(offset: number): Unreadable {
  return syntaxError(offset, 'A tab is used for indentation, which YAML does not allow.', 'Indent with spaces.');
}
