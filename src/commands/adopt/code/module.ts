import { escapePathComponent } from 'fast-json-patch';
import { literal, pascalCase } from '../../import/text';
import type { FieldPath } from '../../../core/json';
import { groupBy } from '../../../core/object-set';
import { entriesOf, isEmpty, linksIn, own, print, printComments, type Expression } from './expression';
import { NameScope, camelCase } from './names';
import { firstForm, isCommon, isNamespace, type Module, type Slot, type Unit } from './slots';
import { SourceFile } from './source-file';
import { orderSlots, scopeOf, type Statement } from './statements';
import { Unifier, type Setting } from './unify';

interface Line extends Statement {
  readonly slot: Slot;
  /** The setting that switches it on. */
  readonly flag?: string;
}

/** The one function of a module, for all the clusters that call it. */
export interface Routine {
  readonly module: Module;
  readonly lines: readonly Line[];
  readonly settings: readonly Setting[];
  /** What other modules make, and it refers to. */
  readonly needs: readonly Slot[];
}

type Statements = (slot: Slot, unit: Unit) => Statement;

export function routineOf(module: Module, statements: Statements): Routine {
  const trial = new Unifier(module);
  const routine = unifyModule(module, statements, trial);
  return trial.paths.length > 1 ? unifyModule(module, statements, new Unifier(module, trial.paths)) : routine;
}

function unifyModule(module: Module, statements: Statements, unifier: Unifier): Routine {
  const lines = orderSlots(module).map((slot): Line => {
    const form = firstForm(slot);
    const all = [...slot.forms.keys()].map((unit) => [unit, statements(slot, unit)] as const);
    const unify = (key: 'id' | 'props', field: FieldPath): Expression => {
      const variants = new Map(all.map(([unit, statement]) => [unit, { value: statement[key] }]));
      const props = form.props ?? own('GenericResourceProps');
      return unifier.unify(variants, all.length, { owner: key === 'id' ? form.class.name : form.id, props, field })
        .value;
    };
    const flag = isCommon(slot)
      ? undefined
      : unifier.flag([...slot.forms.keys()], `${form.id}-${form.objects[0].id.kind}`);
    const { comments = [] } = all.find(([, statement]) => statement.comments.length > 0)?.[1] ?? {};
    const patches = all[0]?.[1].patches ?? [];
    return { slot, flag, id: unify('id', ['name']), props: unify('props', []), comments, patches };
  });
  const needs = lines.flatMap(({ props }) => linksIn(props)).filter((slot) => slot.module !== module);
  return { module, lines, settings: unifier.settings, needs: [...new Set(needs)] };
}

export const layerSlotOf = ({ slots }: Module): Slot | undefined =>
  slots.find((slot) => firstForm(slot).is === 'layer');

export interface Naming {
  readonly name: string;
  /** The names of the slots that other files use. */
  readonly shared: ReadonlyMap<Slot, string>;
  /** The parameter that it makes its constructs in. */
  readonly scope: (file: SourceFile) => { readonly name: string; readonly type: string };
}

/** Names what the function's own statements use. */
function variablesOf({ module, lines }: Routine, { shared }: Naming): Map<Slot, string> {
  const names = new NameScope();
  for (const name of shared.values()) names.claim(name);
  const used = new Set(lines.flatMap(({ slot, props }) => [...linksIn(props), ...[scopeOf(slot) ?? []].flat()]));
  const kinds = groupBy(module.slots, (slot) => firstForm(slot).objects[0].id.kind);
  const variables = new Map<Slot, string>();
  for (const { slot, patches } of lines) {
    const form = firstForm(slot);
    const { kind } = form.objects[0].id;
    const wishes = [...(kinds.get(kind)?.length === 1 ? [camelCase(kind)] : []), camelCase(`${form.id}-${kind}`)];
    if (form.is === 'layer') variables.set(slot, 'layer');
    else if (shared.has(slot)) variables.set(slot, shared.get(slot) as string);
    else if (used.has(slot) || patches.length + waiversOf(slot).size > 0) variables.set(slot, names.claim(...wishes));
  }
  return variables;
}

function waiversOf({ forms }: Slot): Map<string, string> {
  return new Map([...forms.values()].flatMap(({ objects }) => objects.flatMap(({ waivers }) => [...waivers])));
}

