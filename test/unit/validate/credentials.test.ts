import * as path from 'node:path';
import { validate } from '../../../src/commands/validate/validate';
import { object, stream } from '../../real/kube/objects';
import { tempDir } from '../../support/files';

test('a long URL that is cut short in a finding shows nothing of its password', () => {
  const url = `ftp://me:hunter2${'x'.repeat(200)}@example.org`;
  const objects = stream(
    object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'a/a', { spec: { interval: '1m', url } }),
    object('v1', 'Service', 'a/b', { spec: { type: 'ExternalName', externalName: url } }),
  );
  const { findings } = validate([path.join(tempDir({ 'a.yaml': objects }), 'a.yaml')], { rules: {} });
  expect(new Set(findings.map(({ field }) => field))).toEqual(new Set(['spec.url', 'spec.externalName']));
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});
