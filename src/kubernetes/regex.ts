import type { RE2JS } from 're2js';
import { memoize } from '../core/memoize';

/** A regular expression with Go's syntax and meaning. Matching never takes exponential time. */
export interface Re2 {
  /** Whether it matches anywhere in the text. */
  test(text: string): boolean;
  /** The leftmost matches that do not overlap, as Go's `FindAllString` gives them. A negative limit means all. */
  findAll(text: string, limit?: number): string[];
  /** The names of its named groups. */
  groupNames(): string[];
}

const MAX_CACHED = 5000;

/** Compiles a pattern as Go does, or throws a `SyntaxError` that says why Go would refuse it. */
export function compileRe2(pattern: string): Re2 {
  const compiled = tryRe2(pattern);
  if (compiled instanceof SyntaxError) throw compiled;
  return compiled;
}

/** As `compileRe2`, but it returns the error. */
export const tryRe2 = memoize(compile, MAX_CACHED);

function compile(pattern: string): Re2 | SyntaxError {
  let re2: RE2JS;
  try {
    re2 = (require('re2js') as typeof import('re2js')).RE2JS.compile(pattern);
  } catch (error) {
    return new SyntaxError((error as Error).message.replace(/^error parsing regexp: /, ''), { cause: error });
  }
  return {
    test: memoize((text) => re2.test(text), 100),
    findAll: (text, limit = -1) => findAll(re2, text, limit),
    groupNames: () => Object.keys(re2.namedGroups()),
  };
}

function findAll(expression: RE2JS, text: string, limit: number): string[] {
  const matcher = expression.matcher(text);
  const found: string[] = [];
  let previousEnd = -1;
  while (found.length !== limit && matcher.find()) {
    const [start, end] = [matcher.start(), matcher.end()];
    // Go skips an empty match that touches the one before it, and never looks inside a character.
    const isSkipped = start === end && (start === previousEnd || (text.codePointAt(start - 1) ?? 0) > 0xffff);
    if (!isSkipped) found.push(text.slice(start, end));
    previousEnd = end;
  }
  return found;
}
