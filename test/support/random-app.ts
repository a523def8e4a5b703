import fc from 'fast-check';
import * as path from 'node:path';
import { ArtifactGenerator, Cluster, FluxApp, GenericResource, Layer, Namespace, waive } from '../../src';
import { lint } from '../../src/commands/lint/lint';
import type { Finding } from '../../src/core/finding';
import { ConfigMap, Service } from '../../imports/k8s';
import { tempDir, writeFiles } from './files';
import { configMap, layer as kustomization, yaml } from './repository';
import { synthesize } from './synth';

const NAMESPACES = ['shop', 'blog', 'default'];
const PLAIN = ['substitute', 'resources', 'waived', 'nested', 'artifact', 'outside-artifact'] as const;
const BUILT = ['patch', 'bad-patch', 'images', 'component', 'overlay', 'target'] as const;
type Feature = (typeof PLAIN | typeof BUILT)[number];

export interface RandomApp {
  readonly layers: readonly { features: Feature[]; makes: string[]; uses: string; widget: boolean }[];
  readonly handWritten: boolean;
  readonly folder: string;
}

/** Small apps, most of them faulty. With `kustomize`, their layers use what only that can build. */
export function randomApps({ kustomize }: { kustomize: boolean }): fc.Arbitrary<RandomApp> {
  const layer = fc.record({
    features: fc
      .tuple(fc.subarray([...PLAIN], { maxLength: 2 }), fc.subarray(kustomize ? [...BUILT] : []))
      .map((both) => both.flat()),
    makes: fc.subarray(NAMESPACES.slice(0, 2), { maxLength: 1 }),
    uses: fc.constantFrom(...NAMESPACES),
    widget: fc.boolean(),
  });
  return fc.record({
    layers: fc.array(layer, { minLength: 1, maxLength: 3 }),
    handWritten: fc.boolean(),
    folder: fc.constantFrom('.', 'deploy'),
  });
}

const setType = (type: string) => ({
  target: { kind: 'Service' },
  patch: `- { op: add, path: /spec/type, value: ${type} }`,
});

const VENDOR = {
  'vendor/base/kustomization.yaml': 'resources: [objects.yaml]\n',
  'vendor/base/objects.yaml': yaml(configMap('queue', { host: '${HOST}' }, 'blog')),
  'vendor/overlay/kustomization.yaml': 'resources: [../base]\nnamePrefix: my-\n',
  'vendor/component/kustomization.yaml': JSON.stringify({
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    patches: [setType('Nodeport')],
  }),
};

function appOf({ layers, folder }: RandomApp, root: string): FluxApp {
  const app = new FluxApp({ root, outdir: tempDir() });
  const cluster = new Cluster(app, 'test');
  let previous: Layer | undefined;
  layers.forEach(({ features, makes, uses, widget }, index) => {
    const name = `l${index}`;
    const has = (feature: Feature): boolean => features.includes(feature);
    const hasArtifact = has('artifact') || has('outside-artifact');
    if (hasArtifact) {
      const copy = [
        { from: `@repo/${path.posix.join(folder, has('artifact') ? '**' : 'vendor/**')}`, to: `@artifact/${folder}/` },
      ];
      const sources = [{ alias: 'repo', kind: 'GitRepository' as const, name: 'flux-system' }];
      new ArtifactGenerator(cluster, name, {
        metadata: { namespace: 'flux-system' },
        spec: { sources, artifacts: [{ name, copy }] },
      });
    }
    const layer = new Layer((has('nested') && previous) || cluster, name, {
      resources: [
        ...(has('resources') ? ['../../../vendor/base'] : []),
        ...(has('overlay') ? ['../../../vendor/overlay'] : []),
      ],
      spec: {
        ...(has('substitute') && { postBuild: { substitute: { OTHER: 'x' } } }),
        ...(hasArtifact && { sourceRef: { kind: 'ExternalArtifact', name } }),
        ...((has('patch') || has('bad-patch')) && { patches: [setType(has('patch') ? 'NodePort' : 'Nope')] }),
        ...(has('images') && { images: [{ name: 'web', newTag: '2' }] }),
        ...(has('component') && { components: ['../../../vendor/component'] }),
        ...(has('target') && { targetNamespace: 'shop' }),
      },
    });
    const metadata = { namespace: uses };
    for (const namespace of makes) new Namespace(layer, namespace);
    new Service(layer, name, { metadata, spec: { ports: [{ port: 80 }] } });
    const settings = new ConfigMap(layer, name, { metadata, data: { a: '1' } });
    if (has('waived')) waive(settings, 'missing-namespace', 'It is made by hand.');
    if (widget) new GenericResource(layer, name, { apiVersion: 'example.com/v1', kind: 'Widget', metadata });
    previous = layer;
  });
  return app;
}

/** A finding but for its place, which is in TypeScript for synth and in YAML for lint. */
function gist({ rule, severity, message, hint, field, object, layer, cluster }: Finding): string {
  const words = `${message} ${hint}`.replace(/\S+\.(?:ts|yaml):\d+/g, 'a place');
  return JSON.stringify([rule, severity, cluster, layer, object, field, words]);
}

/** What synth says of an app, and what lint says of the tree once that is written in spite of any error. */
export async function verdictsOn(random: RandomApp): Promise<{ synth: string[]; lint: string[] }> {
  const top = tempDir({ '.git/HEAD': 'ref: refs/heads/main\n', '.git/objects/x': '', '.git/refs/x': '' });
  const root = path.join(top, random.folder);
  writeFiles(root, { ...VENDOR, 'cdk8s.yaml': '' });
  const byHand = yaml(
    configMap('stray', {}, 'nowhere'),
    kustomization('base', { path: `./${random.folder}/vendor/base` }),
  );
  if (random.handWritten) writeFiles(root, { 'clusters/test/mine.yaml': byHand });

  const { findings, notChecked } = appOf(random, root).preview();
  const levels = Object.fromEntries(findings.map(({ rule }) => [rule, 'off']));
  writeFiles(root, { 'cdk8s.yaml': JSON.stringify({ fluxcdk: { rules: levels } }) });
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(root);
  try {
    synthesize(appOf(random, root));
  } finally {
    cwd.mockRestore();
  }
  const linted = await lint({ root: top, entries: [path.join(root, 'clusters/test')], rules: {} });
  const all = (result: Pick<typeof linted, 'findings' | 'notChecked'>): string[] =>
    [
      ...result.findings.map(gist),
      ...result.notChecked.map(({ layer, description }) => `${layer}: ${description}`),
    ].sort();
  return { synth: all({ findings: [...findings], notChecked: [...notChecked] }), lint: all(linted) };
}
