import { Command } from 'commander';
import type { ApplyOptions } from '../../commands/apply/apply';
import type { ApplyProgress } from '../../commands/apply/apply-result';
import { FluxcdkError } from '../../core/errors';
import { formatJson } from '../../core/json';
import { formatFindings } from '../../core/report/findings';
import { colorsFor, printable, wantsColor } from '../../core/report/terminal';
import { withConnection } from '../connection';
import { withExamples } from '../examples';
import { formatOption } from '../options';
import { apply } from '../../commands/index';

type Flags = Omit<ApplyOptions, 'paths'> & { readonly format: string };

const REPEAT_AFTER = 15_000;

async function run(paths: string[], { format, ...flags }: Flags): Promise<void> {
  const { loadSettings } =
    require('../../repository/settings/settings') as typeof import('../../repository/settings/settings');
  const text = require('../../commands/apply/apply-text') as typeof import('../../commands/apply/apply-text');
  const colors = colorsFor(process.stdout);
  const isText = format === 'text';

  let last = { line: '', at: 0 };
  const onProgress = (progress: ApplyProgress): void => {
    // Until a cluster is chosen there is no change set to save, and Ctrl-C has to end a read of standard input.
    if (progress.type === 'context') for (const name of ['SIGINT', 'SIGTERM']) process.on(name, stop);
    if (progress.type === 'change') {
      if (isText) process.stdout.write(text.formatChange(progress.change, colors));
    } else if (progress.type === 'findings') {
      if (isText)
        process.stderr.write(formatFindings(progress.findings, { format: 'text', color: wantsColor(process.stderr) }));
    } else {
      const line = text.formatProgress(progress, flags.dryRun === true);
      if (line === last.line && Date.now() - last.at < REPEAT_AFTER) return;
      last = { line, at: Date.now() };
      process.stderr.write(`${line}\n`);
    }
  };

  const controller = new AbortController();
  const stop = (name: string): void => {
    controller.abort();
    // A second signal ends the process. So would this one, if the clean-up at exit found itself the only listener.
    setImmediate(() => process.off(name, stop));
  };
  const { rules } = loadSettings();
  const result = await apply({ ...flags, paths, rules, onProgress, signal: controller.signal });
  if (!isText) process.stdout.write(formatJson(result));
  else if (result.changes.some(({ action }) => action !== 'skipped')) {
    const skipped = result.changes.filter(({ action }) => action === 'skipped');
    process.stdout.write(
      `${skipped.map((change) => text.formatChange(change, colors)).join('')}${text.formatSummary(result)}\n`,
    );
  }
  if (isText) for (const warning of result.warnings) process.stderr.write(`warning: ${printable(warning)}\n`);
  if (result.error !== undefined) throw new FluxcdkError(text.printableLines(result.error));
}

export function applyCommand(): Command {
  const command = new Command('apply')
    .description('Validate manifests and apply them on the server in stages, waiting for each API that they need.')
    .argument('<path...>', 'files or folders in any order, or - for standard input')
    .option('--dry-run', 'change nothing; say what would change and what cannot be checked')
    .option('--wait', 'wait until every object is ready')
    .option('--force-conflicts', 'take over fields that another manager owns')
    .option('--allow-variables', 'apply ${NAME} as plain text instead of refusing it as a Flux variable')
    .addOption(formatOption(['text', 'json']))
    .action(run);
  return withExamples(withConnection(command, '5m'), {
    'flux install --export | fluxcdk apply - dist/staging.k8s.yaml --context staging': 'Bring a fresh cluster up',
    'fluxcdk apply manifests/ --dry-run': 'See what would change',
  });
}
