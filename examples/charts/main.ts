// Two charts of our own, and no `provides` or `dependsOn`. Both are in fluxcdk.lock, so synth renders them, which takes helm.
import { Cluster, FluxApp, HelmApp, Layer, Namespace } from 'fluxcdk';

const app = new FluxApp({ root: __dirname });
const cluster = new Cluster(app, 'production');

// This chart has the CRD of Check.
new HelmApp(new Namespace(new Layer(cluster, 'monitoring'), 'uptime'), 'uptime', { chart: './charts/uptime' });

// This one makes a Check, but only in a cluster that serves that API. Synth sees it, and has `apps` wait for `monitoring`.
new HelmApp(new Namespace(new Layer(cluster, 'apps'), 'shop'), 'shop', {
  chart: './charts/shop',
  values: { replicas: 2 },
});

app.synth();
