import { layerName, type LayerModel } from '../../core/fleet';
import { formatId } from '../../core/identity';
import { listAt, stringAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { hasGate } from '../../flux/flags';
import { KUSTOMIZATION } from '../../flux/kinds';
import { sourceIdOf } from '../../repository/sources';
import { isSuspended } from '../facts/kinds';
import type { Side } from './side';

export function haveOneSource(a: Manifest, b: Manifest): boolean {
  return formatId(sourceIdOf(a)) === formatId(sourceIdOf(b));
}

const addsExpressions = ({ cluster }: Side): boolean =>
  cluster !== undefined && hasGate(cluster, KUSTOMIZATION, 'AdditiveCELDependencyCheck');

/**
 * Which layers are sure to have applied a new revision before another builds it. A dependency holds a Kustomization
 * back until then only if both have one source, and no `readyExpr` replaces that test: checkDependencies in
 * https://github.com/fluxcd/kustomize-controller/blob/v1.8.5/internal/controller/kustomization_controller.go
 */
export class Waits {
  private readonly answers = new Map<string, boolean>();

  constructor(private readonly sides: readonly Side[]) {}

  /** Whether a Kustomization with this spec waits for a layer, directly or through others. */
  specWaits(kustomization: Manifest, first: LayerModel): boolean {
    return listAt(kustomization.body, 'spec', 'dependsOn').some((entry) => {
      const namespace = stringAt(entry, 'namespace') ?? kustomization.id.namespace;
      const name = layerName({ namespace, name: stringAt(entry, 'name') ?? '' });
      const specs = this.specsOf(name);
      const isReplaced = stringAt(entry, 'readyExpr') !== undefined && !this.sides.every(addsExpressions);
      if (isReplaced || !specs.every((spec) => haveOneSource(spec, kustomization))) return false;
      return name === first.name || this.layerWaits(name, first);
    });
  }

  /** Whether a layer does so both with its old spec and with its new one. */
  layerWaits(name: string, first: LayerModel): boolean {
    const key = `${name} ${first.name}`;
    if (!this.answers.has(key)) {
      // dependsOn may run in a ring.
      this.answers.set(key, false);
      const specs = this.specsOf(name).filter((spec) => !isSuspended(spec));
      this.answers.set(key, specs.length > 0 && specs.every((spec) => this.specWaits(spec, first)));
    }
    return this.answers.get(key)!;
  }

  private specsOf(name: string): Manifest[] {
    return this.sides.flatMap(({ layers }) => layers.get(name)?.kustomization ?? []);
  }
}
