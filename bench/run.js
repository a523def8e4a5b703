// Runs fluxcdk beside stock cdk8s, kustomize and helm, and prints the tables of docs/performance.md.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { compare } = require('./measure');

const CASES = Object.assign({}, ...['synth', 'lint', 'chart', 'command'].map((name) => require(`./${name}-cases`)));
const DEFAULT = ['lint', 'charts', 'small', 'objects', 'cluster', 'command', 'import'];
const USAGE = `Usage: npm run bench -- [--runs N] [case...]
By default: ${DEFAULT.join(', ')}
Only by name: ${Object.keys(CASES)
  .filter((name) => !DEFAULT.includes(name))
  .join(', ')}`;

function parseOptions() {
  const options = { runs: { type: 'string', default: '3' }, help: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
  if (unknown !== undefined) throw new Error(`There is no case ${unknown}.\n${USAGE}`);
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error(`--runs takes a whole number from 1 up.\n${USAGE}`);
  const names = positionals.length > 0 ? positionals : DEFAULT;
  return { names, runs: Number(values.runs), help: values.help };
}

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const lines = rows.toSpliced(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return lines.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n');
}

/** A case's rows for the table of ratios, and for that of times. */
async function runCase(name, runs) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'fluxcdk-bench-'));
  process.env.XDG_CACHE_HOME = path.join(scratch, 'cache');
  try {
    const { title, skipped, sides, check, targets, runsFactor = 1 } = await CASES[name](scratch);
    console.error(`${name}: ${title}`);
    if (skipped) return { ratios: [[name, `not run: ${skipped}`, '', '', '']], times: [] };
    const results = compare(sides, runs * runsFactor, scratch);
    check?.((side) => path.join(scratch, side));
    const ratios = targets
      .map((each) => each(results))
      .map(({ what, result, target = '', met }) => [name, what, result, target, target && (met ? 'met' : 'missed')]);
    const times = Object.entries(results).map(([side, { cpu, wall, memory }]) => [
      name,
      side,
      cpu.toFixed(2),
      wall.toFixed(2),
      memory > 0 ? memory.toFixed(0) : '',
    ]);
    return { ratios, times };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function main() {
  const { names, runs, help } = parseOptions();
  if (help) return console.log(USAGE);
  if (process.platform !== 'linux') throw new Error('The benchmark reads CPU time from /proc, so it needs Linux.');
  // Nothing here uses the network, and reading certificates would add the same start-up time to every process.
  delete process.env.NODE_EXTRA_CA_CERTS;
  process.env.npm_config_update_notifier = 'false';
  // The tests keep the real tools here.
  process.env.PATH += path.delimiter + path.join(__dirname, '..', '.tools', 'bin');
  const machine = `${os.availableParallelism()} cores (${os.cpus()[0]?.model}) at load ${os.loadavg()[0].toFixed(1)}`;
  const ratios = [['Case', 'Measure', 'Result', 'Target', 'Verdict']];
  const times = [['Case', 'Side', 'CPU s', 'Wall s', 'Peak MiB']];
  for (const name of names) {
    // One case that fails does not cost the others' figures.
    const rows = await runCase(name, runs).catch((error) => {
      console.error(error.message);
      process.exitCode = 1;
      return { ratios: [[name, 'failed', '', '', '']], times: [] };
    });
    ratios.push(...rows.ratios);
    times.push(...rows.times);
  }
  const versions = `Node ${process.versions.node} and cdk8s ${require('cdk8s/package.json').version}`;
  const minutes = (performance.now() / 60_000).toFixed(1);
  console.log(`${table(ratios)}\n\n${table(times)}\n\nMeasured in ${minutes} minutes on ${machine}, with ${versions}.`);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
