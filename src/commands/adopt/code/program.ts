import { posix } from 'node:path';
import { pascalCase } from '../../import/text';
import { KUSTOMIZATION } from '../../../flux/kinds';
import { FLUX_NAMESPACE } from '../../../core/fleet';
import { memoize } from '../../../core/memoize';
import { groupBy } from '../../../core/object-set';
import { safeName } from '../../../output/file-names';
import type { ClusterPlan } from '../plan/model';
import type { Classes } from './classes';
import { sourceOfCluster } from './cluster-props';
import { familiesOf, inputsOf, writeFamily, type Member } from './clusters';
import { takeDefaults } from './defaults';
import { isEmpty, linksIn, own, print, text, type Export } from './expression';
import { withHelmApps } from './helm-apps';
import { layersOf } from './layers';
import { Links } from './links';
import { layerSlotOf, nounOf, printRoutine, routineOf, scopeOfUnit, settingsOf, type Routine } from './module';
import { NameScope, camelCase } from './names';
import { firstForm, modulesOf, unitsOf, type Module, type Slot, type Unit } from './slots';
import { SourceFile } from './source-file';
import { asSourceLayer } from './source-layers';
import { scopeOf, statementsOf, type Statement, type StatementContext } from './statements';

export interface ProgramOptions extends Pick<StatementContext, 'read'> {
  /** The folder for the code. */
  readonly folder: string;
  readonly classes: Classes;
}

export interface Program {
  /** Not yet formatted, by path. */
  readonly code: ReadonlyMap<string, string>;
  /** The files that the code reads. */
  readonly assets: ReadonlyMap<string, string | Uint8Array>;
}

/** The program for some clusters: `main.ts`, their set-up, and a file for each layer or app that they call. */
export function writeProgram(
  clusters: readonly ClusterPlan[],
  options: ProgramOptions,
  fixedNames: ReadonlySet<string> = new Set(),
): Program {
  const { folder, classes } = options;
  const units = new Map(clusters.map((cluster) => [cluster, unitsOf(layersOf(cluster, { classes, fixedNames }))]));
  const modules = modulesOf([...units.values()].flat());
  const moduleOf = new Map(modules.flatMap((module) => module.units.map((unit) => [unit, module] as const)));
  const [names, paths] = [new NameScope(), new NameScope([])];
  // A layer has the first claim to its name.
  const isPart = ({ units: [{ part, component }] }: Module): number => Number((part ?? component) !== undefined);
  const places = new Map(
    modules.toSorted((a, b) => isPart(a) - isPart(b)).map((module) => [module, placeOf(module, folder, names, paths)]),
  );

  const assets = new Map<string, string | Uint8Array>();
  const store: StatementContext['store'] = ({ module }, name, content) => {
    const beside = places.get(module)?.module.slice(2) ?? '';
    const isFree = (file: string): boolean =>
      !assets.has(file) || Buffer.from(assets.get(file) ?? '').equals(Buffer.from(content));
    let file = `${beside}/${name}`;
    for (let count = 2; !isFree(file); count++) file = `${beside}/${count}/${name}`;
    assets.set(file, content);
    return file;
  };
  const statements = new Map<Unit, Map<Slot, Statement>>();
  for (const [cluster, inOrder] of units) {
    const source = sourceOfCluster(cluster);
    const context = { links: new Links(), ids: new Set<string>(), source, read: options.read, store };
    for (const unit of inOrder) {
      const module = moduleOf.get(unit)!;
      statements.set(unit, statementsOf(module, unit, context));
      for (const slot of module.slots) {
        const callee = slot.forms.get(unit)?.callee;
        if (!callee) continue;
        // A function makes its constructs anew for each caller, so no reference leads into it or out of it.
        const inside = { ...context, links: new Links(), scope: scopeOf(slot)?.forms.get(unit)?.id };
        statements.set(callee, statementsOf(moduleOf.get(callee)!, callee, inside));
        slot.class = places.get(moduleOf.get(callee)!)!;
      }
    }
  }

  const statementAt = (slot: Slot, unit: Unit): Statement => {
    const { callee } = slot.forms.get(unit)!;
    if (!callee) return statements.get(unit)!.get(slot)!;
    return { id: text(''), props: settingsOf(routineFor(moduleOf.get(callee)!), callee), comments: [], patches: [] };
  };
  const routineFor = memoize((module: Module) => routineOf(module, statementAt));
  const routines = shorten(modules.map((module) => routineFor(module)));
  const members = [...units].map(([plan, inOrder]): Member => {
    const layers = new Map(
      inOrder
        .filter(({ part }) => part === undefined)
        .map((unit) => [unit.layer, layerSlotOf(moduleOf.get(unit) as Module)]),
    );
    const steps = inOrder.map((unit) => {
      const [module, scope] = [moduleOf.get(unit)!, layers.get(scopeOfUnit(unit))];
      return { unit, routine: routines.get(module)!, callee: places.get(module)!, scope };
    });
    return { plan, steps };
  });
  const families = familiesOf(members);
  const shared = sharedNames(inputsOf(members.flatMap(({ steps }) => steps)), names);

  const code = new Map<string, string>();
  const usual = takeDefaults([...routines.values()]);
  const defaults = isEmpty(usual) ? undefined : { module: `./${folder}/defaults`, name: 'defaults' };
  if (defaults) {
    const file = new SourceFile(`${folder}/defaults.ts`);
    const remark = '/** What most layers and releases have in common. Their own props are merged over it. */';
    const declaration = `export const defaults: ${file.use(own('Defaults'))} = ${print(usual, file)};`;
    code.set(file.path, file.finish(`${remark}\n${declaration}\n`));
  }
  for (const [module, place] of places)
    code.set(`${place.module.slice(2)}.ts`, printRoutine(routines.get(module)!, place, shared));
  const main = new SourceFile('main.ts');
  const calls = families.flatMap((family) =>
    writeFamily(family, { folder, main, shared, names, paths, defaults, code }),
  );
  code.set(main.path, main.finish(`${printApp(clusters, classes, main)}\n\n${calls.join('\n')}\n\napp.synth();\n`));

  // A name that is left as text would not follow its hash, and an edit of the file would break what uses it.
  const texts = [...code.values()];
  const stale = [...units.values()]
    .flatMap((inOrder) => inOrder.flatMap(({ forms }) => forms))
    .flatMap(({ isHashed, objects: [{ written }] }) => (isHashed ? written.id.name : []))
    .filter((name) => texts.some((each) => each.includes(name)));
  return stale.length > 0 ? writeProgram(clusters, options, new Set([...fixedNames, ...stale])) : { code, assets };
}

