import { compareText } from '../../core/identity';
import type { KindDefinition } from '../../core/kind';
import type { ReferenceTable } from '../../core/reference-field';
import { printDeclarations, type Declaration } from './declarations';
import { HEADER } from './header';
import { declareProps, nameClasses, printClass, type ClassSource, type KindClass } from './kind-class';
import { KindTypes } from './kind-types';
import { printComponents, printStoredKind } from './store';
import { Names, pascalCase } from './text';

export const BUILT_IN_MODULE = 'k8s';

/** The module that holds a kind, without its extension. */
export function moduleOf({ builtIn, group }: KindDefinition): string {
  // Windows keeps such names for devices, and TypeScript takes `x.d.ts` for declarations.
  const safe = group.replace(/^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.)/, '$&_').replace(/\.d(?=\.|$)/g, '$&_');
  return builtIn ? BUILT_IN_MODULE : safe;
}

/** By group, so that the core group has the first pick of names. */
export function sortKinds(definitions: Iterable<KindDefinition>): KindDefinition[] {
  return [...definitions].sort((a, b) => compareText(a.group, b.group) || compareText(a.kind, b.kind));
}

/** The classes, each followed by the types that it is the first to use. */
export function printClasses(
  classes: readonly KindClass[],
  types: KindTypes,
  sourceOf: (kindClass: KindClass) => ClassSource,
): string[] {
  const start = types.declarations.length;
  const classOf = new Map(
    classes.map((kindClass) => [declareProps(kindClass, types, sourceOf(kindClass).link), kindClass]),
  );
  const declarations = types.declarations.slice(start);
  const printed = printDeclarations(declarations);
  return declarations.flatMap((declaration, index) => {
    const kindClass = classOf.get(declaration);
    const code = `${printed[index]}`;
    if (!kindClass) return code;
    return [
      printClass(kindClass, declaration, sourceOf(kindClass)),
      code + printTypeAliases(kindClass, declaration, types),
    ];
  });
}

/** Code that names a version stays right when a later import makes another one the storage version. */
function printTypeAliases({ alias }: KindClass, props: Declaration, { names }: KindTypes): string {
  if (alias === undefined) return '';
  const parts = props.fields.flatMap(({ key, type }) => {
    const isNamed = ['spec', 'status'].includes(key) && 'tsType' in type && /^[A-Z]\w*$/.test(type.tsType);
    return isNamed ? [[type.tsType, pascalCase(key)]] : [];
  });
  const aliases = [[props.name, 'Props'], ...parts].map(([name, part]) => `${name} as ${names.claim(alias + part)}`);
  return `\nexport type { ${aliases.join(', ')} };`;
}

/** A module that needs nothing but `fluxcdk/resource`: it holds its own schemas. */
export function printKindModule(kinds: Iterable<KindDefinition>, references?: ReferenceTable): string {
  const definitions = sortKinds(kinds);
  const types = new KindTypes(new Names(), references);
  // A kind of this name must not hide the global that reads the schemas.
  types.names.claim('JSON');
  const classes = nameClasses(definitions, types.names);
  const variables = new Map(definitions.map((kind) => [kind, types.names.claim(`kind${pascalCase(kind.kind)}`)]));
  const builtIn = definitions.filter((definition) => definition.builtIn);

  const blocks = [
    `${HEADER}\nimport * as fluxcdk from "fluxcdk/resource";`,
    ...(builtIn.length > 0 ? [printComponents(builtIn)] : []),
    [...variables].map(([definition, variable]) => printStoredKind(variable, definition)).join('\n'),
    ...printClasses(classes, types, ({ definition }) => ({ definition: `${variables.get(definition)}` })),
  ];
  return `${blocks.join('\n\n')}\n`;
}
