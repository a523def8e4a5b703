import { emptyObject, setKey, type JsonObject, type JsonValue } from '../../core/json';
import { didYouMean } from '../suggest';
import { holdsUnknown, UNKNOWN } from '../unknown';
import { checkBranches } from './branches';
import { checkEmbedded } from './embedded';
import type { SchemaNode } from './node';
import type { Report } from './report';
import { checkEnum, checkNumber, checkSize, checkString, hasType, reportType } from './scalars';
import { checkUnique } from './unique';

/** Far deeper than any schema goes, and far from the end of the stack. */
const MAX_DEPTH = 400;

/** CEL is loaded by the first schema that has a rule. */
let cel: typeof import('./rules') | undefined;

/**
 * Judges a value, and returns it as the server's checks see it: without unknown fields and dropped nulls, and with
 * defaults. Only what changes is copied.
 */
export function walk(input: JsonValue, node: SchemaNode, report: Report): JsonValue {
  if (input === UNKNOWN) {
    report.unknowns++;
    return input;
  }
  if (input === null) {
    if (node.type !== '' && !node.nullable) reportType(input, node, report);
    else if (node.enum) checkEnum(input, node.enum, node, report);
    return input;
  }
  if (node.goType) {
    if (!node.goType.accepts(input)) report.mustBe(node.goType.expected, input, node.goType.hint?.(input));
    return input;
  }
  // Decoding a custom resource looks for unknown fields, even inside a value of the wrong type.
  if (!hasType(input, node) && !(report.isDropped && node.mode === 'custom')) {
    reportType(input, node, report);
    return input;
  }

  const { blocking } = report;
  const found = report.violations.length;
  let value: JsonValue = input;
  if (typeof input === 'object') {
    if (report.path.length > MAX_DEPTH) {
      report.add('unchecked-rule', [], `Values nested more than ${MAX_DEPTH} levels deep were not checked.`);
      return input;
    }
    value = Array.isArray(input) ? walkList(input, node, report) : walkObject(input, node, report);
  } else if (node.isConstrained) {
    if (typeof input === 'string') checkString(input, node, report);
    else if (typeof input !== 'boolean') checkNumber(input, node, report);
  }
  if (node.enum && holdsUnknown(value)) report.unknowns++;
  else if (node.enum) checkEnum(value, node.enum, node, report);
  if (node.branches) checkBranches(value, node, report, walk);
  if (node.rules && report.blocking === blocking && !report.isDropped) {
    cel ??= require('./rules') as typeof import('./rules');
    cel.checkRules(value, node, report, report.violations.length > found);
  }
  return value;
}

function walkList(input: JsonValue[], node: SchemaNode, report: Report): JsonValue[] {
  const { items } = node;
  let list = input;
  for (let index = 0; index < input.length; index++) {
    const item = input[index] ?? null;
    report.path.push(index);
    const value = walk(item === null && !items.nullable ? (items.default ?? null) : item, items, report);
    report.path.pop();
    if (value === item) continue;
    if (list === input) list = [...input];
    list[index] = value;
  }
  checkSize(list.length, node.bounds.items, 'item', report);
  // In a built-in kind, it is only server-side apply that insists on the list's type.
  if (node.uniqueBy && list.length > 1 && (node.mode !== 'built-in' || report.isApplied))
    checkUnique(list, node, report);
  return list;
}

function walkObject(input: JsonObject, node: SchemaNode, report: Report): JsonObject {
  // A schema need not say that it embeds an object. Without values, it is only a reference.
  if (input.kind === 'Secret' && (node.isEmbedded || (input.data ?? input.stringData))) report.isSecret = true;

  let object = input;
  let size = 0;
  for (const key of Object.keys(input)) {
    const given = input[key] ?? null;
    const child = node.child(key);
    let value: JsonValue | undefined = given;
    if (child) {
      report.path.push(key);
      if (given === null && !child.nullable && node.mode === 'custom') value = replaceNull(child, report);
      if (value !== undefined) value = walk(value, child, report);
      report.path.pop();
    } else if (!node.keepsUnknown || node.schema.additionalProperties === false) {
      report.add('unknown-field', [key], `${report.name(key)} is not a known field.`, fieldHint(key, node, report));
      value = undefined;
    }
    if (value !== undefined) size++;
    if (value === given) continue;
    if (object === input) object = copyOf(input);
    if (value === undefined) delete object[key];
    else setKey(object, key, value);
  }

  for (const key of node.defaulted) {
    if (Object.hasOwn(input, key)) continue;
    if (object === input) object = copyOf(input);
    setKey(object, key, defaultOf(key, node, report));
    size++;
  }
  for (const key of node.required) {
    const value = Object.hasOwn(object, key) ? object[key] : undefined;
    if (value === undefined || (value === null && node.mode === 'built-in')) report.missing(key);
    else if (value === UNKNOWN) report.unknowns++;
  }
  checkSize(size, node.bounds.properties, 'field', report);
  if (node.isEmbedded) checkEmbedded(object, report);
  return object;
}

/** A field that may not be null gets its default, or else is dropped; but server-side apply drops nothing. */
function replaceNull(node: SchemaNode, report: Report): JsonValue | undefined {
  if (node.default !== undefined || !report.isApplied) return node.default;
  if (node.type === '') return null;
  report.invalid('is null, which server-side apply refuses', 'Give it a value, or leave the field out.');
  return undefined;
}

/** A spread copy is slow to take more keys, and only it keeps `__proto__` as data. */
function copyOf(object: JsonObject): JsonObject {
  return Object.hasOwn(object, '__proto__') ? { ...object } : Object.assign(emptyObject(), object);
}

function defaultOf(key: string, parent: SchemaNode, report: Report): JsonValue {
  const node = parent.child(key);
  if (node?.default === undefined) return null;
  report.path.push(key);
  const value = walk(node.default, node, report);
  report.path.pop();
  return value;
}

/** What an unknown field was probably meant to be: another name, or the same one a level or two further down. */
function fieldHint(key: string, node: SchemaNode, report: Report): string | undefined {
  const spelling = didYouMean(key, node.fieldNames);
  if (spelling !== undefined) return spelling;
  const fieldsOf = (parent: SchemaNode | undefined, path: string[]) =>
    (parent?.fieldNames ?? []).map((name) => ({ path: [...path, name], node: parent?.child(name) }));
  const near = fieldsOf(node, []).filter(({ path }) => path[0] !== 'status');
  const home = [...near, ...near.flatMap((field) => fieldsOf(field.node, field.path))].find((field) =>
    field.node?.fieldNames.includes(key),
  );
  return home && `Did you mean ${report.name(...home.path, key)}?`;
}
