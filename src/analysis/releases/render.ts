import type { Finding } from '../../core/finding';
import { HELM_RELEASE } from '../../flux/kinds';
import { importedKinds } from '../../repository/imports';
import { provenanceOf } from '../../repository/provenance';
import { settingsFor, type ReadOptions, type Repository } from '../../repository/read';
import { runSteps, together, type Steps } from '../../repository/steps';
import type { Project, Subject } from '../analyze';
import type { RenderOptions } from './in-order';

/** A cluster with what its releases install. It is left as it is unless it was read from files. */
export function* withReleases(
  cluster: Subject,
  project: Project = {},
  options: RenderOptions = {},
): Steps<{ cluster: Subject; findings: Finding[] }> {
  if (!cluster.provenance || cluster.objects.ofKind(HELM_RELEASE).length === 0) return { cluster, findings: [] };
  const { renderInOrder } = require('./in-order') as typeof import('./in-order');
  const { reportOf } = require('./report') as typeof import('./report');
  const { charts } = provenanceOf(cluster);
  const { cluster: rendered, unrendered } = yield* renderInOrder(cluster, charts, project, options);
  const { findings, unseen } = reportOf(rendered, unrendered);
  return { cluster: { ...rendered, unseen: [...rendered.unseen, ...unseen] }, findings };
}

/** The same for each cluster of a repository, side by side. */
export async function renderRepository(
  repository: Repository,
  options: Pick<ReadOptions, 'signal'> & Pick<Project, 'charts' | 'crds'> & RenderOptions = {},
): Promise<Repository> {
  const { clusters } = repository.fleet;
  if (clusters.every(({ objects }) => objects.ofKind(HELM_RELEASE).length === 0)) return repository;
  const settings = settingsFor(repository.root, clusters);
  const project = {
    ...settings,
    ...(options.charts && { charts: options.charts }),
    kinds: importedKinds(settings),
    crds: options.crds,
  };
  const steps = together(clusters.map((cluster) => withReleases(cluster, project, options)));
  const results = await runSteps(steps, provenanceOf(clusters[0]!).cache, options.signal);
  return {
    ...repository,
    fleet: { clusters: results.map(({ cluster }) => cluster) },
    findings: [...repository.findings, ...results.flatMap(({ findings }) => findings)],
  };
}