/** What the function gives back beside its layer. */
export function resultsOf({ module }: Routine, shared: ReadonlyMap<Slot, string>): Slot[] {
  return module.slots.filter((slot) => shared.has(slot) && slot !== layerSlotOf(module));
}

/** The function of a module, as the file at `path`. */
export function printRoutine(routine: Routine, naming: Naming, path: string): string {
  const { module, lines, settings, needs } = routine;
  const variables = variablesOf(routine, naming);
  const file = new SourceFile(path, (slot) => variables.get(slot) ?? `props.${naming.shared.get(slot)}`);
  const layer = layerSlotOf(module);
  const around = naming.scope(file);
  const members = [
    ...needs.map((slot) => `readonly ${naming.shared.get(slot)}: ${file.use(firstForm(slot).class)};`),
    ...settings.map(
      ({ name, type, values }) => `readonly ${name}${values.size < module.units.length ? '?' : ''}: ${type(file)};`,
    ),
  ];
  const blocks = lines.map((line) => {
    const namespace = scopeOf(line.slot);
    const scope = namespace ? variables.get(namespace) : layer && line.slot !== layer ? 'layer' : around.name;
    const code = printLine(line, scope ?? around.name, variables.get(line.slot), file);
    return line.flag ? `if (${conditionOf(line, routine)}) {\n${code}\n}` : code;
  });
  const results = resultsOf(routine, naming.shared).map((slot) => naming.shared.get(slot));
  if (results.length > 0) blocks.push(`return { ${[...(layer ? ['layer'] : []), ...results].join(', ')} };`);
  else if (layer) blocks.push('return layer;');

  const propsType =
    members.length > 0 && file.declare(`${naming.name.replace(/^add/, '').replace(/^\d/, 'Layer$&')}Props`);
  const isOptional = needs.length === 0 && settings.every(({ values }) => values.size < module.units.length);
  const parameters = [
    `${around.name}: ${around.type}`,
    ...(propsType ? [`props: ${propsType}${isOptional ? ' = {}' : ''}`] : []),
  ];
  const returns = results.length > 0 ? '' : `: ${layer ? file.use(own('Layer')) : 'void'}`;
  const declaration = propsType ? `export interface ${propsType} {\n${members.join('\n')}\n}\n\n` : '';
  const signature = `export function ${naming.name}(${parameters.join(', ')})${returns}`;
  return file.finish(`${declaration}${signature} {\n${blocks.join('\n\n')}\n}\n`);
}

function printLine(line: Line, scope: string, variable: string | undefined, file: SourceFile): string {
  const form = firstForm(line.slot);
  const isBare = isEmpty(line.props) && (isNamespace(form) || form.is === 'typed');
  const args = [scope, print(line.id, file), ...(isBare ? [] : [print(line.props, file)])];
  const object = form.is === 'layer' ? `${variable}.kustomization` : variable;
  const patches = line.patches.map(({ field, value }) => {
    const pointer = literal(field.map((step) => `/${escapePathComponent(String(step))}`).join(''));
    const patch = file.use({ module: 'cdk8s', name: 'JsonPatch' });
    return value ? `${patch}.add(${pointer}, ${print(value, file)})` : `${patch}.remove(${pointer})`;
  });
  return [
    `${printComments(line.comments)}${variable ? `const ${variable} = ` : ''}new ${file.use(form.class)}(${args.join(', ')});`,
    ...(patches.length > 0
      ? [
          `// As in the YAML, although ${pascalCase(form.class.name)} has no room for it.\n${object}.addJsonPatch(${patches.join(', ')});`,
        ]
      : []),
    ...[...waiversOf(line.slot)].map(
      ([rule, reason]) => `${file.use(own('waive'))}(${object}, ${literal(rule)}, ${literal(reason)});`,
    ),
  ].join('\n');
}

/** The settings that only this statement has are optional, so the condition has to show that they are there. */
function conditionOf(line: Line, { settings, module: { units } }: Routine): string {
  const present = [...line.slot.forms.keys()];
  const used = new Set(settingsIn(line.id).concat(settingsIn(line.props)));
  const given = settings.filter(
    ({ name, values }) => used.has(name) && values.size < units.length && present.every((unit) => values.has(unit)),
  );
  return [`props.${line.flag}`, ...given.map(({ name }) => `props.${name} !== undefined`)].join(' && ');
}

function settingsIn(expression: Expression): string[] {
  if (expression.is === 'setting') return [expression.name];
  return entriesOf(expression).flatMap(({ value }) => settingsIn(value));
}