/** Uses fluxcdk's own constructs wherever they make the same objects. */
function shorten(routines: readonly Routine[]): Map<Module, Routine> {
  const props = routines.flatMap((routine) => [
    ...routine.lines.map((line) => line.props),
    ...routine.module.units.map((unit) => settingsOf(routine, unit)),
  ]);
  const uses = groupBy(props.flatMap(linksIn), (slot) => slot);
  const isShared = (slot: Slot): boolean => uses.get(slot)?.length !== 1;
  const short = routines.map((routine) =>
    withHelmApps({ ...routine, lines: routine.lines.map(asSourceLayer) }, isShared),
  );
  return new Map(short.map((routine) => [routine.module, routine]));
}

function printApp(clusters: readonly ClusterPlan[], classes: Classes, main: SourceFile): string {
  // Layers of an older Flux are judged by that Flux's own schema, where it is known.
  const versions = new Set(
    clusters.flatMap(({ layers }) => layers.flatMap(({ kustomization }) => kustomization?.written.version ?? [])),
  );
  const [older] = [...versions]
    .flatMap((version) => classes.find(KUSTOMIZATION, version) ?? [])
    .filter(({ definition }) => !definition.bundled);
  const schemas = older ? `, schemas: [${main.use(older.exports.class)}]` : '';
  return `// Nothing is added to what the YAML said. Take these out, one at a time, for what fluxcdk would add.
const app = new ${main.use(own('FluxApp'))}({ defaults: { layer: false, release: false, inferDependencies: false }${schemas} });`;
}

/** The names of folders that say nothing of what is in them. */
const VAGUE = /^(\.|app|bases?|components?|templates?|resources|deployments?|cronjobs?)$/;

/** A module's function. */
function placeOf(module: Module, folder: string, names: NameScope, paths: NameScope): Export {
  const [{ layer, part, component, cluster = '' }] = module.units;
  const { name = 'entry', namespace = FLUX_NAMESPACE } = layer?.kustomization?.id ?? {};
  const steps = component
    ? ['shared', ...component.split('/').filter((step) => !VAGUE.test(step))]
    : [...(namespace === FLUX_NAMESPACE ? [] : [namespace]), name, ...(part ? [part] : [])];
  const [short, long] = [steps.slice(VAGUE.test(part ?? '') ? -2 : -1), steps.slice(-2)];
  const pathOf = (...some: string[]): string =>
    posix.join(folder, ...some.map((step) => safeName(step).replaceAll('.', '-')));
  const path = component ? pathOf('shared', ...short) : pathOf('layers', ...steps);
  const wishes = component ? [short, ['shared', ...short], long] : [short, long, [...long, cluster]];
  return {
    module: `./${paths.claim(path, component ? pathOf('shared', long.join('-')) : `${path}-${safeName(cluster)}`)}`,
    name: names.claim(...wishes.map((wish) => `add${pascalCase(wish.join('-'))}`)),
  };
}

/** Names the constructs that one file makes and another uses. */
function sharedNames(slots: readonly Slot[], names: NameScope): Map<Slot, string> {
  return new Map(
    [...new Set(slots)].map((slot) => {
      const { id, namespace = '' } = firstForm(slot);
      const noun = nounOf(slot);
      const wishes = [...(noun === 'Layer' ? [id] : []), `${id}-${noun}`, `${namespace}-${id}-${noun}`];
      return [slot, names.claim(...wishes.map(camelCase))];
    }),
  );
}
