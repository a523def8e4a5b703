import type { JsonValue } from '../../core/json';
import { docComment, escapeInvisible, literal } from './text';

/** The shape of a value. Objects with fields are named, in `tsType`. */
export type TypeNode =
  | { readonly tsType: string }
  | { readonly type: 'string' | 'number' | 'boolean' | 'null' }
  | { readonly type: 'array'; readonly items: TypeNode }
  | { readonly type: 'object'; readonly additionalProperties: TypeNode }
  | { readonly enum: readonly Scalar[] }
  | { readonly anyOf: readonly TypeNode[] };

export type Scalar = string | number | boolean | null;

export interface Field {
  readonly key: string;
  readonly type: TypeNode;
  readonly required?: boolean;
  /** Made by `docText`. */
  readonly doc: string;
}

/** An exported interface. */
export interface Declaration {
  readonly name: string;
  readonly doc: string;
  readonly base?: string;
  readonly fields: Field[];
  /** Whether it takes other keys too. */
  readonly open?: boolean;
}

export const NULL: TypeNode = { type: 'null' };
export const UNKNOWN: TypeNode = { tsType: 'unknown' };
// An index signature of `unknown` would refuse a value that is typed by an interface.
export const OPEN_MAP: TypeNode = { tsType: 'object' };
export const EMPTY_MAP: TypeNode = { tsType: '{ [k: string]: never }' };

export function isScalar(value: JsonValue): value is Scalar {
  return value === null || (typeof value !== 'object' && typeof value !== 'bigint');
}

export function union(members: readonly TypeNode[]): TypeNode {
  const flat = members.flatMap((member): readonly TypeNode[] => {
    if ('enum' in member) return member.enum.map((value) => (value === null ? NULL : { enum: [value] }));
    return 'anyOf' in member ? member.anyOf : [member];
  });
  const distinct = [...new Map(flat.map((member) => [JSON.stringify(member), member])).values()];
  const [only] = distinct;
  if (only === undefined || distinct.includes(UNKNOWN)) return UNKNOWN;
  return distinct.length === 1 ? only : { anyOf: distinct };
}

/** A type on one line. A union comes in parentheses. */
function printType(node: TypeNode): string {
  if ('tsType' in node) return node.tsType;
  if ('type' in node) {
    if (node.type === 'object') return `{ [k: string]: ${printBare(node.additionalProperties)} }`;
    return node.type === 'array' ? `${printType(node.items).replace(/.*"$/s, '($&)')}[]` : node.type;
  }
  const members = [
    ...new Set('enum' in node ? node.enum.map((value) => JSON.stringify(value)) : node.anyOf.map(printType)),
  ];
  return members.length > 1 ? `(${members.join(' | ')})` : (members[0] ?? 'never');
}

function printBare(node: TypeNode): string {
  return printType(node).replace(/^\((.*)\)$/s, '$1');
}

function printKey(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
}

export function printDeclarations(declarations: readonly Declaration[]): string[] {
  return declarations.map(({ name, doc, base, fields, open }) => {
    const members = fields.map(({ key, type, required, doc }) => {
      const code = escapeInvisible(printBare(type));
      return `${docComment(doc)}readonly ${printKey(key)}${required ? '' : '?'}: ${code};`;
    });
    // Beside named fields, only `any` admits both further keys and a value that is typed by an interface.
    if (open) members.push('readonly [k: string]: any;');
    const body = members.join('\n').replace(/^(?=.)/gm, '  ');
    return `${docComment(doc)}export interface ${name}${base ? ` extends ${base}` : ''} {\n${body}\n}`;
  });
}
