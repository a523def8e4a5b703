import { HEADER } from '../../src/commands/import/header';
import { nameClasses, type KindClass } from '../../src/commands/import/kind-class';
import { BUILT_IN_MODULE, printClasses, sortKinds } from '../../src/commands/import/kind-module';
import { KindTypes } from '../../src/commands/import/kind-types';
import { componentsOf, storeKind } from '../../src/commands/import/store';
import { literal, pascalCase } from '../../src/commands/import/text';
import type { JsonValue } from '../../src/core/json';
import type { KindDefinition, Schema } from '../../src/core/kind';
import { groupBy } from '../../src/core/object-set';
import { compareVersions } from '../../src/kubernetes/version-order';
import { acrossMinors, differenceOf, type FluxMinors } from './minors';

/** Files by their paths below `imports/`. */
export type Files = Record<string, string>;

const COMMON_MODULE = 'k8s-common';
/** The kinds that the package itself makes, in a module of their own so that it need not load all the others. */
const COMMON_KINDS = ['Namespace', 'ConfigMap', 'Secret', 'ServiceAccount', 'RoleBinding'];

const PREAMBLE = `${HEADER}
import * as fluxcdk from "../src/cdk/resource";
import * as definitions from "./definitions";`;

const fileOf = (blocks: readonly string[]) => `${blocks.join('\n\n')}\n`;
const variableOf = ({ group, kind }: KindDefinition) => `${group.split('.')[0] || 'core'}${pascalCase(kind)}`;

function referencePage({ definition, version }: KindClass): string {
  const { group, kind, plural, builtIn, bundled } = definition;
  if (builtIn) {
    const release = /\d+\.\d+/.exec(bundled ?? '')?.[0];
    const anchor = `${kind}-${version.name}-${group || 'core'}`.toLowerCase().replaceAll('.', '-');
    return `https://kubernetes.io/docs/reference/generated/kubernetes-api/v${release}/#${anchor}`;
  }
  return `https://fluxcd.io/flux/components/${group.split('.')[0]}/${plural}/`;
}

function printBundled(classes: readonly KindClass[], types: KindTypes): string[] {
  return printClasses(classes, types, (kindClass) => ({
    definition: `definitions.${variableOf(kindClass.definition)}`,
    link: referencePage(kindClass),
  }));
}

function kubernetesModules(definitions: readonly KindDefinition[]): Files {
  const types = new KindTypes();
  const classes = nameClasses(definitions, types.names);
  const isCommon = ({ name }: KindClass) => COMMON_KINDS.includes(name);

  const common = printBundled(classes.filter(isCommon), types);
  const declared = types.declarations.map(({ name }) => name);
  const rest = printBundled(
    classes.filter((kindClass) => !isCommon(kindClass)),
    types,
  );
  const used = declared.filter((name) => rest.some((block) => new RegExp(`: ${name}\\b`).test(block)));
  const from = `from "./${COMMON_MODULE}";`;
  return {
    [`${COMMON_MODULE}.ts`]: fileOf([PREAMBLE, ...common]),
    [`${BUILT_IN_MODULE}.ts`]: fileOf([`${PREAMBLE}\nimport type { ${used.join(', ')} } ${from}`, `export * ${from}`, ...rest]),
  };
}

function fluxModules(definitions: readonly KindDefinition[]): Files {
  const files: Files = {};
  const entry = [HEADER];
  for (const [group, kinds] of groupBy(definitions, (definition) => definition.group)) {
    const types = new KindTypes();
    const classes = nameClasses(kinds, types.names);
    files[`${group}.ts`] = fileOf([PREAMBLE, ...printBundled(classes, types)]);

    for (const [{ kind }, versions] of groupBy(classes, ({ definition }) => definition)) {
      const [{ name }] = versions.sort((a, b) => compareVersions(a.version.name, b.version.name));
      const renamed = (part: string) => (name === kind ? kind + part : `${name}${part} as ${kind}${part}`);
      const parts = ['Props', 'Spec'].map((part) => `type ${renamed(part)}`);
      entry.push(`export { ${[renamed(''), ...parts].join(', ')} } from "./${group}";`);
    }
  }
  return { ...files, 'flux.ts': `${entry.join('\n')}\n` };
}

