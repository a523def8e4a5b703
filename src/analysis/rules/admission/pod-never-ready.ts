import { valueAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { kubeletRefusals } from '../../../kubernetes/admission/kubelet';
import { podTemplateOf, type Refusal } from '../../../kubernetes/admission/pods';
import { podOf } from '../../facts/workloads';
import { isSpecInDoubt } from '../production/doubts';
import type { Rule } from '../rule';
import { knownRefusals, podDoubt, refused } from './refused';
import { makesPods, surroundingsOf } from './surroundings';

function refusalsOf(object: Manifest): Refusal[] {
  if (!podOf(object) || !makesPods(object)) return [];
  const part = podTemplateOf(object.id) ?? [];
  return knownRefusals(object, part, kubeletRefusals(valueAt(object.body, ...part)));
}

export const podNeverReady: Rule = {
  id: 'pod-never-ready',
  summary: "A Pod's image, user, probe or memory limit passes the API server, and fails on every node.",
  inCharts: true,
  *check(cluster, context) {
    for (const faulty of cluster.objects) {
      const refusals = refusalsOf(faulty);
      if (refusals.length === 0) continue;
      const around = context.shared(surroundingsOf);
      const place = around.ofKind(faulty.id).find(({ object }) => object === faulty);
      if (!place) continue;
      const layer = cluster.layers.find(({ name }) => name === place.layer.name);
      const doubt =
        around.patchesOn(place) ??
        podDoubt(context, place) ??
        (layer && isSpecInDoubt(cluster, layer) ? 'its Kustomization is not in sight, and may patch it' : undefined);
      // A Job completes whether or not it is ready.
      const isJob = faulty.id.group === 'batch';
      const faults = refusals.filter(({ field }) => !isJob || !field.some((step) => String(step).endsWith('Probe')));
      if (faults.length === 0) continue;
      yield refused(context, place, {
        lines: ['The API server accepts its Pods, but they never get ready:', ...faults.map(({ message }) => message)],
        isIndirect: true,
        doubt,
        field: faults[0]!.field,
      });
    }
  },
};
