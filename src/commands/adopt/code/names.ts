import { pascalCase } from '../../import/text';

const RESERVED =
  `abstract any app arguments async await boolean break case catch class cluster const continue debugger declare
  default defaults delete do else enum eval export exports extends false finally for function if imageMarker implements import in
  instanceof interface layer let module name new null number package parent placeholder private props protected public ref require
  return scope static string super switch this throw true try type typeof undefined var void waive while with yield`.split(
    /\s+/,
  );

/** `cert-manager` as `certManager`, and `CHART_VERSION` as `chartVersion`. It is always an identifier. */
export function camelCase(text: string): string {
  const name = pascalCase(
    text
      .replace(/(?<![a-z])[A-Z\d]+(?![a-z])/g, (word) => word.toLowerCase())
      .replace(/[a-z\d](?=[A-Z])|^[a-z\d]+(?=[A-Z])/g, '$&-'),
  );
  return /^[A-Z]/.test(name) ? name.charAt(0).toLowerCase() + name.slice(1) : `n${name}`;
}

/** The identifiers or file names of one scope. Case does not count, since it does not for files. */
export class NameScope {
  private readonly taken: Set<string>;

  constructor(reserved: Iterable<string> = RESERVED) {
    this.taken = new Set([...reserved].map((name) => name.toLowerCase()));
  }

  /** Takes the first wish that is free, or else the last one with a number. */
  claim(...wishes: readonly string[]): string {
    const isFree = (name: string): boolean => !this.taken.has(name.toLowerCase());
    let name = wishes.find(isFree);
    for (let count = 2; name === undefined || !isFree(name); count++) name = `${wishes.at(-1)}${count}`;
    this.taken.add(name.toLowerCase());
    return name;
  }
}
