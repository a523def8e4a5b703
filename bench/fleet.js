// An app of equal clusters, for `fluxcdk synth` to run: node fleet.js <clusters> <layers>
const { Cluster, FluxApp, Layer } = require('fluxcdk');
const { declareApp, nameOf } = require('./workload');

const [clusters, layers] = process.argv.slice(2).map(Number);
const replicas = Number(process.env.BENCH_REPLICAS ?? 2);

const app = new FluxApp();
for (let number = 0; number < clusters; number++) {
  const cluster = new Cluster(app, `cluster-${number}`);
  for (let index = 0; index < layers; index++)
    declareApp(new Layer(cluster, nameOf(index)), nameOf(index), index === 1 ? replicas : 2);
}
app.synth();
