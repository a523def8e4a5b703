import { clusterOf } from '../../core/fleet';
import { SECRET, isKind } from '../../core/identity';
import { jsonEquals, valueAt } from '../../core/json';
import { isEncrypted, type Manifest } from '../../core/manifest';
import { once } from '../../core/stored-kind';
import { prepare, type Project, type Subject } from '../analyze';
import { runRules } from '../rules/run';
import { failedRule } from '../rules/validation/failed-rule';
import { invalidValue } from '../rules/validation/invalid-value';
import { missingField } from '../rules/validation/missing-field';
import { refusedChanges } from './immutable';
import { ignoredBy, isCreatedOnce, isForced } from './policy';
import type { Placed, Side } from './side';

/** Says why the API server would refuse an object, if it would. */
export type Judge = (object: Manifest) => string | undefined;

export function judgeFor(cluster: Subject, project: Project): Judge {
  const catalog = once(() => prepare(cluster, project).catalog);
  return (object) => {
    // In a layer, the text of a variable is what the server gets.
    const alone = clusterOf(cluster.name, [{ ...cluster.layers[0]!, objects: [object] }]);
    // An unknown field or version is refused in another way, which does not set off force.
    const findings = runRules([missingField, invalidValue, failedRule], alone, { catalog: catalog() });
    const fault = findings.find(({ severity }) => severity === 'error');
    return fault && (fault.field === undefined ? fault.rule : `${fault.rule} at ${fault.field}`);
  };
}

/** Whether an object of a mixed state is sure to fail its layer. One that either side has as it is counts as sound. */
export function isRefused(object: Placed, before: Side, after: Side, judge?: Judge): boolean {
  const { key, id, manifest, layer } = object;
  const [live, next] = [before.find(key)[0], after.find(key)[0]];
  const decrypts = (placed?: Placed) => valueAt(placed?.layer.kustomization.body, 'spec', 'decryption') !== undefined;
  if (isKind(id, SECRET) && isEncrypted(manifest.body) && decrypts(next) && !decrypts(object)) return true;
  if ([live, next].some((other) => jsonEquals(other?.manifest.body, manifest.body))) return false;
  if (ignoredBy(manifest) || (live && isCreatedOnce(manifest))) return false;
  if ((!id.namespace && after.isNamespaced(id)) || judge?.(manifest) !== undefined) return true;
  if (!live || isForced(live.manifest, manifest, layer.kustomization)) return false;
  return refusedChanges(live.manifest, manifest, after.crdOf(id)).some(({ certain }) => certain);
}
