import { HELM_RELEASE, IMAGE_POLICY } from '../../flux/kinds';
import { referenceFields } from '../../flux/reference-fields';
import { formatApiVersion, formatKind, isKind } from '../../core/identity';
import type { KindDefinition, VersionDefinition } from '../../core/kind';
import { compareVersions } from '../../kubernetes/version-order';
import type { Declaration } from './declarations';
import type { KindTypes } from './kind-types';
import { docComment, docText, literal, pascalCase, prose, type Names } from './text';

/** The class for one version of a kind. */
export interface KindClass {
  readonly definition: KindDefinition;
  readonly version: VersionDefinition;
  readonly name: string;
  /** The name with the version, for the class that has the plain name. */
  readonly alias?: string;
  readonly props: string;
}

/** The storage version, or else the one that Kubernetes would prefer. */
function mainVersionOf({ versions }: KindDefinition): VersionDefinition | undefined {
  return versions.find(({ storage }) => storage) ?? versions.toSorted((a, b) => compareVersions(a.name, b.name))[0];
}

/** Names the classes before any other type, so that a nested type never takes the name of a kind. */
export function nameClasses(definitions: readonly KindDefinition[], names: Names): KindClass[] {
  const stems = definitions.map(({ group, kind }) => {
    return names.claim(pascalCase(kind), pascalCase(`${group.split('.')[0]} ${kind}`).replace(/^\d/, 'Kind$&'));
  });
  const classes = definitions.flatMap((definition, index) => {
    const stem = stems[index] ?? '';
    const main = mainVersionOf(definition);
    const others = definition.versions.filter((version) => version !== main);
    return [...(main ? [main] : []), ...others.sort((a, b) => compareVersions(a.name, b.name))].map((version) => {
      const versioned = names.claim(stem + pascalCase(version.name));
      return version === main
        ? { definition, version, name: stem, alias: versioned }
        : { definition, version, name: versioned };
    });
  });
  return classes.map((named) => ({ ...named, props: names.claim(`${named.name}Props`) }));
}

/** Declares the class's props, and with them every type that they use. */
export function declareProps(
  { definition, version, name, props }: KindClass,
  types: KindTypes,
  link?: string,
): Declaration {
  const schema = version.schema();
  const extras = isKind(definition, HELM_RELEASE) ? ', fluxcdk.HelmReleaseExtras' : '';
  const declaration: Declaration = {
    name: props,
    doc: docText([`The fields of a {@link ${name}}.`]),
    base: `fluxcdk.ResourceProps${extras}`,
    fields: [],
    open: Boolean(schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties),
  };
  types.declarations.push(declaration);
  const place = { name, isRead: false, references: referenceFields(definition, types.references) };
  for (const field of types.fieldsOf(schema, place, ['apiVersion', 'kind', 'metadata'])) {
    // A bundled kind has no descriptions, so its reference is what a hover can offer.
    const isLinked = link !== undefined && field.key !== 'status';
    declaration.fields.push(
      isLinked ? { ...field, doc: docText([], [field.doc, `@see ${link}`].filter(Boolean)) } : field,
    );
  }
  return declaration;
}

function baseOf(definition: KindDefinition): string {
  if (isKind(definition, HELM_RELEASE)) return 'HelmReleaseResource';
  if (isKind(definition, IMAGE_POLICY)) return 'ImagePolicyResource';
  return `Resource<${literal(definition.group)}, ${literal(definition.kind)}>`;
}

export interface ClassSource {
  /** The expression that gives the kind's definition. */
  readonly definition: string;
  /** A page of the upstream reference. */
  readonly link?: string;
}

export function printClass(kindClass: KindClass, props: Declaration, source: ClassSource): string {
  const { definition, version, name } = kindClass;
  const { description } = version.schema();
  const scope = definition.scope === 'Cluster' ? 'cluster-scoped' : 'namespaced';
  const identity = `\`${definition.kind}\` of \`${formatApiVersion(definition.group, version.name)}\`, ${scope}.`;
  const tags = source.link ? [`@see ${source.link}`] : [];
  if (version.deprecated) {
    const fallback = `This version of ${formatKind(definition)} is deprecated.`;
    tags.push(`@deprecated ${version.deprecated === true ? fallback : prose(version.deprecated)}`);
  }

  // TypeScript allows no class of this name in a CommonJS module.
  const local = name === 'Object' ? 'Object_' : name;
  const optional = props.fields.some(({ required }) => required) ? '' : '?';
  return `${docComment(docText([description && prose(description), identity], tags))}\
${local === name ? 'export ' : ''}class ${local} extends fluxcdk.${baseOf(definition)} {
  static readonly type = fluxcdk.resourceType(${source.definition}, ${literal(version.name)});

  constructor(scope: fluxcdk.Construct, id: string, props${optional}: ${props.name}) {
    super(scope, id, ${local}.type, props);
  }
}${printAliases(kindClass, local)}`;
}

function printAliases({ name, alias }: KindClass, local: string): string {
  const exported = [...(local === name ? [] : [name]), ...(alias ? [alias] : [])];
  return exported.length === 0 ? '' : `\nexport { ${exported.map((other) => `${local} as ${other}`).join(', ')} };`;
}
