import { Command } from 'commander';
import type { StatusOptions } from '../../commands/status/status';
import { colorsFor } from '../../core/report/terminal';
import { withConnection } from '../connection';
import { withExamples } from '../examples';
import { formatOption } from '../options';
import { status } from '../../commands/index';
import { formatJson } from '../../core/json';

export function statusCommand(): Command {
  const command = new Command('status')
    .description("Show Flux's objects in a cluster as a tree, with the root cause of what is not ready first.")
    .option('-n, --namespace <name>', 'list one namespace instead of all')
    .addOption(formatOption(['text', 'json']))
    .action(async ({ format, ...options }: StatusOptions & { format: string }) => {
      const { formatStatus } =
        require('../../commands/status/status-text') as typeof import('../../commands/status/status-text');
      const result = await status(options);
      process.stdout.write(format === 'json' ? formatJson(result) : formatStatus(result, colorsFor(process.stdout)));
      if (!result.ready) process.exitCode = 1;
    });
  return withExamples(withConnection(command, '1m'), {
    'fluxcdk status --context staging': 'See what Flux reports; exits with 1 if something is not ready',
    'fluxcdk status --namespace shop --format json': "One tenant's objects, for a script",
  });
}
