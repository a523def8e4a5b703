// Runs fluxcdk and stock cdk8s side by side: npm run bench -- [--runs N] [case...]
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { compare } = require('./measure');

const CASES = { ...require('./synth-cases'), ...require('./command-cases'), ...require('./chart-cases') };
const USAGE = `Usage: npm run bench -- [--runs N] [case...]\nCases: ${Object.keys(CASES).join(', ')}`;

function parseOptions() {
  const options = { runs: { type: 'string', default: '5' }, help: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
  if (unknown !== undefined) throw new Error(`There is no case ${unknown}.\n${USAGE}`);
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error(`--runs takes a whole number from 1 up.\n${USAGE}`);
  const names = positionals.length > 0 ? positionals : Object.keys(CASES);
  return { names, runs: Number(values.runs), help: values.help };
}

function printRow(name, ...cells) {
  console.log(`  ${name.padEnd(16)}${cells.map((cell) => String(cell).padStart(10)).join('')}`);
}

async function runCase(name, runs) {
  const { title, skipped, sides, check, targets, runsFactor = 1 } = await CASES[name]();
  console.log(`\n${name}: ${title}`);
  if (skipped) return console.log(`  skipped: ${skipped}`);

  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'fluxcdk-bench-'));
  try {
    const results = compare(sides, runs * runsFactor, scratch);
    check?.((side) => path.join(scratch, side));
    printRow('', 'CPU s', 'wall s', 'peak MiB', 'runs');
    for (const [side, { cpu, wall, memory, runs: count }] of Object.entries(results))
      printRow(side, cpu.toFixed(2), wall.toFixed(2), memory > 0 ? memory.toFixed(0) : '-', count);
    if (check) console.log('  The sides wrote the same objects.');
    for (const { text, met } of targets.map((target) => target(results)))
      console.log(`  ${met ? 'met   ' : 'MISSED'}  ${text}`);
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
  const machine = `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), load ${os.loadavg()[0].toFixed(1)}`;
  console.log(`Medians. ${machine}, Node ${process.versions.node}, cdk8s ${require('cdk8s/package.json').version}`);
  for (const name of names) await runCase(name, runs);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
