/** A Flux that acts step by step on plain YAML values. It shares no code with the planner, so that it can judge it. */

export interface PlainLayer {
  name: string;
  spec: any;
  objects: any[];
}

export interface World {
  /** The entry layer comes first. */
  layers: PlainLayer[];
  /** For each release's key, the API groups that its chart installs. */
  charts: Map<string, string[]>;
}

export interface Outcome {
  ready: Set<string>;
  /** The layers that Flux has tried to apply. */
  tried: Set<string>;
  /** The keys of all objects that exist and work. */
  working: Set<string>;
  /** Each attempt that failed and had to be repeated. */
  failures: string[];
}

export const keyOf = (kind: string, namespace: string | undefined, name: string) =>
  `${kind} ${namespace ?? ''}/${name}`;
export const keyOfObject = ({ kind, metadata }: any) => keyOf(kind, metadata.namespace, metadata.name);

const isDefinition = ({ kind }: any) => kind === 'Namespace' || kind === 'CustomResourceDefinition';

/** The names of all steps that `play` can be told to put off. */
export function stepsOf({ layers }: World): string[] {
  return layers.flatMap(({ name, objects }) => [`apply ${name}`, `finish ${name}`, ...objects.map(keyOfObject)]);
}

/** Takes the first step of `order` that gets anywhere, again and again. Steps that it leaves out never happen. */
export function play({ layers, charts }: World, order: readonly string[]): Outcome {
  const given = ['Namespace /default', 'Namespace /flux-system', 'GitRepository flux-system/flux-system'];
  const exists = new Set([...given, keyOf('Kustomization', 'flux-system', layers[0]!.name)]);
  const working = new Set(given);
  const groups = new Set(['apps', 'apiextensions.k8s.io', 'external-secrets.io']);
  const [ready, tried, applied] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const failures: string[] = [];
  const fail = (why: string) => void failures.push(why);
  const create = (key: string) => void (exists.add(key), working.add(key));

  const accepts = ({ apiVersion, metadata }: any) => {
    const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
    const known = group === '' || group.endsWith('fluxcd.io') || groups.has(group);
    return known && (!metadata.namespace || exists.has(`Namespace /${metadata.namespace}`));
  };

  const apply = ({ name, spec, objects }: PlainLayer) => {
    if (!exists.has(keyOf('Kustomization', 'flux-system', name)) || spec.suspend) return;
    if (spec.dependsOn?.some((other: any) => !ready.has(other.name))) return;
    tried.add(name);
    if (!working.has(keyOf(spec.sourceRef.kind, 'flux-system', spec.sourceRef.name))) return;
    for (const from of spec.postBuild?.substituteFrom ?? []) {
      if (!exists.has(keyOf(from.kind, 'flux-system', from.name))) return fail(`${name}: no ${from.name}`);
    }
    for (const stage of [objects.filter(isDefinition), objects.filter((each) => !isDefinition(each))]) {
      const refused = stage.find((each) => !accepts(each));
      if (refused) return fail(`${name}: ${keyOfObject(refused)} is refused`);
      for (const each of stage) {
        exists.add(keyOfObject(each));
        if (isDefinition(each) || each.kind === 'ConfigMap') working.add(keyOfObject(each));
        if (each.kind === 'CustomResourceDefinition') groups.add(each.spec.group);
      }
    }
    applied.add(name);
  };

  const finish = ({ name, spec, objects }: PlainLayer) => {
    const checks = (spec.healthChecks ?? []).map((each: any) => keyOf(each.kind, each.namespace, each.name));
    const awaited: string[] = spec.wait ? objects.map(keyOfObject) : checks;
    if (!applied.has(name) || !awaited.every((key) => working.has(key))) return;
    ready.add(name);
    working.add(keyOf('Kustomization', 'flux-system', name));
  };

  const install = (key: string, { metadata, spec }: any, beside: any[]) => {
    const near = (kind: string, ref: any) => keyOf(kind, ref.namespace ?? metadata.namespace, ref.name);
    if (spec.dependsOn?.some((other: any) => !working.has(near('HelmRelease', other)))) return;
    if (!working.has(near('GitRepository', spec.chart.spec.sourceRef))) return;
    for (const from of spec.valuesFrom ?? []) {
      if (exists.has(near(from.kind, from))) continue;
      // Waiting for a Secret that a neighbour is about to make is how Flux is meant to be used.
      if (beside.some((each) => keyOfObject(each) === near('ExternalSecret', from))) return;
      return fail(`${key}: no ${from.name}`);
    }
    const target = `Namespace /${spec.targetNamespace ?? metadata.namespace}`;
    if (spec.install?.createNamespace) create(target);
    if (!exists.has(target)) return fail(`${key}: no ${target}`);
    for (const group of charts.get(key) ?? []) groups.add(group);
    working.add(key);
  };

  const reconcile = (each: any, beside: any[]) => {
    const { kind, metadata, spec } = each;
    const key = keyOfObject(each);
    if (!exists.has(key) || working.has(key) || kind === 'Kustomization' || spec?.suspend) return;
    if (kind === 'HelmRelease') return install(key, each, beside);
    const wanted = spec?.template?.spec.containers[0].envFrom[0].configMapRef.name;
    if (wanted && !exists.has(keyOf('ConfigMap', metadata.namespace, wanted))) return;
    if (kind === 'ExternalSecret') create(keyOf('Secret', metadata.namespace, metadata.name));
    working.add(key);
  };

  const steps = new Map<string, () => void>();
  for (const layer of layers) {
    steps.set(`apply ${layer.name}`, () => applied.has(layer.name) || apply(layer));
    steps.set(`finish ${layer.name}`, () => ready.has(layer.name) || finish(layer));
    for (const each of layer.objects) steps.set(keyOfObject(each), () => reconcile(each, layer.objects));
  }
  const progress = () => exists.size + working.size + applied.size + ready.size;
  for (let before = -1; before < progress();) {
    before = progress();
    order.some((name) => (steps.get(name)!(), progress() > before));
  }
  return { ready, tried, working, failures };
}

export function converges(world: World, { ready, working }: Outcome): boolean {
  const works = (each: any) => working.has(keyOfObject(each));
  return world.layers.every(({ name, objects }) => ready.has(name) && objects.every(works));
}

/** Every failed attempt when each step in turn is put off for as long as possible, with the rest either way round. */
export function failuresOf(world: World): string[] {
  const steps = stepsOf(world);
  const orders = steps.flatMap((late) => {
    const rest = steps.filter((step) => step !== late);
    return [rest, rest.toReversed()].map((order) => [...order, late]);
  });
  return orders.flatMap((order) => play(world, order).failures);
}
