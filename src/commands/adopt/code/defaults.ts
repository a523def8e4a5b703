import { at, entriesOf, hasRemarks, isEmpty, mapOf, mostUsual, named, remarksIn } from './expression';
import type { Entry, Expression } from './expression';
import type { Line, Routine } from './module';

/** For each of a cluster's defaults: whose it is, their prop, and the fields that are a matter of convention. */
const GROUPS = [
  ['layer', 'Layer', 'spec', 'interval retryInterval timeout prune wait force deletionPolicy decryption postBuild'],
  ['release', 'HelmApp', 'spec', 'interval timeout maxHistory driftDetection install upgrade rollback uninstall'],
  ['source', 'HelmApp', 'source', 'interval'],
] as const;
/** Their fields can be given one by one. */
const PARTIAL = ['install', 'upgrade'];

interface User {
  readonly routine: Routine;
  readonly line: Line;
}

/**
 * Takes what most layers or releases say out of their props, and gives it as `Defaults`. A field counts only if all
 * have it, since a default would add it to the others.
 */
export function takeDefaults(routines: readonly Routine[]): Expression {
  const all = routines.flatMap((routine) => routine.lines.map((line) => ({ routine, line })));
  const groups = GROUPS.map(([name, owner, prop, fields]) => {
    const isUser = ({ line: { slot, props } }: User): boolean =>
      slot.class.module === 'fluxcdk' &&
      slot.class.name === owner &&
      (prop === 'spec' || at(props, prop) !== undefined);
    const users = all.filter(isUser);
    const take = (key: string): Entry | undefined => {
      if (!PARTIAL.includes(key)) return takeField(users, [prop, key]);
      const inner = entriesOf(at(users[0]?.line.props, prop, key)?.value);
      return named(
        key,
        inner.map((each) => takeField(users, [prop, key, each.key ?? ''])),
      );
    };
    return named(name, fields.split(' ').map(take));
  });
  return mapOf(groups);
}

function takeField(users: readonly User[], path: readonly string[]): Entry | undefined {
  const key = path.at(-1);
  const entryOf = ({ line }: User): Entry | undefined => at(line.props, ...path);
  const most = mostUsual(users, (user) => entryOf(user)?.value);
  const same = most.filter((user) => {
    const entry = entryOf(user) as Entry;
    // The default `wait` gives way to health checks.
    const isNeeded = key === 'wait' && at(user.line.props, 'spec', 'healthChecks') !== undefined;
    return !isNeeded && !hasRemarks(entry) && remarksIn(entry.value).length === 0;
  });
  const usual = same[0] && entryOf(same[0]);
  if (!usual || same.length < 2 || same.length * 2 < users.length) return undefined;
  if (!users.every((user) => overrides(entryOf(user)?.value, usual.value, user.routine))) return undefined;
  for (const { line } of same) line.props = without(line.props, path);
  return usual;
}

/** Whether a value that is merged over the default stays as it is. */
function overrides(value: Expression | undefined, usual: Expression, routine: Routine): boolean {
  if (value?.is === 'setting') {
    const setting = routine.settings.find(({ name }) => name === value.name);
    return (
      usual.is !== 'map' && (value.otherwise !== undefined || setting?.values.size === routine.module.units.length)
    );
  }
  if (value?.is !== 'map' || usual.is !== 'map') return value !== undefined;
  return usual.entries.every((entry) => overrides(at(value, entry.key ?? '')?.value, entry.value, routine));
}

/** Without a field, and without the maps that this leaves empty. */
function without(map: Expression, [key, ...rest]: readonly string[]): Expression {
  const entries = entriesOf(map).map((entry) => {
    if (entry.key !== key) return entry;
    const value = rest.length > 0 ? without(entry.value, rest) : undefined;
    return value && (!isEmpty(value) || hasRemarks(entry)) ? { ...entry, value } : undefined;
  });
  return mapOf(entries);
}
