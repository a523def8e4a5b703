import { FluxcdkError } from '../../core/errors';

// An instance of a class may hold more than its fields show, so it is written only where nothing can be lost.

/** True for `{}` from any realm, and whatever keys it has: jest has a realm of its own, and `constructor` is a fair key. */
export function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export const describeInstance = (value: object): string => `An instance of ${value.constructor?.name || 'a class'}`;

/** The getters and methods that an object has from its classes. */
function membersOf(value: object): [string, PropertyDescriptor][] {
  const members: [string, PropertyDescriptor][] = [];
  for (let owner = value; !isPlain(owner);) {
    owner = Object.getPrototypeOf(owner) as object;
    members.push(...Object.entries(Object.getOwnPropertyDescriptors(owner)));
  }
  return members.filter(([name]) => name !== 'constructor');
}

/** Whether this is a union of `cdk8s import`, such as a Quantity: one `value`, and static methods that make it. */
export function isWrapper(value: object): value is { value: string | number | boolean } {
  const type = value.constructor as unknown as Record<string, unknown> | undefined;
  return (
    Object.getOwnPropertyNames(value).join() === 'value' &&
    ['string', 'number', 'boolean'].includes(typeof (value as { value: unknown }).value) &&
    ['fromString', 'fromNumber', 'fromBoolean'].some((name) => typeof type?.[name] === 'function') &&
    membersOf(value).length === 0
  );
}

export interface Token {
  resolve(): unknown;
}

/**
 * cdk8s takes anything with a method `resolve` for a token, which stands for what that gives. There is no result for
 * an object that only happens to have one: it takes arguments, or leaves a field unread.
 */
export function resolveToken(token: Token): { value: unknown } | undefined {
  if (token.resolve.length > 0) return undefined;
  const unread = new Set(Object.entries(token).flatMap(([key, field]) => (typeof field === 'function' ? [] : key)));
  if (unread.size === 0) return { value: token.resolve() };
  const watched = new Proxy(token, {
    get: (target, key, receiver): unknown => (unread.delete(String(key)), Reflect.get(target, key, receiver)),
  });
  try {
    const value = watched.resolve();
    return unread.size === 0 ? { value } : undefined;
  } catch {
    // Private fields cannot be watched. Any other error comes again.
    token.resolve();
    return undefined;
  }
}

/** Props and metadata are copied field by field, which would leave out what an instance's class provides. */
export function checkCopyable(subject: string, props: object | undefined): void {
  const { metadata } = (props ?? {}) as { metadata?: object };
  const { labels, annotations } = (metadata ?? {}) as Record<string, unknown>;
  for (const value of [props, metadata, labels, annotations]) {
    // What is iterable gets a finding with its field.
    if (typeof value !== 'object' || value === null || isPlain(value) || Symbol.iterator in value) continue;
    const [lost] = membersOf(value).find(([name, member]) => member.get !== undefined || name === 'toJSON') ?? [];
    if (lost === undefined) continue;
    throw new FluxcdkError(
      `${subject}: an instance of ${value.constructor.name} would lose its \`${lost}\`. Give a plain object.`,
    );
  }
}
