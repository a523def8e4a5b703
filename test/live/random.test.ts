import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { judge } from './judge';
import { randomChange } from './random/change';
import { randomFleet } from './random/fresh';
import { readRecordings, saveRecording } from './recording';
import { withRig } from './rig';
import { CHANGES, FIRST_SEED, FLEETS, TIME_LIMIT, controllersFolder } from './settings';
import { summaryOf, type Judged } from './summary';

// Observing and judging share only this folder, so `-t judges` takes an earlier run's, and needs no controllers.
let observed = process.env.FLUXCDK_OBSERVED;
jest.setTimeout(TIME_LIMIT);

test('observes random fleets and random changes on the controllers', async () => {
  controllersFolder();
  const folder = (observed ||= fs.mkdtempSync(path.join(os.tmpdir(), 'fluxcdk-observed-')));
  process.stderr.write(`Recording in ${folder}\n`);
  const seeds = (count: number) => Array.from({ length: count }, (_, index) => FIRST_SEED + index);
  const histories = [
    ...seeds(FLEETS).map((seed) => ({ seed, name: `fleet-${seed}`, history: randomFleet(seed) })),
    ...seeds(CHANGES).map((seed) => ({ seed, name: `change-${seed}`, history: randomChange(seed) })),
  ]
    // So a run that was cut short can be taken up again.
    .filter(({ name }) => !fs.existsSync(path.join(folder, `${name}.json`)))
    .sort((a, b) => a.seed - b.seed);

  const unobserved: string[] = [];
  await withRig((rig) =>
    Promise.all(
      histories.map(({ name, history }) =>
        rig.play(history).then(
          (recording) => saveRecording(folder, name, recording),
          (error) => unobserved.push(`${name}: ${error.message}`),
        ),
      ),
    ),
  );
  expect(unobserved).toEqual([]);
});

test('judges lint and diff by what was observed', async () => {
  if (!observed) throw new Error('Nothing was observed. FLUXCDK_OBSERVED may name the folder of an earlier run.');
  const all: Judged[] = [];
  for (const [name, recording] of readRecordings(observed))
    all.push({ name, recording, disagreements: await judge(recording) });
  const lines = all.flatMap(({ name, disagreements }) =>
    disagreements.map(({ fault, detail }) => `${name}: ${fault}, ${detail}`),
  );
  process.stderr.write(summaryOf(all));
  expect(lines).toEqual([]);
});
