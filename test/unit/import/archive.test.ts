import { gzipSync } from 'node:zlib';
import { create } from 'tar';
import { unpackChart } from '../../../src/repository/charts/archive';
import { tempDir } from '../../support/files';

const tarOf = (files: Record<string, string | Uint8Array>): Buffer =>
  create({ sync: true, cwd: tempDir(files) }, ['shop']).read() as Buffer;

test('a chart is unpacked with its long names, empty files and packed subcharts', () => {
  const long = `templates/${'é'.repeat(90)}.yaml`;
  const inner = gzipSync(tarOf({ 'shop/Chart.yaml': 'inner' }));
  const tar = tarOf({ 'shop/Chart.yaml': 'outer', [`shop/${long}`]: '', 'shop/charts/db-1.0.0.tgz': inner });
  expect(Object.fromEntries([...unpackChart(gzipSync(tar))].map(([name, bytes]) => [name, bytes.toString()]))).toEqual({
    'Chart.yaml': 'outer',
    [long]: '',
    'charts/db-1.0.0/Chart.yaml': 'inner',
  });
});

test('an archive that is cut off, packed twice or no tar at all is refused', () => {
  const tar = tarOf({ 'shop/Chart.yaml': 'a', 'shop/values.yaml': 'b'.repeat(5000) });
  for (const bad of [tar.subarray(0, 3000), gzipSync(tar), Buffer.from('text'.repeat(500))])
    expect(() => unpackChart(gzipSync(bad))).toThrow('not a complete tar archive');
});
