import { PROJECT, readFiles } from '../support/files';

// The linter holds `import` to one direction, but does not see the `require` of a module that is loaded on demand.
test("each file is in one of the linter's layers, and each require() keeps to it too", () => {
  const layers = require('../../.oxlintrc.json').overrides.flatMap(({ files: globs, rules }: any) => {
    const pattern = rules['no-restricted-imports']?.[1].patterns[0].regex;
    const files = new RegExp(
      `^(${globs.join('|').replace(/\*+/g, (stars: string) => (stars === '*' ? '[^/]+' : '.+'))})$`,
    );
    return pattern ? { files, forbidden: new RegExp(pattern) } : [];
  });
  const faults = Object.entries(readFiles(`${PROJECT}/src`))
    .filter(([file]) => file !== 'index.ts')
    .flatMap(([file, text]) => {
      const layer = layers.findLast(({ files }: any) => files.test(`src/${file}`));
      if (!layer) return `${file} is in no layer`;
      const calls = [...text.matchAll(/require\('([^']+)'\)/g)];
      return calls.filter(([, target]) => layer.forbidden.test(target)).map(([call]) => `${file}: ${call}`);
    });
  expect(faults).toEqual([]);
});
