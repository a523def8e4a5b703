import { diff } from '../../../src/commands/diff/diff';
import { emitDocument } from '../../../src/core/yaml/emit';
import { tempDir, writeFiles } from '../../support/files';
import { commitAll } from '../../support/run';
import { configMap, kustomization } from '../../unit/diff/clusters';

const OVERLAY = `namespace: shop
resources: [settings.yaml]
configMapGenerator: [{name: proxy, files: [proxy.conf]}]
secretGenerator: [{name: login, files: [password]}]
replacements:
  - source: {kind: Secret, fieldPath: data.password}
    targets: [{select: {name: settings}, fieldPaths: [data.password]}]
`;

test("an edit to a generator's input changes its object, deletes nothing and shows no secret", async () => {
  const root = tempDir({
    'clusters/production/layers.yaml': emitDocument(kustomization('web')),
    'layers/web/kustomization.yaml': OVERLAY,
    'layers/web/settings.yaml': emitDocument(configMap('settings', { password: '' })),
    'layers/web/proxy.conf': 'listen 80\n',
    'layers/web/password': 'hunter1',
  });
  await commitAll(root);
  writeFiles(root, { 'layers/web/proxy.conf': 'listen 81\n', 'layers/web/password': 'hunter2' });

  const [production] = (await diff({ root })).clusters;
  const renamed = { field: 'metadata.name' };
  const masked = { field: 'data.password', masked: true };
  expect(production?.destructive).toEqual([]);
  expect(production?.changes.map(({ fields }) => fields)).toMatchObject([
    [{ field: 'data["proxy.conf"]', before: 'listen 80\n', after: 'listen 81\n' }, renamed],
    [masked],
    [masked, renamed],
  ]);
});
