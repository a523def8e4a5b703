import type { Finding } from '../../core/finding';
import { looseObjects, type ClusterModel } from '../../core/fleet';
import type { Manifest } from '../../core/manifest';
import type { Catalog } from '../../kubernetes/catalog';
import * as controller from './controller';
import { convergenceRules } from './convergence';
import { helmValues } from './helm/helm-values';
import { productionRules } from './production';
import type { Rule } from './rule';
import { runRules } from './run';
import { validationRules } from './validation';

export const controllerRules: readonly Rule[] = Object.values(controller);

/** The rules that judge each object by itself. */
export const objectRules: readonly Rule[] = [...validationRules, ...controllerRules, helmValues];

export const builtInRules: readonly Rule[] = [...objectRules, ...convergenceRules, ...productionRules];

/** Checks objects that belong to no cluster, whose references may therefore point anywhere. */
export function checkObjects(objects: readonly Manifest[], catalog: Catalog): Finding[] {
  return runRules(objectRules, looseObjects(objects), { catalog });
}

/** Checks what only shows when a repository's clusters are seen together. */
export { foreignAutomations as checkFleet } from './foreign-automation';

export function checkCluster(cluster: ClusterModel, catalog: Catalog, extraRules: readonly Rule[] = []): Finding[] {
  return runRules([...builtInRules, ...extraRules], cluster, { catalog });
}
