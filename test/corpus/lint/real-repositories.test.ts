import { lint } from '../../../src/commands/lint/lint';
import { formatLint } from '../../../src/commands/lint/report';
import { corpus } from '../../support/files';
import { linesOf } from '../../support/repository';
import { NAMES, REPOSITORIES } from '../repository/repositories';

test.each(NAMES)('%s, which runs real clusters, gets no error and a report that one can read', async (name) => {
  const root = corpus('repos', name);
  const result = await lint({ root, crds: REPOSITORIES[name].crds.map((folder) => corpus('crds', folder)) });
  expect(
    linesOf(
      root,
      result.findings.filter(({ severity }) => severity === 'error'),
    ),
  ).toEqual([]);
  expect(formatLint(result).split('\n').length).toBeLessThan(200);
});
