// One synth, in a process of its own: node app.js <side> <shape> <apps> <folder> [changed]
// Plain JavaScript, so that no side pays for a compiler.
const fs = require('node:fs');
const path = require('node:path');
const { ApiObject, App, Chart, YamlOutputType } = require('cdk8s');
const { declareApp, kustomizationOf, nameOf, plainObjectsOf } = require('./workload');

const [side, shape, count, folder, changed] = process.argv.slice(2);
const indexes = Array.from({ length: Number(count) }, (_, index) => index);
const replicasOf = (index) => (changed && index === 1 ? 3 : 2);

/** The indexes of the apps that an app depends on. */
function needsOf(index) {
  if (index === 0) return [];
  if (shape === 'star') return [0];
  if (shape === 'chain') return [index - 1];
  return shape === 'dense' ? indexes.slice(0, index) : [];
}

/** Declares the apps as plain ApiObjects, and gives each chart's objects. */
function declarePlain(app) {
  const charts = [];
  const contents = new Map();
  for (const index of indexes) {
    const chart = shape === 'single' && index > 0 ? charts[0] : new Chart(app, nameOf(index));
    charts.push(chart);
    chart.addDependency(...needsOf(index).map((at) => charts[at]));
    const objects = plainObjectsOf(index, needsOf(index), replicasOf(index));
    for (const object of objects) new ApiObject(chart, object.kind + (shape === 'single' ? index : ''), object);
    if (contents.has(chart)) contents.get(chart).push(...objects);
    else contents.set(chart, objects);
  }
  return contents;
}

/** The same objects from typed classes. A Layer makes its own Kustomization. */
function declareTyped(app) {
  const { Cluster, Kustomization, Layer } = require('fluxcdk');
  const cluster = new Cluster(app, 'main');
  // A Layer would add a Kustomization of its own, so one chart is the cluster's entry folder.
  const single = shape === 'single' ? cluster : undefined;
  const layers = [];
  for (const index of indexes) {
    const name = nameOf(index);
    const layer = single ?? new Layer(cluster, name, { dependsOn: needsOf(index).map((at) => layers[at]) });
    layers.push(layer);
    declareApp(layer, name, replicasOf(index));
    if (single)
      new Kustomization(single, name, { metadata: { namespace: 'flux-system' }, spec: kustomizationOf(name, []) });
  }
}

const outdir = path.join(folder, 'dist');
if (side === 'floor') {
  const contents = declarePlain(new App({ outdir }));
  fs.mkdirSync(outdir, { recursive: true });
  for (const [chart, objects] of contents) {
    const text = objects.map((object) => JSON.stringify(object)).join('\n---\n');
    fs.writeFileSync(path.join(outdir, `${chart.node.id}.k8s.yaml`), text);
  }
} else {
  const yamlOutputType = side === 'stock-folders' ? YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE : undefined;
  const app = side.startsWith('stock')
    ? new App({ outdir, yamlOutputType })
    : new (require('fluxcdk').FluxApp)({ outdir, root: folder });
  if (side === 'typed') declareTyped(app);
  else declarePlain(app);
  app.synth();
}
