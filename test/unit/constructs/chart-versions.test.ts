import { HelmApp, type HelmAppProps } from 'fluxcdk';
import { defineChart } from 'fluxcdk/resource';
import { newLayer, rulesOf } from '../../support/synth';

function findingsOn(props: HelmAppProps, pinVersions = false) {
  const { app, layer } = newLayer({ defaults: { pinVersions } });
  new HelmApp(layer, 'web', props);
  return app.preview().findings;
}

describe.each(['oci://example.com/web', { repository: 'https://example.com', name: 'web' }])(
  '%j, unlocked',
  (chart) => {
    test.each([
      [undefined, false, 'has no version'],
      [undefined, true, 'majors included'],
      ['1.x', false, undefined],
      ['1.x', true, 'any new version in 1.x'],
      ['1.2.3', true, undefined],
    ])('at version %s with pinVersions %s', (version, pins, warning) => {
      const expected = { rule: 'unpinned-chart', severity: 'warning', message: expect.stringContaining(warning ?? '') };
      expect(findingsOn({ chart, version }, pins)).toMatchObject(warning ? [expected] : []);
    });
  },
);

test("an import's schema judges only a release that may get the imported version", () => {
  const tree = JSON.stringify({ defaults: {}, schema: { additionalProperties: false }, subcharts: [] });
  const chart = defineChart({ name: 'web', version: '1.0.0', apis: [] }, tree);
  const rulesAt = (version?: string) =>
    rulesOf(findingsOn({ chart, from: 'oci://example.com/web', version, values: { added: 1 } }));
  expect([undefined, '1.x', '1.1.0', '2.x'].map(rulesAt)).toEqual([['helm-values'], ['helm-values'], [], []]);
});
