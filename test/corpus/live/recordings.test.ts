import * as fs from 'node:fs';
import { diff, formatDiff, formatLint, lint } from 'fluxcdk';
import { judge } from '../../live/judge';
import { readRecordings } from '../../live/recording';

const folder = process.env.FLUXCDK_RECORDINGS;
if (!folder || !fs.existsSync(folder)) {
  throw new Error("Set FLUXCDK_RECORDINGS to the folder of the controllers' recordings (see CONTRIBUTING.md).");
}

/** The command's report, without a process for each commit, which would take most of the time. */
async function reportOf(command: 'lint' | 'diff', root: string): Promise<string> {
  const json = { format: 'json' } as const;
  return command === 'lint' ? formatLint(await lint({ root }), json) : formatDiff(await diff({ root }), json);
}

test.each(readRecordings(folder))('lint and diff agree with the controllers on %s', async (_name, recording) => {
  expect(await judge(recording, reportOf)).toEqual([]);
});
