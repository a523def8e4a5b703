// Signs of whom a `$` was meant for, in text that was written in Flux's own syntax.

/** `$${HOME}`, `$$1` and `^a$$` are escapes. A shell's `echo $$`, SQL's `DO $$` and `pa$$word` are not. */
export function isEscape(text: string, start: number, end: number): boolean {
  const [before, after] = [text.charAt(start - 1), text.charAt(end)];
  if (/^\$?\{/.test(text.slice(end, end + 2)) || (end - start) % 4 === 0) return true;
  if (/[\w(]/.test(after)) return !(/[A-Za-z]/.test(before) && /[a-z]/.test(after));
  return !/[\s.=/_-]/.test(before) || /[?@#*!]/.test(after);
}

/** Tells the variables that a script sets, or that a Grafana dashboard defines, for itself. */
export function ownNames(text: string): (name: string) => boolean {
  const definition = text.includes('"templating"') ? /"name": *"(\w+)"/g : /(?:^|[\s;(])(?:(\w+)=|for (\w+) in\b)/g;
  const matches = [...text.matchAll(definition)];
  // `NAME=${NAME}` hands a Flux variable on.
  const isHandedOn = (name: string, end: number): boolean =>
    text.slice(end, end + name.length + 4).includes(`\${${name}`);
  const names = new Set(
    matches.flatMap(({ 0: match, 1: name, 2: item = '', index }) =>
      name && isHandedOn(name, index + match.length) ? [] : (name ?? item),
    ),
  );
  return (name) => names.has(name) || /^(?:\d|__|DS_)/.test(name);
}
