import { FluxcdkError } from '../core/errors';
import type { Finding } from '../core/finding';
import { formatFindings } from '../core/report/findings';

/** Synth found errors, and wrote nothing. Its message is the whole report. */
export class SynthError extends FluxcdkError {
  override name = 'SynthError';
  declare readonly findings: readonly Finding[];

  constructor(findings: readonly Finding[]) {
    super(formatFindings(findings).trimEnd());
    // Hidden, or Node would print them all a second time.
    Object.defineProperty(this, 'findings', { value: findings });
  }
}
