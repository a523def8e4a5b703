import { posix } from 'node:path';
import { pascalCase } from '../../import/text';
import { KUSTOMIZATION } from '../../../flux/kinds';
import { FLUX_NAMESPACE } from '../../../core/fleet';
import { groupBy } from '../../../core/object-set';
import { safeName } from '../../../output/file-names';
import type { ClusterPlan, LayerPlan } from '../plan/model';
import type { Classes } from './classes';
import { sourceOfCluster } from './cluster-props';
import { familiesOf, inputsOf, propsTypeOf, writeFamily, type Member } from './clusters';
import { takeDefaults } from './defaults';
import { isEmpty, linksIn, own, print, type Export } from './expression';
import { withHelmApps } from './helm-apps';
import { Links } from './links';
import { layerSlotOf, nounOf, printRoutine, routineOf, settingsOf, type Naming, type Routine } from './module';
import { NameScope, camelCase } from './names';
import { firstForm, modulesOf, unitsOf, type Module, type Slot, type Unit } from './slots';
import { SourceFile } from './source-file';
import { asSourceLayer } from './source-layers';
import { statementsOf, type Statement, type StatementContext } from './statements';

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
  const units = new Map(clusters.map((cluster) => [cluster, unitsOf(cluster, { classes, fixedNames })]));
  const modules = modulesOf([...units.values()].flat());
  const moduleOf = new Map(modules.flatMap((module) => module.units.map((unit) => [unit, module] as const)));
  const [names, paths] = [new NameScope(), new NameScope([])];
  // A layer has the first claim to its name.
  const isPart = ({ units: [{ part }] }: Module): number => Number(part !== undefined);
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
    const context = {
      links: new Links(),
      ids: new Set<string>(),
      source: sourceOfCluster(cluster),
      read: options.read,
      store,
    };
    for (const unit of inOrder) statements.set(unit, statementsOf(moduleOf.get(unit) as Module, unit, context));
  }

  const routines = shorten(
    modules.map((module) => routineOf(module, (slot, unit) => statements.get(unit)?.get(slot) as Statement)),
  );
  const members = [...units].map(([plan, inOrder]): Member => {
    const layers = new Map(
      inOrder
        .filter(({ part }) => part === undefined)
        .map((unit) => [unit.layer, layerSlotOf(moduleOf.get(unit) as Module)]),
    );
    const steps = inOrder.map((unit) => {
      const module = moduleOf.get(unit) as Module;
      return {
        unit,
        routine: routines.get(module)!,
        callee: places.get(module)!,
        scope: layers.get(scopeOfUnit(unit)),
      };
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
    code.set(
      file.path,
      file.finish(`${remark}\nexport const defaults: ${file.use(own('Defaults'))} = ${print(usual, file)};\n`),
    );
  }
  for (const [module, routine] of routines) {
    const place = places.get(module) as Export;
    const naming: Naming = {
      name: place.name,
      props: propsTypeOf(place).name,
      shared,
      scope: (file) => scopeParameter(module, file),
    };
    const path = `${place.module.slice(2)}.ts`;
    code.set(path, printRoutine(routine, naming, path));
  }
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
    .filter((name) => texts.some((text) => text.includes(name)));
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
  return new Map(
    routines.map((routine) => [
      routine.module,
      withHelmApps({ ...routine, lines: routine.lines.map(asSourceLayer) }, isShared),
    ]),
  );
}

function printApp(clusters: readonly ClusterPlan[], classes: Classes, main: SourceFile): string {
  // Layers of an older Flux are judged by that Flux's own schema, where it is known.
  const versions = new Set(
    clusters.flatMap(({ layers }) => layers.flatMap(({ kustomization }) => kustomization?.written.version ?? [])),
  );
  const [older] = [...versions]
    .flatMap((version) => classes.find(KUSTOMIZATION, version) ?? [])
    .filter(({ definition }) => !definition.bundled);
  const schemas = older ? `, schemas: [${main.use(older.class)}]` : '';
  return `// Nothing is added to what the YAML said. Take these out, one at a time, for what fluxcdk would add.
const app = new ${main.use(own('FluxApp'))}({ defaults: { layer: false, release: false, inferDependencies: false }${schemas} });`;
}

/** A module's function. */
function placeOf(module: Module, folder: string, names: NameScope, paths: NameScope): Export {
  const [{ layer, part, cluster = '' }] = module.units;
  const { name = 'entry', namespace = FLUX_NAMESPACE } = layer?.kustomization?.id ?? {};
  const steps = [...(namespace === FLUX_NAMESPACE ? [] : [namespace]), name, ...(part ? [part] : [])];
  const path = posix.join(folder, 'layers', ...steps.map((step) => safeName(step).replaceAll('.', '-')));
  const wishes = [steps.slice(-1), steps.slice(-2), [...steps.slice(-2), cluster]];
  return {
    module: `./${paths.claim(path, `${path}-${safeName(cluster)}`)}`,
    name: names.claim(...wishes.map((wish) => `add${pascalCase(wish.join('-'))}`)),
  };
}

const scopeOfUnit = ({ layer, part }: Unit): LayerPlan | undefined =>
  part === undefined ? (layer?.parent ?? layer) : layer;

function scopeParameter(module: Module, file: SourceFile): { name: string; type: string } {
  const types = [...new Set(module.units.map((unit) => (scopeOfUnit(unit)?.parent ? 'Layer' : 'Cluster')))];
  const name = types.join() === 'Cluster' ? 'cluster' : layerSlotOf(module) ? 'parent' : 'layer';
  return { name, type: types.map((type) => file.use(own(type))).join(' | ') };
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
