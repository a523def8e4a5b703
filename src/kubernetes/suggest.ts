/** Longer text is no slip of the finger, and comparing it would take quadratic time. */
const MAX_LENGTH = 128;

const simplified = (word: string): string =>
  word
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[-_\s]/g, '');

function isTransposed(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2);
}

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function suggest(word: string, candidates: Iterable<string>, maxEdits = 3): string | undefined {
  if (word.length > MAX_LENGTH) return undefined;
  const { distance } = require('fastest-levenshtein') as typeof import('fastest-levenshtein');
  const wanted = simplified(word);
  let best: string | undefined;
  let bestDistance = Math.min(maxEdits, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const other = simplified(candidate);
    if (candidate === word || Math.abs(other.length - wanted.length) >= bestDistance) continue;
    const steps = other === wanted ? 0 : isTransposed(wanted, other) ? 1 : distance(wanted, other);
    if (steps < bestDistance) [best, bestDistance] = [candidate, steps];
  }
  return best;
}

/** `Did you mean "spec"?`, when a candidate is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const match = suggest(word, candidates);
  return match === undefined ? undefined : `Did you mean ${JSON.stringify(match)}?`;
}
