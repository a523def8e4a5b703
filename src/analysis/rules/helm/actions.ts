/** One `{{ … }}` of a Go template, as its tokens. A string keeps its quotes, and a `)` the fields that follow it. */
export type Action = string[];

const OPENING = /\{\{(?:-\s)?\s*(?:\/\*[^]*?\*\/)?/g;
const TOKEN = /\s*(-?\}\}|"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'|:=|[=|(,]|\)[.\p{L}\w]*|[$.+\-\p{L}\w]+)/uy;

/** The actions of a template. One that Go could not read ends where it stops making sense. */
export function actionsOf(text: string): Action[] {
  const actions: Action[] = [];
  for (OPENING.lastIndex = 0; OPENING.test(text);) {
    const tokens: Action = [];
    TOKEN.lastIndex = OPENING.lastIndex;
    for (let token; (token = TOKEN.exec(text)?.[1]);) {
      OPENING.lastIndex = TOKEN.lastIndex;
      if (token === '}}' || token === '-}}') break;
      tokens.push(token);
    }
    if (tokens.length > 0) actions.push(tokens);
  }
  return actions;
}

/** The text of a string token. */
export function literalOf(token: string | undefined): string | undefined {
  if (token?.startsWith('`')) return token.slice(1, -1);
  return token?.startsWith('"') ? token.slice(1, -1).replace(/\\(["\\])/g, '$1') : undefined;
}
