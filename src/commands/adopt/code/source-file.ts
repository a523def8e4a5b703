import { posix } from 'node:path';
import { literal, pascalCase } from '../../import/text';
import { compareText } from '../../../core/identity';
import type { Export, Scope } from './expression';
import type { Slot } from './slots';

/** One TypeScript file that is being written, and what it imports. */
export class SourceFile implements Scope {
  private readonly imports = new Map<string, Map<string, string>>();
  private readonly taken = new Set(['Record', 'NonNullable', 'Object']);

  constructor(
    readonly path: string,
    readonly variableOf: (slot: Slot) => string = () => '',
    readonly clusterName: () => string = () => '',
  ) {}

  use({ module, name }: Export): string {
    const names = this.imports.get(module) ?? new Map<string, string>();
    this.imports.set(module, names);
    let local = names.get(name);
    if (local === undefined) {
      const prefix = pascalCase(posix.basename(module).split('.')[0] ?? '').replace(/^\d/, 'Api$&');
      local = this.declare(name, prefix + name);
      names.set(name, local);
    }
    return local;
  }

  /** A name for something at the top level. */
  declare(wish: string, otherwise = wish): string {
    let name = this.taken.has(wish) ? otherwise : wish;
    for (let count = 2; this.taken.has(name); count++) name = `${otherwise}${count}`;
    this.taken.add(name);
    return name;
  }

  /** Its text, which is not formatted yet. */
  finish(body: string): string {
    const isLocal = (module: string): number => Number(module.startsWith('./'));
    const modules = [...this.imports].sort(([a], [b]) => isLocal(a) - isLocal(b) || compareText(a, b));
    const lines = modules.map(([module, names]) => {
      const relative = posix.relative(posix.dirname(`/${this.path}`), module.slice(1));
      const from = !isLocal(module) ? module : relative.startsWith('..') ? relative : `./${relative}`;
      const list = [...names]
        .sort(([a], [b]) => compareText(a, b))
        .map(
          ([name, local]) =>
            `${/.(Props|Spec)$|^Defaults$/.test(name) && (module === 'fluxcdk' || /^\.\/(?!imports)/.test(module)) ? 'type ' : ''}${name === local ? name : `${name} as ${local}`}`,
        );
      return `import { ${list.join(', ')} } from ${literal(from)};\n`;
    });
    return `${lines.join('')}\n${body}`;
  }
}

/** Prettier's standalone build reads no settings from the disk, and needs no dynamic import. */
export function format(code: string): Promise<string> {
  const prettier = require('prettier/standalone') as typeof import('prettier/standalone');
  const plugins = [
    require('prettier/plugins/babel'),
    require('prettier/plugins/estree'),
  ] as import('prettier').Plugin[];
  return prettier.format(code, { parser: 'babel-ts', plugins, ...STYLE });
}

export const STYLE = { singleQuote: true, printWidth: 120, embeddedLanguageFormatting: 'off' } as const;
