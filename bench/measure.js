const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

/** The CPU seconds of all the processes that this one has waited for, and of those that they have. */
function childSeconds() {
  const fields = fs.readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ');
  const ticksPerSecond = 100;
  return (Number(fields[13]) + Number(fields[14])) / ticksPerSecond;
}

/** Runs commands one after another. The peak is that of the largest Node process among them and their children. */
function measure(commands, cwd) {
  const peaks = path.join(os.tmpdir(), `fluxcdk-bench-peaks.${process.pid}`);
  fs.writeFileSync(peaks, '');
  const probe = { NODE_OPTIONS: `--require ${JSON.stringify(require.resolve('./peak'))}`, BENCH_PEAKS: peaks };
  // Each run has a folder of its own, so its cache is cold unless the command names another.
  const shared = { ...process.env, ...probe, XDG_CACHE_HOME: path.join(cwd, 'cache') };
  const [cpuBefore, wallBefore] = [childSeconds(), performance.now()];
  for (const { program, args, statuses = [0], prints = /^/, ...own } of commands) {
    const options = { cwd: own.cwd ?? cwd, env: { ...shared, ...own.env }, encoding: 'utf8', maxBuffer: Infinity };
    const { status, signal, error, stdout, stderr } = spawnSync(program, args, options);
    if (statuses.includes(status) && prints.test(stdout + stderr)) continue;
    throw new Error(`${program} ${args.join(' ')} failed (${error?.message ?? signal ?? status}).\n${stderr ?? ''}`);
  }
  const [cpu, wall] = [childSeconds() - cpuBefore, (performance.now() - wallBefore) / 1000];
  const kibibytes = fs.readFileSync(peaks, 'utf8').split('\n').map(Number);
  fs.rmSync(peaks);
  return { cpu, wall, memory: Math.max(...kibibytes) / 1024 };
}

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs the sides in turn, so that a change in the machine's load meets them all, and gives each one's medians. */
function compare(sides, runs, scratch) {
  const samples = new Map(Object.keys(sides).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, side] of Object.entries(sides)) {
      if (run >= (side.maxRuns ?? Infinity)) continue;
      const folder = path.join(scratch, name);
      fs.rmSync(folder, { recursive: true, force: true });
      fs.mkdirSync(folder, { recursive: true });
      const commands = side.prepare(folder);
      samples.get(name).push(measure(commands, folder));
      side.verify?.(folder);
    }
  }
  const summaryOf = (taken) => {
    const [cpu, wall, memory] = ['cpu', 'wall', 'memory'].map((key) => median(taken.map((sample) => sample[key])));
    return { cpu, wall, memory };
  };
  return Object.fromEntries([...samples].map(([name, taken]) => [name, summaryOf(taken)]));
}

module.exports = { compare, measure };
