import * as fs from 'node:fs';
import { PROJECT } from '../../support/files';

// manual.test.ts holds that the report is current.
const report = fs.readFileSync(`${PROJECT}/docs/api-report.txt`, 'utf8');

test('every type in a public signature can be named', () => {
  const [, unexported] = report.split('## Reached through those\n');
  expect(unexported!.match(/^(?:interface|type|enum|(?:abstract )?class) \w+/gm) ?? []).toEqual([]);
});
