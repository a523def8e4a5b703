import { Command } from 'commander';
import { ownPackage } from '../core/system/own-package';
import { adoptCommand } from './commands/adopt';
import { applyCommand } from './commands/apply';
import { buildCommand } from './commands/build';
import { diffCommand } from './commands/diff';
import { graphCommand } from './commands/graph';
import { importCommand } from './commands/import';
import { initCommand } from './commands/init';
import { lintCommand } from './commands/lint';
import { lockCommand } from './commands/lock';
import { statusCommand } from './commands/status';
import { synthCommand } from './commands/synth';
import { promoteCommand, updateCommand } from './commands/update';
import { validateCommand } from './commands/validate';
import { withExamples } from './examples';

const COMMANDS = [
  initCommand,
  importCommand,
  lockCommand,
  synthCommand,
  updateCommand,
  promoteCommand,
  validateCommand,
  lintCommand,
  diffCommand,
  graphCommand,
  buildCommand,
  adoptCommand,
  applyCommand,
  statusCommand,
];

export function createProgram(): Command {
  const program = new Command('fluxcdk')
    .description('Write Flux clusters in TypeScript. If it synthesizes, a fresh cluster converges.')
    .version(ownPackage().version)
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride();
  for (const create of COMMANDS) program.addCommand(create().copyInheritedSettings(program));
  return withExamples(program, {
    'fluxcdk init platform': 'Start a project',
    'fluxcdk lint': 'Check the Flux repository that you are in, generated or not',
    'fluxcdk help synth': "Show a command's options and examples",
  });
}
