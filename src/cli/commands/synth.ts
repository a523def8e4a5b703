import { Command, Option } from 'commander';
import { FluxcdkError, UsageError } from '../../core/errors';
import { hasErrors } from '../../core/finding';
import type { FindingFormat } from '../../core/report/findings';
import { formatChecked } from '../../core/report/not-checked';
import { colorsFor, count, printable, wantsColor } from '../../core/report/terminal';
import { fileFinding } from '../../core/rule';
import { drift } from '../../analysis/rules/synth';
import type { FileChange, SynthOptions, SynthResult } from '../../output/protocol';
import { withExamples } from '../examples';
import { formatOption } from '../options';

interface Flags extends Pick<SynthOptions, 'cluster' | 'resetImages' | 'overwrite'> {
  readonly check?: boolean;
  readonly watch?: boolean;
  readonly stdout?: string | true;
  readonly format: FindingFormat;
}

const MAX_LISTED = 50;

export function synthCommand(): Command {
  const command = new Command('synth')
    .description('Run the app of cdk8s.yaml, check it, and write the tree for Flux.')
    .option('--check', 'write nothing; print how the tree differs from the app, and exit with 1 if it does')
    .addOption(new Option('--stdout [cluster]', "write nothing; print a cluster's objects in order").conflicts('check'))
    .option('--cluster <name>', 'only this cluster, leaving the others as they are')
    .option('--watch', 'run again whenever a file of the project changes, or another that the app reads')
    .addOption(new Option('--reset-images', 'write the initial value of each marked image').conflicts('watch'))
    .addOption(
      new Option('--overwrite', 'drop the changes that were made by hand in generated files').conflicts([
        'watch',
        'check',
        'stdout',
      ]),
    )
    .addOption(formatOption())
    .action(async (flags: Flags) => {
      if (flags.stdout && flags.format !== 'text')
        throw new UsageError('--stdout prints YAML, so it takes no --format.');
      if (flags.watch) {
        const { watchProject } = require('../../commands/synth/watch') as typeof import('../../commands/synth/watch');
        await watchProject((nodeOption) => synthAndGoOn(flags, nodeOption));
      } else await synthOnce(flags);
    });
  return withExamples(command, {
    'fluxcdk synth': 'Write the tree, touching only the files that change',
    'fluxcdk synth --cluster staging --watch': 'Work on one cluster of a large fleet',
    'fluxcdk synth --check --format github': 'In CI: fail if the committed tree is out of date',
    'fluxcdk synth --stdout staging | fluxcdk apply -': 'Bring a cluster up without Flux',
  });
}

async function synthAndGoOn(flags: Flags, nodeOption: string): Promise<readonly string[]> {
  try {
    return await synthOnce(flags, nodeOption);
  } catch (error) {
    if (!(error instanceof FluxcdkError)) throw error;
    process.stderr.write(`error: ${error.message}\n`);
    return [];
  } finally {
    process.stderr.write('Watching for changes.\n');
  }
}

async function synthOnce(
  { check, stdout, format, ...options }: Flags,
  nodeOption?: string,
): Promise<readonly string[]> {
  const { runApp } = require('../../output/app/run-app') as typeof import('../../output/app/run-app');
  const result = await runApp({ ...options, mode: stdout ? 'print' : check ? 'check' : 'write' }, nodeOption);
  const { findings, changes } = result;
  const failed = hasErrors(findings);
  if (failed || (check && changes.length > 0)) process.exitCode = 1;

  // Nothing here can read ciphertext or a tenant's repository, so saying so at each run would only be noise.
  const notChecked = result.notChecked.filter(
    ({ cause }) => format === 'json' || !['ciphertext', 'other-source'].includes(cause),
  );
  const drifts = check && format !== 'text' ? changes.map(driftFinding) : [];
  const stream = format === 'text' ? process.stderr : process.stdout;
  stream.write(
    formatChecked({ findings: [...findings, ...drifts], notChecked }, { format, color: wantsColor(stream) }),
  );
  if (failed) return result.owned;
  if (stdout) process.stdout.write(streamOf(result, stdout));
  else printChanges(changes, check === true, format === 'json' ? process.stderr : process.stdout);
  if (options.cluster !== undefined && result.clusters.length > 1) {
    const others = count(result.clusters.length - 1, 'other cluster');
    process.stderr.write(`Not checked: ${others}.\n`);
  }
  return result.owned;
}

function driftFinding({ path, change }: FileChange): SynthResult['findings'][number] {
  const message = `This file is out of date: synth would have it ${change}.`;
  return fileFinding(drift, message, { file: path, hint: 'Run `fluxcdk synth`, and commit the result.' });
}

function streamOf({ streams }: SynthResult, wanted: string | true): string {
  const names = streams.flatMap(({ cluster }) => cluster ?? []);
  if (wanted === true) {
    // Two clusters in one stream would overwrite each other wherever it was applied.
    if (names.length > 1) throw new UsageError(`Say which cluster to print: ${names.join(', ')}.`);
    return streams.flatMap(({ text }) => text || []).join('---\n');
  }
  const stream = streams.find(({ cluster }) => cluster === wanted);
  if (stream) return stream.text;
  throw new UsageError(`The app has no cluster ${printable(wanted)}. It has: ${names.join(', ') || 'none'}.`);
}

function printChanges(changes: readonly FileChange[], check: boolean, stream: NodeJS.WriteStream): void {
  const { green, red, yellow, dim } = colorsFor(stream);
  const paint = { added: green, changed: yellow, removed: red };
  const lines = changes
    .slice(0, check ? undefined : MAX_LISTED)
    .flatMap(({ path, change, patch }) => [
      `${paint[change](change.padEnd(7))}  ${printable(path)}`,
      ...(patch?.split('\n') ?? []).map(
        (line) => `    ${(line[0] === '+' ? green : line[0] === '-' ? red : dim)(printable(line))}`,
      ),
    ]);
  if (!check && changes.length > MAX_LISTED) lines.push(`and ${changes.length - MAX_LISTED} more`);
  if (changes.length === 0) lines.push('Everything is up to date.');
  else if (check)
    lines.push(
      `${count(changes.length, 'file is', 'files are')} out of date. Run \`fluxcdk synth\`, and commit the result.`,
    );
  stream.write(`${lines.join('\n')}\n`);
}
