import { isObject, listAt, objectAt, stringAt, valueAt, type JsonObject, type JsonValue } from '../../../core/json';
import { withoutBigints } from '../../../kubernetes/crd-schema';
import { OPEN_MAP, EMPTY_MAP, NULL, UNKNOWN, isScalar, union, type Declaration, type TypeNode } from '../declarations';
import { groupBy } from '../../../core/object-set';
import { fieldDoc } from '../field-doc';
import { pascalCase, type Names } from '../text';
import type { Chart } from '../../../repository/charts/description';

/** Nodes that all apply to one value, with no reference or junction left to follow. */
type Together = readonly JsonObject[];
/** The ways in which a value can be valid. */
type Shape = readonly Together[];

const ANY: Shape = [[]];
const MAX_ALTERNATIVES = 64;

/** Kubernetes takes a number or a string for these, whichever of the two the default happens to be. */
const NUMBER_OR_TEXT = /(?:cpu|memory|storage|size|port|tag|version|maxSurge|maxUnavailable|minAvailable)$/i;

function both(a: Shape, b: Shape): Shape {
  if (a.length * b.length > MAX_ALTERNATIVES) return a;
  return a.flatMap((first) => b.map((second) => [...new Set([...first, ...second])]));
}

/** A schema that a chart's defaults fit, and that admits any other key. */
function inferSchema(value: JsonValue, key = ''): JsonObject {
  if (value === null) return {};
  if (Array.isArray(value)) return { type: 'array' };
  if (isObject(value)) {
    const fields = Object.entries(value).map(([name, item]) => [name, inferSchema(item, name)] as const);
    return { type: 'object', properties: Object.fromEntries(fields) };
  }
  return { type: typeof value !== 'boolean' && NUMBER_OR_TEXT.test(key) ? ['number', 'string'] : typeof value };
}

/** One schema for several, each of which keeps its own definitions. */
function anyOf(schemas: readonly JsonObject[]): JsonObject {
  if (schemas.length === 1) return schemas[0]!;
  const parts = schemas.map((schema, index) => {
    const rename = (key: string, value: unknown) =>
      key === '$ref' && typeof value === 'string' ? `${value} ${index}` : value;
    return JSON.parse(JSON.stringify(withoutBigints(schema)), rename) as JsonObject;
  });
  const definitions = parts.flatMap((part, index) =>
    Object.entries(objectAt(part, '$defs') ?? {}).map(([name, node]) => [`${name} ${index}`, node] as const),
  );
  return { anyOf: parts, $defs: Object.fromEntries(definitions) };
}

function typesOf(nodes: Together): string[] | undefined {
  const lists = nodes
    .filter(({ type }) => type !== undefined)
    .map(({ type }) =>
      [type].flat().map((name) => (name === 'integer' ? 'number' : JSON.stringify(name).slice(1, -1))),
    );
  if (lists.length > 0) return lists.reduce((common, next) => common.filter((type) => next.includes(type)));
  // Strictly, `properties` without a type admits any scalar too. No chart means that.
  return nodes.some(({ properties }) => properties) ? ['object'] : undefined;
}

/**
 * Turns a chart's values into named interfaces. Every field is optional, since the defaults fill in the rest, and takes
 * null, which deletes a default. What types cannot say, such as `oneOf`, is left to the check at synth.
 */
export class ValueTypes {
  private readonly ids = new Map<JsonObject, number>();
  private readonly known = new Map<string, TypeNode>();
  private readonly schema: JsonObject;

  constructor(
    /** The versions of one chart. The types take the values of each. */
    private readonly charts: readonly Chart[],
    private readonly names: Names,
    private readonly declarations: Declaration[],
    private readonly descriptions: boolean,
  ) {
    this.schema = anyOf(charts.map((chart) => chart.schema ?? inferSchema(chart.defaults)));
  }

  /** Declares the interface for all the values, under a name that is already claimed. */
  declareRoot(name: string, doc: string): void {
    const shape = this.shapeOf(this.schema);
    const { fields } = this.declare(shape, name, doc, this.charts[0]?.defaults);
    const subcharts = this.charts.flatMap((chart) => chart.subcharts);
    for (const versions of groupBy(subcharts, ({ key }) => key).values()) {
      const [subchart] = versions;
      const index = fields.findIndex(({ key }) => key === subchart.key);
      // A parent's own schema has the last word on a subchart's values.
      if (subchart.isLibrary || (index >= 0 && this.charts.some(({ schema }) => schema))) continue;
      const typeName = this.names.claim(name + (pascalCase(subchart.key) || 'Subchart'));
      new ValueTypes(versions, this.names, this.declarations, this.descriptions).declareRoot(typeName, '');
      const field = { key: subchart.key, type: { tsType: typeName }, doc: '' };
      fields.splice(index < 0 ? fields.length : index, 1, field);
    }
  }

