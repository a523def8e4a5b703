import * as fs from 'node:fs';
import * as path from 'node:path';
import { formatGraph } from '../../../src/commands/graph/format';
import { graph } from '../../../src/commands/graph/graph';
import { PROJECT } from '../../support/files';

const COMMAND = 'npm run -s fluxcdk -- graph examples/platform/clusters/production --format svg > docs/platform.svg';

test(`the manual's picture is what this prints: ${COMMAND}`, async () => {
  const result = await graph({ root: PROJECT, entries: ['examples/platform/clusters/production'] });
  expect(await formatGraph(result, { format: 'svg' })).toBe(
    fs.readFileSync(path.join(PROJECT, 'docs', 'platform.svg'), 'utf8'),
  );
});
