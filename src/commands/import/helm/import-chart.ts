import { FluxcdkError } from '../../../core/errors';
import type { Finding } from '../../../core/finding';
import { temporaryFolder } from '../../../core/system/write';
import { entryOfPath, type ReadSource, type SourceContext } from '../sources/context';
import { displayUrl } from '../../../core/system/download';
import { fileFinding } from '../../../core/rule';
import { brokenChart } from '../../../analysis/rules/commands';
import { duplicateKey } from '../../../core/yaml/rules';
import { applyLevels } from '../../../repository/settings/levels';
import { isRemote, versionsInUse } from '../../../repository/charts/lock';
import { widenKinds } from '../widen';
import { findApis } from './apis';
import type { ChartFiles } from '../../../repository/charts/archive';
import { readChart, type Chart, type Warn } from '../../../repository/charts/description';
import { formatChartLocation } from './chart-module';
import { getChart } from './get-chart';
import { parseChartReference } from './reference';

function describe(files: ChartFiles, shown: string, warn: Warn): Chart {
  try {
    return readChart(files, warn);
  } catch (error) {
    throw error instanceof FluxcdkError ? new FluxcdkError(`${shown} is not a usable chart: ${error.message}.`) : error;
  }
}

/** Reads the chart that follows `helm:` in a source. Its types also cover the other versions that clusters have. */
export async function importChart(text: string, context: SourceContext): Promise<ReadSource> {
  const main = await importVersion(text, context);
  const { chart, pin } = main;
  const versions = pin && isRemote(pin) ? versionsInUse(context.lock(), pin.chart) : [];
  const others: ReadSource[] = [];
  for (const version of versions.filter((each) => each !== pin?.version))
    others.push(await importVersion(`${pin?.chart}@${version}`, context));
  if (!chart || others.length === 0) return main;
  return {
    ...main,
    chart: { ...chart, others: others.flatMap((other) => other.chart ?? []) },
    kinds: widenKinds([main, ...others].flatMap(({ kinds }) => kinds)),
    findings: [main, ...others].flatMap(({ findings }) => findings),
  };
}

async function importVersion(text: string, context: SourceContext): Promise<ReadSource> {
  const { base, project } = context;
  const reference = parseChartReference(text, base);
  const shown = displayUrl(text);
  const findings: Finding[] = [];
  const warn: Warn = (file, message) => {
    findings.push(fileFinding(brokenChart, message, { severity: 'warning', file: `${shown}/${file}` }));
  };

  const scratch = temporaryFolder('chart');
  try {
    const { files, location, pin } = await getChart(reference, shown, context);
    const chart = describe(files, shown, warn);
    const found = await findApis(chart, files, scratch.path, warn);

    // With the version that was found, so that the next import gives the same module.
    let entry = location && `${formatChartLocation(location)}@${chart.version}`;
    if ('path' in reference) entry = entryOfPath(reference.path, project);
    else if (reference.type === 'archive-url' && shown === text) entry = text;
    const source = location ? undefined : 'path' in reference ? reference.path : shown;
    // Helm lets the last of two equal keys win.
    findings.push(...applyLevels(found.findings, { [duplicateKey.id]: 'warning' }));
    return {
      chart: { ...chart, location, source, apis: found.apis, kinds: found.kinds },
      kinds: found.kinds,
      findings,
      pin,
      ...(entry && { entry: `helm:${entry}` }),
    };
  } finally {
    scratch.remove();
  }
}
