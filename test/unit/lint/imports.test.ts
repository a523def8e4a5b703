import * as path from 'node:path';
import { importSources } from '../../../src/commands';
import { lint } from '../../../src/commands/lint/lint';
import { validate } from '../../../src/commands/validate/validate';
import { tempDir } from '../../support/files';
import { yaml } from '../../support/repository';

const crdOf = (type: string): string =>
  yaml({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', properties: { size: { type } } } },
        },
      ],
    },
  });

afterEach(() => jest.restoreAllMocks());

test("lint and validate judge a kind by the project's import, unless --crds has it", async () => {
  const root = tempDir({
    'cdk8s.yaml': '',
    'old.yaml': crdOf('integer'),
    'new.yaml': crdOf('string'),
    'imports/mine.ts': 'throw new Error("This is never run.");',
    'clusters/prod/widget.yaml': yaml({
      apiVersion: 'example.com/v1',
      kind: 'Widget',
      metadata: { name: 'a' },
      size: 'large',
    }),
  });
  jest.spyOn(process, 'cwd').mockReturnValue(root);
  await importSources([path.join(root, 'old.yaml')], { cwd: root });
  const widget = [path.join(root, 'clusters')];

  expect(validate(widget).findings).toMatchObject([{ rule: 'invalid-value', field: 'size' }]);
  expect((await lint({ root })).findings).toContainEqual(expect.objectContaining({ rule: 'invalid-value' }));
  expect(validate(widget, { crds: [path.join(root, 'new.yaml')] }).findings).toEqual([]);
});
