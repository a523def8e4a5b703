import type { Finding } from '../core/finding';
import { clusterOf, type ClusterModel, type NotChecked, type ReleaseModel } from '../core/fleet';
import { formatKind } from '../core/identity';
import type { KindDefinition } from '../core/kind';
import { findingsOf } from '../core/rule';
import { catalogFor, type Catalog } from '../kubernetes/catalog';
import type { Provenance } from '../repository/provenance';
import { applyLevels } from '../repository/settings/levels';
import type { Settings } from '../repository/settings/settings';
import { withChartApis } from './facts/charts';
import { asServedBy, withPatchedEnums } from './facts/flux-schemas';
import { builtInRules, checkFleet, objectRules } from './rules';
import { tenantProblems, tenantWithoutLockdown } from './rules/convergence/tenant-without-lockdown';
import { isFixed } from './rules/registry';
import type { Rule } from './rules/rule';
import { runRules } from './rules/run';
import { unknownRules } from './rules/unknown-rules';

/** What a project knows beyond its clusters' files. */
export interface Project extends Partial<Pick<Settings, 'file' | 'rules' | 'charts' | 'references'>> {
  /** The kinds that it has imported. */
  readonly kinds?: readonly KindDefinition[];
  /** Those given with `--crds`, which come before imports. */
  readonly crds?: readonly KindDefinition[];
  /** An app's own rules. Without an app they are not known. */
  readonly own?: readonly Rule[];
  /** It has more clusters than are given, so what is idle in these may be used in those. */
  readonly isPartOfFleet?: boolean;
}

/** A cluster, or with no layers a set of objects that belong to none. */
export interface Subject extends ClusterModel {
  readonly provenance?: Provenance;
  /** The kinds of the classes that its app uses. */
  readonly kinds?: readonly KindDefinition[];
  /** Its catalog, where that has been worked out already. */
  readonly catalog?: Catalog;
}

export interface Analysis {
  /** As the rules give them: see `atLevels`. */
  readonly findings: Finding[];
  readonly notChecked: NotChecked[];
}

/** A cluster with all that the project adds to it, and the schemas that judge it. */
export function prepare(read: Subject, project: Project = {}): { cluster: Subject; catalog: Catalog } {
  const { charts = {}, references, kinds = [], crds = [] } = project;
  const cluster = { ...withChartApis(read, charts), ...(references && { references }) };
  const given = new Set(crds.map(formatKind));
  const imported = [...(read.kinds ?? []), ...kinds.filter((kind) => !given.has(formatKind(kind)))];
  const catalog = read.catalog ?? catalogFor(cluster.objects, { imported, crds });
  return { cluster, catalog: withPatchedEnums(asServedBy(catalog, cluster), cluster) };
}

/** A cluster with these releases in place of any that it had. */
export function withModels(cluster: Subject, releases: ReadonlyMap<string, ReleaseModel> | undefined): Subject {
  if (!releases?.size && !cluster.releases?.size) return cluster;
  const { objects } = clusterOf(cluster.name, cluster.layers, { releases });
  // The charts' CRDs belong in the catalog.
  return { ...cluster, releases, objects, catalog: undefined };
}

/** Runs the rules for every command. With `only`, just those run. */
export function analyze(subjects: readonly Subject[], project: Project = {}, only?: readonly Rule[]): Analysis {
  const findings = subjects.flatMap((subject) => {
    const { cluster, catalog } = prepare(subject, project);
    const rules = only ?? [...(cluster.layers.length > 0 ? builtInRules : objectRules), ...(project.own ?? [])];
    return [...runRules(rules, cluster, { catalog, fleet: subjects }), ...(only ? [] : checkLockdown(cluster))];
  });
  const everything = subjects.map(({ objects }) => objects.all);
  const { rules = {}, file, own } = project;
  return {
    findings: only
      ? findings
      : [
          ...findings,
          ...(project.isPartOfFleet ? [] : checkFleet(subjects)),
          ...unknownRules({ rules, file }, everything, own),
        ],
    notChecked: subjects.flatMap(notCheckedIn),
  };
}

/** An app's `lockdown: true` only says so. Where Flux's own manifests are in the entry, they have to agree. */
function checkLockdown(cluster: Subject): Finding[] {
  const folder = cluster.provenance?.unlockedIn;
  if (!cluster.lockdown || folder === undefined) return [];
  const problems = tenantProblems(cluster, `The cluster has lockdown: true, but nothing in ${folder} turns that on`);
  return findingsOf(problems, tenantWithoutLockdown, cluster.name);
}

export function notCheckedIn({ name: cluster, unseen }: ClusterModel): NotChecked[] {
  return unseen.map(({ cause, description, missingTool, release, layer, origin }) => ({
    cause,
    description,
    ...(missingTool && { missingTool }),
    ...(release && { release }),
    cluster,
    layer,
    ...origin.locate(),
  }));
}

/** The findings at the levels that the project has set. */
export function atLevels(findings: readonly Finding[], { rules = {} }: Project): Finding[] {
  return applyLevels(findings, Object.fromEntries(Object.entries(rules).filter(([rule]) => !isFixed(rule))));
}
