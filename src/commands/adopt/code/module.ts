import { escapePathComponent } from 'fast-json-patch';
import { literal, pascalCase } from '../../import/text';
import { objectAt, type FieldPath, type JsonObject } from '../../../core/json';
import type { NamedWaiver, Waiver } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import type { LayerPlan } from '../plan/model';
import { withConstants } from './anchors';
import { entriesOf, isEmpty, linksIn, mapOf, nodesIn, own, print, printComments } from './expression';
import type { Export, Expression } from './expression';
import { NameScope, camelCase } from './names';
import { firstForm, isCommon, type Module, type Slot, type Unit } from './slots';
import { SourceFile } from './source-file';
import { orderSlots, scopeOf, type Statement } from './statements';
import { Unifier, type Setting } from './unify';

export interface Line extends Statement {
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
  return trial.wishes.length > 1 ? unifyModule(module, statements, new Unifier(module, trial.wishes)) : routine;
}

function unifyModule(module: Module, statements: Statements, unifier: Unifier): Routine {
  const lines = orderSlots(module).map((slot): Line => {
    const form = firstForm(slot);
    const name = form.callee ? slot.class.name.slice(3) : form.id;
    const all = [...slot.forms.keys()].map((unit) => [unit, statements(slot, unit)] as const);
    const unify = (key: 'id' | 'props', field: FieldPath): Expression => {
      const variants = new Map(all.map(([unit, statement]) => [unit, { value: statement[key] }]));
      const props = form.callee ? propsTypeOf(slot.class) : (form.props ?? own('GenericResourceProps'));
      return unifier.unify(variants, all.length, { owner: key === 'id' ? form.class.name : name, props, field }).value;
    };
    const flag = isCommon(slot)
      ? undefined
      : unifier.flag([...slot.forms.keys()], form.callee ? name : `${name}-${form.objects[0].id.kind}`);
    const { comments = [] } = all.find(([, statement]) => statement.comments.length > 0)?.[1] ?? {};
    const patches = all[0]?.[1].patches ?? [];
    return { slot, flag, id: unify('id', ['name']), props: unify('props', []), comments, patches };
  });
  const needs = lines.flatMap(({ props }) => linksIn(props)).filter((slot) => slot.module !== module);
  return { module, lines, settings: unifier.settings, needs: [...new Set(needs)] };
}

/** Whether it is the whole object in the bundled class of that name, with the interval that a construct would add. */
export function isPlain(line: Line, name: string): boolean {
  const { slot, patches, props } = line;
  const hasOnlySpec = entriesOf(props).every(({ key = '' }) => ['metadata', 'provides', 'spec'].includes(key));
  const isClass = slot.class.module === 'fluxcdk' && slot.class.name === name;
  return isClass && hasOnlySpec && patches.length === 0 && holdsFor(line, ({ interval }) => interval !== undefined);
}

/** Whether its spec passes a test in each cluster. */
export function holdsFor({ slot }: Line, test: (spec: JsonObject, layer?: LayerPlan) => boolean): boolean {
  return [...slot.forms].every(([{ layer }, { objects }]) =>
    test(objectAt(objects[0].written.body, 'spec') ?? {}, layer),
  );
}

interface Parameters {
  readonly module: { readonly units: readonly Unit[] };
  readonly settings: readonly Setting[];
}

export function settingsOf({ settings }: Parameters, unit: Unit): ReturnType<typeof mapOf> {
  return mapOf(settings.map(({ name, values }) => values.get(unit) && { ...values.get(unit)!, key: name }));
}

export function hasOnlyOptions({ settings, module }: Parameters): boolean {
  return settings.every(({ values }) => values.size < module.units.length);
}

export function printMembers({ settings, module }: Parameters, file: SourceFile): string[] {
  return settings.map(
    ({ name, type, values }) => `readonly ${name}${values.size < module.units.length ? '?' : ''}: ${type(file)};`,
  );
}

type AnyWaiver = Waiver & Partial<NamedWaiver>;

