import { HEADER } from '../../src/commands/import/header';
import { nameClasses, type KindClass } from '../../src/commands/import/kind-class';
import { BUILT_IN_MODULE, printClasses, sortKinds } from '../../src/commands/import/kind-module';
import { KindTypes } from '../../src/commands/import/kind-types';
import { componentsOf, storeKind } from '../../src/commands/import/store';
import { literal, pascalCase } from '../../src/commands/import/text';
import type { KindDefinition } from '../../src/core/kind';
import { groupBy } from '../../src/core/object-set';
import { compareVersions } from '../../src/kubernetes/version-order';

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

/** The facts of all kinds in one module that needs no cdk8s, and their schemas in files that load on demand. */
function definitionFiles(definitions: readonly KindDefinition[]): Files {
  const files: Files = {};
  const components = Object.entries(componentsOf(definitions.filter(({ builtIn }) => builtIn)));
  const lines = components.map(([name, schema]) => `${JSON.stringify(name)}: ${JSON.stringify(schema)}`);
  files[`schemas/${BUILT_IN_MODULE}.json`] = `{\n${lines.join(',\n')}\n}\n`;

  const statements = definitions.map((definition) => {
    const stored = storeKind(definition, (schema, version) => {
      if (definition.builtIn) return `${schema.component}`;
      const name = `${definition.plural}.${version}.${definition.group}`;
      files[`schemas/${name}.json`] = `${JSON.stringify(schema)}\n`;
      return name;
    });
    const load = definition.builtIn ? 'component' : 'file';
    return `export const ${variableOf(definition)} = defineKind(${literal(stored)}, ${load});`;
  });
  files['definitions.ts'] = fileOf([
    `${HEADER}
import type { KindDefinition } from "../src/core/kind";
import { defineKind, linkComponents } from "../src/core/stored-kind";`,
    `const file = (name: string) => require(\`./schemas/\${name}.json\`);
export const component = linkComponents(() => file("${BUILT_IN_MODULE}"));`,
    statements.join('\n'),
    `export const BUNDLED_KINDS: readonly KindDefinition[] = [\n${definitions.map((kind) => `  ${variableOf(kind)},\n`).join('')}];`,
  ]);
  return files;
}

/** Lays out the kinds that the package ships. Unlike a user's modules, these share their schemas with the validator. */
export function bundle(flux: readonly KindDefinition[], kubernetes: readonly KindDefinition[]): Files {
  return {
    ...fluxModules(sortKinds(flux)),
    ...kubernetesModules(sortKinds(kubernetes)),
    ...definitionFiles([...sortKinds(flux), ...sortKinds(kubernetes)]),
  };
}
