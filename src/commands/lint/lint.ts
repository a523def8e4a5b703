import * as path from 'node:path';
import { analyze, atLevels } from '../../analysis/analyze';
import { addedFindings } from '../../analysis/changes/added-findings';
import { wantedSchemas, withSchemas } from '../../analysis/rules/catalogue-mismatch';
import { renderRepository } from '../../analysis/releases/render';
import { FluxcdkError } from '../../core/errors';
import { groupFindings } from '../../core/report/group';
import { isSchemaless } from '../../core/report/not-checked';
import { readBase } from '../../repository/base';
import { typeOf } from '../../repository/files';
import { provenanceOf } from '../../repository/provenance';
import { loadCrds, type LoadedCrds } from '../../repository/crds';
import { importedKinds } from '../../repository/imports';
import { readRepository, rootOf, settingsFor, type ReadOptions, type Repository } from '../../repository/read';
import { cataloguesOf, fetchSchemas } from '../../repository/schema-catalogue';
import { sizeOf } from '../../core/fleet';
import { fluxOf } from '../../flux/releases';
import { kubernetesOf } from '../../kubernetes/releases';
import type { LintOptions, LintResult } from './types';

function noneIfUnreadable(error: unknown): never[] {
  if (error instanceof FluxcdkError) return [];
  throw error;
}

/** Checks a whole Flux repository: each object, whether a fresh cluster converges, and every other rule. */
export async function lint(options: LintOptions = {}): Promise<LintResult> {
  // Wrong usage shows before the builds take their time.
  const crds = loadCrds(options.crds ?? []);
  const root = rootOf(options);
  const base = options.base === undefined ? undefined : { ref: options.base, ...readBase(root, options.base) };
  const shared = { ...options, builds: new Map() };
  const read = async (how: ReadOptions) =>
    renderRepository(await readRepository(how), { ...options, crds: crds.definitions });
  const repository = await read(shared);
  const result = await lintRepository(repository, crds, options);
  if (!base) return result;

  // A cluster that the base lacks has only new findings.
  const entries = repository.fleet.clusters.map((cluster) => provenanceOf(cluster).entry);
  const old = entries.filter((entry) => typeOf(base.files, entry) === 'folder');
  const names = old.map((entry) => result.clusters[entries.indexOf(entry)]!.name);
  const reading = { ...shared, root, files: base.files, entries: old.map((entry) => path.join(root, entry)), names };
  const ofBase = async () => (await lintRepository(await read(reading), crds, options)).findings;
  // A base that cannot be read excuses nothing, and must not stop the change that mends it.
  const before = old.length > 0 ? await ofBase().catch(noneIfUnreadable) : [];
  const findings = addedFindings(before, result.findings);
  const added = new Set(findings);
  const leftOut = groupFindings(result.findings.filter((finding) => !added.has(finding) && !isSchemaless(finding)));
  const { ref, ahead } = base;
  return { ...result, findings, base: { ref, findings: leftOut.length, ...(ahead && { ahead }) } };
}

/** Runs every rule on a repository that has been read. */
export async function lintRepository(
  { fleet: { clusters }, findings: reading, root }: Repository,
  crds: LoadedCrds,
  { rules, charts, schemas, network }: LintOptions = {},
): Promise<LintResult> {
  const settings = settingsFor(root, clusters);
  const project = {
    ...settings,
    ...(rules && { rules, file: undefined }),
    ...(charts && { charts }),
    kinds: importedKinds(settings),
    crds: crds.definitions,
  };
  const catalogues = cataloguesOf(schemas, settings, network);
  const { findings: own, notChecked } = analyze(clusters, project);
  const findings = withSchemas(own, clusters, await fetchSchemas(catalogues, wantedSchemas(own, clusters)));
  return {
    findings: atLevels(crds.findings.concat(reading, findings), project),
    notChecked,
    clusters: clusters.map((cluster) => {
      const { version, releases, from } = fluxOf(cluster);
      return { ...sizeOf(cluster), flux: { version, releases, from }, kubernetes: kubernetesOf(cluster) };
    }),
  };
}
