import { literal, pascalCase } from '../../import/text';
import { safeName } from '../../../output/file-names';
import type { ClusterPlan } from '../plan/model';
import { clusterProps } from './cluster-props';
import { isEmpty, linksIn, mapOf, named, own, print, unlink, type Export, type Expression } from './expression';
import { hasOnlyOptions, layerSlotOf, printMembers, printWaivers, propsTypeOf, resultsOf, settingsOf } from './module';
import type { Routine } from './module';
import { NameScope, camelCase } from './names';
import type { Module, Slot, Unit } from './slots';
import { SourceFile } from './source-file';
import { Unifier } from './unify';

/** A call of a module's function. */
export interface Step {
  readonly unit: Unit;
  readonly routine: Routine;
  readonly callee: Export;
  /** The layer that it is made in. */
  readonly scope?: Slot;
}

export interface Member {
  readonly plan: ClusterPlan;
  readonly steps: readonly Step[];
}

/** Clusters that one function sets up, with the calls that they all make. */
export interface Family {
  readonly members: readonly [Member, ...Member[]];
  readonly base: readonly Step[];
}

function baseOf([first, ...others]: Family['members']): Step[] {
  const modules = new Set<Module>();
  return first.steps.filter(({ routine, scope }) => {
    const isInAll = others.every(({ steps }) => steps.some((step) => step.routine === routine && step.scope === scope));
    const isReady = [scope, ...routine.needs].every((slot) => !slot || modules.has(slot.module));
    return isInAll && isReady && modules.add(routine.module);
  });
}

/** Puts together the clusters that share at least half of their calls. */
export function familiesOf(clusters: readonly Member[]): Family[] {
  const families: Family[] = [];
  for (const member of clusters) {
    const joined = families.map(({ members }): Family => {
      const all = [...members, member] as const;
      return { members: all, base: baseOf(all) };
    });
    const index = joined.findIndex(({ members, base }) =>
      members.every(({ steps }) => base.length * 2 >= steps.length),
    );
    if (index < 0) families.push({ members: [member], base: member.steps });
    else families[index] = joined[index] as Family;
  }
  // A cluster's settings are written before the function has made anything to refer to.
  for (const { members, base } of families.filter((family) => family.members.length > 1)) {
    const names = new Set(members.map(({ plan }) => plan.model.name));
    for (const { values } of base.flatMap(({ routine }) => routine.settings)) {
      for (const [unit, entry] of values)
        if (names.has(unit.cluster ?? '')) values.set(unit, { ...entry, value: unlink(entry.value, () => true) });
    }
  }
  return families;
}

/** The constructs that calls take. */
export function inputsOf(steps: readonly Step[]): Slot[] {
  return steps.flatMap(({ unit, routine, scope }) => [
    ...(scope ? [scope] : []),
    ...routine.needs,
    ...linksIn(settingsOf(routine, unit)),
  ]);
}

export interface ClusterContext {
  readonly folder: string;
  readonly main: SourceFile;
  readonly shared: ReadonlyMap<Slot, string>;
  readonly names: NameScope;
  readonly paths: NameScope;
  readonly defaults?: Export;
  /** Takes the files. */
  readonly code: Map<string, string>;
}

/** Settings that are longer than this get a file, so that main.ts stays an overview. */
const INLINE = 600;