  private shapeOf(node: JsonValue | undefined, open: readonly JsonValue[] = []): Shape {
    if (node === false) return [];
    if (!isObject(node) || open.includes(node)) return ANY;
    const inner = (child: JsonValue | undefined) => this.shapeOf(child, [...open, node]);
    const target = stringAt(node, '$ref')?.split('/').at(-1);
    const parts = listAt(node, 'allOf').map(inner);
    if (target !== undefined) parts.push(inner(valueAt(this.schema, '$defs', target)));
    for (const junction of ['anyOf', 'oneOf']) if (node[junction]) parts.push(listAt(node, junction).flatMap(inner));
    // A node that only refers on is left out, so that all users of a definition share its type.
    const saysMore = Object.keys(node).some((key) => !['$ref', 'description', 'default'].includes(key));
    return parts.reduce(both, saysMore ? [[node]] : ANY);
  }

  private below(shape: Shape, childrenOf: (node: JsonObject) => JsonValue | undefined): Shape {
    return shape.flatMap((nodes) => nodes.map((node) => this.shapeOf(childrenOf(node))).reduce(both, ANY));
  }

  private idOf(shape: Shape): string {
    const idOf = (node: JsonObject) => this.ids.get(node) ?? this.ids.set(node, this.ids.size).size - 1;
    return shape.map((nodes) => nodes.map(idOf).join()).join('|');
  }

  private typeOf(shape: Shape, name: string, defaults?: JsonValue): TypeNode {
    const id = this.idOf(shape);
    const known = this.known.get(id);
    if (known) return known;
    // Stands for a list or a map that holds itself.
    this.known.set(id, UNKNOWN);

    const members: TypeNode[] = [];
    const [objects, arrays]: [Together[], Together[]] = [[], []];
    for (const nodes of shape) {
      const values = nodes.map((node) => ('const' in node ? [node.const ?? null] : node.enum)).find(Array.isArray);
      const types = typesOf(nodes);
      if (values?.length && values.every(isScalar)) members.push({ enum: [...new Set(values)] });
      else if (types === undefined) return UNKNOWN;
      else
        for (const type of types) {
          if (type === 'object') objects.push(nodes);
          else if (type === 'array') arrays.push(nodes);
          else if (type === 'string' || type === 'number' || type === 'boolean' || type === 'null')
            members.push({ type });
        }
    }
    if (arrays.length > 0) {
      const items = this.below(arrays, (node) => (node.prefixItems ? true : node.items));
      members.push({ type: 'array', items: this.typeOf(items, objects.length > 0 ? `${name}Item` : name) });
    }
    const remember = (...more: TypeNode[]): TypeNode => {
      const type = union([...members, ...more]);
      this.known.set(id, type);
      return type;
    };
    if (objects.length === 0) return remember();
    if (keysOf(objects).length === 0) return remember(this.mapTypeOf(objects, name));

    const claimed = this.names.claim(name);
    const type = remember({ tsType: claimed });
    this.declare(objects, claimed, '', defaults);
    return type;
  }

  private mapTypeOf(shape: Shape, name: string): TypeNode {
    const values = this.below(shape, ({ patternProperties, additionalProperties = true }) => {
      const patterned = isObject(patternProperties) ? Object.values(patternProperties) : [];
      return patterned.length === 0 ? additionalProperties : { anyOf: [...patterned, additionalProperties] };
    });
    if (values.length === 0) return EMPTY_MAP;
    const type = this.typeOf(values, name);
    return type === UNKNOWN ? OPEN_MAP : { type: 'object', additionalProperties: union([type, NULL]) };
  }

  private declare(shape: Shape, name: string, doc: string, defaults?: JsonValue): Declaration {
    const isClosed = (node: JsonObject) => node.additionalProperties === false && !node.patternProperties;
    const open = shape.some((nodes) => !nodes.some(isClosed));
    const declaration: Declaration = { name, doc, fields: [], open };
    this.declarations.push(declaration);
    for (const key of keysOf(shape)) {
      const fieldOf = (node: JsonObject) => valueAt(node, 'properties', key);
      const having = shape.filter((nodes) => nodes.some((node) => fieldOf(node) !== undefined));
      const fallback = valueAt(defaults, key);
      const type = this.typeOf(this.below(having, fieldOf), name + (pascalCase(key) || 'Field'), fallback);
      const described = this.descriptions ? having.flat() : [];
      const description = described.map((node) => this.descriptionOf(fieldOf(node))).find(Boolean);
      const shown = isObject(fallback) || fallback === null ? undefined : fallback;
      declaration.fields.push({ key, type: union([type, NULL]), doc: fieldDoc({ description, default: shown }) });
    }
    return declaration;
  }

  private descriptionOf(node: JsonValue | undefined): string | undefined {
    const target = stringAt(node, '$ref')?.split('/').at(-1) ?? '';
    return stringAt(node, 'description') ?? stringAt(this.schema, '$defs', target, 'description');
  }
}

function keysOf(shape: Shape): string[] {
  return [...new Set(shape.flat().flatMap((node) => Object.keys(objectAt(node, 'properties') ?? {})))].sort();
}
