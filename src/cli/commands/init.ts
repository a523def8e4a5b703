import { Command } from 'commander';
import type { InitOptions } from '../../commands/init/types';
import { colorsFor, printable } from '../../core/report/terminal';
import { displayPath } from '../../core/system/paths';
import { withExamples } from '../examples';
import { withSpinner } from '../spinner';
import { init } from '../../commands/index';

const LATER = `To pin your charts' versions and check inside them, with helm on PATH:
  npx fluxcdk lock && npx fluxcdk synth
The bundled kinds have no descriptions of their fields. To see those in your editor, take the classes from imports/ after:
  npx fluxcdk import flux      # Flux's kinds, from the flux on PATH
  npx fluxcdk import cluster   # Kubernetes' kinds and all CRDs, from kubectl's current cluster
`;

export function initCommand(): Command {
  const command = new Command('init')
    .description('Make a project, in an empty folder or in a repository that Flux already syncs.')
    .argument('[dir]', "the project's folder", '.')
    .option('--fluxcdk <spec>', 'what package.json says for fluxcdk (default: the copy that is running)')
    .option('--no-import-flux', 'do not import the CRDs of the flux on PATH')
    .action(runInit);
  return withExamples(command, {
    'fluxcdk init platform': 'Start a new repository, with a sample app',
    'fluxcdk init': 'In a bootstrapped repository: add an app for its clusters',
  });
}

async function runInit(dir: string, options: InitOptions): Promise<void> {
  const result = await withSpinner('Making the project', () => init({ ...options, dir }));

  const { green, yellow, dim } = colorsFor(process.stdout);
  const paint = { created: green, extended: yellow, kept: dim };
  for (const { file, action } of result.files) {
    process.stdout.write(`${paint[action](action.padEnd(8))}  ${printable(displayPath(file))}\n`);
  }
  const folder = printable(displayPath(result.dir));
  const where = folder === '.' ? '' : `, in ${folder}`;
  const notes = result.notes.map((note) => `note: ${printable(note)}\n`).join('');
  process.stderr.write(`\n${notes}Next${where}:\n  npm install\n  npm run synth\n  npm test\n\n${LATER}`);
}
