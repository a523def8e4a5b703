import { posix } from 'node:path';
import { literal, pascalCase } from '../../import/text';
import { KUSTOMIZATION } from '../../../flux/kinds';
import { FLUX_NAMESPACE } from '../../../core/fleet';
import { safeName } from '../../../output/file-names';
import type { ClusterPlan, LayerPlan } from '../plan/model';
import type { Classes } from './classes';
import { clusterProps, sourceOfCluster } from './cluster-props';
import { linksIn, own, print, text, type Entry } from './expression';
import { Links } from './links';
import { layerSlotOf, printRoutine, resultsOf, routineOf, type Naming, type Routine } from './module';
import { NameScope, camelCase } from './names';
import { firstForm, modulesOf, unitsOf, type Module, type Slot, type Unit } from './slots';
import { SourceFile } from './source-file';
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

/** The program for some clusters: `main.ts`, a file for each cluster, and one for each layer or app that they call. */
export function writeProgram(clusters: readonly ClusterPlan[], options: ProgramOptions): Program {
  const units = new Map(clusters.map((cluster) => [cluster, unitsOf(cluster, options.classes)]));
  const modules = modulesOf([...units.values()].flat());
  const moduleOf = new Map(modules.flatMap((module) => module.units.map((unit) => [unit, module] as const)));
  const [names, paths] = [new NameScope(), new NameScope([])];
  const clusterFunctions = clusters.map(({ model }) =>
    names.claim(`add${pascalCase(model.name).replace(/Cluster$/, '')}Cluster`),
  );
  const places = new Map(modules.map((module) => [module, placeOf(module, options.folder, names, paths)]));

  const assets = new Map<string, string | Uint8Array>();
  const store: StatementContext['store'] = ({ module }, name, content) => {
    const folder = places.get(module)?.path ?? '';
    const isFree = (file: string): boolean =>
      !assets.has(file) || Buffer.from(assets.get(file) ?? '').equals(Buffer.from(content));
    let file = `${folder}/${name}`;
    for (let count = 2; !isFree(file); count++) file = `${folder}/${count}/${name}`;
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

  const routines = new Map(
    modules.map((module) => [module, routineOf(module, (slot, unit) => statements.get(unit)?.get(slot) as Statement)]),
  );
  const shared = sharedNames([...routines.values()], names);
  const code = new Map<string, string>();
  for (const [module, routine] of routines) {
    const { path, name } = places.get(module) as Place;
    const naming: Naming = { name, shared, scope: (file) => scopeParameter(module, file) };
    code.set(`${path}.ts`, printRoutine(routine, naming, `${path}.ts`));
  }

  const main = new SourceFile('main.ts', () => '');
  const calls = clusters.map((cluster, index) => {
    const path = paths.claim(`${options.folder}/clusters/${safeName(cluster.model.name)}`);
    const file = new SourceFile(`${path}.ts`, (slot) => shared.get(slot) ?? '');
    const steps = (units.get(cluster) ?? []).map((unit) => {
      const module = moduleOf.get(unit) as Module;
      return { unit, routine: routines.get(module)!, place: places.get(module)!, layerSlot: layerSlotOf(module) };
    });
    const name = clusterFunctions[index] ?? '';
    code.set(file.path, file.finish(printCluster(cluster, name, steps, shared, file)));
    return `${main.use({ module: `./${path}`, name })}(app);\n`;
  });
  // Layers of an older Flux are judged by that Flux's own schema, where it is known.
  const versions = new Set(
    clusters.flatMap(({ layers }) => layers.flatMap(({ kustomization }) => kustomization?.written.version ?? [])),
  );
  const [older] = [...versions]
    .flatMap((version) => options.classes.find(KUSTOMIZATION, version) ?? [])
    .filter(({ definition }) => !definition.bundled);
  const props = older ? `{ schemas: [${main.use(older.class)}] }` : '';
  code.set(
    main.path,
    main.finish(`const app = new ${main.use(own('FluxApp'))}(${props});\n${calls.join('')}app.synth();\n`),
  );
  return { code, assets };
}

interface Place {
  /** Of the file, without its extension. */
  readonly path: string;
  /** Of the function. */
  readonly name: string;
}

function placeOf(module: Module, folder: string, names: NameScope, paths: NameScope): Place {
  const [{ layer, part, cluster = '' }] = module.units;
  const { name = 'entry', namespace = FLUX_NAMESPACE } = layer?.kustomization?.id ?? {};
  const steps = [...(namespace === FLUX_NAMESPACE ? [] : [namespace]), name, ...(part ? [part] : [])];
  const path = posix.join(folder, 'layers', ...steps.map((step) => safeName(step).replaceAll('.', '-')));
  const wishes = [steps.slice(-1), steps.slice(-2), [...steps.slice(-2), cluster]];
  return {
    path: paths.claim(path, `${path}-${safeName(cluster)}`),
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

/** Names the layers, and the constructs that one file makes and another uses. */
function sharedNames(routines: readonly Routine[], names: NameScope): Map<Slot, string> {
  for (const { settings } of routines) for (const { name } of settings) names.claim(name);
  const passed = routines.flatMap(({ needs, settings }) => [
    ...needs,
    ...settings.flatMap(({ values }) => [...values.values()].flatMap(({ value }) => linksIn(value))),
  ]);
  const slots = new Set([...routines.flatMap(({ module }) => layerSlotOf(module) ?? []), ...passed]);
  return new Map(
    [...slots].map((slot) => {
      const { is, id, namespace = '', objects } = firstForm(slot);
      const suffix = is === 'layer' ? 'Layer' : objects[0].id.kind.replace(/^(Helm|OCI|Git)(?=Re)/, '');
      const wishes = [...(is === 'layer' ? [id] : []), `${id}-${suffix}`, `${namespace}-${id}-${suffix}`];
      return [slot, names.claim(...wishes.map(camelCase))];
    }),
  );
}

interface Step {
  readonly unit: Unit;
  readonly routine: Routine;
  readonly place: Place;
  readonly layerSlot?: Slot;
}

function printCluster(
  plan: ClusterPlan,
  name: string,
  steps: readonly Step[],
  shared: ReadonlyMap<Slot, string>,
  file: SourceFile,
): string {
  const layers = new Map(steps.flatMap(({ unit, layerSlot }) => (layerSlot ? [[unit.layer, layerSlot] as const] : [])));
  const calls = steps.map(({ unit, routine, place, layerSlot }) => {
    const entries: Entry[] = [
      ...routine.needs.map((target): Entry => ({
        key: shared.get(target),
        value: { is: 'link', target, plain: text(''), needsRef: false },
      })),
      ...routine.settings.flatMap(({ name: key, values }) =>
        values.has(unit) ? { ...(values.get(unit) as Entry), key } : [],
      ),
    ];
    return { routine, place, layerSlot, entries, scope: layers.get(scopeOfUnit(unit)) };
  });
  const used = new Set(
    calls.flatMap(({ entries, scope }) => [
      ...entries.flatMap(({ value }) => linksIn(value)),
      ...(scope ? [scope] : []),
    ]),
  );

  const lines = calls.map(({ routine, place, layerSlot, entries, scope }) => {
    const args = [scope ? shared.get(scope) : 'cluster'];
    if (entries.length > 0) args.push(print({ is: 'map', entries }, file));
    const call = `${file.use({ module: `./${place.path}`, name: place.name })}(${args.join(', ')});`;
    const layer = layerSlot && used.has(layerSlot) ? shared.get(layerSlot) : undefined;
    const results = resultsOf(routine, shared);
    if (results.length === 0) return layer ? `const ${layer} = ${call}` : call;
    const taken = results.filter((slot) => used.has(slot)).map((slot) => shared.get(slot));
    if (layer) taken.unshift(`layer: ${layer}`);
    return taken.length > 0 ? `const { ${taken.join(', ')} } = ${call}` : call;
  });
  const namespace = steps.find(({ unit }) => !unit.layer?.parent)?.unit.namespace;
  const cluster = file.use(own('Cluster'));
  const waivers = [...plan.waivers].map(
    ([rule, reason]) => `${file.use(own('waive'))}(cluster, ${literal(rule)}, ${literal(reason)});\n`,
  );
  return `export function ${name}(app: ${file.use(own('FluxApp'))}): ${cluster} {
const cluster = new ${cluster}(app, ${literal(plan.model.name)}, ${print(clusterProps(plan, namespace), file)});
${waivers.join('')}
${lines.join('\n')}

return cluster;
}\n`;
}