export function printWaivers(target: string, waivers: Iterable<AnyWaiver>, file: SourceFile): string[] {
  return [...waivers].map(({ rule, reason, only }) => {
    const args = [target, literal(rule), literal(reason), ...(only ? [JSON.stringify(only)] : [])];
    return `${file.use(own('waive'))}(${args.join(', ')});`;
  });
}

export const layerSlotOf = ({ slots }: Module): Slot | undefined =>
  slots.find((slot) => firstForm(slot).is === 'layer');

export function propsTypeOf({ module, name }: Export): Export {
  return { module, name: `${name.replace(/^add/, '').replace(/^\d/, 'Layer$&')}Props` };
}

/** The layer that a unit's function is called with. */
export const scopeOfUnit = ({ layer, part }: Unit): LayerPlan | undefined =>
  part === undefined ? (layer?.parent ?? layer) : layer;

function scopeParameter(module: Module, file: SourceFile): { name: string; type: string } {
  const [{ layer, component }] = module.units;
  if (!layer || component) return { name: 'scope', type: file.use({ module: 'constructs', name: 'Construct' }) };
  const types = [...new Set(module.units.map((unit) => (scopeOfUnit(unit)?.parent ? 'Layer' : 'Cluster')))];
  const name = types.join() === 'Cluster' ? 'cluster' : layerSlotOf(module) ? 'parent' : 'layer';
  return { name, type: types.map((type) => file.use(own(type))).join(' | ') };
}

/** What a variable's name ends in. */
export function nounOf(slot: Slot): string {
  const { kind } = firstForm(slot).objects[0].id;
  return slot.class.name === 'Layer' ? 'Layer' : kind.replace(/^(Helm|OCI|Git)(?=Re)/, '');
}

/** Names what the function's own statements use. */
function variablesOf(
  { module, lines }: Routine,
  shared: ReadonlyMap<Slot, string>,
  names: NameScope,
): Map<Slot, string> {
  for (const name of shared.values()) names.claim(name);
  const used = new Set(lines.flatMap(({ slot, props }) => [...linksIn(props), ...[scopeOf(slot) ?? []].flat()]));
  const kinds = groupBy(module.slots, (slot) => firstForm(slot).objects[0].id.kind);
  const variables = new Map<Slot, string>();
  for (const { slot, patches } of lines) {
    const form = firstForm(slot);
    const { kind } = form.objects[0].id;
    const wishes = [...(kinds.get(kind)?.length === 1 ? [nounOf(slot)] : []), `${form.id}-${nounOf(slot)}`].map(
      camelCase,
    );
    if (form.is === 'layer') variables.set(slot, 'layer');
    else if (shared.has(slot)) variables.set(slot, shared.get(slot) as string);
    else if (used.has(slot) || patches.length + waiversOf(slot).length > 0) variables.set(slot, names.claim(...wishes));
  }
  return variables;
}

export function waiversOf({ forms }: Slot): Waiver[] {
  const objects = [...forms.values()].flatMap((form) => (form.callee ? [] : form.objects));
  const reasons = new Map(objects.flatMap(({ waivers }) => [...waivers]));
  return [...reasons].map(([rule, reason]) => ({ rule, reason }));
}

/** What the function gives back. */
export function resultsOf({ module }: Routine, shared: ReadonlyMap<Slot, string>): Slot[] {
  return module.slots.filter((slot) => shared.has(slot));
}

