import type { Finding } from '../../core/finding';
import type { ClusterModel } from '../../core/fleet';
import { isSkipped } from '../../flux/stages';
import type { Provenance } from '../../repository/provenance';
import { admissionRules } from './admission';
import * as controller from './controller';
import { convergenceRules } from './convergence';
import { helmValues } from './helm/helm-values';
import { unreadValue } from './helm/unread-value';
import { foreignAutomations } from './foreign-automation';
import * as misbehaviour from './misbehaviour';
import { idlePatches } from './misbehaviour/idle-patch';
import { unlistedApps } from './misbehaviour/unlisted-app';
import { productionRules } from './production';
import type { Problem, Rule } from './rule';
import { validationRules } from './validation';

export const controllerRules: readonly Rule[] = Object.values(controller);

/** The rules that judge each object by itself. */
export const objectRules: readonly Rule[] = [...validationRules, ...controllerRules, helmValues, unreadValue];

/** What Flux never applies cannot fail. */
function unlessSkipped(rule: Rule): Rule {
  const soften = (problem: Problem): Problem =>
    problem.severity === 'error' && !problem.object.helm && isSkipped(problem.object)
      ? { ...problem, severity: 'warning', message: `${problem.message}\nFor now, Flux is told to skip this object.` }
      : problem;
  return { ...rule, check: (cluster, context) => Array.from(rule.check(cluster, context), soften) };
}

export const builtInRules: readonly Rule[] = [
  ...objectRules.map(unlessSkipped),
  ...convergenceRules,
  ...admissionRules,
  ...productionRules,
  ...Object.values(misbehaviour),
];

/** Checks what only shows when a repository's clusters are seen together. */
export function checkFleet(fleet: readonly (ClusterModel & { readonly provenance?: Provenance })[]): Finding[] {
  return [...foreignAutomations(fleet), ...idlePatches(fleet), ...unlistedApps(fleet)];
}
