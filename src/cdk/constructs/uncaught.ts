import * as fs from 'node:fs';
import { FluxcdkError } from '../../core/errors';
import { formatLocation } from '../../core/origin';
import { formatFindings } from '../../core/report/findings';
import { wantsColor } from '../../core/report/terminal';
import { userFrameOf } from '../resource/call-site';
import { currentRequest } from '../../output/protocol';
import { SynthError } from '../../output/synth-error';

let isWatching = false;

/** Has an app that fails on one of our errors end with the message alone. Code that catches the error sees no change. */
export function explainUncaughtErrors(): void {
  if (isWatching) return;
  isWatching = true;
  process.on('uncaughtExceptionMonitor', (error) => {
    if (!(error instanceof FluxcdkError) || process.listenerCount('uncaughtException') > 0) return;
    writeAll(explain(error));
    process.exit(1);
  });
}

function explain(error: FluxcdkError): string {
  if (!(error instanceof SynthError)) {
    const place = userFrameOf(error.stack);
    return `error${place ? `  ${formatLocation(place)}` : ''}\n${error.message.replace(/^/gm, '  ')}\n`;
  }
  // `fluxcdk synth` has been sent the findings, and prints them in the format that it was asked for.
  return currentRequest() ? '' : formatFindings(error.findings, { color: wantsColor(process.stderr) });
}

/** The process is about to end, and a stream would lose what a pipe has not taken yet. */
function writeAll(text: string): void {
  for (let rest = Buffer.from(text); rest.length > 0;) {
    try {
      rest = rest.subarray(fs.writeSync(2, rest));
    } catch (error) {
      if ((error as { code?: string }).code !== 'EAGAIN') return;
    }
  }
}
