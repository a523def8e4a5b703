import type { Finding } from '../../core/finding';
import { looseObjects } from '../../core/fleet';
import type { Manifest } from '../../core/manifest';
import { analyze } from '../../analysis/analyze';
import { controllerRules, objectRules } from '../../analysis/rules';
import { uncheckedRule } from '../../analysis/rules/validation/unchecked-rule';
import { uncheckedVariable } from '../../analysis/rules/validation/unchecked-variable';
import { unknownKind } from '../../analysis/rules/validation/unknown-kind';
import { applyLevels } from '../../repository/settings/levels';
import { catalogFor, type Catalog } from '../../kubernetes/catalog';
import { isForKustomize } from '../../repository/kustomize-files';
import { readManifests, type ReadManifests } from '../../core/yaml/manifests';
import { judgeKustomizeFile, readListed } from './listing';
import { placed } from './namespaces';
import { applyRules, applyVariable } from '../../analysis/rules/apply';

/** Warnings that something could not be checked offline, which are moot when the server is about to check it. */
const UNCHECKED = [unknownKind.id, uncheckedRule.id, uncheckedVariable.id];

/** The cluster's Flux may be a newer one that copes, and the server cannot be asked about that. */
const FLUX_LEVELS = Object.fromEntries(controllerRules.map(({ id }) => [id, 'warning'] as const));

export interface Input {
  /** Each identity once. */
  readonly objects: readonly Manifest[];
  readonly catalog: Catalog;
  /** Findings that hold whatever the cluster says. */
  readonly refusals: readonly Finding[];
  /** What the schemas say. */
  readonly verdicts: readonly Finding[];
}

export function readInput(paths: readonly string[], yaml: string | undefined): ReadManifests {
  const parts = [readListed(paths), readManifests(yaml ?? '', '<yaml>')];
  return { manifests: parts.flatMap((part) => part.manifests), findings: parts.flatMap((part) => part.findings) };
}

/** Checks objects without a cluster. Those with no namespace are put into `namespace`. */
export function checkInput({ manifests, findings }: ReadManifests, namespace: string, allowVariables: boolean): Input {
  const given = manifests.filter((manifest) => !isForKustomize(manifest));
  const catalog = catalogFor(given);
  const all = looseObjects(
    given.map((object) => {
      const scope = catalog.get(object.id)?.scope;
      return scope ? placed(object, scope === 'Namespaced', namespace) : object;
    }),
  );
  const objects = [...all.objects.byIdentity()].flatMap((same) => (same[0].id.name === '' ? same : same[0]));
  const rules = applyRules.filter((rule) => !(allowVariables && rule === applyVariable));
  const checked = analyze([{ ...looseObjects(objects), catalog }], {}, objectRules).findings.filter(
    ({ rule, severity }) => severity === 'error' || !UNCHECKED.includes(rule),
  );
  const isForFlux = ({ rule }: Finding): boolean => controllerRules.some(({ id }) => id === rule);
  const refusals = [
    ...findings,
    ...manifests.filter(isForKustomize).flatMap(judgeKustomizeFile),
    ...analyze([{ ...all, catalog }], {}, rules).findings,
    ...applyLevels(checked.filter(isForFlux), FLUX_LEVELS),
  ];
  return { objects, catalog, refusals, verdicts: checked.filter((finding) => !isForFlux(finding)) };
}
