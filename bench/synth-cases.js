const assert = require('node:assert');
const path = require('node:path');
const { measure } = require('./measure');
const { assertSameObjects, stampsIn } = require('./objects');
const { atMost, faster, within } = require('./targets');

const OBJECTS_PER_APP = 5;
const OURS = ['drop-in', 'typed'];
/** Stock takes up to a minute on these. */
const SLOW = { maxRuns: 3 };

function command(side, shape, objects, folder, ...more) {
  const args = [require.resolve('./app'), side, shape, String(objects / OBJECTS_PER_APP), folder, ...more];
  return { program: process.execPath, args };
}

const first = (side, shape, objects) => ({ prepare: (folder) => [command(side, shape, objects, folder)] });

/** A synth over the output of an earlier one, in which one value of one app differed. */
function second(side, objects, expected) {
  let before;
  return {
    prepare(folder) {
      measure([command(side, 'charts', objects, folder)], folder);
      before = stampsIn(folder);
      return [command(side, 'charts', objects, folder, 'changed')];
    },
    verify(folder) {
      const written = [...stampsIn(folder)].filter(([name, stamp]) => before.get(name) !== stamp).map(([name]) => name);
      assert.match(written.toSorted((a, b) => a.localeCompare(b)).join(' '), expected);
    },
  };
}

/** The same app from each side. */
function sameApp(title, shape, objects, others, targets) {
  const sides = {};
  for (const side of [...Object.keys(others), ...OURS])
    sides[side] = { ...first(side, shape, objects), ...others[side] };
  return {
    title,
    sides,
    check: (folderOf) =>
      assertSameObjects(
        Object.keys(sides).map((side) => path.join(folderOf(side), 'dist')),
        objects,
      ),
    targets: OURS.flatMap(targets),
  };
}

const againstOurselves = (sidesOf) => Object.assign({}, ...OURS.map(sidesOf));

module.exports = {
  objects: () =>
    sameApp('10,000 objects, a chart or layer for each app', 'charts', 10_000, { 'stock-folders': {} }, (side) =>
      faster(side, 'stock-folders', side === 'typed' ? 1.5 : 2.5),
    ),
  // Its time varies too much between runs to make a headline.
  'default-layout': () =>
    sameApp("the same against stock's default layout", 'charts', 10_000, { floor: {}, stock: SLOW }, (side) => [
      faster(side, 'stock'),
      within(side, 'floor'),
    ]),
  single: () =>
    sameApp('10,000 objects in one chart or layer', 'single', 10_000, { stock: {} }, (side) =>
      faster(side, 'stock', 2),
    ),
  star: () =>
    sameApp('5,000 objects, every chart or layer depending on one', 'star', 5_000, { stock: SLOW }, (side) =>
      faster(side, 'stock', 25),
    ),
  small: () => ({
    ...sameApp('100 objects', 'charts', 100, { stock: {} }, (side) => within(side, 'stock')),
    runsFactor: 5,
  }),
  large: () => ({
    title: '100,000 objects against 10,000',
    sides: againstOurselves((side) => ({
      [`${side}-10k`]: first(side, 'charts', 10_000),
      [`${side}-100k`]: { ...first(side, 'charts', 100_000), ...SLOW },
    })),
    targets: OURS.flatMap((side) => ['cpu', 'memory'].map((key) => within(`${side}-100k`, `${side}-10k`, 11, key))),
  }),
  // Stock takes too long on these two, so the floor stands in for it when the objects are compared.
  chain: () => sameApp('a chain of 2,000 layers', 'chain', 10_000, { floor: {} }, (side) => atMost(side, 10)),
  dense: () =>
    sameApp('200 layers that each depend on all earlier ones', 'dense', 1_000, { floor: {} }, (side) =>
      atMost(side, 10),
    ),
  again: () => ({
    title: 'a second synth of 10,000 objects with one app changed, which writes only the files that hold that app',
    sides: {
      'drop-in-first': first('drop-in', 'charts', 10_000),
      'drop-in-second': second('drop-in', 10_000, /^dist\/app-1-c[0-9a-f]+\.k8s\.yaml$|^dist\/app-1\.k8s\.yaml$/),
      'typed-first': first('typed', 'charts', 10_000),
      'typed-second': second('typed', 10_000, /^dist\/main\.k8s\.yaml layers\/main\/app-1\/manifests\.yaml$/),
    },
    targets: OURS.map((side) => within(`${side}-second`, `${side}-first`, 1)),
  }),
};