/** Writes the files of a family's clusters, and gives their statements for main.ts. */
export function writeFamily({ members, base }: Family, context: ClusterContext): string[] {
  const { main, shared, names, paths, code } = context;
  const open = (...wishes: string[]): SourceFile => {
    const path = paths.claim(...wishes.map((wish) => `${context.folder}/clusters/${safeName(wish)}`));
    return new SourceFile(
      `${path}.ts`,
      (slot) => shared.get(slot) ?? '',
      () => 'name',
    );
  };
  const close = (file: SourceFile, name: string, parameters: string[], body: string[], head = ''): Export => {
    const signature = `${name}(${[`app: ${file.use(own('FluxApp'))}`, ...parameters].join(', ')})`;
    const last = body.at(-1) ?? '';
    const returns = last === 'return cluster;' ? ': Cluster' : last.startsWith('return') ? '' : ': void';
    const text = body.filter(Boolean).join('\n\n');
    code.set(file.path, file.finish(`${head}export function ${signature}${returns} {\n${text}\n}\n`));
    return { module: `./${file.path.slice(0, -3)}`, name };
  };
  const ownFile = ({ plan }: Member, body: (file: SourceFile) => string[]): string => {
    const file = open(plan.model.name);
    const name = names.claim(`add${pascalCase(plan.model.name).replace(/Cluster$/, '')}Cluster`);
    return `${main.use(close(file, name, [], body(file)))}(app);`;
  };
  const propsOf = ({ plan, steps }: Member): Expression =>
    clusterProps(plan, steps.find(({ unit }) => !unit.layer?.parent)?.unit.namespace, context.defaults);
  const creation = (file: SourceFile, name: string, props: Expression, waivers: ClusterPlan['waivers']): string =>
    [
      `const cluster = new ${file.use(own('Cluster'))}(app, ${name}, ${print(props, file)});`,
      ...printWaivers('cluster', waivers.values(), file),
    ].join('\n');

  const [first] = members;
  if (members.length === 1) {
    const { model, waivers } = first.plan;
    const body = (file: SourceFile): string[] => [
      creation(file, literal(model.name), propsOf(first), waivers),
      printCalls(base, [], shared, file),
    ];
    return [ownFile(first, body)];
  }

  const units = members.map(({ plan }): Unit => ({ cluster: plan.model.name, forms: [] }));
  const unifier = new Unifier({ units: units as [Unit], slots: [] });
  const variants = new Map(members.map((member, index) => [units[index] as Unit, { value: propsOf(member) }]));
  const props = unifier.unify(variants, units.length, { owner: 'cluster', props: own('ClusterProps'), field: [] });
  const common = { module: { units }, settings: unifier.settings };
  const keyNames = new NameScope(['constructor', ...unifier.settings.map(({ name }) => name)]);
  const keys = new Map(
    base
      .filter(({ routine }) => routine.settings.length > 0)
      .map((step) => [step, keyNames.claim(camelCase(step.callee.name.slice(3)))]),
  );
  const inBase = new Set(base.map(({ routine }) => routine));
  const restOf = ({ steps }: Member): Step[] => steps.filter(({ routine }) => !inBase.has(routine));
  const takenBy = (steps: readonly Step[]): Slot[] =>
    [...new Set(inputsOf(steps))].filter((slot) => base.some(({ routine }) => routine.module === slot.module));
  const waivers = new Map(
    [...first.plan.waivers].filter(([key]) => members.every(({ plan }) => plan.waivers.has(key))),
  );
  const results = takenBy(members.flatMap(restOf));
  const pattern = (slots: readonly Slot[]): string =>
    results.length > 0 ? `{ ${['cluster', ...slots.map((slot) => shared.get(slot))].join(', ')} }` : 'cluster';

  const file = open('base', `like-${first.plan.model.name}`);
  const fields = [
    ...printMembers(common, file),
    ...[...keys].map(([{ routine, callee }, key]) => {
      const type = file.use(propsTypeOf(callee));
      return `readonly ${key}${hasOnlyOptions(routine) ? '?' : ''}: ${type};`;
    }),
  ];
  const isOptional = [common, ...inBase].every(hasOnlyOptions);
  const type = fields.length > 0 && file.declare('Settings');
  const setUp = close(
    file,
    names.claim('addCluster', `addClusterLike${pascalCase(first.plan.model.name)}`),
    ['name: string', ...(type ? [`props: ${type}${isOptional ? ' = {}' : ''}`] : [])],
    [
      creation(file, 'name', props.value, waivers),
      printCalls(base, results, shared, file, (step) => keys.has(step) && `props.${keys.get(step)}`),
      `return ${pattern(results)};`,
    ],
    type
      ? `/** All that differs between the clusters. */\nexport interface ${type} {\n${fields.join('\n')}\n}\n\n`
      : '',
  );

  return members.map((member, index) => {
    const unitOf = (routine: Routine): Unit => member.steps.find((step) => step.routine === routine)?.unit as Unit;
    const settings = mapOf([
      ...settingsOf(common, units[index] as Unit).entries,
      ...[...keys].map(([{ routine }, key]) => named(key, settingsOf(routine, unitOf(routine)).entries)),
    ]);
    const call = (from: SourceFile): string =>
      `${from.use(setUp)}(app, ${literal(member.plan.model.name)}${isEmpty(settings) ? '' : `, ${print(settings, from)}`});`;
    const rest = restOf(member);
    const more = [...member.plan.waivers].flatMap(([key, waiver]) => (waivers.has(key) ? [] : waiver));
    const isAll = rest.length + more.length === 0;
    if (isAll && call(new SourceFile('')).length < INLINE) return call(main);
    return ownFile(member, (from) => [
      isAll ? call(from) : `const ${pattern(takenBy(rest))} = ${call(from)}`,
      printWaivers('cluster', more, from).join('\n'),
      printCalls(rest, [], shared, from),
    ]);
  });
}

/** @param later The constructs that are needed after these calls. */
function printCalls(
  steps: readonly Step[],
  later: readonly Slot[],
  shared: ReadonlyMap<Slot, string>,
  file: SourceFile,
  propsOf = ({ routine, unit }: Step): string | false =>
    !isEmpty(settingsOf(routine, unit)) && print(settingsOf(routine, unit), file),
): string {
  const used = new Set([...inputsOf(steps), ...later]);
  const lines = steps.map((step) => {
    const { routine, callee, scope } = step;
    const args = [
      scope ? shared.get(scope) : 'cluster',
      ...routine.needs.map((slot) => shared.get(slot)),
      propsOf(step),
    ];
    const call = `${file.use(callee)}(${args.filter(Boolean).join(', ')});`;
    const results = resultsOf(routine, shared);
    const taken = results.filter((slot) => used.has(slot));
    if (taken.length === 0) return call;
    const names = taken.map(
      (slot) => `${results.length > 1 && slot === layerSlotOf(routine.module) ? 'layer: ' : ''}${shared.get(slot)}`,
    );
    return `const ${results.length > 1 ? `{ ${names.join(', ')} }` : names.join()} = ${call}`;
  });
  return lines.join('\n');
}