/** Stores Flux's schemas. The oldest minor that has a version holds it whole, and a later one how it differs. */
class FluxSchemas {
  readonly files: Files = {};
  private readonly whole = new Map<string, Schema>();
  private readonly names = new Map<Schema, string>();

  constructor(minors: FluxMinors) {
    for (const [minor, definitions] of minors)
      for (const { plural, group, versions } of sortKinds(definitions))
        for (const version of versions) this.add(`${plural}.${version.name}.${group}`, minor, version.schema());
  }

  private add(name: string, minor: string, schema: Schema): void {
    const base = this.whole.get(name);
    if (!base) this.whole.set(name, schema);
    const difference = differenceOf((base ?? schema) as JsonValue, schema as JsonValue);
    const own = difference.length > 0 ? `${name}@${minor}` : name;
    if (!base || own !== name) this.files[`schemas/${own}.json`] = `${JSON.stringify(base ? difference : schema)}\n`;
    this.names.set(schema, own);
  }

  store(definition: KindDefinition): string {
    return literal(storeKind(definition, (schema) => `${this.names.get(schema)}`));
  }
}

/** The facts of all kinds in one module that needs no cdk8s, and their schemas in files that load on demand. */
function definitionFiles(minors: FluxMinors, flux: KindDefinition[], kubernetes: KindDefinition[]): Files {
  const components = Object.entries(componentsOf(kubernetes));
  const lines = components.map(([name, schema]) => `${JSON.stringify(name)}: ${JSON.stringify(schema)}`);
  const schemas = new FluxSchemas(minors);
  const fluxKind = (kind: KindDefinition) => `defineKind(${schemas.store(kind)}, flux)`;
  const builtInKind = (kind: KindDefinition) =>
    `defineKind(${literal(storeKind(kind, ({ component }) => `${component}`))}, component)`;
  const ofMinor = (kind: KindDefinition): string => {
    const same = flux.find((other) => schemas.store(other) === schemas.store(kind));
    return same ? variableOf(same) : fluxKind(kind);
  };
  const listOf = (items: string[], indent = '') => `[\n${items.map((item) => `${indent}  ${item},\n`).join('')}${indent}]`;
  const all = [...flux, ...kubernetes];
  return {
    ...schemas.files,
    [`schemas/${BUILT_IN_MODULE}.json`]: `{\n${lines.join(',\n')}\n}\n`,
    'definitions.ts': fileOf([
      `${HEADER}
import type { KindDefinition } from "../src/core/kind";
import { defineKind, linkComponents } from "../src/core/stored-kind";
import { withDifference } from "../src/kubernetes/schema-difference";`,
      `const file = (name: string) => require(\`./schemas/\${name}.json\`);
const flux = (name: string) => name.includes("@") ? withDifference(file(name.split("@")[0]!), file(name)) : file(name);
export const component = linkComponents(() => file("${BUILT_IN_MODULE}"));`,
      all.map((kind) => `export const ${variableOf(kind)} = ${(kind.builtIn ? builtInKind : fluxKind)(kind)};`).join('\n'),
      `export const BUNDLED_KINDS: readonly KindDefinition[] = ${listOf(all.map(variableOf))};`,
      `export const FLUX_MINORS: Readonly<Record<string, readonly KindDefinition[]>> = {\n${[...minors]
        .map(([minor, kinds]) => `  "${minor}": ${listOf(sortKinds(kinds).map(ofMinor), '  ')},\n`)
        .join('')}};`,
    ]),
  };
}

/** Lays out the kinds that the package ships. Unlike a user's modules, these share their schemas with the validator. */
export function bundle(minors: FluxMinors, builtIn: readonly KindDefinition[]): Files {
  const [flux, kubernetes] = [sortKinds(acrossMinors(minors)), sortKinds(builtIn)];
  return { ...fluxModules(flux), ...kubernetesModules(kubernetes), ...definitionFiles(minors, flux, kubernetes) };
}
