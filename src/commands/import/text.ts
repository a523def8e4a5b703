import type { JsonValue } from '../../core/json';

// Line separators end a line of code in older compilers, and the others make code read differently than it runs.
const INVISIBLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\uFEFF\uFFFD]/gu;

/** Writes characters that do not show as `\u` escapes, which mean the same in a string and are harmless in a comment. */
export function escapeInvisible(code: string): string {
  return code.replace(INVISIBLE, (character) =>
    character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A value as JSON on one line, which is also a TypeScript expression. */
export function literal(value: JsonValue | object): string {
  return escapeInvisible(JSON.stringify(value));
}

/** Somebody else's prose, made fit for a doc comment: none of its words can act as a tag such as `@internal`. */
export function prose(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replaceAll('\t', '  ')
    .replace(/(?<![\w\\])@/g, '\\@')
    .trim();
}

/** The text of a doc comment: paragraphs, then tags. Nothing in it can end the comment. */
export function docText(paragraphs: readonly (string | undefined)[], tags: readonly string[] = []): string {
  const text = [...paragraphs, tags.join('\n')].filter(Boolean).join('\n\n');
  return escapeInvisible(text).replaceAll('*/', '*\\/');
}

export function docComment(text: string): string {
  if (text === '') return '';
  if (!text.includes('\n')) return `/** ${text} */\n`;
  return `/**\n${text.replace(/^/gm, ' * ').replace(/ +$/gm, '')}\n */\n`;
}

/** `example.org/zone` as `ExampleOrgZone`. It may be empty or start with a digit, so it serves as a suffix. */
export function pascalCase(text: string): string {
  const words = text.match(/[A-Za-z0-9]+/g) ?? [];
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}

/** The names that one module declares. */
export class Names {
  private readonly taken = new Set<string>();

  /** Takes the first of the wishes that is free, or else the last one with a number. */
  claim(...wishes: readonly [...string[], string]): string {
    let name = wishes.find((wish) => !this.taken.has(wish));
    for (let count = 2; name === undefined || this.taken.has(name); count++) name = `${wishes.at(-1)}_${count}`;
    this.taken.add(name);
    return name;
  }
}
