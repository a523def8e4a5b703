#!/usr/bin/env node
import { CommanderError } from 'commander';
import { FluxcdkError, UsageError, codeOf, messageOf } from '../core/errors';
import { printable } from '../core/report/terminal';
import { expectShortRun } from '../core/system/short-run';
import { createProgram } from './program';

function exitStatusOf(error: unknown): number {
  // Commander has already printed its message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;

  const isExpected = error instanceof FluxcdkError || (error instanceof Error && 'syscall' in error);
  const text = isExpected || !(error instanceof Error) ? messageOf(error) : error.stack;
  process.stderr.write(`error: ${String(text).split(/\r?\n/).map(printable).join('\n')}\n`);
  return error instanceof UsageError ? 2 : 1;
}

for (const stream of [process.stdout, process.stderr]) {
  // A reader such as `head` may close the pipe early. The job still ends with its own status.
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
}

expectShortRun();
createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = exitStatusOf(error);
  });
