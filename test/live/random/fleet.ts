import { stringify } from 'yaml';
import { CHART, SOURCE, draft, type Draft } from './objects';

/** A Flux Kustomization and the objects in its folder. */
export class Layer {
  readonly kustomization: Draft;
  objects: Draft[] = [];
  dependsOn: Layer[] = [];

  constructor(
    name: string,
    public parent: Layer | undefined,
    public folder = name,
  ) {
    const spec = {
      interval: '10m',
      retryInterval: '4s',
      timeout: '30s',
      prune: true,
      path: `./${folder}`,
      sourceRef: SOURCE,
    };
    this.kustomization = draft('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, 'flux-system', { spec });
  }

  get name(): string {
    return this.kustomization.metadata.name;
  }

  get spec(): Record<string, any> {
    return this.kustomization.spec;
  }

  take(objects: Draft[]): void {
    this.objects = this.objects.filter((object) => !objects.includes(object));
  }

  isWithin(other: Layer): boolean {
    return this === other || (this.parent?.isWithin(other) ?? false);
  }
}

const yamlOf = (documents: object[]) =>
  documents.map((one) => stringify(one, { aliasDuplicateObjects: false })).join('---\n');

/** A repository with one cluster, as a person would write it. */
export class Fleet {
  readonly entry = new Layer('flux-system', undefined, 'clusters/prod');
  layers: Layer[] = [];
  /** Files that are no layer's list of objects, such as overlays. */
  readonly extras: Record<string, object[]> = {};

  add(parent: Layer): Layer {
    const layer = new Layer(`layer-${String.fromCharCode(97 + this.layers.length)}`, parent);
    this.layers.push(layer);
    return layer;
  }

  remove(layer: Layer): void {
    this.layers = this.layers.filter((other) => !other.isWithin(layer));
    for (const other of this.layers) other.dependsOn = other.dependsOn.filter((one) => !one.isWithin(layer));
  }

  files(): Record<string, string> {
    const documents = { ...this.extras };
    for (const layer of [this.entry, ...this.layers]) {
      const children = this.layers.filter(({ parent }) => parent === layer);
      const kustomizations = children.map(({ kustomization, spec, dependsOn }) => ({
        ...kustomization,
        spec: {
          ...spec,
          dependsOn: dependsOn.length > 0 ? [...new Set(dependsOn)].map(({ name }) => ({ name })) : undefined,
        },
      }));
      documents[`${layer.folder}/all.yaml`] = [...layer.objects, ...kustomizations];
    }
    const hasRelease = Object.values(documents)
      .flat()
      .some((one) => (one as Draft).kind === 'HelmRelease');
    return {
      ...Object.fromEntries(Object.entries(documents).map(([name, list]) => [name, yamlOf(list)])),
      ...(hasRelease && CHART),
    };
  }
}
