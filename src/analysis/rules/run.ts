import { HIDDEN } from '../../core/credentials';
import type { Finding } from '../../core/finding';
import type { ClusterModel } from '../../core/fleet';
import { SECRET, isKind } from '../../core/identity';
import { stringAt } from '../../core/json';
import { findingOf, isWaived } from '../../core/rule';
import { hideValues, secretValues } from '../../core/secret-values';
import { once } from '../../core/stored-kind';
import type { Catalog } from '../../kubernetes/catalog';
import { UNKNOWN_VALUES } from '../convergence/causes';
import { simulate } from '../convergence/simulate';
import { modelAround } from '../facts/chart-contents';
import type { Problem, Rule, RuleContext } from './rule';

export function contextOf(cluster: ClusterModel, catalog: Catalog, fleet: readonly ClusterModel[] = []): RuleContext {
  const results = new Map<unknown, unknown>();
  const simulation = once(() => simulate(cluster, catalog));
  const context: RuleContext = {
    catalog,
    fleet,
    get simulation() {
      return simulation();
    },
    shared: <T>(pass: (cluster: ClusterModel, context: RuleContext) => T): T =>
      (results.has(pass) ? results : results.set(pass, pass(cluster, context))).get(pass) as T,
  };
  return context;
}

/** Runs rules on a cluster, leaving out what is waived. */
export function runRules(
  rules: readonly Rule[],
  cluster: ClusterModel,
  { catalog, fleet }: { readonly catalog: Catalog; readonly fleet?: readonly ClusterModel[] },
): Finding[] {
  const context = contextOf(cluster, catalog, fleet);
  const findings: Finding[] = [];
  for (const rule of rules) {
    for (const problem of rule.check(cluster, context)) {
      if (isWaived(problem, rule) || (problem.object.helm && !rule.inCharts)) continue;
      findings.push(findingOf(withoutCopies(asOfChart(problem, cluster), context), rule, cluster.name));
    }
  }
  return findings;
}

/** Says where in its chart an object is. Values that are not known may remove it, or cure it. */
function asOfChart(problem: Problem, cluster: ClusterModel): Problem {
  const { object, severity, message } = problem;
  const model = modelAround(object, cluster);
  if (!model) return problem;
  const { name, version } = model.chart;
  const source = `It comes from ${object.helm?.file} of chart ${name} ${version}, which the release's values or postRenderers can change.`;
  const hint = problem.hint ? `${problem.hint}\n${source}` : source;
  if (severity !== 'error' || !model.isUncertain) return { ...problem, hint };
  return { ...problem, severity: 'warning', message: `${message}\nThis is not certain: ${UNKNOWN_VALUES}.`, hint };
}

/** Shorter values turn up by chance. */
const SHORTEST_COPY = 6;

/** A value that is also an object's name is left alone: masking it would give it away, and hide the cause. */
function secretsOf({ objects }: ClusterModel): string[] {
  const names = new Set(objects.all.flatMap(({ id }) => [id.name, id.namespace]));
  const values = objects.ofKind(SECRET).flatMap(({ body }) => secretValues(body).map((value) => value.trim()));
  return values.filter((value) => value.length >= SHORTEST_COPY && !names.has(value));
}

/** A field of another object may repeat a Secret's value, as kustomize's `replacements` make it do. */
function withoutCopies(problem: Problem, { shared }: RuleContext): Problem {
  const { object, field = [], message, hint } = problem;
  const text = isKind(object.id, SECRET) ? undefined : stringAt(object.body, ...field);
  const copies = text === undefined ? [] : shared(secretsOf).filter((value) => text.includes(value));
  if (text === undefined || copies.length === 0) return problem;
  // A long value is quoted only in part.
  const hidePart = (quoted: string): string => (text.startsWith(quoted.slice(1, -1).slice(0, 12)) ? HIDDEN : quoted);
  const hide = (words: string): string => hideValues(words.replace(/"(?:[^"\\]|\\.)+"/g, hidePart), copies);
  return { ...problem, message: hide(message), hint: hint && hide(hint) };
}