/** @param shared The names of the slots that other files use. */
export function printRoutine(routine: Routine, place: Export, shared: ReadonlyMap<Slot, string>): string {
  const { module, lines, settings, needs } = routine;
  const names = new NameScope();
  const variables = variablesOf(routine, shared, names);
  const clusterName = (): string =>
    `${around.name === 'cluster' ? 'cluster' : `${file.use(own('Cluster'))}.of(${around.name})`}.name`;
  const variableOf = (slot: Slot): string => variables.get(slot) ?? shared.get(slot) ?? '';
  const file: SourceFile = new SourceFile(`${place.module.slice(2)}.ts`, variableOf, clusterName);
  const layer = layerSlotOf(module);
  const propsType = settings.length > 0 && file.declare(propsTypeOf(place).name);
  const around = scopeParameter(module, file);
  const statementOf = (line: Line): string => {
    const namespace = scopeOf(line.slot);
    const scope = namespace ? variableOf(namespace) : layer && line.slot !== layer ? 'layer' : around.name;
    const [props, constants] = withConstants(line, names);
    // Calls follow one another closely.
    const gap = firstForm(line.slot).callee ? [] : [''];
    const declared = [...constants].map(([name, value]) => `const ${name} = ${print(value, file)};`);
    return [...gap, ...declared, ...printLine({ ...line, props }, scope, variables.get(line.slot), file)].join('\n');
  };
  const blocks = lines.filter(({ flag }) => !flag).map(statementOf);
  for (const [flag, some] of groupBy(lines, (line) => line.flag))
    if (flag) blocks.push(`\nif (${conditionOf(some, routine)}) {\n${some.map(statementOf).join('\n')}\n}`);
  const results = resultsOf(routine, shared);
  const given = results.map((slot) => variables.get(slot)).join(', ');
  if (results.length > 0) blocks.push(`\nreturn ${results.length > 1 ? `{ ${given} }` : given};`);

  const parameters = [
    `${around.name}: ${around.type}`,
    ...needs.map((slot) => `${shared.get(slot)}: ${file.use(slot.class)}`),
    ...(propsType ? [`props: ${propsType}${hasOnlyOptions(routine) ? ' = {}' : ''}`] : []),
  ];
  const returns = results.length > 1 ? '' : `: ${results[0] ? file.use(results[0].class) : 'void'}`;
  const declaration = propsType ? `export interface ${propsType} {${printMembers(routine, file).join('\n')}}\n\n` : '';
  const signature = `export function ${place.name}(${parameters.join(', ')})${returns}`;
  return file.finish(`${declaration}${signature} {\n${blocks.join('\n').trim()}\n}\n`);
}

function printLine(line: Line, scope: string, variable: string | undefined, file: SourceFile): string[] {
  const form = firstForm(line.slot);
  const isBare = isEmpty(line.props) && ['layer', 'typed', 'call'].includes(form.is);
  const args = [scope, ...(form.callee ? [] : [print(line.id, file)]), ...(isBare ? [] : [print(line.props, file)])];
  const made = `${form.callee ? '' : 'new '}${file.use(line.slot.class)}(${args.join(', ')});`;
  const object = form.is === 'layer' ? `${variable}.kustomization` : variable;
  const patches = line.patches.map(({ field, value }) => {
    const pointer = literal(field.map((step) => `/${escapePathComponent(String(step))}`).join(''));
    const patch = file.use({ module: 'cdk8s', name: 'JsonPatch' });
    return value ? `${patch}.add(${pointer}, ${print(value, file)})` : `${patch}.remove(${pointer})`;
  });
  const remark = `// As in the YAML, although ${pascalCase(form.class.name)} has no room for it.`;
  return [
    `${printComments(line.comments)}${variable ? `const ${variable} = ` : ''}${made}`,
    ...(patches.length > 0 ? [remark, `${object}.addJsonPatch(${patches.join(', ')});`] : []),
    ...printWaivers(object ?? '', waiversOf(line.slot), file),
  ];
}

/** The settings that only these statements have are optional, so the condition has to show that they are there. */
function conditionOf(lines: readonly [Line, ...Line[]], { settings, module: { units } }: Routine): string {
  const present = [...lines[0].slot.forms.keys()];
  const nodes = lines.flatMap(({ id, props }) => [id, props].flatMap(nodesIn));
  const used = new Set(nodes.map((node) => node.is === 'setting' && node.name));
  const given = settings.filter(
    ({ name, values }) => used.has(name) && values.size < units.length && present.every((unit) => values.has(unit)),
  );
  return [`props.${lines[0].flag}`, ...given.map(({ name }) => `props.${name} !== undefined`)].join(' && ');
}
