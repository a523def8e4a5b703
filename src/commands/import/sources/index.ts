import * as fs from 'node:fs';
import * as path from 'node:path';
import { FluxcdkError, UsageError } from '../../../core/errors';
import type { Finding } from '../../../core/finding';
import { manifestOf } from '../../../core/manifest';
import { NO_ORIGIN, formatLocation } from '../../../core/origin';
import { displayPath } from '../../../core/system/paths';
import { readFileBytes, utf8Of } from '../../../core/system/read';
import { readManifestPaths, readManifests } from '../../../core/yaml/manifests';
import { unreadableFile } from '../../../core/yaml/rules';
import { readCluster } from './cluster';
import { entryOfPath, type ReadSource, type SourceContext } from './context';
import { kindsIn } from './crds';
import { displayUrl, download } from '../../../core/system/download';
import { exportFlux } from './flux';

const URL_SOURCE = /^https?:\/\//i;

function missingPath(source: string, file: string): UsageError {
  let hint = 'A source is a file, a folder, a URL, -, flux, cluster or helm:<chart>.';
  if (/^k8s(?:@|$)/.test(source))
    hint = "Kubernetes' kinds are in fluxcdk/k8s. For your cluster's own, import `cluster`.";
  else if (source.startsWith('github:')) hint = 'Give the URL of the file that holds the CRDs.';
  else if (source.startsWith('oci://')) hint = `For a Helm chart, import helm:${displayUrl(source)}.`;
  const shown = /^\w{2,}:/.test(source) ? displayUrl(source) : displayPath(file);
  return new UsageError(`There is no file or folder ${shown}. ${hint}`);
}

/** A folder may hold YAML that does not parse and is plainly no CRD, such as a template. */
function isAside({ file, rule }: Finding, source: string): boolean {
  if (file === undefined || rule === unreadableFile.id || path.resolve(file) === source) return false;
  return !/CustomResourceDefinition|apiextensions|openAPIV3Schema|\0/.test(utf8Of(readFileBytes(file)) ?? '\0');
}

async function read(source: string, context: SourceContext): Promise<ReadSource> {
  if (source === '-') return kindsIn(readManifestPaths([source]));
  if (source === 'flux') return { ...kindsIn(readManifests(await exportFlux(), '<flux>')), entry: source };
  if (source === 'cluster') {
    const { builtIn, crds } = await readCluster(context);
    const type = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
    const manifests = crds.map((crd) => manifestOf({ ...type, ...crd }, NO_ORIGIN));
    const { kinds, findings } = kindsIn({ manifests, findings: [] });
    // Listed without its flags, it would later mean whichever cluster is current.
    const isChosen = context.kubeconfig !== undefined || context.context !== undefined;
    return { kinds: [...builtIn, ...kinds], findings, ...(!isChosen && { entry: source }) };
  }
  if (URL_SOURCE.test(source)) {
    const shown = displayUrl(source);
    const found = kindsIn(readManifests(await download(source, context), shown));
    return { ...found, ...(shown === source && { entry: source }) };
  }

  const file = path.resolve(context.base, source);
  if (source === '' || !fs.existsSync(file)) throw missingPath(source, source === '' ? '""' : file);
  // A pipe, as from `<(command)`, is gone afterwards.
  const isLasting = !fs.statSync(file).isFIFO();
  const { kinds, findings } = kindsIn(readManifestPaths([file]));
  const judged = findings.map((one): Finding => (isAside(one, file) ? { ...one, severity: 'warning' } : one));
  return { kinds, findings: judged, ...(isLasting && { entry: entryOfPath(file, context.project) }) };
}

function listed(findings: readonly Finding[]): string {
  const lines = findings.slice(0, 5).map(({ file, line, message, hint }) => {
    return `\n  ${file === undefined ? '' : `${formatLocation({ file, line })}: `}${message}${hint ? ` ${hint}` : ''}`;
  });
  return lines.join('') + (findings.length > lines.length ? `\n  and ${findings.length - lines.length} more` : '');
}

export async function readSource(source: string, context: SourceContext): Promise<ReadSource> {
  const importChart = () =>
    (require('../helm/import-chart') as typeof import('../helm/import-chart')).importChart(source.slice(5), context);
  const found: ReadSource = await (source.startsWith('helm:') ? importChart() : read(source, context));
  const errors = found.findings.filter(({ severity }) => severity === 'error');
  if (errors.length === 0 && (found.chart || found.kinds.length > 0)) return found;

  const shown = source === '-' ? 'Standard input' : source.includes('://') ? displayUrl(source) : source;
  const isChart = source.endsWith('.tgz') || fs.existsSync(path.resolve(context.base, source, 'Chart.yaml'));
  const hint = isChart && !found.chart ? ` For a Helm chart, import helm:${shown}.` : '';
  throw new FluxcdkError(
    errors.length > 0
      ? `${shown} cannot be read whole, so nothing is imported.${hint}${listed(errors)}`
      : `${shown} holds no CustomResourceDefinition that can be imported.${hint}${listed(found.findings)}`,
  );
}
