import type { Finding } from '../core/finding';
import { printable } from '../core/report/terminal';

/** For a command whose output is no list of findings. */
export function printWarnings(warnings: readonly Finding[] = []): void {
  for (const { message, hint = '' } of warnings) process.stderr.write(`warning: ${printable(`${message} ${hint}`)}\n`);
}
