import fc from 'fast-check';
import * as f from './fleets';

/** Small clusters in which anything may lie anywhere. Most needs have a provider, so that many of them converge. */
export const randomFleet: fc.Arbitrary<f.Item[]> = fc.noShrink(fc.noBias(fc.integer())).map(fleetFrom);

export function fleetFrom(seed: number): f.Item[] {
  let state = seed >>> 0;
  const random = () => {
    state = (state + 0x9e3779b9) >>> 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  };
  const chance = (odds: number) => random() < odds;
  const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)]!;

  const names = Array.from(
    { length: 3 + Math.floor(random() * 7) },
    (_, i) => `${pick(['a', 'b', 'c', 'x', 'y', 'z'])}${i}`,
  );
  const held = new Map([...names, ''].map((name) => [name, [] as f.Item[]]));
  // Providers are made before their users, so a tidy fleet that fills its layers in turn has an order that works.
  const tidy = chance(0.7);
  let cursor = 0;
  const next = () => names[Math.min(chance(0.8) ? cursor++ : cursor, names.length - 1)]!;
  const put = (item: f.Item) => held.get(chance(0.05) ? '' : tidy ? next() : pick(names))!.push(item);
  let count = 0;
  const fresh = (prefix: string) => `${prefix}${count++}`;
  const [namespaces, groups, releases] = [['default'], [] as string[], [] as f.Item[]];

  const provide = (make: () => void) => chance(0.01) || make();
  const someNamespace = (): string => {
    if (chance(0.7)) return pick(namespaces);
    const name = fresh('ns');
    const creator = () => addRelease({ targetNamespace: name, install: { createNamespace: true } });
    provide(() => (chance(0.6) ? put(f.namespace(name)) : creator()));
    if (chance(0.15)) creator();
    namespaces.push(name);
    return name;
  };
  const someGroup = (): string => {
    if (groups.length > 0 && chance(0.4)) return pick(groups);
    const group = `${fresh('g')}.example.com`;
    const chart = () => addRelease({}, chance(0.05) ? [] : [group]);
    provide(() => (chance(0.3) ? put(f.crd(group, 'Widget')) : chart()));
    if (chance(0.15)) chart();
    groups.push(group);
    return group;
  };
  const someData = (namespace: string) => {
    const [kind, name] = [pick(['ConfigMap', 'Secret']), fresh('data')];
    provide(() => put((kind === 'Secret' ? f.externalSecret : f.configMap)(`${namespace}/${name}`)));
    return [{ kind, name }];
  };
  const someSource = () => {
    const name = fresh('git');
    provide(() => put(f.git(`flux-system/${name}`, { interval: '1m', url: 'https://example.com/repo' })));
    return { ...f.BOOTSTRAP_SOURCE, name };
  };
  function addRelease(spec: object, provides?: string[]): void {
    const namespace = someNamespace();
    const other = releases.length > 0 && chance(0.15) ? pick(releases).id : undefined;
    const full = {
      interval: '1m',
      ...(chance(0.2) && { chart: { spec: { chart: './chart', sourceRef: someSource() } } }),
      ...(chance(0.2) && { valuesFrom: someData(namespace) }),
      ...(chance(0.2) && { targetNamespace: someNamespace() }),
      ...(other && { dependsOn: [{ name: other.name, namespace: other.namespace }] }),
      ...spec,
    };
    releases.push(f.release(`${namespace}/${fresh('release')}`, full, provides));
    put(releases.at(-1)!);
  }

  for (let n = 1 + Math.floor(random() * 5); n > 0; n--) {
    const roll = random();
    const namespace = someNamespace();
    if (roll < 0.45) put(f.object(`${someGroup()}/v1`, 'Widget', `${namespace}/${fresh('widget')}`));
    else if (roll < 0.75) addRelease({});
    else if (roll < 0.85) put(f.configMap(`${namespace}/${fresh('plain')}`));
    else {
      const name = fresh('env');
      put(f.configMap(`${namespace}/${name}`));
      put(f.deployment(`${namespace}/${fresh('web')}`, { envFrom: [{ configMapRef: { name } }] }));
    }
  }

  names.forEach((name, i) => {
    cursor = 0;
    const checked = releases.length > 0 && chance(0.06) ? pick(releases) : undefined;
    const spec = {
      wait: chance(0.6),
      ...(chance(0.12) &&
        f.dependsOn(chance(0.05) ? 'gone' : pick(tidy ? ['flux-system', ...names.slice(0, i)] : names))),
      ...(chance(0.08) && { sourceRef: someSource() }),
      ...(chance(0.08) && { postBuild: { substituteFrom: someData('flux-system') } }),
      ...(checked && { healthChecks: [{ apiVersion: checked.body.apiVersion, ...checked.id, group: undefined }] }),
    };
    const parent = i > 0 && chance(0.15) ? pick(names.slice(0, i)) : '';
    held.get(parent)!.push(f.layer(name, held.get(name), JSON.parse(JSON.stringify(spec))));
  });
  return held.get('')!;
}
