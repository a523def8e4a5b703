import { FLUX_NAMESPACE } from '../../core/fleet';
import type { FoundCluster } from './surroundings';

export interface StarterOptions {
  /** The clusters that the repository has. With none, the app is a sample of two. */
  readonly clusters: readonly FoundCluster[];
  /** The name of their first layer. */
  readonly layer: string;
  /** The app's root, from the project's folder, if that is another. */
  readonly root?: string;
  /** The classes of the user's own Flux version, by their module. */
  readonly flux: ReadonlyMap<string, readonly string[]>;
  /** That version predates the APIs that `HelmApp` writes. */
  readonly isOldFlux: boolean;
}

export const STARTER_FILES = ['main.ts', 'app.ts', 'app.test.ts', 'schemas.ts'];

const quote = (text: string): string => `'${JSON.stringify(text).slice(1, -1).replaceAll("'", "\\'")}'`;

/** The code of a new project, by path. */
export function starterFiles(options: StarterOptions): Record<string, string> {
  const isSample = options.clusters.length === 0;
  return {
    'main.ts': "import { createApp } from './app';\n\ncreateApp().synth();\n",
    'app.ts': isSample ? sampleApp(options) : fittedApp(options),
    'app.test.ts': isSample && !options.isOldFlux ? SAMPLE_TEST : layerTest(options),
    ...(options.flux.size > 0 && { 'schemas.ts': schemasModule(options.flux) }),
  };
}

function appModule({ root, flux }: StarterOptions, names: string, body: string): string {
  const props = [
    ...(root ? [`root: ${quote(root)}`] : []),
    ...(flux.size > 0 ? ['schemas'] : []),
    'defaults: { pinVersions: true }',
  ];
  return `import { ${names} } from 'fluxcdk';
${flux.size > 0 ? "import { schemas } from './schemas';\n" : ''}
export function createApp(): FluxApp {
  // The code gives each chart a range, and fluxcdk.lock holds the exact version that each cluster gets.
  const app = new FluxApp({ ${props.join(', ')} });

${body}

  return app;
}
`;
}

const HELM_SAMPLE = `new HelmApp(new Namespace(apps, 'podinfo'), 'podinfo', {
      chart: { repository: 'https://stefanprodan.github.io/podinfo', name: 'podinfo' },
      version: '6.x',
      values: { replicaCount: name === 'production' ? 2 : 1 },
    });`;

function sampleApp(options: StarterOptions): string {
  const body = `  for (const name of ['staging', 'production']) {
    // Its entry, for \`flux bootstrap --path\`, is clusters/<name>.
    const cluster = new Cluster(app, name);

    // A layer is one folder and one Flux Kustomization. Synth works out which layers wait for which.
    const apps = new Layer(cluster, 'apps');
    ${options.isOldFlux ? "new Namespace(apps, 'podinfo');" : HELM_SAMPLE}
  }`;
  return appModule(options, `Cluster, FluxApp, ${options.isOldFlux ? '' : 'HelmApp, '}Layer, Namespace`, body);
}

/** These clusters are live, so they get no sample workload. */
function fittedApp(options: StarterOptions): string {
  const clusters = options.clusters.map(({ name, source, lockdown, ...paths }) => {
    const props = Object.entries(paths).map(([key, value]) => `${key}: ${quote(value)}`);
    if (source) {
      const { kind, name, namespace = FLUX_NAMESPACE } = source;
      props.push(`source: { kind: ${quote(kind)}, namespace: ${quote(namespace)}, name: ${quote(name)} }`);
    }
    if (lockdown) props.push("lockdown: true, defaults: { layer: { serviceAccountName: 'kustomize-controller' } }");
    return `    new Cluster(app, ${quote(name)}${props.length > 0 ? `, { ${props.join(', ')} }` : ''}),\n`;
  });
  const body = `  const clusters = [
${clusters.join('')}  ];
  for (const cluster of clusters) {
    // One folder and one Flux Kustomization, beside the hand-written ones. Make your objects inside it.
    new Layer(cluster, ${quote(options.layer)});
  }`;
  return appModule(options, 'Cluster, FluxApp, Layer', body);
}

function testModule(names: string, test: string): string {
  return `import { ${names} } from 'fluxcdk';
import { synthesize } from 'fluxcdk/testing';
import { createApp } from './app';

const result = synthesize(createApp());

test('a fresh cluster converges', () => {
  expect(result).toHaveNoFindings('error');
});

${test}
`;
}

const SAMPLE_TEST = testModule(
  'HelmRelease',
  `test('production runs two replicas', () => {
  expect(result.cluster('production')).toContainObject(HelmRelease, 'podinfo/podinfo', {
    spec: { values: { replicaCount: 2 } },
  });
});`,
);

function layerTest({ clusters, layer }: StarterOptions): string {
  const names = clusters.length > 0 ? clusters.map(({ name }) => name) : ['staging', 'production'];
  return testModule(
    'Kustomization',
    `test.each([${names.map(quote).join(', ')}])('%s has its layer', (name) => {
  expect(result.cluster(name)).toContainObject(Kustomization, ${quote(`flux-system/${layer}`)});
});`,
  );
}

function schemasModule(flux: StarterOptions['flux']): string {
  const imports = [...flux].map(([module, kinds]) => `import { ${kinds.join(', ')} } from ${quote(module)};\n`);
  const classes = [...flux.values()].flat().map((kind) => `  ${kind},\n`);
  return `${imports.join('')}
/** Synth judges Flux's objects by the schemas of your Flux version. After an upgrade, run \`npx fluxcdk import\`. */
export const schemas = [
${classes.join('')}];
`;
}
