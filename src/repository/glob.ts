import { escapeRegExp } from '../core/text';

const TOKENS = /\\.|(?<=^|\/)\*\*\/|\/\*\*$|^\*\*$|\[\^?[^\]]+\]|./gsu;

/** A Go glob as a test of whole paths. `**` and `{a,b}` are special only when it is `extended`. */
export function globMatcher(glob: string, extended: boolean): (file: string) => boolean {
  let depth = 0;
  const source = glob.replace(TOKENS, (token) => {
    if (token.length > 1 && token.startsWith('\\')) return escapeRegExp(token.slice(1));
    if (token.length > 2 && token.startsWith('[')) return extended ? token.replace(/^\[!/, '[^') : token;
    if (token === '?') return '[^/]';
    if (token === '*') return '[^/]*';
    if (token.includes('**')) {
      if (!extended) return token.replace('**', '[^/]*');
      return token === '**/' ? '(?:.*/)?' : token === '**' ? '.*' : '(?:/.*)?';
    }
    if (extended && token === '{') {
      depth++;
      return '(?:';
    }
    if (depth > 0 && token === '}') {
      depth--;
      return ')';
    }
    return depth > 0 && token === ',' ? '|' : escapeRegExp(token);
  });
  try {
    const pattern = new RegExp(`^(?:${source})$`, 's');
    return (file) => pattern.test(file);
  } catch {
    return () => false;
  }
}
